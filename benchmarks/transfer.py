"""A transfer to another instrument by ten standards, beside its alternatives, with every default.

    python -m benchmarks.transfer FOLDER [SPLITS]

FOLDER holds corn_m5.csv and corn_mp5.csv. Each split holds out a random quarter, and the standards
are ten random training samples.
"""

import logging
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import omegalens as ol
from benchmarks.calibration import fitted, split

TASKS = (("moisture", "m5", "mp5"), ("protein", "m5", "mp5"), ("protein", "mp5", "m5"))
STANDARDS = 10


def without_data(model: ol.Record) -> ol.Record:
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder) / "model.omegalens", with_data=False)
        return ol.load(path)


def scores(first: ol.Dataset, second: ol.Dataset, seed: int) -> pd.DataFrame:
    (train, _), (known, test) = split(first, seed), split(second, seed)
    standards = [replace(d, X=d.X[:STANDARDS], y=d.y[:STANDARDS]) for d in (train, known)]
    spectra, model = [each.X for each in standards], fitted(train, "regularize")
    models = {
        "unchanged": model,
        "slope and bias": model.corrected(standards[1]),
        "transferred": model.transferred(*spectra),
        "transferred, without data": without_data(model).transferred(*spectra),
        "calibrated anew": fitted(known, "regularize"),
    }
    return pd.concat(each.score(test).assign(model=name) for name, each in models.items())


if __name__ == "__main__":
    logging.getLogger("omegalens").setLevel(logging.ERROR)
    source, count = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 8
    for target, *names in TASKS:
        first, second = (ol.read(source / f"corn_{name}.csv", target) for name in names)
        table = pd.concat(scores(first, second, seed) for seed in range(count))
        means = table.groupby("model", sort=False).mean().filter(regex="RMSEP|share")
        print(f"{target}, {' to '.join(names)}\n{means.round(3).to_string()}", flush=True)
