"""Words that the report's parts share."""

from collections.abc import Sequence

from omegalens.examples import EXAMPLES
from omegalens.saving.saved import Saved
from omegalens.validation.positive import positive_index

STEP_TITLES = {
    "prepare": "Preparation",
    "train": "Training",
    "validate": "Validation",
    "map": "Mapping",
    "regularize": "Regularization",
    "rank": "Sensitivity",
    "compare": "Other scores",
    "bands": "Bands or best features",
    "stability": "Stability",
    "refit": "Refit",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def positive_of(saved: Saved) -> str:
    """The positive class of the saved validation."""
    classes = list(dict.fromkeys(saved.tables["class scores"].frame()["class"]))
    return classes[positive_index(classes, saved.recipe.validation.positive_class)]


def credit(saved: Saved) -> str | None:
    """The source of a bundled example. An upload may share its name, but comes from a file."""
    if saved.origin.files:
        return None
    return next((e.credit for e in EXAMPLES.values() if e.title == saved.data_name), None)
