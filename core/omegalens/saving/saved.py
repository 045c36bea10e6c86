"""What is kept of an analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from omegalens.analysis.apply.correction import Correction, of_transfer, with_correction
from omegalens.analysis.apply.predictor import Predictor, predictor_of
from omegalens.analysis.engine import Analysis, Result
from omegalens.analysis.recipe import Recipe
from omegalens.arrays import Labels
from omegalens.dataset import Dataset
from omegalens.io.options import ReadOptions
from omegalens.mapping import LinearMap
from omegalens.present.cautions import OF_PREDICTIONS, cautions
from omegalens.present.exports import exported
from omegalens.present.final import model_in_use
from omegalens.present.permutation import SHUFFLE_SETTINGS
from omegalens.present.predictions import on_safeguards
from omegalens.present.step import Facts
from omegalens.present.steps import STAGES, STEPS, facts, fresh_steps, tables


@dataclass(frozen=True)
class Origin:
    """The names of the files that the data came from, and how they were read."""

    files: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    held_out_file: str | None = None
    held_out_options: ReadOptions | None = None
    """None if they follow from `options`."""


@dataclass(frozen=True, eq=False)
class StoredTable:
    titles: tuple[str, ...]
    columns: tuple[Labels, ...]

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(dict(enumerate(self.columns))).set_axis(list(self.titles), axis=1)


@dataclass(frozen=True, eq=False)
class Saved:
    """A saved analysis. `data`, `held_out_data` and `results` hold samples, and may be absent."""

    recipe: Recipe
    steps: tuple[str, ...]
    origin: Origin
    data_name: str
    fingerprint: str
    coefficients: LinearMap | None
    predictor: Predictor
    tables: Mapping[str, StoredTable]
    facts: Facts
    data: Dataset | None
    held_out_data: Dataset | None
    results: Mapping[str, Any]

    def all_facts(self) -> Facts:
        """`facts` stands in for the results and the data, where those are left out."""
        data, options, analysis = self.data, self.origin.options, self.analysis()
        return {
            "target": options.target,
            "group": options.group,
            **self.facts,
            **(facts(analysis) if analysis else {}),
            **({"target": data.target_name, "group": data.group_name} if data else {}),
            "steps": self.steps,
            "held-out file": self.origin.held_out_file,
            "axis unit": self.predictor.axis_unit,
        }

    def without_data(self) -> "Saved":
        remarks = {
            "notes": {step: self.notes(step) for step in self.steps},
            "cautions": {step: self.cautions(step) for step in self.steps},
        }
        facts = self.all_facts() | remarks
        return replace(self, facts=facts, data=None, held_out_data=None, results={})

    def with_correction(self, correction: Correction | None) -> "Saved":
        """With this correction in place of any other, in predictions and in the coefficients."""
        predictor, tables = replace(self.predictor, correction=correction), dict(self.tables)
        if projector := predictor.projector:
            titles = tables["coefficients"].titles[1:][: projector.mapping.omega.shape[1]]
            ending = f" ({projector.export_space} data)"
            outputs = [title.removesuffix(ending) for title in titles]
            export = exported(projector, predictor.feature_names, outputs, correction)
            tables["coefficients"] = _table(export.table)
        facts = self.facts | {"coefficients corrected": True}
        return replace(self, predictor=predictor, tables=tables, facts=facts)

    def transferred(self, first: Dataset, second: Dataset, by_order: bool) -> "Saved":
        transfer = self.predictor.transfer_by(first, second, self.data, self.recipe, by_order)
        return self.with_correction(of_transfer(transfer))

    def notes(self, step: str) -> list[str]:
        """What the step assumed and found."""
        if step in self.results:
            return [note for note in STEPS[step].notes(self.results[step]) if note]
        return list(self.facts.get("notes", {}).get(step, ()))

    def cautions(self, *steps: str) -> list[str]:
        """What limits the results of these steps, as far as they were run."""
        steps = tuple(step for step in steps if step in self.steps)
        if (analysis := self.analysis()) is not None:
            return cautions(analysis, *(STAGES[step] for step in steps))
        stored = self.facts.get("cautions", {})
        return list(dict.fromkeys(each for step in steps for each in stored.get(step, ())))

    @property
    def model_in_use(self) -> str:
        return model_in_use(self.recipe, self.all_facts())

    def cautions_on_predictions(self) -> list[str]:
        own = self.cautions(*(step.name for step in OF_PREDICTIONS))
        return list(dict.fromkeys([*own, *on_safeguards(self.predictor)]))

    def analysis(self) -> Analysis | None:
        """With every saved result fresh; None if the data was left out."""
        if self.data is None:
            return None
        bare = Analysis(self.data, self.recipe, self.coefficients, held_out_data=self.held_out_data)
        stages = {STAGES[name]: value for name, value in self.results.items()}
        whole = bare.with_results({s.name: Result(bare.key(s), v) for s, v in stages.items()})
        return with_correction(whole, self.predictor.correction)


def saved_of(analysis: Analysis, origin: Origin) -> Saved:
    """Keeps only the fresh results, since the settings of stale ones are no longer known."""
    for test, setting in SHUFFLE_SETTINGS.items():
        if not analysis.is_fresh(test):  # or the recipe would claim a test that was cancelled
            analysis = replace(analysis, recipe=analysis.recipe.changed(setting, 0))
    steps = fresh_steps(analysis)
    saved = Saved(
        recipe=analysis.recipe,
        steps=steps,
        origin=origin,
        data_name=analysis.data.name,
        fingerprint=analysis.data.content_digest,
        coefficients=analysis.coefficients,
        predictor=predictor_of(analysis),
        tables={name: _table(frame) for name, frame in tables(analysis).items()},
        facts={},
        data=analysis.data,
        held_out_data=analysis.held_out_data,
        results={name: analysis[STAGES[name]] for name in steps},
    )
    correction = saved.predictor.correction
    return saved.with_correction(correction) if correction else saved


def _table(frame: pd.DataFrame) -> StoredTable:
    columns = (
        column.to_numpy()
        if pd.api.types.is_numeric_dtype(column)
        else np.array(column.fillna("").tolist(), dtype=str)
        for _, column in frame.infer_objects().items()
    )
    return StoredTable(tuple(map(str, frame.columns)), tuple(columns))
