"""What the chosen bands say of the data: whether others would do, and which class each marks."""

import numpy as np

from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.rank.verdict import BandJudge
from omegalens.arrays import Floats, Ints
from omegalens.posterior.bands import covered, placed_at_random
from omegalens.posterior.selection import Selection
from omegalens.validation.marker_tests import marker_tests

DRAWS = 9
_MARKING_RATE = 0.05  # of false discoveries


def rival_losses(
    prepared: Prepared, selection: Selection, judge: BandJudge, bands: Ints
) -> dict[str, Floats]:
    """The held-out losses on the discarded channels, and on the median set of random bands."""
    count, random = prepared.X.shape[1], np.random.default_rng(prepared.seed)
    chosen = covered(bands, count)
    # Against fewer channels than they have themselves, any bands would seem needed.
    if prepared.target is None or not len(prepared.test) or not 0 < chosen.mean() <= 0.5:
        return {}
    discarded = judge.losses(selection.ridge_on(~chosen))
    if prepared.gaps is None:  # random features of a small table would mostly be the chosen ones
        return {"other features": discarded}
    draws = (covered(placed_at_random(bands, count, random), count) for _ in range(DRAWS))
    losses = sorted((judge.losses(selection.ridge_on(each)) for each in draws), key=np.sum)
    return {"discarded channels": discarded, "random bands": losses[DRAWS // 2]}


def marked_classes(prepared: Prepared, peaks: Ints) -> tuple[str, ...]:
    """For each peak the class that differs most there in the training rows, if any clearly does."""
    target, train = prepared.target, prepared.train
    if target is None or target.values is not None or not len(peaks):
        return ()
    if prepared.order_features or prepared.coinciding:
        return ()
    apart = prepared.X_train - prepared.X_train.mean(axis=0)
    if prepared.gaps is not None:  # a spectrum's offset would hide a band, or mark all alike
        apart -= np.median(apart, axis=1, keepdims=True)
    # All channels are tested, since these rows chose the peaks from among them.
    values = np.where(np.isnan(prepared.data.X[prepared.rows[train]]), np.nan, apart)
    table = marker_tests(values, target.codes[train], prepared.units[train]).table(target.classes)
    return tuple(table["direction"].where(table["FDR"] <= _MARKING_RATE, "").iloc[peaks])
