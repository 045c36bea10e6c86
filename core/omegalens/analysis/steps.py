"""The steps that can be asked for: every `Step` that a module of this package defines."""

from importlib import import_module
from pkgutil import walk_packages
from typing import Any

import pandas as pd

import omegalens.analysis
from omegalens.analysis.engine import Analysis
from omegalens.analysis.step import Facts, Step, Table


def _defined() -> dict[str, Step[Any]]:
    names = (each.name for each in walk_packages(omegalens.analysis.__path__, f"{__package__}."))
    values = (value for name in names for value in list(vars(import_module(name)).values()))
    steps = sorted((value for value in values if isinstance(value, Step)), key=lambda s: s.place)
    return {step.name: step for step in steps}


STEPS = _defined()
"""The names are those of recipes and saved files, and so can never change."""

FOR_MEASUREMENTS = ("calibrate", "compare preprocessing", "intervals")

TABLES: dict[str, Table[Any]] = {n: t for step in STEPS.values() for n, t in step.tables.items()}


def fresh_steps(analysis: Analysis) -> tuple[str, ...]:
    return tuple(name for name, step in STEPS.items() if analysis.is_fresh(step))


def tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """The tables of all fresh results. None has a row for each sample."""
    return {
        name: frame.reset_index(drop=True)
        for step in map(STEPS.__getitem__, fresh_steps(analysis))
        for name, table in step.tables.items()
        if (frame := table.build(analysis[step], analysis)) is not None
    }


def facts(analysis: Analysis) -> Facts:
    steps = map(STEPS.__getitem__, fresh_steps(analysis))
    each = (step.facts(analysis[step], analysis) for step in steps)
    return {name: fact for found in each for name, fact in found.items()}
