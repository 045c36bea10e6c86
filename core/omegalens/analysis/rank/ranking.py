"""Ranking the attributes of a mapping by their sensitivity, and by other scores beside it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.rank.scores import SCORE_NAMES, Scorer
from omegalens.arrays import Floats
from omegalens.mapping import LinearMap
from omegalens.progress import Progress
from omegalens.validation.quality import correlation

# An attribute swamps the mapping if its term spreads this many times as far as the whole sum.
_SWAMPING = 3.0


@dataclass(frozen=True, eq=False)
class Ranked:
    prepared: Prepared
    sensitivities: Floats
    row_count: int
    """How many of the training rows were used."""
    by_order: bool
    """Whether the scores depend on the samples' order alone: one output, and p = ½."""
    saturated: bool
    """Whether most attributes swamp the mapping when held out. At p = ½ only the directions
    between samples count, so the score then no longer grows with an attribute's weight."""

    @property
    def unmoved(self) -> int:
        """How many attributes score exactly zero."""
        return int(np.sum(self.sensitivities == 0))

    def table(self) -> pd.DataFrame:
        """The attributes from the most to the least sensitive; ties share a rank."""
        return _table(self.prepared, {"sensitivity": self.sensitivities})


@dataclass(frozen=True, eq=False)
class Compared:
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
    """The mapping whose attributes are ranked: the regularized one, or the original."""
    result = analysis[REGULARIZED]
    return result.mapping if analysis.recipe.ranking.regularized else result.mapped.mapping


def scorer_of(analysis: Analysis) -> Scorer:
    mapped, recipe = analysis[REGULARIZED].mapped, analysis.recipe
    omega = ranked_mapping(analysis).omega
    return Scorer(mapped.prepared.X_train, omega, mapped.importances, recipe.ranking.p, recipe.seed)


def _rank(analysis: Analysis, progress: Progress) -> Ranked:
    scorer = scorer_of(analysis)
    spread = np.linalg.norm((scorer.X @ scorer.omega).std(axis=0))
    return Ranked(
        analysis[REGULARIZED].mapped.prepared,
        scorer.scores("sensitivity", progress),
        scorer.row_count("sensitivity"),
        by_order=scorer.p == 0.5 and scorer.omega.shape[1] == 1,
        saturated=bool(scorer.p == 0.5 and np.median(scorer.scores("weight")) > _SWAMPING * spread),
    )


def _compare(analysis: Analysis, progress: Progress) -> Compared:
    ranked, scorer = analysis[RANKED], scorer_of(analysis)
    keys = scorer.available()
    scores = [
        ranked.sensitivities if key == "sensitivity" else scorer.scores(key, progress)
        for key in keys
    ]
    names = tuple(SCORE_NAMES[key] for key in keys)
    return Compared(ranked.prepared, names, np.array(scores), tuple(map(scorer.row_count, keys)))


RANKED = Stage(
    "ranking", _rank, settings=lambda a: a.recipe.ranking, needs=lambda recipe: (REGULARIZED,)
)
COMPARED = Stage("score comparison", _compare, lambda a: None, lambda recipe: (RANKED,))
