"""Regularized mappings beside PLS: held-out RMSE over that of PLS, and the time of a fit.

    python -m benchmarks.bands FOLDER [SPLITS] [--selectors]

FOLDER holds a CSV file for each name in `TARGETS`, or its _train.csv and _test.csv. Each split
holds out a random quarter of the distinct rows. `--selectors` adds the lasso, CARS and iPLS.
"""

import resource
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import savgol_filter
from sklearn.model_selection import KFold

import omegalens as ol
from omegalens import synthetic

TARGETS = {
    "corn_m5": ("moisture", "protein"),
    "corn_mp5": ("moisture", "protein"),
    "gasoline": ("octane",),
    "tecator": ("fat", "water", "protein"),
    "wine_spectra": ("alcohol",),
    "orange_juice": ("saccharose",),
    "fermentation": ("glucose", "ethanol"),
    "cookie": ("fat", "sucrose", "water"),
    "soil": ("nitrogen", "carbon", "cec"),
    "emulsions_raman": ("pufa", "pufa_in_fat"),
    "plums": ("brix",),
    "peach": ("brix",),
    "dust": ("incombustible",),
}
ABSORPTIONS = {
    "corn_m5 moisture": (1908, 2108),
    "corn_m5 protein": (2180,),
    "gasoline octane": (1210,),
    "tecator fat": (930,),
}
WINE_OUTLIERS = [33, 34, 83]  # which the paper drops
COMPONENTS = 20

Array = np.ndarray


def tasks(folder: Path) -> Iterator[tuple[str, Array, Array, Array | None]]:
    for name, targets in TARGETS.items():
        parts = [folder / f"{name}{end}.csv" for end in ("", "_train", "_test")]
        table = pd.concat([pd.read_csv(part) for part in parts if part.exists()], ignore_index=True)
        table = table.drop(WINE_OUTLIERS if name == "wine_spectra" else []).drop_duplicates()
        X = table.drop(columns=[*targets, "dry_flour"], errors="ignore")
        axis = None if X.columns[0].startswith("ch") else X.columns.to_numpy(float)
        for target in targets:
            y = table[target].dropna()
            yield f"{name} {target}", X.loc[y.index].to_numpy(float), y.to_numpy(float), axis


def pls_path(X: Array, y: Array) -> Array:
    """Coefficients (COMPONENTS, F) of NIPALS. scikit-learn's is too slow for thousands of fits."""
    X, y, rotations, loadings = X - X.mean(axis=0), y - y.mean(), [], []
    path, b = np.zeros((COMPONENTS, X.shape[1])), np.zeros(X.shape[1])
    for k in range(min(COMPONENTS, X.shape[1], len(X) - 1)):
        w = X.T @ (y - X @ b)
        r = w - np.transpose(rotations) @ (loadings @ w) if k else w
        t = X @ r
        if not t.any():
            break
        b = path[k:] = b + r * (t @ y) / (t @ t)
        rotations.append(r)
        loadings = np.vstack([*loadings, X.T @ t / (t @ t)])
    return path


def cross_validated(X: Array, y: Array) -> tuple[float, int]:
    """The least error of PLS in five folds, and the place on its path."""
    errors = np.zeros(COMPONENTS)
    for a, b in KFold(5, shuffle=True, random_state=0).split(X):
        predicted = (X[b] - X[a].mean(axis=0)) @ pls_path(X[a], y[a]).T + y[a].mean()
        errors += np.sum((predicted - y[b, None]) ** 2, axis=0)
    return errors.min(), int(errors.argmin())


def pls(X: Array, y: Array, kept: Array | slice = slice(None)) -> Array:
    b = np.zeros(X.shape[1])
    b[kept] = pls_path(X[:, kept], y)[cross_validated(X[:, kept], y)[1]]
    return b


def cars(X: Array, y: Array, runs: int = 50) -> Array:
    """Competitive adaptive reweighted sampling: ever fewer channels, drawn by their weights."""
    random, kept, found = np.random.default_rng(0), np.arange(X.shape[1]), []
    place = cross_validated(X, y)[1]
    for count in np.geomspace(X.shape[1], 2, runs).round().astype(int):
        rows = random.permutation(len(X))[: round(0.8 * len(X))]
        weights = np.abs(pls_path(X[np.ix_(rows, kept)], y[rows])[place])
        weights[np.argsort(-weights)[count:]] = 0
        kept = np.unique(random.choice(kept, X.shape[1], p=weights / weights.sum()))
        found.append((cross_validated(X[:, kept], y)[0], kept))
    return pls(X, y, min(found, key=lambda pair: pair[0])[1])


def ipls(X: Array, y: Array, intervals: int = 20) -> Array:
    """Add the best of equally wide intervals for as long as the cross-validated error falls."""
    left, kept, least = np.array_split(np.arange(X.shape[1]), intervals), np.arange(0), np.inf
    while left:
        errors = [cross_validated(X[:, np.append(kept, each)], y)[0] for each in left]
        if min(errors) >= least:
            break
        least, kept = min(errors), np.append(kept, left.pop(int(np.argmin(errors))))
    return pls(X, y, kept)


def _snv(X: Array) -> Array:
    return (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)


def _msc(X: Array, mean: Array) -> Array:
    slope, offset = np.polyfit(mean, X.T, 1)
    return (X - offset[:, None]) / slope[:, None]


def best_chain(X: Array, y: Array, train: Array) -> Array:
    """All rows after the one of six usual chains with which PLS cross-validates best."""
    first, second = (partial(savgol_filter, window_length=11, polyorder=2, deriv=d) for d in (1, 2))
    chains = (X, _snv(X), _msc(X, X[train].mean(axis=0)), first(X), second(X), first(_snv(X)))
    return min(chains, key=lambda chain: cross_validated(chain[train], y[train])[0])


def models(X: Array, y: Array, axis: Array | None) -> dict[str, Array]:
    """The dashboard's default mapping is the pseudoinverse."""
    given = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0]
    found = {
        "PLS": pls(X, y),
        "learned": ol.regularize(X, given, method="learned", y=y, axis=axis).omega,
        "paper": ol.regularize(X, given, y=y).omega,
        "bands": ol.regularize(X, given, method="bands", y=y, axis=axis).omega,
    }
    if "--selectors" in sys.argv:
        found["channels"] = ol.regularize(X, given, method="channels", y=y).omega
        found |= {"CARS": cars(X, y), "iPLS": ipls(X, y)}
    return found


def accuracy(folder: Path, splits: int) -> None:
    rows = []
    for task, X, y, axis in tasks(folder):
        for split in range(splits):
            order = np.random.default_rng(split).permutation(len(y))
            train, test = np.split(order, [len(y) * 3 // 4])
            chain = best_chain(X, y, train)
            fits = [(model, X, b) for model, b in models(X[train], y[train], axis).items()]
            for model, Z, b in (*fits, ("best chain", chain, pls(chain[train], y[train]))):
                predicted = (Z[test] - Z[train].mean(axis=0)) @ b + y[train].mean()
                rmse = np.sqrt(np.mean((predicted - y[test]) ** 2))
                ranges = np.sum(np.diff(b != 0, prepend=False) & (b != 0))
                near = [np.abs(axis[b != 0] - at).min() <= 10 for at in ABSORPTIONS.get(task, ())]
                rows.append((task, split, model, rmse, np.mean(b != 0), ranges, all(near)))
    found = pd.DataFrame(
        rows, columns=["task", "split", "model", "RMSE", "kept", "ranges", "found"]
    )
    ratios = found.pivot_table("RMSE", "task", "model")
    ratios = ratios.div(ratios.pop("PLS"), axis=0)
    sizes = found.groupby("model")[["kept", "ranges"]].mean().T[ratios.columns]
    print(pd.concat([ratios, ratios.agg(["median", "max"]), sizes]).round(3).to_string())
    over_chain = ratios["learned"] / ratios["best chain"]
    print(f"\nLearned over PLS with the best chain: median {over_chain.median():.3f}")
    print(f"\nSplits of {splits} in which the known absorptions lie within 10 nm of a channel kept")
    print(found.pivot_table("found", "task", "model", "sum").loc[list(ABSORPTIONS)].to_string())


def speed() -> None:
    for samples, channels in ((60, 700), (1000, 2000)):
        data = synthetic.spectra(samples=samples, channels=channels)
        given = np.linalg.lstsq(data.X - data.X.mean(axis=0), data.y - data.y.mean())[0]
        for method in ("bands", "learned"):
            start = time.process_time()
            ol.regularize(data.X, given, method=method, y=data.y)
            seconds = time.process_time() - start
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{method}, {samples} × {channels}: {seconds:.2f} s, process peak {peak:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    speed()
    accuracy(Path(sys.argv[1]), next((int(each) for each in sys.argv[2:] if each.isdigit()), 4))
