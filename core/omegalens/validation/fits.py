"""The many fits of one classifier to the same rows, which differ only in μ."""

from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import replace

from sklearn.base import clone

from omegalens.arrays import Floats, Labels
from omegalens.lvq.base import PrototypeClassifier
from omegalens.lvq.gmlvq.estimator import GMLVQ, solver_of
from omegalens.lvq.model import PrototypeModel
from omegalens.progress import Progress

_COMPARING_TOL = 1e-4

Fit = Callable[[float, bool, Progress], PrototypeModel]
"""From μ, whether the fit only serves a comparison, and a progress callback."""


def fits_to(model: PrototypeClassifier, X: Floats, labels: Labels) -> Fit:
    """Gives what `fit` would. A comparison need not bring GMLVQ fully to rest, which is slow."""
    estimator = copy(model)
    if isinstance(rank := getattr(estimator, "rank", None), int):
        estimator.rank = min(rank, X.shape[1])
    if type(estimator) is not GMLVQ:

        def fit(mu: float, comparing: bool, progress: Progress) -> PrototypeModel:
            return clone(estimator).set_params(mu=mu).fit(X, labels, progress=progress).model_

        return fit

    # The checks and the set-up are the same at every μ, and nobody reads these fits' histories.
    estimator.random_state = deepcopy(estimator.random_state)
    _, solver = solver_of(estimator, X, labels)

    def solve(mu: float, comparing: bool, progress: Progress) -> PrototypeModel:
        is_rough = comparing and mu > 0 and solver.tol is None
        for state in (replace(solver, tol=_COMPARING_TOL) if is_rough else solver).run(mu):
            progress(state.iteration / solver.max_iter)
        return solver.model(state)

    return solve
