"""Tables for download, in which users' text cannot run as a spreadsheet formula."""

import csv

import pandas as pd

from omegalens.io.tables.formulas import guarded


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """`frame` without its index, as UTF-8 with the byte-order mark that Excel needs.

    Text that could run as a formula gets a leading apostrophe. All text is quoted, so that a
    spreadsheet which splits at semicolons or tabs cannot start a new cell inside it.
    """
    safe = frame.astype(object).map(_as_text)
    headers = [str(_as_text(name)) for name in frame.columns]
    text = safe.to_csv(
        index=False, header=headers, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"
    )
    return text.encode("utf-8-sig")


def _as_text(cell: object) -> object:
    if isinstance(cell, bool):  # a reader may take whatever is unquoted for a number
        return str(cell)
    return guarded(cell) if isinstance(cell, str) else cell
