"""Adding and removing the apostrophe that keeps a spreadsheet from running text as a formula."""

import re

from omegalens.io.tables.cells import is_plain_number

GUARDED = r"^'('*\s*[=+\-@＝＋－＠])"

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# Without a name or a number to work on, as in the genotype "-/-", there is nothing to run.
_SIGNS_ALONE = re.compile(r"[+\-/ ()]+")


def guarded(cell: str) -> str:
    """With a leading apostrophe if it could run, or if `unguarded` would take its own."""
    # A spreadsheet takes "-inf" for a formula, and "-1.5" for the number that it is.
    harmless = (is_plain_number(cell) and not cell[-1].isalpha()) or _SIGNS_ALONE.fullmatch(cell)
    runs = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if (runs and not harmless) or unguarded(cell) != cell else cell


def unguarded(cell: str) -> str:
    return re.sub(GUARDED, r"\1", cell) if cell.startswith("'") else cell
