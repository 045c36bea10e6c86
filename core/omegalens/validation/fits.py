"""The many fits of one classifier to the same rows, which differ only in μ."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

from sklearn.base import clone

from omegalens.arrays import Floats, Labels
from omegalens.lvq.base import PrototypeClassifier
from omegalens.lvq.gmlvq.estimator import GMLVQ, solver_of
from omegalens.lvq.model import PrototypeModel
from omegalens.progress import Progress

_COMPARING_TOL = 1e-4  # at 1e-3, fits to spectra stop on a plateau and misjudge μ

FitAtMu = Callable[[float, bool, Progress], PrototypeModel]
"""Trains a model, given μ, whether the fit is only for comparing, and a progress callback."""


def fits_to(model: PrototypeClassifier, X: Floats, labels: Labels) -> FitAtMu:
    """The models that `model.fit` gives, except that GMLVQ stops earlier when only comparing."""
    settings = deepcopy(model.get_params(deep=False))
    if isinstance(rank := settings.get("rank"), int):
        settings["rank"] = min(rank, X.shape[1])

    def fit(mu: float, comparing: bool, progress: Progress) -> PrototypeModel:
        estimator = clone(model).set_params(**deepcopy(settings) | {"mu": mu})
        return estimator.fit(X, labels, progress=progress).model_

    if type(model) is not GMLVQ:
        return fit
    # Calling the solver skips the history and the probabilities, and sets up once for every μ.
    _, solver = solver_of(GMLVQ(**settings), X, labels)

    def solve(mu: float, comparing: bool, progress: Progress) -> PrototypeModel:
        is_rough = comparing and mu > 0 and solver.tol is None
        for state in (replace(solver, tol=_COMPARING_TOL) if is_rough else solver).run(mu):
            progress(state.iteration / solver.max_iter)
        return solver.model(state)

    return solve
