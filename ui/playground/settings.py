"""The playground's settings, and their form in the address."""

from collections.abc import Mapping
from typing import Any

from omegalens import synthetic
from omegalens.settings import Setting
from ui.data.generators import CLUSTERS, defaults, number
from ui.playground.lessons import LESSONS

Settings = dict[str, Any]


CONTROLS = {
    "lesson": Setting(
        "Lessons",
        "Each sets up one point, with a question for the class.",
        {"none": "", **{key: lesson.title for key, lesson in LESSONS.items()}},
    ),
    "mu": number("μ", 0.0, 1e9, 0.0, ""),
    "metric": Setting(
        "Metric",
        "One matrix Λ for all prototypes, or one for each.",
        {"global": "Global", "local": "Local"},
    ),
    "prototypes": number(
        "Prototypes a class", 1, 3, 1, "More can follow a class that has several clusters."
    ),
    "update": Setting(
        "Update rule",
        "Step Λ itself, its root Ω, or a symmetric Ω. All three rest at the same Λ.",
        {"lambda": "Λ", "omega": "Ω", "symmetric": "Symmetric"},
    ),
    "null_space": Setting(
        "Directions without data",
        "With more features than samples, Λ drifts to such directions if they are kept.",
        {"drop": "Leave out", "keep": "Keep"},
    ),
    "afterwards": Setting(
        "After training",
        "Cut each Λ to its leading direction, or remove the part of it that lies off the data.",
        {"nothing": "As is", "rank-one": "Rank one", "regularized": "Regularized"},
    ),
    **CLUSTERS,
}
DEFAULTS: Settings = {name: next(iter(c.options)) for name, c in CONTROLS.items() if c.options}
DEFAULTS |= {"mu": 4.0, "prototypes": 1} | defaults(synthetic.clusters, CLUSTERS)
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


def checked(control: Setting, given: object) -> float | str | None:
    """`given` as the control's value, or None if the control does not allow it."""
    if control.slider is None:
        return str(given) if given in (control.options or ()) else None
    try:
        value, (low, high, step) = float(str(given)), control.slider
    except ValueError:
        return None
    if not low <= value <= high:
        return None
    if isinstance(step, int):
        return int(value) if value.is_integer() else None
    return float(f"{value:.6g}")


def _allowed(control: Setting) -> str:
    if control.slider is None:
        return "one of " + ", ".join(control.options or ())
    low, high, step = control.slider
    return f"{'a whole number' if isinstance(step, int) else 'a number'} from {low:g} to {high:g}"
