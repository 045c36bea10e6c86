"""A whole analysis from Python: the dashboard's path, and its saved files."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from omegalens.analysis.apply.predictor import Predictor, safeguards
from omegalens.analysis.classify.validation import VALIDATED
from omegalens.analysis.engine import Analysis, Workers
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.analysis.sources import GIVEN
from omegalens.analysis.target import require_variation
from omegalens.arrays import Floats
from omegalens.checks import check_magnitude, check_progress
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import FileOrPath
from omegalens.io.options import ReadOptions
from omegalens.io.reader import Readable, how_read, read_new_samples, read_with
from omegalens.io.stacking import as_text
from omegalens.present.steps import FOLLOWING, STAGES
from omegalens.progress import Progress, portion, silent
from omegalens.report import summary
from omegalens.report.sections import sections
from omegalens.saving import container, recipes
from omegalens.saving.saved import Origin, Saved, saved_of
from omegalens.validation.parallel import check_workers
from omegalens.validation.positive import positive_class
from omegalens.wording import quoted

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

SampleInput = Dataset | Readable | Floats
NO_MODEL = (
    "This analysis holds no model, so the saved file cannot be applied to new samples. Train one, "
    "or regularize a mapping."
)
_LOG = logging.getLogger("omegalens")


class Record:
    """An analysis: its settings, models and results. `analyze` and `load` give one."""

    def __init__(self, saved: Saved) -> None:
        self._saved = saved

    def __repr__(self) -> str:
        return summary.as_text(self._saved)

    def _repr_html_(self) -> str:
        return summary.as_html(self._saved)

    @property
    def data(self) -> Dataset | None:
        """None if it was saved without its data."""
        return self._saved.data

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting, in the form that `analyze` takes."""
        return asdict(self._saved.recipe)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The results, by the names that they have in the report."""
        return {name: table.frame() for name, table in self._saved.tables.items()}

    @property
    def figures(self) -> dict[str, "Figure"]:
        """The report's Plotly figures by name. They need the data, so without it there are none."""
        from plotly.graph_objects import Figure

        charts = (chart for section in sections(self._saved) for chart in section.charts)
        return {chart.name: Figure(chart.figure) for chart in charts}

    @property
    def notes(self) -> list[str]:
        """What limits the results, and then what was assumed. Read them first."""
        parts = sections(self._saved, with_charts=False)
        cautions = self._saved.cautions(*self._saved.steps)
        return [*cautions, *(note for part in parts for note in part.notes)]

    def predict(self, samples: SampleInput) -> pd.DataFrame:
        """Predict and project new samples, and mark those that are outside the model.

        They come as a DataFrame, a `Dataset` or files to read, whose columns are matched by name
        or axis value; or as an array with the model's columns. They are preprocessed as the
        model's own were.
        """
        predictor, data = self._saved.predictor, self._read(samples)
        table, note = predictor.predict(data), predictor.gathered(data).note
        for caution in filter(None, [*self._saved.cautions_on_predictions(), note]):
            _LOG.warning(caution)
        return table

    def score(self, samples: SampleInput) -> pd.DataFrame:
        """RMSEP, bias and slope, or the confusion matrix, for samples that hold the target."""
        predictor, data = self._saved.predictor, self._read(samples)
        if (scores := predictor.scores(data, predictor.predict(data))) is None:
            raise InputError(
                f"{quoted(data.name)} holds no reference values for this model. Give them in a "
                "column that is named as its target was."
            )
        return scores

    def corrected(self, references: SampleInput) -> "Record":
        """A copy whose predictions are corrected for slope and bias, for another instrument."""
        predictor = self._saved.predictor.corrected_by(self._read(references))
        return Record(self._saved.with_correction(predictor.correction))

    def transferred(
        self, first: SampleInput, second: SampleInput, *, by_order: bool = False
    ) -> "Record":
        """A copy for another instrument, in place of any earlier transfer or correction.

        `first` and `second` are the same standards, measured on the model's instrument and on the
        other. They are paired by name, or by order if either has no names or `by_order` is set.
        """
        return Record(self._saved.transferred(self._read(first), self._read(second), by_order))

    def _read(self, samples: SampleInput) -> Dataset:
        first = options_for(self._saved.predictor, self._saved.origin)
        if isinstance(samples, np.ndarray) and samples.dtype.kind in "fiu":
            predictor = self._saved.predictor
            is_short = samples.shape[1:] == (len(predictor.used_features),)
            names = predictor.used_features if is_short else predictor.feature_names
            if samples.ndim != 2 or samples.shape[1] != len(names):
                raise InputError(
                    f"The array has shape {samples.shape}. Give a row for each sample, with the "
                    f"model's {len(names)} features."
                )
            return Dataset(samples, names)
        if isinstance(samples, pd.Series) and any(map(pd.api.types.is_number, samples)):
            samples = samples.to_frame().T.infer_objects()  # one row, as `iloc[k]` gives it
        if not isinstance(samples, Dataset):
            return read_new_samples(samples, first, ReadOptions())
        ids = samples.metadata.get(first.sample_id or "")
        if ids is None and first.sample_id in samples.feature_names:
            ids = samples.X[:, samples.feature_names.index(first.sample_id)]
        if ids is not None and how_read(samples)[1].sample_id is None:
            samples = replace(samples, sample_ids=as_text(ids))
        return samples

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the report: one HTML file that opens offline."""
        from omegalens.report.page import report_html  # loads Plotly

        container.write_atomically(path, report_html(self._saved).encode())

    def save(self, path: str | os.PathLike[str], *, with_data: bool = True) -> None:
        """Write a `.omegalens` file, which the dashboard and `load` open."""
        if not self._saved.predictor.has_model:
            _LOG.warning(NO_MODEL)
        saved = self._saved if with_data else self._saved.without_data()
        container.write_atomically(path, container.to_bytes(saved))


def analyze(
    data: Dataset,
    steps: str | Sequence[str] = "train",
    settings: Mapping[str, Any] | None = None,
    *,
    held_out: Dataset | pd.DataFrame | None = None,
    coefficients: ArrayLike | None = None,
    intercept: ArrayLike = 0.0,
    n_jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Record:
    """Do what the dashboard does: split, preprocess, and run `steps` with all that they need.

    Parameters
    ----------
    data : as `read` gives it, or made from arrays.
    steps : any of "train", "probabilities", "alternatives", "validate", "regularize", "calibrate",
        "compare preprocessing", "rank", "compare", "bands", "stability" and "refit". A model also
        gets its limits, and a measurement its interval.
    settings : those that differ from the dashboard's defaults for this data, by section, as in
        `{"training": {"mu": 0.01}}`. A result's `settings` lists them all.
    held_out : samples to test on, in place of a split.
    coefficients, intercept : a mapping fitted elsewhere, (F,) or (F, u), in place of a fit.
    n_jobs, scheduler : where the folds run, as for `validate`.
    progress : called with the share done; it cancels the work by raising.
    """
    if not isinstance(data, Dataset):
        raise InputError(
            f"data is a {type(data).__name__}. Give what omegalens.read returns, as in "
            'read(table, target="…"), or an omegalens.Dataset.'
        )
    if isinstance(held_out, pd.DataFrame):
        held_out = read_with(held_out, how_read(data)[1].for_second_file(data.feature_names))
    if held_out is not None:
        if not isinstance(held_out, Dataset):
            raise InputError(
                f"held_out is {held_out!r:.60}. Give a Dataset or a DataFrame, or set a share "
                'with {"preparation": {"held_out": 0.25}}.'
            )
        check_magnitude(held_out.X, quoted(held_out.name or "held_out"), held_out.feature_names)
    check_progress(progress)
    recipe = recipes.recipe_for(data, {} if settings is None else settings)
    mapping = recipes.linear_map(coefficients, intercept)
    if mapping is not None:
        recipe = recipe.changed("mapping.source", GIVEN)
    workers = checked_workers(n_jobs, scheduler)
    analysis = Analysis(data, recipe, mapping, held_out_data=held_out, workers=workers)
    origin = Origin(*how_read(data))
    if held_out is not None:
        files, options = how_read(held_out)
        name = files[0] if len(files) == 1 else held_out.name
        origin = replace(origin, held_out_file=name, held_out_options=options)
    analysis = with_steps(analysis, recipes.checked_steps(steps), portion(progress, 0, 0.9))
    return Record(saved_of(with_safeguards(analysis, portion(progress, 0.9, 1)), origin))


def load(path: FileOrPath) -> Record:
    """Open a `.omegalens` file."""
    return Record(load_saved(path))


def load_saved(path: FileOrPath) -> Saved:
    return container.read(path)


def options_for(predictor: Predictor, origin: Origin) -> ReadOptions:
    """What the reader of new samples should know of the model's own data."""
    sample_id = origin.options.sample_id or predictor.sample_id
    return replace(origin.options, sample_id=sample_id).for_second_file(predictor.feature_names)


def checked_workers(n_jobs: int, scheduler: str | None) -> Workers:
    check_workers(n_jobs, scheduler)
    return Workers(int(n_jobs), scheduler)


def with_steps(analysis: Analysis, steps: Sequence[str], progress: Progress) -> Analysis:
    recipe = analysis.recipe
    stages = [STAGES[name] for name in steps if STAGES[name] not in FOLLOWING]
    for follower, setting in FOLLOWING.items():
        if recipe.setting(setting) and follower.needs(recipe)[0] in stages:
            stages.append(follower)
    analysis = analysis.computed(PREPARED) if stages else analysis
    if VALIDATED in stages:  # a wrong name is refused before the long work
        target = require_variation(analysis[PREPARED].for_cross_validation().target)
        positive_class(target.classes, recipe.validation.positive_class)
    total, done = sum(stage.effort for stage in stages), 0.0
    for stage in stages:
        share = portion(progress, done / total, (done + stage.effort) / total)
        analysis, done = analysis.computed(stage, share), done + stage.effort
    return analysis


def with_safeguards(analysis: Analysis, progress: Progress) -> Analysis:
    """Add limits and intervals where possible. A model without them says so when it predicts."""
    steps = safeguards(analysis)
    for k, step in enumerate(steps):
        with suppress(InputError):
            analysis = analysis.computed(
                step, portion(progress, k / len(steps), (k + 1) / len(steps))
            )
    progress(1.0)
    return analysis
