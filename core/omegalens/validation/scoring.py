"""From the class scores of held-out rows to the measures of a classifier."""

from collections.abc import Sequence

import numpy as np

from omegalens.arrays import Bools, Floats, Ints
from omegalens.validation.results import Performance, Rejection

_FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)
_CHANCE_Z = 2.58
_REJECTED_SHARES = np.linspace(0, 0.5, 11)


def balanced_accuracy(codes: Ints, predicted: Ints) -> float:
    """The mean sensitivity of the classes that occur in `codes`."""
    sizes = np.bincount(codes)
    hits = np.bincount(codes, weights=codes == predicted)
    return float(np.mean(hits[sizes > 0] / sizes[sizes > 0]))


def performance(method: str, truths: Sequence[Ints], scores: Sequence[Floats]) -> Performance:
    """From each fold's true classes (m,) and class scores (m, classes)."""
    classes = scores[0].shape[1]
    confusion = np.zeros((len(scores), classes, classes), dtype=np.intp)
    areas = np.empty((len(scores), classes))
    roc = np.empty((len(scores), classes, len(_FALSE_POSITIVE_RATES)))
    for fold, (codes, score) in enumerate(zip(truths, scores, strict=True)):
        np.add.at(confusion[fold], (codes, score.argmax(axis=1)), 1)
        for code in range(classes):
            false, true = _roc(codes == code, score[:, code])
            areas[fold, code] = np.diff(false) @ (true[1:] + true[:-1]) / 2
            # Where the curve rises vertically, take its top, whichever way the grid was rounded.
            roc[fold, code] = np.interp(_FALSE_POSITIVE_RATES + 1e-12, false, true)
    return Performance(method, confusion, areas, _FALSE_POSITIVE_RATES.copy(), roc)


def _roc(is_positive: Bools, scores: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates, as `roc_curve` gives them but without its slow checks."""
    order = np.argsort(-scores, kind="stable")
    ends = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))  # ties move together
    hits = np.cumsum(is_positive[order])[ends]
    false, true = np.append(0, 1 + ends - hits), np.append(0, hits)
    return false / false[-1], true / true[-1]


def chance_limit(codes: Ints, groups: Ints | None) -> float:
    """The balanced accuracy that guessing exceeds about one time in 200.

    Each class's sensitivity is taken as binomial, with a group's rows all right or all wrong.
    """
    classes = int(codes.max()) + 1
    shares = 1 / (classes * np.bincount(codes)[codes])
    if groups is not None:
        shares = np.asarray(np.bincount(groups * classes + codes, weights=shares))
    chance = 1 / classes
    return min(1.0, float(chance + _CHANCE_Z * np.sqrt(chance * (1 - chance) * np.sum(shares**2))))


def rejection(truths: Sequence[Ints], margins: Sequence[Floats]) -> Rejection:
    """Accuracy on what remains of each fold as the smallest relative margins are set aside."""
    accuracy = np.empty((len(margins), len(_REJECTED_SHARES)))
    for fold, (codes, margin) in enumerate(zip(truths, margins, strict=True)):
        surest_first = np.argsort(-margin.max(axis=1), kind="stable")
        hits = np.cumsum((margin.argmax(axis=1) == codes)[surest_first])
        kept = len(codes) - np.rint(_REJECTED_SHARES * len(codes)).astype(np.intp)
        accuracy[fold] = hits[kept - 1] / kept
    return Rejection(_REJECTED_SHARES.copy(), accuracy)
