"""A stage that users ask for by name, with all that is shown and said of its result."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import pandas as pd

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.recipe import Recipe
from omegalens.figures.theme import Figure

T = TypeVar("T")

Facts = dict[str, Any]
"""The few values of the results that sentences quote, by name, as JSON values.

They are saved even where the results are not. `Step.methods` also finds "steps", "target", "group",
"held-out file" and "axis unit" there. A file from an earlier release may lack a fact that its
tables do not hold.
"""


@dataclass(frozen=True)
class StepTable(Generic[T]):
    """`build` gives None where the result has no such table.

    The commands show a table that is `printed`. The report cuts long tables, unless `whole`, and
    wide ones, unless `shown` names the columns to show, each with its label.
    """

    caption: str
    build: Callable[[T, Analysis], pd.DataFrame | None]
    printed: bool = False
    whole: bool = False
    shown: Mapping[str, str] | None = None

    def short(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame.filter(list(self.shown)).rename(columns=self.shown) if self.shown else frame


@dataclass(frozen=True, eq=False)
class Chart:
    name: str
    figure: Figure
    caption: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Step(Generic[T]):
    """A stage, with what pages, commands, the report and saved files show of its result.

    Attributes
    ----------
    tables : by name. One takes the place of an earlier step's table of the same name.
    notes : what was assumed or found. What limits a result is in `cautions.py`.
    methods : its sentences in the methods paragraph. Any that another step has given is dropped.
    conclusion : the sentence that a report opens on, if this step leads it.
    headlines : the few numbers to quote, by their labels.
    """

    stage: Stage[T]
    tables: Mapping[str, StepTable[T]] = field(default_factory=dict)
    charts: Callable[[T, Analysis], Iterable[Chart]] = lambda result, analysis: ()
    notes: Callable[[T], Iterable[str | None]] = lambda result: ()
    facts: Callable[[T, Analysis], Facts] = lambda result, analysis: {}
    methods: Callable[[Recipe, Facts], Iterable[str]] = lambda recipe, facts: ()
    conclusion: Callable[[T, Analysis], str | None] = lambda result, analysis: None
    headlines: Callable[[Recipe, Facts], Mapping[str, str]] = lambda recipe, facts: {}
