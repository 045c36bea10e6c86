"""Tables for download, in which users' text cannot run as a spreadsheet formula."""

import csv
import re

import pandas as pd

from omegalens.io.tables.cells import is_plain_number

GUARDED = r"^'('*\s*[=+\-@＝＋－＠])"

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# Without a name or a number to work on, as in the genotype "-/-", there is nothing to run.
_SIGNS_ALONE = re.compile(r"[+\-/ ()]+")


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
    """With a leading apostrophe if it could run, or if `unguarded` would take its own."""
    if not isinstance(cell, str):  # a reader may take an unquoted True for a number
        return str(cell) if isinstance(cell, bool) else cell
    # A spreadsheet takes "-inf" for a formula, and "-1.5" for the number that it is.
    harmless = (is_plain_number(cell) and not cell[-1].isalpha()) or _SIGNS_ALONE.fullmatch(cell)
    runs = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if (runs and not harmless) or unguarded(cell) != cell else cell


def unguarded(cell: str) -> str:
    return re.sub(GUARDED, r"\1", cell) if cell.startswith("'") else cell
