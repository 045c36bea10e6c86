"""The playground's settings, and their form in the address."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ui.data.generators import CLUSTERS, Control
from ui.playground.lessons import LESSONS

Settings = dict[str, Any]


@dataclass(frozen=True)
class Choice:
    """One of `options`, which maps each value to its label. The first is the default."""

    label: str
    options: dict[str, str]
    help: str

    @property
    def default(self) -> str:
        return next(iter(self.options))


CONTROLS: dict[str, Control | Choice] = {
    "lesson": Choice(
        "Lessons",
        {"none": "", **{key: lesson.title for key, lesson in LESSONS.items()}},
        "Each sets up one point, with a question for the class.",
    ),
    "mu": Control("μ", 0.0, 1e9, 0.0, 4.0, ""),
    "metric": Choice(
        "Metric",
        {"global": "Global", "local": "Local"},
        "One matrix Λ for all prototypes, or one for each.",
    ),
    "prototypes": Control(
        "Prototypes a class", 1, 3, 1, 1, "More can follow a class that has several clusters."
    ),
    "update": Choice(
        "Update rule",
        {"lambda": "Λ", "omega": "Ω", "symmetric": "Symmetric"},
        "Step Λ itself, its root Ω, or a symmetric Ω. All three rest at the same Λ.",
    ),
    "null_space": Choice(
        "Directions without data",
        {"drop": "Leave out", "keep": "Keep"},
        "With more features than samples, Λ drifts to such directions if they are kept.",
    ),
    "afterwards": Choice(
        "After training",
        {"nothing": "As is", "rank-one": "Rank one", "regularized": "Regularized"},
        "Cut each Λ to its leading direction, or remove the part of it that lies off the data.",
    ),
    **CLUSTERS,
}

DEFAULTS: Settings = {name: control.default for name, control in CONTROLS.items()}
# Clusters on which μ visibly turns the boundaries and changes the accuracy.
DEFAULTS |= {"classes": 3, "elongation": 6.0, "rotation": 55, "overlap": 0.3}


def for_lesson(key: str) -> Settings:
    return DEFAULTS | LESSONS[key].settings | {"lesson": key}


def to_address(settings: Settings) -> dict[str, str]:
    """Every setting, so that a link outlives a change of the defaults."""
    return {name: f"{v:.6g}" if isinstance(v, float) else str(v) for name, v in settings.items()}


def from_address(query: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """The settings in an address, and a sentence for each that had to fall back."""
    lesson = query.get("lesson", "")
    settings = for_lesson(lesson) if lesson in LESSONS else dict(DEFAULTS)
    notices = []
    for name, control in CONTROLS.items():
        if name not in query:
            continue
        if (value := checked(control, query[name])) is not None:
            settings[name] = value
        else:
            notices.append(f"{name} must be {_allowed(control)}, so it is {settings[name]}.")
    return settings, notices


def checked(control: Control | Choice, given: object) -> float | str | None:
    """`given` as the control's value, or None if the control does not allow it."""
    if isinstance(control, Choice):
        return str(given) if given in control.options else None
    try:
        number = float(str(given))
    except ValueError:
        return None
    if not (math.isfinite(number) and control.low <= number <= control.high):
        return None
    if isinstance(control.step, int):
        return int(number) if number.is_integer() else None
    return float(f"{number:.6g}")


def _allowed(control: Control | Choice) -> str:
    if isinstance(control, Choice):
        return "one of " + ", ".join(control.options)
    kind = "a whole number" if isinstance(control.step, int) else "a number"
    return f"{kind} from {control.low:g} to {control.high:g}"
