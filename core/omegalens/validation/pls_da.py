"""PLS-DA: partial least squares on class indicators, with all classes weighted equally."""

from collections.abc import Sequence

import numpy as np

from omegalens import memory
from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.progress import checkpoint
from omegalens.validation.tuning import TIE, Trial

MOST_COMPONENTS = 30
_EXHAUSTED = 1e-10


def pls_da(train: Floats, codes: Ints, test: Floats, trials: Sequence[Trial]) -> Floats:
    """(m, classes) with the fewest components that score best in `trials`.

    Without trials there is one component fewer than there are classes.
    """
    count = int(codes.max())
    if trials:
        totals = np.sum([_accuracies(trial) for trial in trials], axis=0)
        count = 1 + int(np.argmax(totals >= totals.max() - TIE))
    return predicted_indicators(train, codes, test, count)[-1]


def _accuracies(trial: Trial) -> Floats:
    most = max(MOST_COMPONENTS, int(trial.codes.max()))
    predicted = predicted_indicators(trial.train, trial.codes, trial.test, most).argmax(axis=2)
    weights = 1 / np.bincount(trial.truth)[trial.truth]
    return (predicted == trial.truth) @ weights / weights.sum()


def predicted_indicators(train: Floats, codes: Ints, test: Floats, components: int) -> Floats:
    """(components, m, classes) with 1, 2, … components. Those that the data lack add nothing.

    This is NIPALS in the form of Dayal and MacGregor (1997), which deflates only XᵀY. One pass
    gives every count, where scikit-learn iterates for each component.
    """
    sizes = np.bincount(codes)
    memory.require(
        (3 * components * len(test) + 4 * len(train)) * len(sizes),
        f"PLS-DA of {len(sizes):,} classes",
        "Use a target with fewer classes.",
    )
    weights = 1 / (len(sizes) * sizes[codes])
    centre, roots = weights @ train, np.sqrt(weights)[:, None]
    X = roots * (train - centre)
    X /= (unit := np.abs(X).max() or 1.0)
    covariance = X.T @ (roots * (np.eye(len(sizes))[codes] - 1 / len(sizes)))
    floor = _EXHAUSTED * np.linalg.norm(X)
    rotations, loadings = np.zeros((2, components, X.shape[1]))
    responses = np.zeros((components, len(sizes)))
    for k in range(min(components, len(X) - 1, X.shape[1])):
        checkpoint()
        leading = decomposed(np.linalg.eigh, covariance.T @ covariance).eigenvectors[:, -1]
        direction = covariance @ leading
        if (size := np.linalg.norm(direction)) <= floor:
            break
        rotation = (direction - loadings @ direction @ rotations) / size
        scores = X @ rotation
        if (length := np.linalg.norm(scores)) <= floor:
            break
        rotations[k], loadings[k] = rotation / length, scores @ X / length
        responses[k] = rotations[k] @ covariance
        covariance -= np.outer(loadings[k], responses[k])
    terms = (rotations @ (test - centre).T / unit)[:, :, None] * responses[:, None]
    return 1 / len(sizes) + np.cumsum(terms, axis=0)
