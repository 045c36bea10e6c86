"""One block of a JCAMP-DX file: its labels and its table, checked against each other."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from omegalens.arrays import Floats
from omegalens.io.formats.instrument import Spectra
from omegalens.io.formats.jcamp_table import (
    Damaged,
    Line,
    LineStart,
    decode_ordinates,
    decode_pairs,
)
from omegalens.io.tables.axis import axis_unit
from omegalens.io.tables.cells import last_digit, parse
from omegalens.wording import quoted

_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_COMPRESSION_LETTER = re.compile(r"[@%A-DF-Za-df-s]")
_UNSIGNED_E = re.compile(r"[Ee](?![+-][0-9])")
_TIME_UNITS = {"seconds": "s", "minutes": "min"}
# Writers round X, and some give the X of the point after the check value.
_STEPS_OF_SLACK = 1.5
_HEADER_TOLERANCE = 0.01


@dataclass
class Block:
    """What stands between ##TITLE and ##END. Labels are in capitals, without spaces or dashes."""

    labels: dict[str, str] = field(default_factory=dict)
    table: list[Line] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.labels.get("TITLE") or "untitled"

    @property
    def form(self) -> str:
        """The layout of the table, as in "(X++(Y..Y))"; empty without a table."""
        form = self.labels.get("XYDATA", self.labels.get("XYPOINTS", ""))
        return "".join(form.upper().split())

    @property
    def points(self) -> int:
        count = self.number("NPOINTS")
        if count < 1 or not count.is_integer():
            raise Damaged(f"NPOINTS is {count:g}, which is no number of points")
        return int(count)

    def number(self, label: str, default: float | None = None) -> float:
        text = self.labels.get(label)
        if not text:
            if default is None:
                raise Damaged(f"the label {label} is missing")
            return default
        value = parse(text.replace(",", "."), ".")
        if value is None or not math.isfinite(value) or (value == 0 and label.endswith("FACTOR")):
            raise Damaged(f"{label} is {quoted(text)}, which is not a usable number")
        return value


def decode_block(block: Block) -> Spectra:
    """The spectrum in the first dialect that passes every check, else the likeliest one's fault."""
    faults = []
    for lines, compressed in _dialects(block):
        try:
            with np.errstate(over="ignore", invalid="ignore"):
                return _decode(block, lines, compressed)
        except Damaged as fault:
            faults.append(str(fault))
    raise Damaged(faults[0])


def _dialects(block: Block) -> Iterator[tuple[list[Line], bool]]:
    """A comma may be a separator or a decimal mark, and E an exponent or a compressed 5."""
    text = "\n".join(line for _, line in block.table)
    tables = [block.table]
    if "." not in text and _DECIMAL_COMMA.search(text):
        pointed = [(number, _DECIMAL_COMMA.sub(".", line)) for number, line in block.table]
        header = "".join(block.labels.get(label, "") for label in ("FIRSTX", "LASTX", "FIRSTY"))
        tables = [pointed] if "," in header else [block.table, pointed]
        if "," in header and "++" not in block.form:
            tables.append(block.table)
    for lines in tables:
        if not _COMPRESSION_LETTER.search(text):
            yield lines, False
        if _COMPRESSION_LETTER.search(text) or _UNSIGNED_E.search(text):
            yield lines, True


def _decode(block: Block, lines: list[Line], compressed: bool) -> Spectra:
    x_factor, y_factor = block.number("XFACTOR", 1.0), block.number("YFACTOR", 1.0)
    if re.fullmatch(r"\(?X\+\+\(Y\.+Y\)\)?", block.form):
        ordinates, starts, notes = decode_ordinates(lines, block.points, compressed)
        axis = np.linspace(block.number("FIRSTX"), block.number("LASTX"), block.points)
        _check_line_starts(starts, axis, x_factor)
        values = ordinates * y_factor
    elif re.fullmatch(r"\(?XY(\.+XY)?\)?", block.form):
        pairs = decode_pairs(lines, block.points)
        axis, values = pairs[:, 0] * x_factor, pairs[:, 1] * y_factor
        notes = _disagreement(block, "FIRSTX", axis[0], np.ptp(axis), 0)
        notes += _disagreement(block, "LASTX", axis[-1], np.ptp(axis), 0)
    else:
        raise Damaged(f"its table has the form {quoted(block.form)}, not (X++(Y..Y)) or (XY..XY)")
    notes += _disagreement(block, "FIRSTY", values[0], np.abs(values).max(), abs(y_factor))
    x_unit = re.sub("^arbitrary.*", "", block.labels.get("XUNITS", "").lower())
    value_unit = block.labels.get("YUNITS", "")
    return Spectra(
        values[np.newaxis],
        axis,
        axis_unit=axis_unit(x_unit) or _TIME_UNITS.get(x_unit, x_unit),
        value_unit=value_unit.lower() if value_unit.isupper() else value_unit,
        notes=notes,
    )


def _check_line_starts(starts: list[LineStart], axis: Floats, x_factor: float) -> None:
    """X may drift from the header's axis, as sums of a rounded step do, but may not jump."""
    span = abs(axis[-1] - axis[0])
    step = span / max(len(axis) - 1, 1)
    rounding = max((last_digit(x) for *_, x in starts), default=0)
    slack, drift = _STEPS_OF_SLACK * step + rounding * abs(x_factor), 0.0
    for number, index, x in starts:
        expected = axis[min(index, len(axis) - 1)]
        offset = x * x_factor - expected
        if not (abs(offset - drift) <= slack and abs(offset) <= slack + _HEADER_TOLERANCE * span):
            raise Damaged(
                f"line {number} starts at X = {x * x_factor:.7g}, "
                f"but FIRSTX, LASTX and NPOINTS put it at {expected:.7g}"
            )
        drift = offset


def _disagreement(block: Block, label: str, found: float, scale: float, slack: float) -> list[str]:
    stated = parse(block.labels.get(label, "").replace(",", "."), ".")
    if stated is not None and abs(stated - found) > _HEADER_TOLERANCE * scale + slack:
        return [f"{label} is {stated:.7g}, but the table gives {found:.7g}, which is used."]
    return []
