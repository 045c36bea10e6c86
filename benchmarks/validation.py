"""Default validation: its time on the wines, its baselines on spectra, and its panels of genes.

    python -m benchmarks.validation [FOLDER]

FOLDER holds mayonnaise.csv and colon.csv. Time is the processor's, on one thread: the least of
three runs. Scores are balanced accuracies, for each seed of the folds.
"""

import sys
from pathlib import Path
from time import process_time

import pandas as pd
from threadpoolctl import threadpool_limits

import omegalens as ol
from omegalens.dataset import Dataset
from omegalens.examples import load_example

SEEDS = range(7)


def seconds(data: Dataset) -> float:
    start = process_time()
    ol.analyze(data, "validate")
    return process_time() - start


def baselines(spectra: Dataset, seed: int) -> pd.Series:
    # The baselines do not depend on μ, whose choice would take most of the time.
    settings = {"seed": seed, "validation": {"panels": False, "choose_mu": False}}
    scores = ol.analyze(spectra, "validate", settings).tables["scores"]
    return scores.query("measure == 'balanced accuracy' and method != 'LVQ'").set_index("method")[
        "mean"
    ]


def panels(genes: Dataset, seed: int) -> pd.Series:
    settings = {"seed": seed, "preparation": {"log": "log10"}}
    table = ol.analyze(genes, "validate", settings).tables["panels"].set_index("size")
    return table.loc[[5, 10, 20], ["mean", "F test mean"]].unstack()


def show(title: str, by_seed: list[pd.Series]) -> None:
    table = pd.concat(by_seed, axis=1, keys=SEEDS[: len(by_seed)])
    print(title, table.assign(mean=table.mean(axis=1)).round(3), sep="\n", flush=True)


def main(folder: Path | None) -> None:
    wines = load_example("wine")
    print(f"wine: {min(seconds(wines) for _ in range(3)):.2f} s", flush=True)
    if folder is None:
        return
    genes = ol.read(folder / "colon.csv", "tissue")
    show("colon, log10: panels by contribution, and by F test", [panels(genes, s) for s in SEEDS])
    spectra = ol.read(folder / "mayonnaise.csv", "oil", group="sample_id")
    show("mayonnaise, grouped", [baselines(spectra, seed) for seed in SEEDS[:2]])


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
