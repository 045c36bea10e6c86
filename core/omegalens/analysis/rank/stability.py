"""How often the bands recur when the whole chain is repeated on part of the training rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from omegalens.analysis.engine import Analysis
from omegalens.analysis.folds import Samples, run, samples_of
from omegalens.analysis.rank.bands import BANDED
from omegalens.analysis.rank.fold_bands import BandSearch, band_search, stand_in, whole_groups
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.step import Facts, Step
from omegalens.arrays import Floats, Ints
from omegalens.posterior.bands import recurring
from omegalens.progress import Progress
from omegalens.wording import counted

_RESAMPLE_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Stability:
    """`shares` (k,) gives for each band the share of the resamples that found it again."""

    shares: Floats
    resamples: int
    stand_in: bool
    """Whether PLS was fitted in place of uploaded coefficients, which cannot be refitted."""
    notes: tuple[str, ...] = ()


def _bands(search: BandSearch, samples: Samples, train: Ints, progress: Progress) -> Ints:
    return search.on(samples, train, progress)[1]


def _stability(analysis: Analysis, progress: Progress) -> Stability:
    banded, recipe = analysis[BANDED], analysis.recipe
    samples, search = samples_of(analysis, banded.prepared), band_search(analysis)
    by_class = recipe.preparation.target_kind == "classes"
    # Parts without replacement: a bootstrap's copies would cross the folds that tune each fit.
    folds = banded.prepared.folds(_RESAMPLE_FOLDS, recipe.bands.repeats, by_class=by_class)
    tasks = [partial(_bands, search, samples, train) for train, _ in folds.splits()]
    found = [recurring(banded.bands, bands) for bands in run(tasks, analysis, progress)]
    is_given = recipe.mapping.source == "file"
    return Stability(np.mean(found, axis=0), len(tasks), is_given, folds.notes)


def _stability_methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    count, rounds = facts.get("resamples"), recipe.bands.repeats
    # Few groups allow few distinct rounds.
    most = "" if rounds == 1 or count == _RESAMPLE_FOLDS * rounds else "up to "
    yield (
        f"The stability of a {facts['listed']} is the share of resamples"
        f"{f' ({count} in all)' if count else ''} that found it again. These were the training "
        f"parts of {most}{counted(rounds, 'round')} of cross-validation within the training rows"
        f"{whole_groups(facts)}; each repeated all steps from preprocessing on."
    )
    yield from stand_in(recipe)


STABILITY = Step(
    name="stability",
    title="Stability",
    place=62,
    run=_stability,
    sections=("bands",),
    needs=lambda recipe: (BANDED,),
    effort=5.0,
    notes=lambda stability: stability.notes,
    facts=lambda stability, _: {"resamples": stability.resamples},
    methods=_stability_methods,
)
