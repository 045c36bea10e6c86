"""A recipe as JSON: all that is needed to run an analysis again, except its data."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from typing import Any

import numpy as np
import pydantic

from omegalens.analysis.recipe import Recipe, default_recipe, following_target
from omegalens.checks import check_magnitude, finite_array
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.mapping import LinearMap
from omegalens.preprocessing.ranges import parse_ranges
from omegalens.present.steps import STEPS
from omegalens.saving.codec import VERSION
from omegalens.saving.migrations import check_version, migrated_settings
from omegalens.saving.saved import Saved
from omegalens.wording import quoted

_VERSION_KEY = "omegalens_recipe"


@pydantic.with_config(pydantic.ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Instructions:
    """The content of a recipe file. Settings that it leaves out take the data's defaults."""

    files: tuple[str, ...] = ()
    read: ReadOptions = field(default_factory=ReadOptions)
    held_out_file: str | None = None
    steps: tuple[str, ...] = ("train",)
    settings: Any = field(default_factory=dict)
    coefficients: Any = None
    intercept: Any = 0.0


def instructions_of(saved: Saved) -> Instructions:
    origin = saved.origin
    given = saved.coefficients if saved.recipe.source.is_given else None
    return Instructions(
        origin.files,
        origin.options,
        origin.held_out_file,
        saved.steps,
        asdict(saved.recipe),
        coefficients=None if given is None else given.omega.tolist(),
        intercept=0.0 if given is None else given.offset.tolist(),
    )


def to_json(instructions: Instructions) -> str:
    content = asdict(instructions) | {"read": differences(instructions.read, ReadOptions())}
    return json.dumps({_VERSION_KEY: VERSION, **content}, indent=2, ensure_ascii=False) + "\n"


def from_json(file: File) -> Instructions:
    try:
        content = json.loads(file.content)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file.name} is no JSON ({error}). Give a recipe or a saved analysis."
        ) from error
    version = content.pop(_VERSION_KEY, None) if isinstance(content, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f'{file.name} is no recipe. A recipe holds "{_VERSION_KEY}": {VERSION}.')
    check_version(version, file.name)
    if isinstance(settings := content.get("settings", {}), dict):
        content["settings"] = migrated_settings(settings, version)
    if version < 3 and isinstance(read := content.get("read", {}), dict):
        content["read"] = {"as_given": True} | read  # its excluded rows are numbered in that order
    try:
        return pydantic.TypeAdapter(Instructions).validate_python(content)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = quoted(".".join(map(str, first["loc"])))
        raise InputError(f"{file.name}, at {place}: {first['msg']}. Correct it.") from None


def recipe_for(data: Dataset, settings: object) -> Recipe:
    check_magnitude(data.X, quoted(data.name or "data"), data.feature_names)
    if repeated := [name for name, count in Counter(data.feature_names).items() if count > 1]:
        raise InputError(f"{quoted(repeated[0])} names several features. Give each its own name.")
    if not data.X.size:
        raise InputError(f"The data has shape {data.X.shape}. Give samples with features.")
    defaults, settings = default_recipe(data), _with_ranges_read(settings, data)
    # The default mapping follows the kind of target, which the settings may change.
    asked = defaults.updated(settings)
    kind = asked.preparation.target_kind
    if asked.regularization.strength is not None or not asked.mapping.center:
        defaults = defaults.changed("regularization.method", "svd")  # whose settings these are
    retargeted = defaults.changed("preparation.target_kind", kind)
    return following_target(retargeted, defaults).updated(settings)


def _with_ranges_read(settings: Any, data: Dataset) -> Any:
    """Ranges may be text, whose unit can be checked only against the data."""
    if not isinstance(settings, Mapping) or not isinstance(
        own := settings.get("preparation"), dict
    ):
        return settings
    read, unit = {}, None if data.axis is None else data.axis_unit
    for name in ("keep", "cut"):
        parts = given if isinstance(given := own.get(name), list | tuple) else [given]
        if all(isinstance(part, str) for part in parts):
            read[name] = parse_ranges(",".join(map(str, parts)), unit)
    return {**settings, "preparation": own | read}


def checked_steps(steps: object) -> tuple[str, ...]:
    if not isinstance(steps, Iterable):
        raise InputError(f"steps is {steps!r:.60}. Give one or more of {', '.join(STEPS)}.")
    names = (steps,) if isinstance(steps, str) else tuple(steps)
    if unknown := [name for name in names if not isinstance(name, str) or name not in STEPS]:
        raise InputError(f"There is no step {unknown[0]!r}. Choose from {', '.join(STEPS)}.")
    return names


def linear_map(coefficients: Any, intercept: Any) -> LinearMap | None:
    if coefficients is None:
        return None
    omega = np.atleast_1d(finite_array(coefficients, "coefficients"))
    omega, offset = omega.reshape(len(omega), -1), finite_array(intercept, "intercept").ravel()
    check_magnitude(omega, "coefficients")
    check_magnitude(np.append(offset, 1), "intercept")
    if len(offset) not in (1, omega.shape[1]):
        raise InputError(
            f"There are {len(offset)} intercepts for {omega.shape[1]} outputs. Give one for each."
        )
    return LinearMap(omega, np.resize(offset, omega.shape[1]))


def differences(settings: Any, defaults: Any) -> dict[str, Any]:
    """The fields in which one dataclass differs from another, nested as they are."""
    pairs = {
        f.name: (getattr(settings, f.name), getattr(defaults, f.name)) for f in fields(settings)
    }
    return {
        name: differences(value, default) if is_dataclass(value) else value
        for name, (value, default) in pairs.items()
        if value != default
    }
