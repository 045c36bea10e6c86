"""The ways in which files write a missing value."""

import re

_GAP = re.compile(
    r"|n\.?\s?/?[ad]\.?|[+-]?nan|<na>|null|none|nil|missing|unknown|k\.\s?a\.|\\n|[-–—.?*]+"
    r"|#[\w/ ¡¿.]+[!?]|#(n/[ad]|n\.?[vab]\.?|#+)|err:\d+|-?1\.#(ind|qnan)0*"
    r"|[<>≤≥]=?\s*[\w.,+-]+|b?[lu]?lo[dq]|b\.?d\.?l?\.?|bql|blq|oor\s*[<>]?"
    r"|not (detected|available|measured)|below (lo[dq]|detection( limit)?)",
    re.I,
)


def is_gap(cell: str) -> bool:
    """True for what marks a missing value among numbers. Among text, only "" does."""
    return _GAP.fullmatch(cell) is not None
