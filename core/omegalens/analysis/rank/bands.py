"""The few bands that matter to a mapping, and what holding a range out does to it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omegalens.analysis.engine import Analysis
from omegalens.analysis.mapping.mapped import MAPPED, Mapped
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.rank.ranking import ranked_mapping, scorer_of, subsample, which_mapping
from omegalens.analysis.rank.scores import SCORES
from omegalens.analysis.recipe import BandSettings, Recipe
from omegalens.analysis.step import Chart, Facts, Step, Table
from omegalens.arrays import Bools, Floats, Ints
from omegalens.axis import axis_gaps
from omegalens.figures.charts import ranking as charts
from omegalens.mapping import LinearMap
from omegalens.posterior.bands import find_bands, single_features, smoothed
from omegalens.progress import Progress
from omegalens.validation.quality import Score


@dataclass(frozen=True, eq=False)
class Banded:
    """`bands` (k, 2) are ranges [first, stop) of the prepared columns, the best first.

    They come from `scores` (F,): `score` on `row_count` training rows, smoothed for spectra.
    `gaps` (F − 1,) marks the steps that no band crosses, and is None for a table without spectra.
    """

    mapped: Mapped
    mapping: LinearMap
    score: str
    scores: Floats
    row_count: int
    gaps: Bools | None
    bands: Ints
    is_smoothed: bool

    @property
    def prepared(self) -> Prepared:
        return self.mapped.prepared

    @property
    def noun(self) -> str:
        return "feature" if self.gaps is None else "band"

    @property
    def score_label(self) -> str:
        return SCORES[self.score].label

    def limits(self) -> Floats:
        """Each band's lowest and highest position (k, 2), on the axis or as channel numbers."""
        return np.sort(self._positions()[self.bands - np.array([0, 1], dtype=np.intp)], axis=1)

    def table(self, stability: Floats | None = None) -> pd.DataFrame:
        data = self.prepared.data
        peaks = np.array([a + self.scores[a:b].argmax() for a, b in self.bands], dtype=np.intp)
        table = pd.DataFrame({"rank": np.arange(1, len(peaks) + 1)})
        if self.gaps is None:
            table["feature"] = [data.feature_names[peak] for peak in peaks]
        else:
            unit = "channel" if data.axis is None else data.axis_unit or "position"
            table[[f"from ({unit})", f"to ({unit})"]] = self.limits()
            table["peak"] = self._positions()[peaks]
        if stability is not None:
            table["stability"] = stability.round(2)
        return table.assign(score=self.scores[peaks])

    def between(self, one_end: float, other_end: float) -> Bools:
        """The columns whose positions lie in a range."""
        low, high = sorted((one_end, other_end))
        return (low <= self._positions()) & (self._positions() <= high)

    def quality_without(self, held_out: Bools) -> list[Score]:
        """The mapping's quality with some columns fixed at their training mean. No retraining."""
        omega, offset = self.mapping.omega, self.mapping.offset
        shift = self.prepared.X_train[:, held_out].mean(axis=0) @ omega[held_out]
        return self.mapped.scores(LinearMap(omega * ~held_out[:, None], offset + shift))

    def _positions(self) -> Floats:
        axis = self.prepared.data.axis
        return np.arange(1.0, len(self.scores) + 1) if axis is None else axis


def bands_of(scores: Floats, gaps: Bools | None, settings: BandSettings) -> tuple[Floats, Ints]:
    """The scores as smoothed, and their bands."""
    if gaps is None:
        return scores, single_features(scores, settings.most)
    scores = smoothed(scores, gaps, settings.smoothing * len(scores) / 100)
    return scores, find_bands(scores, gaps, settings.most)


def _run(analysis: Analysis, progress: Progress) -> Banded:
    mapped, settings = analysis[MAPPED], analysis.recipe.bands
    data, fitted, scorer = mapped.prepared.data, mapped.prepared.preprocessing, scorer_of(analysis)
    # Judged on the first file alone, so that held-out rows have no say.
    is_spectral = data.axis is not None or analysis.data.looks_like_spectra
    score: str = settings.score
    if score == "automatic":
        # Among collinear channels, scores of single coefficients follow noise and interferents.
        score = "selectivity" if is_spectral else "sensitivity"
    gaps = axis_gaps(fitted.axis, fitted.kept) if is_spectral else None
    scores, bands = bands_of(scorer.scores(score, progress), gaps, settings)
    mapping = ranked_mapping(analysis)
    rows, is_smoothed = scorer.row_count(score), gaps is not None and settings.smoothing > 0
    return Banded(mapped, mapping, score, scores, rows, gaps, bands, is_smoothed)


def _table(banded: Banded, analysis: Analysis) -> pd.DataFrame:
    from omegalens.analysis.rank.resampling import STABILITY  # which builds on this step

    return banded.table(analysis[STABILITY].shares if analysis.is_fresh(STABILITY) else None)


def _facts(banded: Banded, analysis: Analysis) -> Facts:
    rows = subsample(banded.row_count, banded.prepared)
    return {"listed": banded.noun, "band score": banded.score, "banded on": rows}


def _methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    settings, key = recipe.bands, facts["band score"]
    # VIP belongs to the PLS fit, whatever became of its coefficients.
    score = f"{SCORES[key].sentence} of {'the PLS fit' if key == 'vip' else which_mapping(recipe)}"
    if key == "sensitivity" and "rank" not in facts["steps"]:
        score += f", with p = {recipe.ranking.p:g}"
    score += facts.get("banded on", "")
    if facts["listed"] == "feature":
        yield f"The best features, at most {settings.most}, were chosen by the {score}."
        return
    if settings.smoothing:
        score += f", smoothed by a Gaussian window (SD {settings.smoothing:g}% of the channels)"
    yield f"Bands, at most {settings.most}, were formed around the highest peaks of the {score}."


BANDED = Step(
    name="bands",
    title="Bands or best features",
    place=60,
    run=_run,
    sections=("ranking", "bands"),
    ignores=lambda recipe: ("bands.repeats",),
    needs=lambda recipe: (REGULARIZED,),
    effort=0.3,
    tables={"bands": Table("The bands or features that matter most.", _table, printed=True)},
    charts=lambda banded, _: [
        Chart("bands", charts.bands(banded), f"The chosen {banded.noun}s are orange.")
    ],
    facts=_facts,
    methods=_methods,
)
