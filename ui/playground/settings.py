"""The playground's settings, and their form in the address."""

from collections.abc import Iterable, Mapping

from omegalens.lessons.table import (
    DEFAULTS,
    LESSONS,
    ON_SPECTRA,
    Settings,
    for_lesson,
    outside_lesson,
)
from omegalens.settings import Setting
from omegalens.wording import shortened
from ui.data.generators import CLUSTERS, number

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
        {"nothing": "As trained", "rank-one": "Rank one", "regularized": "Regularized"},
    ),
    "batch": Setting(
        "Direction of the batch",
        "With a batch shift, its direction can be projected out before training.",
        {"kept": "Kept", "removed": "Removed"},
    ),
    **CLUSTERS,
}
_POSITION = number("Position", 0, 99, 1, "The slider's place in a lesson on spectra.")


def control_of(name: str) -> Setting:
    return _POSITION if name == "position" else CONTROLS[name]


def to_address(settings: Settings) -> dict[str, str]:
    """Every setting that matters, so that a link outlives a change of the defaults."""
    values = ((name, settings[name]) for name in _in_use(settings))
    return {name: f"{v:.6g}" if isinstance(v, float) else str(v) for name, v in values}


def _in_use(settings: Settings) -> Iterable[str]:
    return ("lesson", "position", "seed") if settings["lesson"] in ON_SPECTRA else CONTROLS


def from_address(query: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """The settings in an address, and a sentence for each part that could not be followed."""
    lesson = query.get("lesson", "")
    settings = for_lesson(lesson) if lesson in LESSONS else dict(DEFAULTS)
    notices = []
    for name in filter(query.__contains__, _in_use(settings)):
        control = control_of(name)
        if (value := checked(control, query[name])) is not None:
            settings[name] = value
        else:
            notices.append(f"{name} must be {_allowed(control)}, so it is {settings[name]}.")
    if outside := outside_lesson(settings):
        given = ", ".join(f"{name} = {settings[name]}" for name in outside)
        notices.append(f"The lesson is closed, since it was not written for {given}.")
        settings["lesson"] = "none"
    return settings, notices + ignored(query, _in_use(settings))


def ignored(query: Iterable[str], used: Iterable[str]) -> list[str]:
    """A notice that names the parameters which are not `used`, if there are any."""
    names = shortened(", ".join(sorted(set(query) - set(used))), 200)
    return [f"Ignored, since this view has no such setting: {names}."] if names else []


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
