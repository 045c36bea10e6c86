"""Predictions beside the reference values that came with the new samples."""

import numpy as np
import pandas as pd

from omegalens.analysis.apply.limits import OUTSIDE
from omegalens.analysis.matching import as_numbers
from omegalens.analysis.target import known
from omegalens.arrays import Floats, Labels
from omegalens.dataset import Dataset
from omegalens.validation.quality import rms
from omegalens.validation.regression import fit_line


def reference_column(name: str | None, data: Dataset) -> Labels | None:
    """The column `name`, in whatever role it was read, if it holds any value."""
    columns = {**dict(zip(data.feature_names, data.X.T, strict=True)), **data.metadata}
    column = data.y if data.target_name == name else columns.get(name or "")
    return column if column is not None and known(column).any() else None


def reference_values(name: str | None, data: Dataset) -> Floats | None:
    """The column as numbers, with NaN for a sample that has none."""
    if name is None or (column := reference_column(name, data)) is None:
        return None
    return as_numbers(column, name, data)


def measured_scores(table: pd.DataFrame, column: str, measured: Floats) -> pd.DataFrame:
    """One row. The slope is that of measured on predicted, which a correction would apply."""
    table, measured = table[known(measured)], measured[known(measured)]
    predicted = table[column].to_numpy()
    scores = {
        "references": len(measured),
        "RMSEP": rms(predicted - measured),
        "bias": np.mean(predicted - measured),
        "slope": fit_line(predicted, measured)[0] if np.ptp(predicted) else np.nan,
    }
    if "lower" in table:
        scores["share in interval"] = np.mean(
            (table["lower"] <= measured) & (measured <= table["upper"])
        )
    if OUTSIDE in table:
        scores["share outside model"] = table[OUTSIDE].mean()
    return pd.DataFrame([scores])


def confusion(predicted: Labels, true: Labels, classes: tuple[str, ...]) -> pd.DataFrame:
    """Counts: a row for each true class, also one that is new, and a column for each prediction."""
    rows = known(true)
    counts = pd.crosstab(true[rows], predicted[rows])
    order = [name for name in dict.fromkeys([*classes, *counts.index]) if name in counts.index]
    counts = counts.reindex(index=order, columns=list(classes), fill_value=0)
    counts = counts.rename(columns="predicted {}".format).rename_axis(
        index="true class", columns=None
    )
    return counts.reset_index()
