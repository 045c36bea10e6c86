"""Processor time of the μ path: the playground's, and the slider's on a visitor's own data.

Run `python -m benchmarks.mu_path`. The default is also compared with one `fit` for each μ.
"""

from collections.abc import Callable
from functools import partial
from time import thread_time
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.engine import Analysis
from omegalens.analysis.mu_path.path import COARSE_PATH, MU_PATH, ModelPath, quick_path, replay
from omegalens.analysis.mu_path.plane import feature_plane
from omegalens.analysis.prepare.preparation import prepare
from omegalens.analysis.recipe import PreparationSettings, TrainingSettings, default_recipe
from omegalens.dataset import Dataset
from omegalens.figures.scenes.mu import training_scene
from omegalens.lvq.lvq1.estimator import MatrixLVQ1
from omegalens.synthetic import clusters

MANY: dict[str, Any] = {"classes": 6, "samples_per_class": 200, "clusters_per_class": 3}
WIDE: dict[str, Any] = {"dimensions": 10, "noise_features": 40}
LVQ1 = partial(TrainingSettings, algorithm="lvq1")
LOCAL = LVQ1(local=True, prototypes_per_class=3)
CASES: dict[str, tuple[dict[str, Any], TrainingSettings]] = {
    "default": ({}, LVQ1()),
    "local": ({}, LVQ1(local=True)),
    "printed rule": ({}, LVQ1(update="omega")),
    "10 dimensions": ({"dimensions": 10}, LVQ1()),
    "18 metrics": (MANY, LOCAL),
    "18 metrics, 10 dimensions": ({**MANY, "dimensions": 10}, LOCAL),
    "30 × 50, null space": ({**WIDE, "samples_per_class": 20}, LVQ1(null_space="keep")),
    "50 features": (WIDE, LVQ1()),
    "18 metrics, 50 features": ({**MANY, **WIDE}, LOCAL),
    "printed rule, 50 features": ({**MANY, **WIDE}, LVQ1(update="omega")),
}
OWN_DATA: list[tuple[int, int, str, dict[str, Any]]] = [
    (200, 20, "GMLVQ", {}),
    (200, 500, "GMLVQ", {}),
    (2000, 500, "GMLVQ", {}),
    (200, 500, "local GMLVQ", {"local": True}),
    (60, 20_000, "diagonal GMLVQ", {"diagonal": True}),
    (200, 500, "LVQ1", {"algorithm": "lvq1"}),
]


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    """The least processor time of a few runs."""
    times = []
    for _ in range(repeats):
        start = thread_time()
        work()
        times.append(thread_time() - start)
    return 1e3 * min(times)


def fit_each(path: ModelPath) -> None:
    X, y = path.prepared.X_train, path.target.codes[path.prepared.train]
    for mu in path.frames.mu:
        MatrixLVQ1(mu, random_state=path.seed).fit(X, y).stationarity(X, y)


def noisy_table(samples: int, features: int) -> Dataset:
    """Three overlapping classes, which differ in ten of the features."""
    rng, y = np.random.default_rng(0), np.arange(samples) % 3
    X = rng.normal(size=(samples, features))
    X[:, :10] += rng.normal(size=(3, 10))[y]
    return Dataset(X, tuple(f"x{j}" for j in range(features)), y=np.array(["a", "b", "c"])[y])


def own_data() -> None:
    """What Train does from the loaded table on. The coarse time includes its own model."""
    print(f"{'':32}{'coarse s':>9}{'places':>7}{'refining s':>11}{'places':>7}")
    for samples, features, name, settings in OWN_DATA:
        data = noisy_table(samples, features)
        analysis = Analysis(data, default_recipe(data).updated({"training": settings}))
        row = f"{f'{samples} × {features}, {name}':32}"
        for stage, width in ((COARSE_PATH, 9), (MU_PATH, 11)):
            start = thread_time()
            analysis = analysis.computed(TRAINED).computed(stage)
            path = analysis[stage]
            training_scene(path, path.frames, 0)
            row += f"{thread_time() - start:{width}.2f}{len(path.frames.mu):7}"
        print(row, flush=True)


def playground() -> None:
    print(f"{'':28}{'values':>7}{'epochs':>7}{'path ms':>9}{'replay ms':>10}{'to theory':>10}")
    for name, (shape, settings) in CASES.items():
        prepared = prepare(clusters(**shape), PreparationSettings(scaling="none"), 0)
        work = partial(quick_path, prepared, settings, 0, plane=feature_plane(prepared))
        path, repeats = work(), 1 if shape else 5
        cost, again = milliseconds(work, repeats), partial(replay, path, path.frames.mu[1])
        print(
            f"{name:28}{len(path.frames.mu):7}{path.settings.epochs:7}{cost:9.0f}"
            f"{milliseconds(again, repeats):10.1f}{path.frames.distance.max():10.2g}"
        )
        if name == "default":
            print(f"  {milliseconds(partial(fit_each, path), 1) / cost:.0f} times faster than fits")


if __name__ == "__main__":
    with threadpool_limits(1):
        playground()
        own_data()
