"""Default validation: its time, its baselines on spectra, and its markers and panels.

    python -m benchmarks.validation [FOLDER]

FOLDER holds mayonnaise.csv, colon.csv and sacurine.csv. Time is the processor's, on one thread.
Scores are balanced accuracies, for each seed of the folds.
"""

import sys
from itertools import combinations
from pathlib import Path
from time import process_time
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import omegalens as ol
from omegalens import synthetic
from omegalens.arrays import Floats, Labels
from omegalens.dataset import Dataset
from omegalens.examples import load_example

SEEDS = range(7)
SHAPES = ((160, 350), (1600, 350), (1000, 1000))


def seconds(data: Dataset) -> float:
    start = process_time()
    ol.analyze(data, "validate")
    return process_time() - start


def baselines(spectra: Dataset, seed: int) -> pd.Series:
    settings = {"seed": seed, "validation": {"panels": False}}
    scores = ol.analyze(spectra, "validate", settings).tables["scores"]
    return scores.query("measure == 'balanced accuracy' and method != 'LVQ'").set_index("method")[
        "mean"
    ]


def panels(genes: Dataset, seed: int) -> pd.Series:
    settings = {"seed": seed, "preparation": {"log": "log10"}, "validation": {"choose_mu": True}}
    table = ol.analyze(genes, "validate", settings).tables["panels"].set_index("size")
    return table.loc[[5, 10, 20], ["mean", "F test mean"]].unstack()


def steadiness(X: Floats, y: Labels, mus: Literal["auto"] | None) -> float:
    """How many of their ten leading markers two folds share, on average."""
    found = ol.validate(ol.GMLVQ(), X, y, preprocessing=StandardScaler(), mus=mus, panel_sizes=None)
    merits = found.relevances.merits
    tops = [set(np.argsort(-fold)[:10]) for fold in merits]
    return float(np.mean([len(a & b) for a, b in combinations(tops, 2)]))


def show(title: str, by_seed: list[pd.Series]) -> None:
    table = pd.concat(by_seed, axis=1, keys=SEEDS[: len(by_seed)])
    print(title, table.assign(mean=table.mean(axis=1)).round(3), sep="\n", flush=True)


def main(folder: Path | None) -> None:
    wines = load_example("wine")
    print(f"wine: {min(seconds(wines) for _ in range(3)):.2f} s", flush=True)
    for samples, channels in SHAPES:
        made = synthetic.spectra(samples=samples, channels=channels, classes=3)
        print(f"synthetic spectra, {samples} × {channels}: {seconds(made):.1f} s", flush=True)
    if folder is None:
        return
    genes = ol.read(folder / "colon.csv", "tissue")
    show("colon, log10: panels by contribution, and by F test", [panels(genes, s) for s in SEEDS])
    urine = ol.read(folder / "sacurine.csv", "gender")
    for name, X, y in (("log colon", np.log10(genes.X), genes.y), ("sacurine", urine.X, urine.y)):
        assert y is not None
        own, searched = steadiness(X, y, None), steadiness(X, y, "auto")
        print(f"{name}: top tens share {own:.1f}, and with the search {searched:.1f}", flush=True)
    spectra = ol.read(folder / "mayonnaise.csv", "oil", group="sample_id")
    print(f"mayonnaise, grouped: {seconds(spectra):.1f} s", flush=True)
    show("mayonnaise, grouped", [baselines(spectra, seed) for seed in SEEDS[:2]])


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
