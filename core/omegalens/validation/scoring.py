"""From the class scores of held-out rows to the measures of a classifier."""

from collections.abc import Sequence

import numpy as np

from omegalens.arrays import Floats, Ints, Labels
from omegalens.lvq.probability import fit_inverse_temperature
from omegalens.progress import checkpoint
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
            checkpoint()
            false, true = _roc_curve(codes == code, score[:, code])
            areas[fold, code] = np.trapezoid(true, false)
            # Where the curve rises vertically, take its top, whichever way the grid was rounded.
            roc[fold, code] = np.interp(_FALSE_POSITIVE_RATES + 1e-12, false, true)
    return Performance(method, confusion, areas, _FALSE_POSITIVE_RATES.copy(), roc)


def _roc_curve(is_member: Labels, scores: Floats) -> tuple[Floats, Floats]:
    """As scikit-learn's `roc_curve`, whose checks take a tenth of a whole validation."""
    order = np.argsort(-scores, kind="stable")
    ends = np.append(scores[order][1:] != scores[order][:-1], True)  # of each run of ties
    true, false = (np.append(0, np.cumsum(hits[order])[ends]) for hits in (is_member, ~is_member))
    return false / false[-1], true / true[-1]


def fold_scores(truths: Sequence[Ints], margins: Sequence[Floats]) -> list[float]:
    """The balanced accuracy of each fold."""
    pairs = zip(truths, margins, strict=True)
    return [balanced_accuracy(codes, margin.argmax(axis=1)) for codes, margin in pairs]


def inverse_temperature(truths: Sequence[Ints], margins: Sequence[Floats], n: int) -> float:
    """For the margins of all folds. Each of the n rows counts once, however often it recurs."""
    codes = np.concatenate(truths)
    weights = np.full(len(codes), n / len(codes))
    return float(fit_inverse_temperature(np.concatenate(margins), codes, weights))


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
