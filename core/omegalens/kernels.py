"""Fill Numba's cache before the first user comes: `python -m omegalens.kernels`."""

from itertools import product

import numpy as np

from omegalens.lvq.lvq1.estimator import MatrixLVQ1
from omegalens.posterior.sensitivities import sensitivity


def compile_all() -> None:
    """Run each kernel through its real caller, so that it is compiled for the types it will get."""
    X, y = np.random.default_rng(0).normal(size=(12, 3)), np.arange(12) % 2
    for update, features in product(("lambda", "omega"), (2, 3)):
        MatrixLVQ1(update=update, epochs=1, random_state=0).fit(X[:, :features], y)
    sensitivity(X, np.eye(3, 2))


if __name__ == "__main__":
    compile_all()
