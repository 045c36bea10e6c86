"""A support vector machine with a Gaussian kernel, on z-scores and with balanced class weights."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from sklearn import config_context
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

from omegalens.arrays import Floats, Ints
from omegalens.validation.fold_data import FoldData
from omegalens.validation.scoring import balanced_accuracy
from omegalens.validation.tuning import first_best

GammaAndPenalty = tuple[float, float]
"""γ times the number of features that vary, and the penalty C."""

MOST_SVM_ROWS = 2000
MOST_TUNING_ROWS = 500
UNTUNED: GammaAndPenalty = (1.0, 10.0)
# A wide kernel acts like a linear one with the penalty 2γC, so the grid varies the product γC.
GRID = tuple((g, product / g) for product in (1, 30, 1000) for g in (1.0, 0.1, 0.01, 10.0))
"""The softest margin and the usual width come first, and so win a tie."""

_distances = partial(euclidean_distances, squared=True)


def svm(fold: FoldData, inner: Sequence[FoldData]) -> Floats:
    """(m, classes) with the setting that scores best in the inner folds, or else `UNTUNED`."""
    # scikit-learn's checks take longer than a small fit, and the data have been checked already.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        gamma, penalty = first_best(GRID, [_scorer(each) for each in inner]) if inner else UNTUNED
        rows = _evenly_drawn(fold.train_codes, MOST_SVM_ROWS)
        known, unseen = _standardized(fold.train, rows, fold.test)
        machine = _fitted(_kernel(_distances(known, known), gamma), fold.train_codes[rows], penalty)
        blocks = np.array_split(unseen, 1 + len(unseen) // MOST_SVM_ROWS)
        kernels = (_kernel(_distances(block, known), gamma) for block in blocks)
        scores = np.concatenate([machine.decision_function(kernel) for kernel in kernels])
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores


def _scorer(fold: FoldData) -> Callable[[GammaAndPenalty], float]:
    rows = _evenly_drawn(fold.train_codes, MOST_TUNING_ROWS)
    held = _evenly_drawn(fold.test_codes, MOST_TUNING_ROWS)
    known, unseen = _standardized(fold.train, rows, fold.test[held])
    within, across = _distances(known, known), _distances(unseen, known)

    def score(setting: GammaAndPenalty) -> float:
        gamma, penalty = setting
        machine = _fitted(_kernel(within, gamma), fold.train_codes[rows], penalty)
        return balanced_accuracy(fold.test_codes[held], machine.predict(_kernel(across, gamma)))

    return score


def _fitted(kernel: Floats, codes: Ints, penalty: float) -> SVC:
    sizes = np.bincount(codes)
    machine = SVC(C=penalty, kernel="precomputed", random_state=0)
    return machine.fit(kernel, codes, sample_weight=len(codes) / (len(sizes) * sizes[codes]))


def _kernel(distances: Floats, gamma: float) -> Floats:
    """The Gaussian kernel minus 1. An SVM ignores the shift, and libsvm rounds values near 1."""
    return np.expm1(-gamma * distances)


def _standardized(train: Floats, rows: Ints, test: Floats) -> tuple[Floats, Floats]:
    """Z-scores of the features that vary, scaled so that their variances add up to 1."""
    centre, spread = train.mean(axis=0), train.std(axis=0)
    varies = (np.ptp(train, axis=0) > 0) & (spread > 0)
    scale = np.where(varies, spread * np.sqrt(varies.sum()), np.inf)
    return (train[rows] - centre) / scale, (test - centre) / scale


def _evenly_drawn(codes: Ints, most: int) -> Ints:
    """At most so many rows, equally many from each class. A rare class keeps all of its own."""
    if len(codes) <= most:
        return np.arange(len(codes))
    rng = np.random.default_rng(0)
    turns = np.empty_like(codes)
    for code, size in enumerate(sizes := np.bincount(codes)):
        turns[codes == code] = rng.permutation(size)
    return np.sort(np.argsort(turns, kind="stable")[: max(most, len(sizes))])
