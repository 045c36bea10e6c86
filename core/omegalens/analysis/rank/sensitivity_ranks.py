"""Ranking the attributes of a mapping by their sensitivity, and by other scores beside it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from omegalens.analysis.attribute_scores import SCORES, Scorer
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.regularization import REGULARIZED, whole_mapping
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.arrays import Floats
from omegalens.mapping import LinearMap
from omegalens.progress import Progress
from omegalens.validation.quality import correlation

# The sensitivity is saturated if the median attribute's term has this many times the standard
# deviation of the output, which is the sum of all terms.
_SATURATION_RATIO = 3.0


@dataclass(frozen=True, eq=False)
class RankingResult:
    prepared: Prepared
    sensitivities: Floats
    row_count: int
    """How many of the training rows were used."""
    by_order: bool
    """Whether the scores depend on the samples' order alone: one output, and p = ½."""
    saturated: bool
    """Whether most attributes swamp the mapping when held out. At p = ½ only the directions
    between samples count, so the score then no longer grows with an attribute's weight."""
    p: float
    reason: str | None
    """Why p is not the paper's, where that was chosen automatically."""

    @property
    def unmoved(self) -> int:
        """How many attributes score exactly zero."""
        return int(np.sum(self.sensitivities == 0))

    def table(self) -> pd.DataFrame:
        """The attributes from the most to the least sensitive; ties share a rank."""
        return _table(self.prepared, {"sensitivity": self.sensitivities})


@dataclass(frozen=True, eq=False)
class ScoreComparison:
    """`scores` (k, F) has a row for each of `names`, computed from `row_counts` training rows."""

    prepared: Prepared
    names: tuple[str, ...]
    scores: Floats
    row_counts: tuple[int, ...]

    def ranks(self) -> Floats:
        """From 1 for the lowest score up, (k, F); ties get their mean rank."""
        return rankdata(self.scores, axis=1)

    def correlations(self) -> Floats:
        """Spearman's, (k, k), with NaN for a score that is the same for all attributes."""
        ranks = self.ranks()
        return np.array([[correlation(a, b) for b in ranks] for a in ranks])

    def table(self) -> pd.DataFrame:
        return _table(self.prepared, dict(zip(self.names, self.scores, strict=True)))


def _table(prepared: Prepared, scores: dict[str, Floats]) -> pd.DataFrame:
    """Sorted by the first of the scores."""
    data = prepared.data
    table = pd.DataFrame({"rank": rankdata(-next(iter(scores.values())), method="min")})
    if data.axis is None:
        table["attribute"] = data.feature_names
    else:
        table[data.axis_unit or "position"] = data.axis
    return table.assign(**scores).sort_values("rank", kind="stable", ignore_index=True)


def ranked_mapping(analysis: Analysis) -> LinearMap:
    """The mapping on all channels whose attributes are ranked: regularized, or the original."""
    return (
        whole_mapping(analysis) if analysis.recipe.ranking.regularized else analysis[MAPPED].mapping
    )


def scorer_of(analysis: Analysis) -> tuple[Scorer, str | None]:
    """The scorer, and a sentence on why an automatic p is 1 and not ½, if it is."""
    mapped, recipe = analysis[MAPPED], analysis.recipe
    omega, p = ranked_mapping(analysis).omega, recipe.ranking.p
    scorer = Scorer(
        mapped.prepared.X_train, omega, mapped.fit.importances, 0.5 if p is None else p, recipe.seed
    )
    reason = None
    if p is None and _is_saturated(scorer):
        reason = "holding out almost any one feature swamps the mapping, so the scores level off"
    elif p is None and omega.shape[1] == 1:
        used = scorer.scores("weight") > 0
        if (ties := np.sum(scorer.scores("sensitivity")[used] == 0)) > 1:
            reason = f"{ties} features tie at zero, since holding one out reorders no two samples"
    if reason is None:
        return scorer, None
    return replace(scorer, p=1.0), f"The sensitivity has p = 1: at the paper's p = ½, {reason}."


def _is_saturated(scorer: Scorer) -> bool:
    spread = np.linalg.norm((scorer.X @ scorer.omega).std(axis=0))
    return bool(scorer.p == 0.5 and np.median(scorer.scores("weight")) > _SATURATION_RATIO * spread)


def _rank(analysis: Analysis, progress: Progress) -> RankingResult:
    scorer, reason = scorer_of(analysis)
    return RankingResult(
        analysis[MAPPED].prepared,
        scorer.scores("sensitivity", progress),
        scorer.row_count("sensitivity"),
        by_order=scorer.p == 0.5 and scorer.omega.shape[1] == 1,
        saturated=_is_saturated(scorer),
        p=scorer.p,
        reason=reason,
    )


def _compare(analysis: Analysis, progress: Progress) -> ScoreComparison:
    ranked, scorer = analysis[RANKED], scorer_of(analysis)[0]
    keys = scorer.available()
    scores = [
        ranked.sensitivities if key == "sensitivity" else scorer.scores(key, progress)
        for key in keys
    ]
    names = tuple(SCORES[key].label for key in keys)
    return ScoreComparison(
        ranked.prepared, names, np.array(scores), tuple(map(scorer.row_count, keys))
    )


RANKED = Stage(
    name="rank",
    title="Sensitivity",
    run=_rank,
    sections=("ranking",),
    needs=lambda recipe: (REGULARIZED,),
)

COMPARED = Stage(
    name="compare",
    title="Other scores",
    run=_compare,
    needs=lambda recipe: (RANKED,),
)
