"""How often the bands recur when the whole chain is repeated on part of the training rows."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.folds import FoldEngine, fold_engine, run
from omegalens.analysis.rank.best_bands import BANDED
from omegalens.analysis.rank.fold_bands import BandSearch, band_search
from omegalens.arrays import Floats, Ints
from omegalens.posterior.bands import recurring
from omegalens.progress import Progress

RESAMPLE_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Stability:
    """`shares` (k,) gives for each band the share of the resamples that found it again."""

    shares: Floats
    resamples: int
    stand_in: bool
    """Whether PLS was fitted in place of uploaded coefficients, which cannot be refitted."""
    notes: tuple[str, ...] = ()


def _bands(search: BandSearch, engine: FoldEngine, train: Ints, progress: Progress) -> Ints:
    return search.on(engine, train, progress)[1]


def _stability(analysis: Analysis, progress: Progress) -> Stability:
    banded, recipe = analysis[BANDED], analysis.recipe
    engine, search = fold_engine(analysis, banded.prepared), band_search(analysis)
    by_class = recipe.preparation.target_kind == "classes"
    # Parts without replacement: a bootstrap's copies would cross the folds that tune each fit.
    folds = banded.prepared.folds(RESAMPLE_FOLDS, recipe.bands.repeats, by_class=by_class)
    tasks = [partial(_bands, search, engine, train) for train, _ in folds.splits()]
    found = [recurring(banded.bands, bands) for bands in run(tasks, analysis, progress)]
    is_given = recipe.source.is_given
    return Stability(np.mean(found, axis=0), len(tasks), is_given, folds.notes)


STABILITY = Stage(
    name="stability",
    title="Stability",
    run=_stability,
    sections=("bands",),
    needs=lambda recipe: (BANDED,),
    effort=5.0,
)
