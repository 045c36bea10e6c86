"""A regularized mapping as tables that other software can use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omegalens.analysis.apply.correction import Correction
from omegalens.analysis.mapping.mapped import MappingResult
from omegalens.analysis.mapping.projector import Projector, projector_of
from omegalens.mapping import LinearMap


@dataclass(frozen=True, eq=False)
class Coefficients:
    """The intercept, then a row for each feature. `space` names the data that they apply to."""

    table: pd.DataFrame
    space: str


def coefficient_export(mapped: MappingResult, regularized: LinearMap) -> Coefficients:
    names = mapped.prepared.source.feature_names
    return exported(projector_of(mapped, regularized), names, mapped.column_names)


def exported(
    projector: Projector,
    feature_names: Sequence[str],
    column_names: Sequence[str],
    correction: Correction | None = None,
) -> Coefficients:
    """In the units of the file as read, wherever every step of the preprocessing is linear.

    The column that predicts a measurement includes the `correction`, and all include a transfer.
    """
    if correction and correction.transfer:
        projector = correction.transfer.moved(projector)
    fitted, titles = projector.preprocessing, list(column_names)
    rows = np.vstack([projector.mapping.offset, projector.mapping.omega])
    if projector.measurement:
        if readout := projector.readout:  # the outputs are not the measurement, so it is added
            rows = np.column_stack([rows, rows @ readout.omega])
            rows[0, -1] += readout.offset[0]
            titles.append(projector.measurement)
        if correction:
            rows[:, -1] *= correction.slope
            rows[0, -1] += correction.intercept
    mapping, space = LinearMap(rows[1:], rows[0]), projector.export_space
    if raw := fitted.to_raw(mapping):
        mapping = raw
    else:
        feature_names = [feature_names[index] for index in fitted.kept]
    titles = [f"{title} ({space} data)" for title in titles]
    table = pd.DataFrame(np.vstack([mapping.offset, mapping.omega]), columns=titles)
    table.insert(0, "feature", ["intercept", *feature_names])
    return Coefficients(table, space)


def prediction_table(mapped: MappingResult, regularized: LinearMap) -> pd.DataFrame:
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
