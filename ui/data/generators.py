"""The controls of the synthetic data: their ranges, and what each does in a line."""

from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass(frozen=True)
class Control:
    """A number from `low` to `high`; a whole one where `step` is an int."""

    label: str
    low: float
    high: float
    step: float
    default: float
    help: str


SEED = Control("Seed", 0, 9999, 1, 0, "The same seed draws the same points.")

CLUSTERS = {
    "classes": Control("Classes", 2, 6, 1, 2, "How many labels there are."),
    "elongation": Control(
        "Elongation", 1.0, 10.0, 0.1, 4.0, "A cluster's longest axis over its shortest."
    ),
    "rotation": Control(
        "Rotation (°)", 0, 180, 1, 30, "At 0° two clusters lie side by side, at 90° end to end."
    ),
    "overlap": Control("Overlap", 0.0, 1.0, 0.01, 0.2, "From cleanly apart to heavily mixed."),
    "dimensions": Control("Dimensions", 2, 10, 1, 2, "The features that the clusters span."),
    "twist": Control("Twist (°)", 0, 180, 1, 0, "Each further cluster turns by this much more."),
    "clusters_per_class": Control("Clusters a class", 1, 3, 1, 1, "Clusters that share a label."),
    "samples_per_class": Control("Samples a class", 8, 200, 1, 100, "Points drawn for each label."),
    "label_noise": Control(
        "Label noise", 0.0, 0.5, 0.01, 0.0, "The share of points given a wrong label."
    ),
    "noise_features": Control(
        "Noise features", 0, 40, 1, 0, "Further features that say nothing of the label."
    ),
    "seed": SEED,
}

SPECTRA = {
    "samples": Control("Samples", 20, 500, 1, 80, "How many spectra to make."),
    "channels": Control("Channels", 50, 1000, 10, 200, "Points on the wavelength axis."),
    "noise": Control("Noise", 0.0, 0.1, 0.005, 0.01, "On each channel; the tallest band is 1."),
    "seed": SEED,
}


def widget(control: Control, key: str, **options: Any) -> None:
    kind: Any = st.number_input if control is SEED else st.slider
    limits = {"min_value": control.low, "max_value": control.high, "step": control.step}
    kind(control.label, key=key, help=control.help, **limits, **options)


def defaults(controls: dict[str, Control]) -> dict[str, float]:
    return {name: control.default for name, control in controls.items()}
