"""Fill Numba's cache ahead of the first user: `python -m omegalens.kernels`."""

import numpy as np

from omegalens.lvq.lvq1.estimator import MatrixLVQ1, schedule_of
from omegalens.posterior.sensitivities import sensitivity


def compile_all() -> None:
    """Run each kernel through its real caller, so that it is compiled for the types it will get."""
    X, y = np.random.default_rng(0).normal(size=(12, 3)), np.arange(12) % 2
    for features, update in ((2, "lambda"), (3, "lambda"), (3, "omega")):
        MatrixLVQ1(update=update, epochs=1, random_state=0).fit(X[:, :features], y)
    schedule_of(MatrixLVQ1(update="omega", epochs=1), X, y)[1].train(np.linspace(0, 1, 48))
    sensitivity(X, np.eye(3, 2))


if __name__ == "__main__":
    compile_all()
