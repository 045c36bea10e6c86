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
"""What results decided, by name and as JSON. It is saved even where the results are not.

Methods also find "steps", "target", "group", "held-out file" and "axis unit" there. A file from an
earlier release may lack a fact that its tables do not hold.
"""


@dataclass(frozen=True)
class Table(Generic[T]):
    """`build` may give None.

    Commands show those `printed`, and the report leaves `whole` ones uncut.
    """

    caption: str
    build: Callable[[T, Analysis], pd.DataFrame | None]
    printed: bool = False
    whole: bool = False


@dataclass(frozen=True, eq=False)
class Chart:
    name: str
    figure: Figure
    caption: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Step(Stage[T]):
    """Pages, commands, the report and saved files find it without being told.

    Attributes
    ----------
    place : steps are listed and reported by rising place.
    notes : what was assumed, and what limits the result.
    methods : its sentences in the methods paragraph. Any that another step has given is dropped.
    conclusion : the sentence that a report opens on, if this step leads it.
    headlines : the few numbers to quote, by their labels.
    """

    place: int
    tables: Mapping[str, Table[T]] = field(default_factory=dict)
    charts: Callable[[T, Analysis], Iterable[Chart]] = lambda result, analysis: ()
    notes: Callable[[T], Iterable[str | None]] = lambda result: ()
    facts: Callable[[T, Analysis], Facts] = lambda result, analysis: {}
    methods: Callable[[Recipe, Facts], Iterable[str]] = lambda recipe, facts: ()
    conclusion: Callable[[T, Analysis], str | None] = lambda result, analysis: None
    headlines: Callable[[Recipe, Facts], Mapping[str, str]] = lambda recipe, facts: {}
