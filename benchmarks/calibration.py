"""Intervals and limits on held-out samples, with every default, and the time of a calibration.

    python -m benchmarks.calibration FOLDER [SPLITS]

FOLDER holds the files that `benchmarks.bands` reads. Each split holds out a random quarter.
"""

import logging
import sys
import time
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
