"""A regularized mapping as tables that other software can use."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omegalens.analysis.mapping.mapped import Mapped
from omegalens.mapping import LinearMap


@dataclass(frozen=True, eq=False)
class Coefficients:
    """The intercept, then a row for each feature. `space` names the data that they apply to."""

    table: pd.DataFrame
    space: str


def coefficient_export(mapped: Mapped, regularized: LinearMap) -> Coefficients:
    """In the units of the file as read, wherever every step of the preprocessing is linear."""
    prepared = mapped.prepared
    raw = prepared.preprocessing.to_raw(regularized)
    mapping, data = (regularized, prepared.data) if raw is None else (raw, prepared.source)
    space = prepared.space if raw is None else "raw"
    names = [f"{name} ({space} data)" for name in mapped.column_names]
    table = pd.DataFrame(np.vstack([mapping.offset, mapping.omega]), columns=names)
    table.insert(0, "feature", ["intercept", *data.feature_names])
    return Coefficients(table, space)


def prediction_table(mapped: Mapped, regularized: LinearMap) -> pd.DataFrame:
    """Every row's outputs before and after regularizing."""
    prepared, target = mapped.prepared, mapped.prepared.target
    table = pd.DataFrame({"sample": prepared.sample_names})
    table["set"] = np.where(np.isin(table.index, prepared.test), "held out", "training")
    if target is not None:
        is_class = target.values is None
        table["measured"] = np.array(target.classes)[target.codes] if is_class else target.values
    for stage, mapping in (("before", mapped.mapping), ("regularized", regularized)):
        outputs = mapping.project(prepared.X).T
        columns = {f"{n}, {stage}": v for n, v in zip(mapped.column_names, outputs, strict=True)}
        table = pd.concat([table, pd.DataFrame(columns)], axis=1)
    return table
