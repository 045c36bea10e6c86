"""A support vector machine with a Gaussian kernel, on z-scores and with balanced class weights."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from omegalens.arrays import Floats, Ints
from omegalens.validation.scoring import balanced_accuracy
from omegalens.validation.tuning import Trial, first_best

Setting = tuple[float, float]
"""γ times the number of features that vary, and the penalty C."""

MOST_SVM_ROWS = 2000
MOST_TUNING_ROWS = 500
UNTUNED: Setting = (1.0, 10.0)
# A wide kernel is nearly linear, with the penalty 2γC. So that product is what the grid steps.
GRID = tuple((g, product / g) for product in (1, 30, 1000) for g in (1.0, 0.1, 0.01, 10.0))
"""The softest margin and the usual width come first, and so win a tie."""


def svm(train: Floats, codes: Ints, test: Floats, trials: Sequence[Trial]) -> Floats:
    """(m, classes) with the setting that scores best in `trials`, or `UNTUNED` without any."""
    # The checks take longer than a small fit, and the folds have made them already.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        gamma, penalty = first_best(GRID, [_scorer(t) for t in trials]) if trials else UNTUNED
        rows = _evenly_drawn(codes, MOST_SVM_ROWS)
        known, unseen = _standardized(train, rows, test)
        machine = _fitted(_kernel(_distances(known, known), gamma), codes[rows], penalty)
        blocks = np.array_split(unseen, 1 + len(unseen) // MOST_SVM_ROWS)
        kernels = (_kernel(_distances(block, known), gamma) for block in blocks)
        scores = np.concatenate([machine.decision_function(kernel) for kernel in kernels])
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores


def _scorer(trial: Trial) -> Callable[[Setting], float]:
    rows, held = (_evenly_drawn(c, MOST_TUNING_ROWS) for c in (trial.codes, trial.truth))
    known, unseen = _standardized(trial.train, rows, trial.test[held])
    within, across = _distances(known, known), _distances(unseen, known)
    codes, truth = trial.codes[rows], trial.truth[held]
    hard: dict[float, float] = {}

    def score(setting: Setting) -> float:
        gamma, penalty = setting
        if gamma in hard:
            return hard[gamma]
        machine = _fitted(_kernel(within, gamma), codes, penalty)
        accuracy = balanced_accuracy(truth, machine.predict(_kernel(across, gamma)))
        bounds = penalty * _weights(codes)[machine.support_]
        if np.all(np.abs(machine.dual_coef_) < 0.999 * bounds):
            hard[gamma] = accuracy  # no margin is violated, so a higher penalty changes nothing
        return accuracy

    return score


def _fitted(kernel: Floats, codes: Ints, penalty: float) -> SVC:
    machine = SVC(C=penalty, kernel="precomputed", random_state=0)
    return machine.fit(kernel, codes, sample_weight=_weights(codes))


def _weights(codes: Ints) -> Floats:
    sizes = np.bincount(codes)
    return len(codes) / (len(sizes) * sizes[codes])


def _kernel(distances: Floats, gamma: float) -> Floats:
    """Less 1, which an SVM ignores: libsvm's single precision would blur values close to 1."""
    return np.expm1(-gamma * distances)


def _standardized(train: Floats, rows: Ints, test: Floats) -> tuple[Floats, Floats]:
    """Z-scores of the features that vary, scaled so that their variances add up to 1."""
    centre, spread = train.mean(axis=0), train.std(axis=0)
    varies = (np.ptp(train, axis=0) > 0) & (spread > 0)
    scale = np.where(varies, spread * np.sqrt(varies.sum()), np.inf)
    return (train[rows] - centre) / scale, (test - centre) / scale


def _distances(a: Floats, b: Floats) -> Floats:
    return (np.sum(a**2, axis=1)[:, None] + np.sum(b**2, axis=1) - 2 * a @ b.T).clip(0)


def _evenly_drawn(codes: Ints, most: int) -> Ints:
    """The classes take turns, so that a rare one keeps all its rows."""
    if len(codes) <= most:
        return np.arange(len(codes))
    rng = np.random.default_rng(0)
    turns = np.empty_like(codes)
    for code, size in enumerate(sizes := np.bincount(codes)):
        turns[codes == code] = rng.permutation(size)
    return np.sort(np.argsort(turns, kind="stable")[: max(most, len(sizes))])
