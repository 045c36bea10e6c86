"""From version 2 to version 3."""

from typing import Any

from omegalens.saving.codec import Stored

# What a recipe that leaves a setting out asks for, where the default has changed since.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "preparation": {"gaps": "median"},
    "training": {"mu": 0.0},
    "regularization": {"method": "svd"},
    "validation": {"choose_mu": True},
    "final": {"all_rows": False},
}
_NEW_FIELDS: dict[str, dict[str, Any]] = {
    "classifier": {"is_panel": False},
    "regularized": {"priors": {}},
    "small model": {"leading": None, "rivals": {}, "marks": ()},
    "projector": {"shown_outputs": None},
    "correction": {"digest": "", "transfer": None},
    "limits": {"probes": None, "calibrated": None, "margin": 0.0},
    "panels": {"inverse_temperatures": None},
    "read options": {"as_given": True, "drop": ()},
    "preprocessing": {"adjustment": None, "medians": None},
    "validated": {"markers": None},
    "validation": {
        "order_features": (),
        "inverse_temperature": None,
        "margins": None,
        "coinciding": (),
    },
}


def migrated_settings(settings: dict[str, Any]) -> dict[str, Any]:
    return settings | {
        section: defaults | given
        for section, defaults in _DEFAULTS.items()
        if isinstance(given := settings.get(section, {}), dict)
    }


def migrate_analysis(objects: list[Stored]) -> None:
    for each in objects:
        vars(each).update(_NEW_FIELDS.get(each.kind, {}))
        if each.kind == "trained":
            each.mu = each.settings["mu"]
        elif each.kind == "mu curve":
            each.searched = len(each.mus) > 1
    objects[-1].recipe["final"] = dict(_DEFAULTS["final"])
    _separate_tests(objects[-1])


def _separate_tests(analysis: Stored) -> None:
    """A permutation test was a part of its validation or calibration. It is a step of its own."""
    tests = {"validate": "permutation test", "calibrate": "calibration permutation test"}
    for step, name in tests.items():
        if name not in analysis.tables:
            continue
        place = analysis.steps.index(step) + 1
        analysis.steps = (*analysis.steps[:place], name, *analysis.steps[place:])
        if result := analysis.results.get(step):
            analysis.results[name] = getattr(result, "validation", result).permutation
