"""The few bands that matter to a mapping, and what holding a range out does to it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omegalens.analysis.attribute_scores import SCORES
from omegalens.analysis.classify.training import TRAINED, TrainingResult
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.band_search import SELECTED
from omegalens.analysis.mapping.mapped import MAPPED, MappingResult
from omegalens.analysis.mapping.regularization import REGULARIZED, whole_mapping
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.rank.meaning import marked_classes, rival_losses
from omegalens.analysis.rank.sensitivity_ranks import ranked_mapping, scorer_of
from omegalens.analysis.rank.verdict import BandJudge, SmallModel
from omegalens.analysis.recipe import BandSettings, Recipe
from omegalens.arrays import Bools, Floats, Ints
from omegalens.mapping import LinearMap
from omegalens.posterior.bands import find_bands, single_features, smoothed
from omegalens.posterior.selection import BandSelection, Selection
from omegalens.progress import Progress
from omegalens.validation.quality import SplitScore

DEFAULT_PEAKS = 5


@dataclass(frozen=True, eq=False)
class BandResult:
    """`bands` (k, 2) are ranges [first, stop) of the prepared columns, the best first.

    They come from the search for bands, or else are the peaks of a score.

    Attributes
    ----------
    mapping : the mapping on all channels.
    score : "frequency" after a search; for peaks, a key of `SCORES`.
    scores : (F,) that score of each column, computed from `row_count` training rows.
    gaps : (F − 1,) the steps that no band crosses; None for a table without spectra.
    small : the model on the bands alone, with the verdict; None for peaks.
    sensitivities : (k,) the effect of holding each band out of `mapping`; None for a table.
    """

    mapped: MappingResult
    mapping: LinearMap
    score: str
    scores: Floats
    row_count: int
    gaps: Bools | None
    bands: Ints
    is_smoothed: bool
    small: SmallModel | None
    sensitivities: Floats | None

    @property
    def prepared(self) -> Prepared:
        return self.mapped.prepared

    @property
    def noun(self) -> str:
        return "feature" if self.gaps is None else "band"

    @property
    def score_label(self) -> str:
        return "Frequency" if self.small else SCORES[self.score].label

    def limits(self) -> Floats:
        """Each band's lowest and highest position (k, 2), on the axis or as channel numbers."""
        return np.sort(self._positions()[self.bands - np.array([0, 1], dtype=np.intp)], axis=1)

    def table(self, stability: Floats | None = None) -> pd.DataFrame:
        data = self.prepared.data
        peaks = _peaks(self.bands, self.small.mapping.omega if self.small else self.scores[:, None])
        table = pd.DataFrame({"rank": np.arange(1, len(peaks) + 1)})
        if self.gaps is None:
            table["feature"] = [data.feature_names[peak] for peak in peaks]
        else:
            unit = "channel" if data.axis is None else data.axis_unit or "position"
            table[[f"from ({unit})", f"to ({unit})"]] = self.limits()
            table["peak"] = self._positions()[peaks]
        if stability is not None:
            table["stability"] = stability.round(2)
        table["score"] = self.scores[peaks]
        if small := self.small:
            table["frequency"], table["share of output"] = small.frequency, small.carried
            table[f"held-out {small.measure} without it"] = small.without
        if self.sensitivities is not None:
            table["sensitivity"] = self.sensitivities
        if small and small.marks:
            table["marks"] = small.marks
        return table

    def between(self, one_end: float, other_end: float) -> Bools:
        """The columns whose positions lie in a range."""
        low, high = sorted((one_end, other_end))
        return (low <= self._positions()) & (self._positions() <= high)

    def quality_without(self, held_out: Bools) -> list[SplitScore]:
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
        return scores, single_features(scores, settings.most or DEFAULT_PEAKS)
    scores = smoothed(scores, gaps, settings.smoothing * len(scores) / 100)
    return scores, find_bands(scores, gaps, settings.most or DEFAULT_PEAKS)


def best_bands(selection: Selection, recipe: Recipe) -> tuple[Ints, int]:
    """The best bands, at most `bands.most`, and the channel count before that limit applies."""
    settings = recipe.regularization
    keep = (
        None
        if settings.method == "channels" and isinstance(selection, BandSelection)
        else settings.keep
    )
    return selection.regularized(keep).bands[: recipe.bands.most], selection.count(keep)


def trained_classifier(analysis: Analysis) -> TrainingResult | None:
    """The model whose metric is the mapping, if it predicts the same target as the mapping."""
    recipe = analysis.recipe
    is_own = recipe.source.is_trained and recipe.preparation.target_kind == "classes"
    return analysis[TRAINED] if is_own else None


def _small_model(analysis: Analysis, progress: Progress) -> tuple[Ints, SmallModel]:
    mapped, selection = analysis[MAPPED], analysis[SELECTED["bands"]]
    (bands, count), judge = best_bands(selection, analysis.recipe), BandJudge(mapped)
    model, frequency, without = selection.on(bands, count), selection.band_frequency(bands), []
    for dropped in range(len(bands)):
        progress(dropped / len(bands))
        others = selection.on(np.delete(bands, dropped, axis=0), count)
        without.append(judge.score(judge.losses(others.mapping)))
    small = judge.losses(model.mapping)
    # The best model that the user has, so that a weak one does not flatter the bands.
    full_models = [judge.losses(whole_mapping(analysis)), judge.losses(mapped.mapping)]
    if trained := trained_classifier(analysis):
        missed = trained.predict(trained.prepared.X) != trained.target.codes
        full_models.append(missed[mapped.prepared.test].astype(float))
    whole = min(full_models, key=np.sum)
    rivals: dict[str, Floats] = {}
    marks = marked_classes(mapped.prepared, _peaks(bands, model.omega))
    if objection := judge.objection(small, whole, selection.explained()):
        verdict = objection, False
    else:
        rivals = rival_losses(mapped.prepared, selection, judge, bands)
        verdict = judge.verdict(bands, frequency, small, whole, rivals)
    columns = (frequency, selection.carried(model), np.array(without))
    scores = (judge.score(small), judge.score(whole))
    beside = {name: judge.score(losses) for name, losses in rivals.items()}
    fields = (*columns, *scores, *verdict, selection.leading(bands, count), beside, marks)
    return bands, SmallModel(model.mapping, judge.measure, *fields)


def _peaks(bands: Ints, heights: Floats) -> Ints:
    """(k,) the channel of each band whose row of `heights` (F, u) is largest."""
    sizes = np.linalg.norm(heights, axis=1)
    return np.array([a + sizes[a:b].argmax() for a, b in bands], dtype=np.intp)


def _run(analysis: Analysis, progress: Progress) -> BandResult:
    mapped, settings, (scorer, _) = analysis[MAPPED], analysis.recipe.bands, scorer_of(analysis)
    gaps, score, small = mapped.prepared.gaps, settings.score, None
    if settings.by_peaks:
        if score == "automatic":
            # Among collinear channels, scores of single coefficients follow noise and interferents.
            score = "sensitivity" if gaps is None else "selectivity"
        scores, bands = bands_of(scorer.scores(score, progress), gaps, settings)
    else:
        score, scores = "frequency", analysis[SELECTED["bands"]].frequency
        bands, small = _small_model(analysis, progress)
    is_smoothed = settings.by_peaks and gaps is not None and settings.smoothing > 0
    found = (score, scores, scorer.row_count(score), gaps, bands, is_smoothed, small)
    sensitivities = None if gaps is None else scorer.band_sensitivities(bands)
    return BandResult(mapped, ranked_mapping(analysis), *found, sensitivities)


BANDED = Stage(
    name="bands",
    title="Bands or best features",
    run=_run,
    sections=("ranking", "bands"),
    ignores=lambda recipe: ("bands.repeats",),
    needs=lambda recipe: (
        (REGULARIZED,) if recipe.bands.by_peaks else (REGULARIZED, SELECTED["bands"])
    ),
    effort=0.3,
)
