"""Time the compiled default rule against a plain NumPy loop over the printed rule (Biehl eq. 21).

Both take the same steps with three local matrices and μ > 0, on one thread. They run in turns,
and the best of several rounds counts. Run with `python benchmarks/online_rule.py`.
"""

from time import perf_counter

import numpy as np
from threadpoolctl import threadpool_limits

from omegalens.arrays import Floats, Ints
from omegalens.lvq.lvq1.kernels import lambda_steps

CLASSES = 3
SAMPLES = 300
MU = 0.03
PROTOTYPE_RATE = 0.01
ROUNDS = 9
STEPS = {16: 1000, 64: 300, 256: 20}  # of the NumPy loop, by number of features
LONGER = 50  # the compiled rule takes this many times more, so that both run about as long


def numpy_seconds(X: Floats, codes: Ints, means: Floats, eta: float, order: Ints) -> float:
    prototypes = means.copy()
    omegas = [np.eye(X.shape[1]) / np.sqrt(X.shape[1]) for _ in means]
    start = perf_counter()
    for i in order:
        distances = [np.sum(((X[i] - prototypes[k]) @ omegas[k]) ** 2) for k in range(CLASSES)]
        k = np.argmin(distances)
        x, omega = X[i] - prototypes[k], omegas[k]
        psi = 1.0 if k == codes[i] else -1.0
        prototypes[k] += PROTOTYPE_RATE * psi * (omega @ (x @ omega))
        omega = omega - eta * psi * np.outer(x, x @ omega) + eta * MU * np.linalg.inv(omega).T
        omegas[k] = omega / np.linalg.norm(omega)
    return (perf_counter() - start) / len(order)


def compiled_seconds(X: Floats, codes: Ints, means: Floats, eta: float, order: Ints) -> float:
    matrices = np.tile(np.eye(X.shape[1]) / X.shape[1], (CLASSES, 1, 1))
    model = (means.copy(), np.arange(CLASSES), matrices)
    rates = (np.ones(len(order)), PROTOTYPE_RATE, np.array([eta]), np.array([MU]))
    start = perf_counter()
    lambda_steps(X, codes, order, *model, *rates, means, np.inf, None)
    return (perf_counter() - start) / len(order)


def main() -> None:
    rng = np.random.default_rng(0)
    codes = np.arange(SAMPLES) % CLASSES
    print("features  NumPy µs/step  compiled µs/step  ratio")
    for features, steps in STEPS.items():
        means = rng.normal(size=(CLASSES, features))
        problem = (
            means[codes] + rng.normal(size=(SAMPLES, features)),
            codes,
            means,
            0.05 / features,
        )
        order = rng.integers(SAMPLES, size=LONGER * steps)
        rounds = [
            (numpy_seconds(*problem, order[:steps]), compiled_seconds(*problem, order))
            for _ in range(ROUNDS)
        ]
        plain, compiled = 1e6 * np.min(rounds, axis=0)
        print(f"{features:8}  {plain:13.1f}  {compiled:16.2f}  {plain / compiled:5.0f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
