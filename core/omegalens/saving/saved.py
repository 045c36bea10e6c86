"""What is kept of an analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from omegalens.analysis.classify.validation import settled
from omegalens.analysis.engine import Analysis, Result
from omegalens.analysis.predictor import Predictor, predictor_of
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.steps import STEPS, fresh_steps, samples_of, tables
from omegalens.arrays import Labels
from omegalens.dataset import Dataset
from omegalens.io.options import ReadOptions
from omegalens.mapping import LinearMap


@dataclass(frozen=True)
class Origin:
    """The names of the files that the data came from, and how they were read."""

    files: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    held_out_file: str | None = None
    held_out_options: ReadOptions | None = None
    """None if they follow from `options`."""


@dataclass(frozen=True, eq=False)
class Table:
    titles: tuple[str, ...]
    columns: tuple[Labels, ...]

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(dict(enumerate(self.columns))).set_axis(list(self.titles), axis=1)


@dataclass(frozen=True, eq=False)
class Saved:
    """`data`, `held_out_data` and `results`, which hold samples, may be left out."""

    recipe: Recipe
    steps: tuple[str, ...]
    origin: Origin
    data_name: str
    fingerprint: str
    coefficients: LinearMap | None
    predictor: Predictor
    tables: Mapping[str, Table]
    data: Dataset | None
    held_out_data: Dataset | None
    results: Mapping[str, Any]

    @property
    def group_name(self) -> str | None:
        return self.data.group_name if self.data else self.origin.options.group

    @property
    def samples(self) -> pd.DataFrame | None:
        """The counts of samples used and left out; None if they are not known."""
        if "samples" in self.tables:
            return self.tables["samples"].frame()
        analysis = self.analysis()
        return samples_of(analysis) if analysis and self.steps else None

    def without_data(self) -> "Saved":
        counts = {} if (samples := self.samples) is None else {"samples": _table(samples)}
        kept = {**counts, **self.tables}
        return replace(self, tables=kept, data=None, held_out_data=None, results={})

    def analysis(self) -> Analysis | None:
        """With every saved result fresh; None if the data was left out."""
        if self.data is None:
            return None
        bare = Analysis(self.data, self.recipe, self.coefficients, held_out_data=self.held_out_data)
        stages = {STEPS[name]: value for name, value in self.results.items()}
        return bare.with_results({s.name: Result(bare.key(s), v) for s, v in stages.items()})


def saved_of(analysis: Analysis, origin: Origin) -> Saved:
    """The fresh results. Stale ones belong to a recipe that is gone."""
    analysis = settled(analysis)
    steps = fresh_steps(analysis)
    return Saved(
        recipe=analysis.recipe,
        steps=steps,
        origin=origin,
        data_name=analysis.data.name,
        fingerprint=analysis.data.content_digest,
        coefficients=analysis.coefficients,
        predictor=predictor_of(analysis),
        tables={name: _table(frame) for name, frame in tables(analysis).items()},
        data=analysis.data,
        held_out_data=analysis.held_out_data,
        results={name: analysis[STEPS[name]] for name in steps},
    )


def _table(frame: pd.DataFrame) -> Table:
    columns = (
        column.to_numpy()
        if pd.api.types.is_numeric_dtype(column)
        else np.array(column.fillna("").tolist(), dtype=str)
        for _, column in frame.infer_objects().items()
    )
    return Table(tuple(map(str, frame.columns)), tuple(columns))
