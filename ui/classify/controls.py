"""The controls of training on the visitor's own data."""

import streamlit as st

from ui.playground.settings import CONTROLS, Choice
from ui.widgets import settings


def _like_playground(name: str, path: str) -> None:
    control = CONTROLS[name]
    assert isinstance(control, Choice)
    settings.choice(control.label, path, control.options, control.help)


def show() -> None:
    algorithm = settings.choice(
        "Method",
        "training.algorithm",
        {"gmlvq": "GMLVQ", "lvq1": "Matrix LVQ1"},
        "GMLVQ minimises a cost and classifies better. LVQ1 is the rule that the theory is about.",
    )
    settings.choice(
        "Metric", "training.local", {False: "Global", True: "Local"}, CONTROLS["metric"].help
    )
    settings.toggle(
        "Weigh classes equally",
        "training.balanced",
        "A rare class then counts as much as a common one.",
    )
    with st.expander("More about training"):
        settings.slider(
            "Prototypes a class", "training.prototypes_per_class", 1, 8, CONTROLS["prototypes"].help
        )
        settings.number(
            "Exact μ", "training.mu", 0.0, None, "A value between the slider's.", format="%g"
        )
        if algorithm == "lvq1":
            _like_playground("update", "training.update")
        elif not settings.toggle(
            "Diagonal Λ", "training.diagonal", "One weight a feature, and none for their pairs."
        ):
            settings.optional_number(
                "Rank of Λ", "training.rank", 1, 100_000, "The most directions that Λ may use."
            )
        settings.optional_number(
            "Epochs", "training.epochs", 1, 100_000, "Passes through the training rows, at most."
        )
        _like_playground("null_space", "training.null_space")
