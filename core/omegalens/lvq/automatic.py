"""The μ that `mu="auto"` stands for."""

from numpy.typing import ArrayLike
from sklearn.base import clone

from omegalens.lvq.gmlvq.estimator import GMLVQ, solver_of
from omegalens.lvq.lvq1.estimator import MatrixLVQ1, schedule_of


def automatic_mu(estimator: GMLVQ | MatrixLVQ1, X: ArrayLike, y: ArrayLike) -> float:
    """The `mu_` that `estimator` would get from X and y with `mu="auto"`, without training it."""
    if isinstance(estimator, GMLVQ):
        return solver_of(clone(estimator), X, y)[1].automatic_mu
    return schedule_of(clone(estimator), X, y)[1].automatic_mu
