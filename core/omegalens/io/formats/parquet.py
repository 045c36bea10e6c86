"""Parquet tables."""

from dataclasses import replace

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.formats.choice import Choice
from omegalens.io.formats.native import parse_in_subprocess
from omegalens.io.limits import MEGABYTE, UNPACKED_MB
from omegalens.io.options import ReadOptions
from omegalens.io.tabular import from_frame
from omegalens.wording import listed


def read_parquet(file: File, options: ReadOptions) -> Dataset:
    """An index that pandas stored becomes a column, unless it only numbers the rows."""
    import pyarrow as pa

    size, table = parse_in_subprocess("parquet", file, ".parquet", UNPACKED_MB.value * MEGABYTE)
    UNPACKED_MB.check(size / MEGABYTE, file.name)
    nested = [field.name for field in table.schema if pa.types.is_nested(field.type)]
    if unwanted := [name for name in nested if name not in options.ignore]:
        raise InputError(
            f"{file.name} holds lists or records in {listed(unwanted)}. "
            "Save one value in each cell, or ignore these columns."
        )
    frame = table.drop_columns(nested).to_pandas()
    longest = sum(
        max(map(len, map(str, column.cat.categories)), default=0)
        for _, column in frame.select_dtypes("category").items()
    )
    UNPACKED_MB.check(4 * longest * len(frame) / MEGABYTE, file.name)
    options = replace(options, ignore=tuple(name for name in options.ignore if name not in nested))
    notes = (f"Left out {listed(nested)}, as asked.",) if nested else ()
    return Choice(notes=notes).recorded(from_frame(file.name, frame, options), "Parquet")
