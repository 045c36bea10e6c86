"""A caller's DataFrame, whose header and orientation are known."""

from dataclasses import replace

import pandas as pd

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.options import ReadOptions
from omegalens.io.tables.axis import axis_unit
from omegalens.io.tabular import cell_as_text, from_frame

NAME = "DataFrame"


def read_dataframe(frame: pd.DataFrame, options: ReadOptions) -> Dataset:
    """The index names the samples, unless it only counts them from 0."""
    if frame.empty:
        raise InputError(f"The DataFrame is empty: its shape is {frame.shape}. Give it samples.")
    if options.orientation == "columns":
        frame = frame.T
    if frame.columns.nlevels > 1:
        raise InputError(
            f"The DataFrame names its features on {frame.columns.nlevels} levels. Keep one, as "
            "with frame.droplevel(0, axis=1), or join them into one name for each."
        )
    names = [cell_as_text(label).strip() for label in frame.columns]
    row_names, levels = _index_columns(frame.index, names)
    roles = {options.target, options.group, *options.features, *options.encode, *options.expected}
    added = {name: level for name, level in levels.items() if name not in names}
    table = frame.set_axis(names, axis=1).reset_index(drop=True)
    if added:
        table = pd.concat([pd.DataFrame(added), table], axis=1)
    settled = replace(
        options.leaving_out(added),
        orientation="long" if options.orientation == "long" else "rows",
        sample_id=options.sample_id or (None if row_names in roles else row_names),
        axis_unit=options.axis_unit
        or axis_unit(cell_as_text(frame.columns.name))
        or options.axis_unit,
    )
    data = from_frame(NAME, table, settled)
    understood = {**data.understood, "format": NAME, "orientation": options.orientation or "rows"}
    return replace(data, understood=understood)


def _index_columns(index: pd.Index, taken: list[str]) -> tuple[str | None, dict[str, pd.Series]]:
    """The name of the column that names the rows, and the index as columns: one more a level."""
    if not any(index.names) and index.equals(pd.RangeIndex(len(index))):
        return None, {}
    name = "index"
    while name in taken or name in index.names:
        name += "_"
    if index.nlevels == 1:
        name = cell_as_text(index.name).strip() or name
        return name, {name: pd.Series(index)}
    levels = {
        cell_as_text(title).strip() or f"level {level}": pd.Series(index.get_level_values(level))
        for level, title in enumerate(index.names)
    }
    return name, {name: pd.Series([" / ".join(map(cell_as_text, key)) for key in index]), **levels}
