"""Ranking the attributes of a mapping by their sensitivity, and by other scores beside it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from omegalens.analysis.engine import Analysis
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.regularization import REGULARIZED, whole_mapping
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.rank.scores import SCORES, Scorer
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.step import Chart, Facts, Step, Table
from omegalens.arrays import Floats
from omegalens.figures.charts import ranking as charts
from omegalens.mapping import LinearMap
from omegalens.progress import Progress
from omegalens.validation.quality import correlation
from omegalens.wording import joined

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
    """The mapping on all channels whose attributes are ranked: regularized, or the original."""
    return (
        whole_mapping(analysis) if analysis.recipe.ranking.regularized else analysis[MAPPED].mapping
    )


def scorer_of(analysis: Analysis) -> tuple[Scorer, str | None]:
    """With the recipe's p, or else with ½ unless there is a reason for 1, which is given too."""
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
    return bool(scorer.p == 0.5 and np.median(scorer.scores("weight")) > _SWAMPING * spread)


def _rank(analysis: Analysis, progress: Progress) -> Ranked:
    scorer, reason = scorer_of(analysis)
    return Ranked(
        analysis[MAPPED].prepared,
        scorer.scores("sensitivity", progress),
        scorer.row_count("sensitivity"),
        by_order=scorer.p == 0.5 and scorer.omega.shape[1] == 1,
        saturated=_is_saturated(scorer),
        p=scorer.p,
        reason=reason,
    )


def _compare(analysis: Analysis, progress: Progress) -> Compared:
    ranked, scorer = analysis[RANKED], scorer_of(analysis)[0]
    keys = scorer.available()
    scores = [
        ranked.sensitivities if key == "sensitivity" else scorer.scores(key, progress)
        for key in keys
    ]
    names = tuple(SCORES[key].label for key in keys)
    return Compared(ranked.prepared, names, np.array(scores), tuple(map(scorer.row_count, keys)))


def which_mapping(recipe: Recipe) -> str:
    return (
        f"the {'regularized' if recipe.ranking.regularized else 'original'} mapping on all features"
    )


def subsample(count: int, prepared: Prepared) -> str:
    """For the methods paragraph."""
    return "" if count == len(prepared.train) else f", on {count:,} training rows drawn at random"


def _fresh_bands(analysis: Analysis) -> Any:
    from omegalens.analysis.rank.bands import BANDED  # which builds on this module

    return analysis[BANDED] if analysis.is_fresh(BANDED) else None


def _notes(ranked: Ranked) -> Iterator[str]:
    if ranked.reason:
        yield ranked.reason
    if ranked.saturated:
        yield (
            "The sensitivity is saturated: holding out almost any feature swamps the mapping, so "
            "its scores level off."
        )
    if ranked.unmoved:
        yield f"Features whose sensitivity is zero, and which share a rank: {ranked.unmoved}."


def _ranking_methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    yield (
        f"Features were ranked by their {SCORES['sensitivity'].sentence}: the effect of holding "
        f"each out on the distances under {which_mapping(recipe)}, with p = {facts['p']:g}"
        f"{facts.get('ranked on', '')}."
    )


def _comparison_methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    others = [f"the {s.sentence}" for s in SCORES.values() if s.label in facts["compared"][1:]]
    yield f"This ranking was compared with {joined(others)}."


RANKED = Step(
    name="rank",
    title="Sensitivity",
    place=70,
    run=_rank,
    sections=("ranking",),
    needs=lambda recipe: (REGULARIZED,),
    tables={"ranks": Table("The features by their sensitivity.", lambda r, _: r.table(), True)},
    charts=lambda ranked, analysis: [
        Chart(
            "sensitivity",
            charts.sensitivities(ranked, _fresh_bands(analysis)),
            "What holding out each feature does to the distances between mapped samples.",
        )
    ],
    notes=_notes,
    facts=lambda r, _: {"p": r.p, "ranked on": subsample(r.row_count, r.prepared)},
    methods=_ranking_methods,
)
COMPARED = Step(
    name="compare",
    title="Other scores",
    place=80,
    run=_compare,
    needs=lambda recipe: (RANKED,),
    tables={"attribute scores": Table("Every score of every feature.", lambda r, _: r.table())},
    charts=lambda compared, _: [
        Chart("scores", charts.all_scores(compared), "Each score as percentiles."),
        Chart("agreement", charts.rank_correlations(compared), "Between the scores."),
    ],
    facts=lambda compared, _: {"compared": compared.names},
    methods=_comparison_methods,
)
