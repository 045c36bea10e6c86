"""A Python script that repeats an analysis. Users' words enter it as string literals only."""

from collections.abc import Callable
from functools import partial
from importlib import resources
from typing import Any

import numpy as np
import pandas as pd

from omegalens.analysis.recipe import Recipe, default_recipe
from omegalens.arrays import Floats
from omegalens.dataset import Dataset
from omegalens.io.csv_export import csv_bytes
from omegalens.io.options import ReadOptions
from omegalens.io.reader import options_giving
from omegalens.mapping import LinearMap
from omegalens.present.steps import FOLLOWING
from omegalens.report.methods import credit
from omegalens.saving.recipes import differences
from omegalens.saving.saved import Saved

DATA_FILE, COEFFICIENT_FILE = "omegalens-data.csv", "omegalens-given-coefficients.csv"
TERMS_FILE = "omegalens-data-terms.txt"

_WIDTH = 88
_FOLLOWING_THE_DATA = (
    "preparation.target_kind",
    "preparation.scaling",
    "preparation.gaps",
    "mapping.source",
    "regularization.method",
)
_PRINTING = """\
for name, table in result.tables.items():
    print(f"\\n{name}\\n{table.to_string(index=False, max_rows=60)}")
"""


def python_script(saved: Saved) -> str:
    """It reads the analysis's own files, and those of `side_files`, from the working directory."""
    origin, given, options = saved.origin, _given(saved), _read_options(saved)
    files = list(origin.files) or [DATA_FILE]
    source = _literal(files[0] if len(files) == 1 else files, 4)
    lines = ["import numpy as np"] * (given is not None) + ["import omegalens as ol", ""]
    lines.append(_call("data = ol.read", source, *_keywords(options)))
    keywords = {"steps": _steps(saved)} | ({"settings": s} if (s := _settings(saved)) else {})
    arguments = ["data", *_keywords(keywords)]
    if origin.held_out_file:
        second = origin.held_out_options or ReadOptions(**options).for_second_file()
        own = _keywords(differences(second, ReadOptions()))
        lines.append(_call("held_out = ol.read", repr(origin.held_out_file), *own))
        arguments.append("held_out=held_out")
    if given is not None:
        lines.append(f"coefficients = np.loadtxt({COEFFICIENT_FILE!r}, delimiter=',')")
        if len(given.omega) == 1:
            lines[-1] += ".reshape(1, -1)"
        arguments += ["coefficients=coefficients", f"intercept={given.offset.tolist()}"]
    lines.append(_call("result = ol.analyze", *arguments))
    if transfer := saved.predictor.transfer:
        lines.append("# To predict on the other instrument, give the standards:")
        lines.append(f"# result = result.transferred{transfer.sources!r}")
    if (correction := saved.predictor.correction) and correction.has_line:
        lines.append("# To predict with the slope and bias correction, give its references:")
        lines.append(f"# result = result.corrected({correction.source!r})")
    return "\n".join([*lines, "", _PRINTING])


def side_files(saved: Saved) -> dict[str, Callable[[], bytes]]:
    """The files that the script needs and the user lacks: for each name, what makes its bytes."""
    files: dict[str, Callable[[], bytes]] = {}
    if not saved.origin.files and saved.data is not None:
        files[DATA_FILE] = partial(_data_csv, saved.data)
        if credit(saved):
            files[TERMS_FILE] = _terms
    if (given := _given(saved)) is not None:
        files[COEFFICIENT_FILE] = partial(_coefficient_csv, given.omega)
    return files


def _given(saved: Saved) -> LinearMap | None:
    is_used = saved.recipe.source.is_given and "map" in saved.steps
    return saved.coefficients if is_used else None


def _read_options(saved: Saved) -> dict[str, Any]:
    data, options = saved.data, saved.origin.options
    if not saved.origin.files and data is not None:
        options = ReadOptions(
            target=data.target_name,
            group=data.group_name,
            ignore=tuple(_metadata(data)),
            header=1,
            orientation="rows",
            axis_unit=data.axis_unit or None,
        )
    return differences(options_giving(data, options) if data else options, ReadOptions())


def _steps(saved: Saved) -> list[str]:
    """The steps to name in the script, without those that `analyze` runs by itself."""
    implied = ("prepare", "map", "limits", "intervals", *(follower.name for follower in FOLLOWING))
    return [step for step in saved.steps if step not in implied] or [*saved.steps]


def _settings(saved: Saved) -> dict[str, Any]:
    """Those that differ from their defaults, and those whose default might be another."""
    recipe, data = saved.recipe, saved.data
    settings = differences(recipe, Recipe() if data is None else default_recipe(data))
    stated = list(_FOLLOWING_THE_DATA) if data is None else []
    if recipe.regularization.strength is not None or not recipe.mapping.center:
        stated.append("regularization.method")
    for path in stated:
        section, name = path.split(".")
        settings.setdefault(section, {})[name] = recipe.setting(path)
    return settings


def _keywords(values: dict[str, Any]) -> list[str]:
    return [f"{name}={_literal(value, 4, len(name) + 1)}" for name, value in values.items()]


def _literal(value: Any, indent: int, used: int = 0) -> str:
    """The value's repr, with an item on each line if it is long."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, dict):
        items = [f"{key!r}: {_literal(v, indent + 4, len(key) + 4)}" for key, v in value.items()]
        return _enclosed("{", items, "}", indent, used)
    if isinstance(value, list | tuple):
        return _enclosed("[", [_literal(item, indent + 4) for item in value], "]", indent, used)
    return repr(value)


def _call(function: str, *arguments: str) -> str:
    return _enclosed(f"{function}(", list(arguments), ")", 0, 0)


def _enclosed(start: str, items: list[str], end: str, indent: int, used: int) -> str:
    line, margin = f"{start}{', '.join(items)}{end}", " " * indent
    if "\n" not in line and indent + used + len(line) < _WIDTH:
        return line
    return "".join([f"{start}\n", *(f"{margin}    {item},\n" for item in items), margin, end])


def _metadata(data: Dataset) -> dict[str, Any]:
    roles = (data.target_name, data.group_name)
    return {name: column for name, column in data.metadata.items() if name not in roles}


def _data_csv(data: Dataset) -> bytes:
    roles = ((data.target_name, data.y), (data.group_name, data.groups))
    labels = pd.DataFrame({name: column for name, column in roles if column is not None})
    labels = pd.concat([labels, pd.DataFrame(_metadata(data))], axis=1)
    names = list(data.feature_names)
    if data.axis is not None:  # names may round the axis, which derivatives depend on
        pairs = zip(names, data.axis.tolist(), strict=True)
        names = [name if name == f"{at:.15g}" else repr(at) for name, at in pairs]
    features = pd.DataFrame(data.X, columns=names)
    return csv_bytes(pd.concat([labels, features], axis=1))


def _terms() -> bytes:
    """Some examples may be copied only with their notice."""
    folder = resources.files("omegalens.examples")
    parts = (folder / "CREDITS.md", folder / "data" / "tecator_note.txt")
    return b"\n".join(part.read_bytes() for part in parts)


def _coefficient_csv(omega: Floats) -> bytes:
    return "".join(",".join(map(repr, row)) + "\n" for row in omega.tolist()).encode()
