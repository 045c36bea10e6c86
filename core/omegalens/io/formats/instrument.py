"""Spectra as an instrument saved them, and the Dataset they make."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from omegalens.arrays import Floats
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.options import ReadOptions
from omegalens.io.tables.axis import can_be_sorted, sorted_and_averaged
from omegalens.wording import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class Spectra:
    """`values` (n, F) on `axis` (F,). Without `titles` they are named after the file."""

    values: Floats
    axis: Floats
    axis_unit: str = ""
    value_unit: str = ""
    titles: Sequence[str] = ()
    notes: Sequence[str] = ()


def from_spectra(file_name: str, spectra: Spectra, options: ReadOptions) -> Dataset:
    """Check the spectra, and refuse the options that need columns beside them."""
    for column in (options.target, options.group, options.sample_id, *options.encode):
        if column is not None:
            raise InputError(
                f"{file_name} holds only spectra, and no column {quoted(column)}. "
                "Add a table of reference values, with a row for each file name."
            )
    if not np.isfinite(spectra.values).any() or np.isinf(spectra.values).any():
        raise InputError(f"{file_name} holds infinite values or none. Export it again.")
    if not can_be_sorted(spectra.axis):
        raise InputError(
            f"The axis of {file_name} repeats a position or turns back. "
            "Export the spectrum with one value at each position, in order."
        )
    values, places, changes = sorted_and_averaged(spectra.values, spectra.axis)
    names = channel_names(axis := spectra.axis[places])
    ignored = set(options.ignore)
    if unknown := sorted(ignored.difference(names)):
        raise InputError(f"{file_name} has no channel {listed(unknown)}. It has {listed(names)}.")
    kept = [index for index, name in enumerate(names) if name not in ignored]
    if not kept:
        raise InputError(f"Every channel of {file_name} is ignored. Keep at least one.")
    X = np.ascontiguousarray(values[:, kept], dtype=float)
    notes = [*spectra.notes, *changes]
    if ignored:
        notes.append(f"Left out {listed(options.ignore)}, as asked.")
    if gaps := int(np.isnan(X).sum()):
        notes.append(f"Found {counted(gaps, 'missing value')}.")
    axis_unit = spectra.axis_unit if options.axis_unit is None else options.axis_unit
    return Dataset(
        X=X,
        feature_names=tuple(names[index] for index in kept),
        axis=axis[kept].astype(float),
        sample_ids=np.array(spectra.titles or _named_after(file_name, len(X))),
        notes=tuple(notes),
        name=file_name,
        axis_unit=axis_unit,
        value_unit=spectra.value_unit,
        understood={"axis_unit": axis_unit} if axis_unit else {},
    )


def channel_names(axis: Floats) -> list[str]:
    """The positions to seven digits, or to all if they would not differ."""
    names = [f"{position:.7g}" for position in axis.tolist()]
    return names if len(set(names)) == len(names) else list(map(repr, axis.tolist()))


def _named_after(file_name: str, count: int) -> list[str]:
    path = PurePath(file_name)
    # OPUS numbers repeated measurements in the extension.
    stem = path.name if path.suffix[1:].isdigit() else path.stem
    return [stem] if count == 1 else [f"{stem} {number}" for number in range(1, count + 1)]
