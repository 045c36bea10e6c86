"""The default classifier's balanced accuracy, beside what it could have been instead.

    python -m benchmarks.accuracy [FOLDER] [--local] [--seed N]

FOLDER holds the files named in `FILES`. Tables are z-scored inside the folds, and their gaps get
the median; spectra stay as they are. All methods share the five folds of one `validate`, which
keeps groups together and gives the nested search's score. Logistic regression is scikit-learn's,
with equal class weights and its penalty chosen in three inner folds.
`--local` adds local metrics.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import omegalens as ol

# The class column, the group column, and the columns that are not features.
FILES = {
    "segmentation_test": ("class", None, "^(REGION-PIXEL|SHORT-LINE)"),
    "penguins": ("species", None, "^(island|sex|year)$"),
    "colon": ("tissue", None, None),
    "sacurine": ("gender", None, "^(sample|age|bmi)$"),
    "gastric": ("Class", None, "^(Idx|SampleID|SampleType)$"),
    "bladder": ("cancer", None, "^(batch|outcome)$"),
    "mayonnaise": ("oil", "sample_id", None),
    "olive_oil": ("country", "sample_id", None),
    "coffee_origin": ("origin", None, None),
    "coffee_blends": ("blend", None, None),
    "forages": ("type", None, None),
}
SPECTRA = ("mayonnaise", "olive_oil", "coffee_origin", "coffee_blends", "forages")


def data_sets(folder):
    for name in ("wine", "breast_cancer", "digits"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True), None
    for name, (target, group, others) in FILES.items() if folder else ():
        table = pd.read_csv(folder / f"{name}.csv")
        table = table[table[target] != "QC"]
        y, groups = table.pop(target).to_numpy(str), group and table.pop(group).to_numpy()
        X = table.drop(columns=table.filter(regex=others or "^$").columns).to_numpy(float)
        if (measured := ~np.isnan(X).all(axis=1)).all():
            yield name, np.log(X) if name == "colon" else X, y, groups
        else:
            yield name, X[measured], y[measured], groups


def logistic(X, y, groups, T):
    """A rotation and one common unit change no prediction, and let one grid of C serve all."""
    rotation = PCA().fit(X)
    unit = np.sqrt(rotation.explained_variance_.mean())
    inner = list(StratifiedGroupKFold(3, shuffle=True, random_state=0).split(X, y, groups))
    model = LogisticRegressionCV(
        Cs=np.logspace(-4, 6, 11),
        cv=inner,
        scoring="balanced_accuracy",
        class_weight="balanced",
        solver="newton-cg",
    )
    with warnings.catch_warnings(action="ignore"):  # the weakest penalties do not converge
        return model.fit(rotation.transform(X) / unit, y).predict(rotation.transform(T) / unit)


def scores(name, X, y, groups, local, seed):
    scaling = None
    if name not in SPECTRA:
        scaling = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    options = {"mus": "auto", "repeats": 1, "panel_sizes": None, "random_state": seed}
    nested = ol.validate(ol.GMLVQ(), X, y, groups=groups, preprocessing=scaling, **options)
    groups = np.arange(len(y)) if groups is None else groups
    models = {"default": ol.GMLVQ(), "μ = 0": ol.GMLVQ(0.0)}
    models |= {"local": ol.GMLVQ(local=True)} if local else {}
    rows = []
    for fold in range(nested.folds):
        test = nested.assignment[0] == fold
        A, B = X[~test], X[test]
        if scaling:
            A, B = scaling.fit_transform(A), scaling.transform(B)
        predicted = {key: model.fit(A, y[~test]).predict(B) for key, model in models.items()}
        predicted["logistic"] = logistic(A, y[~test], groups[~test], B)
        rows.append({key: balanced_accuracy_score(y[test], p) for key, p in predicted.items()})
    return dict(pd.DataFrame(rows).mean()) | {"search": nested.methods[0].balanced_accuracy.mean()}


def lvq1_in_any_unit():
    X, y = datasets.load_digits(return_X_y=True)
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0).split(X, y, np.arange(len(y)))
    rows = []
    for train, test in folds:
        scaler = StandardScaler().fit(X[train])
        A, B = scaler.transform(X[train]), scaler.transform(X[test])
        rows.append({})
        for mu, unit in ((0.0, 1), ("auto", 1e-3), ("auto", 1), ("auto", 1e3)):
            predicted = ol.MatrixLVQ1(mu, random_state=0).fit(unit * A, y[train]).predict(unit * B)
            rows[-1][f"μ = {mu}, unit {unit:g}"] = balanced_accuracy_score(y[test], predicted)
    print("LVQ1 on z-scored digits", pd.DataFrame(rows).mean().round(3).to_string(), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--local", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options, table = parser.parse_args(), {}
    lvq1_in_any_unit()
    for name, *data in data_sets(options.folder):
        table[name] = scores(name, *data, options.local, options.seed)
        print(name, *(f"{key} {value:.3f}" for key, value in table[name].items()), flush=True)
    print("mean", pd.DataFrame(table).mean(axis=1).round(4).to_string(), sep="\n")


if __name__ == "__main__":
    main()
