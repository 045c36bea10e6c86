"""The many fits of one classifier to the same rows, which differ only in μ."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any

from sklearn.base import clone

from omegalens.arrays import Floats, Labels
from omegalens.lvq.base import PrototypeClassifier
from omegalens.lvq.gmlvq.estimator import GMLVQ, solver_of
from omegalens.lvq.model import PrototypeModel
from omegalens.progress import Progress

_COMPARING_TOL = 1e-4  # at 1e-3, fits to spectra stop on a plateau and misjudge μ

Fit = Callable[[float, bool, Progress], PrototypeModel]
"""From μ, whether the fit only serves a comparison, and a progress callback."""


class _OnCheckedRows(GMLVQ):
    """A study's rows are arrays of the right form, and checking that again costs a small fit."""

    def _labelled(self, X: Any, y: Any, *, reset: bool) -> tuple[Floats, Labels]:
        return self._usable(X), y


def fits_to(model: PrototypeClassifier, X: Floats, labels: Labels) -> Fit:
    """Gives what `fit` would. A comparison need not bring GMLVQ fully to rest, which is slow."""
    settings = deepcopy(model.get_params(deep=False))
    if isinstance(rank := settings.get("rank"), int):
        settings["rank"] = min(rank, X.shape[1])

    def fit(mu: float, comparing: bool, progress: Progress) -> PrototypeModel:
        estimator = clone(model).set_params(**deepcopy(settings) | {"mu": mu})
        return estimator.fit(X, labels, progress=progress).model_

    if type(model) is not GMLVQ:
        return fit
    # The set-up is the same at every μ, and nobody reads the histories of these fits.
    _, solver = solver_of(_OnCheckedRows(**settings), X, labels)

    def solve(mu: float, comparing: bool, progress: Progress) -> PrototypeModel:
        is_rough = comparing and mu > 0 and solver.tol is None
        for state in (replace(solver, tol=_COMPARING_TOL) if is_rough else solver).run(mu):
            progress(state.iteration / solver.max_iter)
        return solver.model(state)

    return solve
