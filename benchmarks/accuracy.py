"""GMLVQ's held-out accuracy with default settings, z-scored inside the folds.

    python benchmarks/accuracy.py [FOLDER]

FOLDER holds segmentation_train.csv, segmentation_test.csv, mayonnaise.csv, olive_oil.csv and
colon.csv. The last three are wide, and get the mean over several seeds for the folds.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import omegalens as ol

NEARLY_CONSTANT = [2, 3, 4]
WIDE = {"mayonnaise": ("oil", "sample_id"), "olive_oil": ("country", "sample_id")}
WIDE |= {"colon": ("tissue", None)}
SEEDS = range(5)


def main(folder: Path | None) -> None:
    for kind in ("global", "local"):
        model = make_pipeline(StandardScaler(), ol.GMLVQ(local=kind == "local"))
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        digits = cross_val_score(model, *load_digits(return_X_y=True), cv=folds).mean()
        print(f"digits, {kind}: {digits:.3f}")
        if folder is None:
            continue
        parts = (ol.read(folder / f"segmentation_{p}.csv", "class") for p in ("train", "test"))
        train, test = ((np.delete(part.X, NEARLY_CONSTANT, axis=1), part.y) for part in parts)
        print(f"segmentation, {kind}: {model.fit(*train).score(*test):.3f}")
        for name, columns in WIDE.items():
            data = ol.read(folder / f"{name}.csv", *columns)
            groups = np.arange(len(data.X)) if data.groups is None else data.groups
            splits = (StratifiedGroupKFold(5, shuffle=True, random_state=seed) for seed in SEEDS)
            scores = [
                cross_val_score(model, data.X, data.y, groups=groups, cv=cv).mean() for cv in splits
            ]
            print(f"{name}, {kind}: {np.mean(scores):.3f}, by seed {np.round(scores, 3)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
