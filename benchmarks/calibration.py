"""Intervals and limits on held-out samples, with every default, and the time of a calibration.

    python -m benchmarks.calibration FOLDER [SPLITS]

FOLDER holds the files that `benchmarks.bands` reads. Each split holds out a random quarter.
"""

import logging
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import omegalens as ol
from benchmarks.bands import tasks
from omegalens.examples import load_example


def split(data: ol.Dataset, seed: int) -> tuple[ol.Dataset, ol.Dataset]:
    order = np.random.default_rng(seed).permutation(len(data.X))
    train, test = np.split(order, [len(order) * 3 // 4])
    bare = replace(data, metadata={}, sample_ids=None)
    return tuple(replace(bare, X=data.X[rows], y=data.y[rows]) for rows in (train, test))


def fitted(data: ol.Dataset, step: str) -> ol.Record:
    return ol.analyze(data, step, {"preparation": {"held_out": 0.0}})


def coverage(folder: Path, splits: int) -> None:
    rows = []
    for task, X, y, axis in tasks(folder):
        data = ol.Dataset(X, y=y, axis=axis, target_name="y")
        for seed in range(splits):
            train, test = split(data, seed)
            score = fitted(train, "regularize").score(test).iloc[0]
            rows.append((task, score["share in interval"], score["share outside model"]))
    for key in ("wine", "iris", "breast_cancer", "digits"):
        for seed in range(splits):
            train, test = split(load_example(key), seed)
            rows.append((key, np.nan, fitted(train, "train").predict(test)["outside model"].mean()))
    table = pd.DataFrame(rows, columns=["task", "in the interval", "outside the model"])
    print(table.groupby("task", sort=False).mean().round(3).to_string())


def blanked(data: ol.Dataset, channels: slice | np.ndarray) -> ol.Dataset:
    X = data.X.copy()
    X[:, channels] = np.nan
    return replace(data, X=X)


def disturbed(data: ol.Dataset, seed: int) -> Iterator[tuple[str, ol.Record, ol.Dataset]]:
    """Each disturbance, with its model and its new samples."""
    train, test = split(data, seed)
    model, width, rng = fitted(train, "regularize"), data.X.shape[1], np.random.default_rng(seed)
    steps = model.predict(train.X[0] + np.eye(width + 1, width))["predicted y"].to_numpy()
    top, tenth = int(np.abs(steps[:-1] - steps[-1]).argmax()), width // 10
    yield "none", model, test
    yield "the weightiest channel blank", model, blanked(test, slice(top, top + 1))
    yield (
        "a tenth around it blank",
        model,
        blanked(test, np.abs(np.arange(width) - top) <= tenth / 2),
    )
    yield "the last tenth blank", model, blanked(test, slice(-tenth, None))
    holes = [
        replace(d, X=np.where(rng.random(d.X.shape) < 0.02, np.nan, d.X)) for d in (train, test)
    ]
    yield "2% blank, in training too", fitted(holes[0], "regularize"), holes[1]
    low = train.y <= np.median(train.y)
    half = replace(train, X=train.X[low], y=train.y[low])
    yield "trained on the lower half", fitted(half, "regularize"), test
    first = np.arange(len(train.X)) == 0
    wild = fitted(replace(train, X=np.where(first[:, None], 100, 1) * train.X), "regularize")
    yield "a training spectrum × 100", wild, test
    yield "the same, and new ones × 1.5", wild, replace(test, X=1.5 * test.X)
    slip = replace(train, y=np.where(first, 10, 1) * train.y)
    yield "a training target × 10", fitted(slip, "regularize"), test
    for count in (10, 20, 40):
        few = replace(train, X=train.X[:count], y=train.y[:count])
        yield f"{count} training samples", fitted(few, "regularize"), test


def disturbances(folder: Path, splits: int) -> None:
    """Over all tasks, each with the same weight."""
    rows = []
    for task, X, y, axis in tasks(folder):
        for seed in range(splits):
            for name, model, new in disturbed(ol.Dataset(X, y=y, axis=axis, target_name="y"), seed):
                table = model.predict(new)
                inside = ~table["outside model"]
                holds = (table["lower"] <= new.y) & (new.y <= table["upper"])
                rows.append((name, task, inside.mean(), (inside & holds).mean()))
    table = pd.DataFrame(rows, columns=["disturbance", "task", "inside", "holds"])
    shares = table.groupby("disturbance", sort=False)[["inside", "holds"]].mean()
    found = {"outside": 1 - shares.inside, "of the rest, in interval": shares.holds / shares.inside}
    print(pd.DataFrame(found).round(3).to_string())


def transfer(folder: Path, splits: int) -> None:
    """The same held-out corn on another instrument, corrected by 15 of the training samples."""
    m5, mp5 = (ol.read(folder / f"corn_{name}.csv", "moisture") for name in ("m5", "mp5"))
    rows = []
    for seed in range(splits):
        (train, test), (known, other) = split(m5, seed), split(mp5, seed)
        model = fitted(train, "regularize")
        corrected = model.corrected(replace(known, X=known.X[:15], y=known.y[:15]))
        scores = {"m5": model.score(test), "mp5": model.score(other)}
        scores["mp5, corrected"] = corrected.score(other)
        rows += [score.assign(samples=name) for name, score in scores.items()]
    print(pd.concat(rows).groupby("samples").mean().round(3).to_string())


def speed(folder: Path) -> None:
    data = ol.read(folder / "gasoline.csv", "octane")
    for step in ("calibrate", "compare preprocessing"):
        start = time.perf_counter()
        ol.analyze(data, step)
        print(f"gasoline, {step}: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    logging.getLogger("omegalens").setLevel(logging.ERROR)
    source, count = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 20
    speed(source)
    coverage(source, count)
    transfer(source, count)
    disturbances(source, max(count // 5, 1))
