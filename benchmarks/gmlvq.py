"""GMLVQ's time beside its peers', and how it grows. Everything runs on one thread.

    python benchmarks/gmlvq.py [--peers PYTHON] [--data FOLDER] [--only PART]

PYTHON is the interpreter of an environment with
sklvq==0.1.2 sklearn-lvq==1.1.1 'numpy<1.24' 'scipy<1.11' 'scikit-learn<1.6'.
FOLDER holds colon.csv and letter.csv, each with the class in its first column.
Times are CPU times, the least of the repeats. With `--only digits`, the first fit is the
process's first. The peak memory is that of the whole process.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from omegalens import GMLVQ, analyze, load, synthetic
from omegalens.analysis.mu_path.grid import gmlvq_grid
from omegalens.dataset import Dataset
from omegalens.lvq.gmlvq.estimator import solver_of
from omegalens.lvq.gmlvq.stationary import gmlvq_solution


def split(X, y):
    X, T, y, t = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
    scaler = StandardScaler().fit(X)
    return scaler.transform(X), y, scaler.transform(T), t


def measure(name, estimator, X, y, T, t, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        estimator.fit(X, y)
        times.append(time.process_time() - start)
    score = estimator.score(T, t)
    print(f"{name:24}{min(times):8.3f} s  accuracy {score:.3f}  {estimator.n_iter_} iterations")
    return min(times)


def digits(peers):
    data = split(*load_digits(return_X_y=True))
    for kind in ("global", "local"):
        model = GMLVQ(local=kind == "local")
        measure(f"digits, {kind}, first", model, *data, repeats=1)
        ours = measure(f"digits, {kind}", model, *data, repeats=5)
        measure(f"digits, {kind}, μ = 0", GMLVQ(0.0, local=kind == "local"), *data, repeats=5)
        if peers:
            with tempfile.TemporaryDirectory() as folder:
                np.savez(file := Path(folder, "digits.npz"), *data)
                command = [peers, Path(__file__).with_name("gmlvq_peers.py"), file, kind]
                output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
            for name, seconds, score in map(str.split, output.stdout.splitlines()):
                ratio = float(seconds) / ours
                print(f"  {name:22}{seconds:>8} s  accuracy {score}  {ratio:.1f} times as long")


def along_the_path(name, X, y, T, t, count, repeats):
    """The values of μ take turns, so that a busy moment does not fall on one of them."""
    _, solver = solver_of(GMLVQ(), X, y)
    grid = gmlvq_grid(gmlvq_solution(solver.cost, solver.start, 0.0).c, count)
    models, times = [GMLVQ(mu) for mu in grid], np.empty((repeats, count))
    for repeat, index in np.ndindex(times.shape):
        start = time.process_time()
        models[index].fit(X, y)
        times[repeat, index] = time.process_time() - start
    for model, seconds in zip(models, least := times.min(axis=0), strict=True):
        print(
            f"{name}, μ = {model.mu:<10g}{seconds:7.3f} s  {seconds / least[0]:.2f} times μ = 0  "
            f"accuracy {model.score(T, t):.3f}  distance {model.stationarity(X, y).distance:.3f}"
        )


def noisy_classes(samples, features):
    rng, y = np.random.default_rng(0), np.arange(samples) % 3
    return rng.normal(size=(samples, features)) + 0.15 * rng.normal(size=(3, features))[y], y


def penalty():
    along_the_path("digits", *split(*load_digits(return_X_y=True)), count=48, repeats=5)


def wide():
    for n, repeats in ((200, 3), (2000, 1)):
        along_the_path(f"{n} × 500", *split(*noisy_classes(n * 5 // 4, 500)), 6, repeats)


def spectra():
    for n, channels in ((160, 350), (1600, 350), (1000, 1000)):
        data = synthetic.spectra(samples=n, channels=channels, classes=3)
        X, T, y, t = train_test_split(data.X, data.y, test_size=0.2, random_state=0)
        measure(f"spectra, {n} × {channels}", GMLVQ(), X, y, T, t, repeats=1)


def diagonal():
    X, y = noisy_classes(60, 20_000)
    measure("60 × 20,000, diagonal", model := GMLVQ(0.0, diagonal=True), X, y, X, y, repeats=1)
    model.explain(X)
    model.stationarity(X, y)
    data = Dataset(X, tuple(f"g{j}" for j in range(X.shape[1])), y.astype(str))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "wide.omegalens")
        analyze(data, "train", {"training": {"diagonal": True, "mu": 0}}).save(file)
        load(file).predict(data)
    print_peak_memory()


def print_peak_memory():
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def growth():
    rng = np.random.default_rng(0)
    means = 0.4 * rng.normal(size=(5, 50))
    for n in (50_000, 100_000, 200_000):
        y = rng.integers(5, size=n)
        X = rng.normal(size=(n, 50))
        X += means[y]
        measure(f"{n:,} × 50", GMLVQ(0.0, max_iter=20, tol=0), X, y, X[:5000], y[:5000], repeats=1)
    print_peak_memory()


def tables(folder):
    for name in ("colon", "letter") if folder else ():
        table = pd.read_csv(folder / f"{name}.csv")
        data = split(table.iloc[:, 1:].to_numpy(float), table.iloc[:, 0].to_numpy())
        measure(f"{name}, global", GMLVQ(0.0), *data, repeats=1)
        measure(f"{name}, local", GMLVQ(0.0, local=True), *data, repeats=1)


def main():
    # Those that report the peak memory come first, the smaller before the larger.
    parts = {
        "diagonal": diagonal,
        "growth": growth,
        "tables": lambda: tables(options.data),
        "digits": lambda: digits(options.peers),
        "penalty": penalty,
        "wide": wide,
        "spectra": spectra,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name]()


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
