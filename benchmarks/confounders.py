"""What adjusting for a batch gains when it goes with the classes, and costs when it does not.

Usage: python -m benchmarks.confounders FOLDER [RUNS], with corn_m5.csv, corn_mp5.csv and
sacurine.csv in the folder.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer

import omegalens as ol
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.engine import Analysis
from omegalens.analysis.prepare.confounders import find_confounders
from omegalens.analysis.recipe import default_recipe
from omegalens.analysis.target import class_target
from omegalens.arrays import Floats, Ints
from omegalens.resampling.folds import class_folds
from omegalens.validation.scoring import balanced_accuracy

Design = tuple[str, Floats, Ints, Floats | None]
"""A name, every sample as measured in both batches (2, n, F), the classes, and any axis."""


def designs(folder: Path) -> Iterator[Design]:
    m5, mp5 = (ol.read(folder / f"corn_{name}.csv", target="protein") for name in ("m5", "mp5"))
    protein = np.asarray(m5.y, dtype=float)
    yield "Corn", np.stack([m5.X, mp5.X]), (protein > np.median(protein)).astype(int), m5.axis
    urine = ol.read(folder / "sacurine.csv", target="gender")
    tables = {
        "Breast cancer": load_breast_cancer(return_X_y=True),
        "Sacurine": (urine.X, pd.factorize(np.asarray(urine.y))[0]),
    }
    for name, (X, codes) in tables.items():
        shift = np.random.default_rng(0).normal(size=X.shape[1]) * X.std(axis=0)
        yield name, np.stack([X, X + shift]), codes, None


def run(design: Design, share: float, seed: int) -> dict[str, float]:
    """One split. `share` of each class is measured in its own batch; 0.5 is a coin's toss."""
    _, both, codes, axis = design
    random, batch = np.random.default_rng(seed), codes.copy()
    train, test = class_folds(codes, None, 4, 1, seed).splits()[0]
    for rows in (part[codes[part] == code] for part in (train, test) for code in (0, 1)):
        batch[random.permutation(rows)[round(share * len(rows)) :]] ^= 1
    if share == 0.5:
        batch = random.integers(2, size=len(codes))
    metadata = {"batch": batch[train].astype(str)}
    data = ol.Dataset(both[batch[train], train], y=codes[train], axis=axis, metadata=metadata)
    found = {}
    for name, columns in (("unadjusted", []), ("adjusted", ["batch"])):
        changes = {"preparation": {"held_out": 0.0, "confounders": columns}}
        trained = Analysis(data, default_recipe(data).updated(changes))[TRAINED]
        for where, own in (("same", batch[test]), ("swapped", 1 - batch[test])):
            predicted = trained.predict(trained.prepared.preprocessing.apply(both[own, test]))
            found[f"{name}, {where}"] = balanced_accuracy(codes[test], predicted)
    return found | {"named": bool(trained.prepared.confounders)}


def false_alarms(runs: int = 500) -> float:
    """How often any of three unrelated columns is named, for 40 patients with two rows each."""
    random, named = np.random.default_rng(0), 0
    units, target = np.arange(80) // 2, class_target("class", np.arange(80) // 40)
    for _ in range(runs):
        metadata = {
            "batch": random.integers(2, size=40)[units].astype(str),
            "site": random.integers(5, size=40)[units].astype(str),
            "age": random.normal(size=40)[units],
        }
        data = ol.Dataset(np.zeros((80, 1)), metadata=metadata)
        named += bool(find_confounders(data, np.arange(80), target, units))
    return named / runs


def main(folder: str, runs: str = "20") -> None:
    rows = {
        (design[0], share): pd.DataFrame([run(design, share, k) for k in range(int(runs))]).mean()
        for design in designs(Path(folder))
        for share in (0.9, 0.5)
    }
    print(pd.DataFrame(rows).T.round(3).to_string())
    print(f"Unrelated columns are named in {false_alarms():.1%} of the runs.")


if __name__ == "__main__":
    main(*sys.argv[1:])
