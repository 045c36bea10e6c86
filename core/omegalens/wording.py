"""Counts, quotes and lists, as they are written in notes and errors."""

import math
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike

_LONGEST_QUOTE = 60
_MOST_LISTED = 8


def quoted(text: object) -> str:
    """A user's text or value in quotes, on one line and of bounded length."""
    line = " ".join(str(text).split())
    return f'"{line[:_LONGEST_QUOTE]}…"' if len(line) > _LONGEST_QUOTE else f'"{line}"'


def listed(names: Sequence[str]) -> str:
    """The first few names in quotes, and how many follow."""
    shown = ", ".join(map(quoted, names[:_MOST_LISTED]))
    return f"{shown} and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else shown


def folded(label: str) -> str:
    """Equal for labels that differ only in case, spaces or a final full stop."""
    return "".join(normalize("NFKC", label).split()).casefold().rstrip(".") or label


def counted(count: int, noun: str) -> str:
    """As in "1 cell" and "3 cells"."""
    return f"{count} {noun}" if count == 1 else f"{count:,} {noun}s"


def joined(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def shortened(words: str, most: int) -> str:
    """Cut the middle, since long names often differ only at their ends."""
    tail = most // 3
    return words if len(words) <= most else f"{words[: most - tail - 1]}…{words[-tail:]}"


def number(value: float) -> str:
    return f"{value:.3g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def column_format(values: ArrayLike) -> str:
    """A printf format for a table's column: the same decimals for all, unless their sizes differ.

    A typical value gets three digits below 1, as scores do in sentences, and four from 1 up.
    """
    cells = np.asarray(values, dtype=float)
    cells = cells[np.isfinite(cells)]
    sizes = np.abs(cells[cells != 0])
    if not len(sizes):
        return "%.0f"
    if sizes.max() >= 1e6:
        return "%.4g"
    for decimals in range(4):
        if np.array_equal(cells.round(decimals), cells):
            return f"%.{decimals}f"
    small, typical = np.floor(np.log10(np.quantile(sizes, [0.1, 0.5], method="lower")))
    apart = np.floor(np.log10(np.ptp(cells))) if np.ptp(cells) > 1e-9 * sizes.max() else typical
    decimals = int(max(2 + (typical >= 0) - typical, 1 - apart, 0))
    return f"%.{decimals}f" if 1 - small <= decimals <= 6 else "%.4g"


def measured(measure: str, value: float) -> str:
    """A plain accuracy in per cent, and any other value to three digits."""
    if "correlation" in measure.lower():
        return f"{value:.3f}"
    return f"{value:.1%}" if "accuracy" in measure.lower() else number(value)


def decimals_of(value: float) -> int:
    """The decimals that give it three significant digits."""
    return min(max(2 - math.floor(math.log10(value)), 0), 20) if 0 < value < math.inf else 3
