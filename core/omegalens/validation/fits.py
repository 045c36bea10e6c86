"""The many fits of one classifier to the same rows, which differ only in μ."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from sklearn.base import clone

from omegalens.arrays import Floats, Labels
from omegalens.lvq.base import PrototypeClassifier
from omegalens.lvq.gmlvq.estimator import GMLVQ, solver_of
from omegalens.lvq.gmlvq.stopping import can_settle
from omegalens.lvq.model import PrototypeModel
from omegalens.progress import Progress

# At the coarse tolerance, fits to spectra stop on a plateau if μ is weak or the channels are few.
_COARSE_TOL, _FINE_TOL = 1e-3, 1e-4
_FEW_FEATURES = 3


class FittedAtMu(NamedTuple):
    model: PrototypeModel
    mu: float


FitAtMu = Callable[[float | str, bool, Progress], FittedAtMu]
"""Trains a model, given μ or "auto", whether it is only for comparing, and a progress callback."""


def fits_to(model: PrototypeClassifier, X: Floats, labels: Labels) -> FitAtMu:
    """The models that `model.fit` gives, except that GMLVQ stops earlier when only comparing."""
    settings = deepcopy(model.get_params(deep=False))
    if isinstance(rank := settings.get("rank"), int):
        settings["rank"] = min(rank, X.shape[1])

    def fit(mu: float | str, comparing: bool, progress: Progress) -> FittedAtMu:
        estimator = clone(model).set_params(**deepcopy(settings) | {"mu": mu})
        estimator.fit(X, labels, progress=progress)
        return FittedAtMu(estimator.model_, estimator.mu_)

    if type(model) is not GMLVQ:
        return fit
    # Calling the solver skips the history and the probabilities, and sets up once for every μ.
    _, solver = solver_of(GMLVQ(**settings), X, labels)
    # A fit that is too large to wait for Λ to settle stops sooner by its own rule.
    settles = solver.tol is None and can_settle(len(solver.cost.Z) * solver.start.omega[0].size)

    def solve(mu: float | str, comparing: bool, progress: Progress) -> FittedAtMu:
        mu = solver.automatic_mu if isinstance(mu, str) else mu
        is_rough = comparing and mu > 0 and settles
        tol = _FINE_TOL if mu < solver.automatic_mu or X.shape[1] <= _FEW_FEATURES else _COARSE_TOL
        for state in (replace(solver, tol=tol) if is_rough else solver).run(mu):
            progress(state.iteration / solver.max_iter)
        return FittedAtMu(solver.model(state), mu)

    return solve
