"""The positions of channels: in names such as "1000 nm" or "X1000", and their order."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.io.tables.cells import is_number
from omegalens.io.tables.numbers import Notation
from omegalens.wording import counted, listed

LOWEST_POSITION = 100  # wavelengths and wavenumbers are seldom lower

_UNITS = {
    "cm⁻¹": r"cm\s?\^?\(?[-−⁻._]\s?[1¹]|1\s?/\s?cm|wave\s?numbers?|wellenzahl|raman\s?shift",
    "nm": r"nm|nanomet(er|re)s?",
    "µm": r"[µμu]m|micromet(er|re)s?|microns?",
    "m/z": r"m/z|mz",
    **{unit: unit for unit in ("ppm", "keV", "eV", "THz")},
    "Hz": r"hz|hertz",
}
_VALUE_UNITS = {
    "absorbance": r"absorbance|abs|extinktion",
    "transmittance": r"transmittance|transmission|%\s?t",
    "reflectance": r"reflectance|reflection|%\s?r",
    "counts": r"counts",
    "intensity": r"intensity",
}
_AXIS_WORDS = r"wave(\s?lengths?)?|wellenlänge|wvl|wl|wn|lambda|λ|shift|2\s?theta|x.?axis"
# A dash after a letter is no minus. R writes 1e+03 in a name as 1e.03.
_POSITION = r"(?:(?<![^\s_(])[-−])?\d+(?:[.,' ]\d{3})*(?:[.,]\d+)?(?:[eE][+.-]?\d+)?"
_NUMBER_IN_NAME = re.compile(
    rf"(\D{{0,24}}?)({_POSITION})(\D{{0,12}}|\D{{0,10}}\W1\W?|\W{{1,2}}1/cm\W?)"
)
_FEWEST_WITHOUT_UNIT = 10
_FEWEST_WITH_REPEATS, _FEWEST_SPLICED = 8, 20
# The sum of the steps, over the axis's range. Overlapping detectors add little; a second pass, 1.
_MOST_AXIS_TRAVEL = 1.6
_NEIGHBOUR_CORRELATION, _NEIGHBOUR_CORRELATION_BESIDE_TREND = 0.8, 0.5


def axis_unit(text: str) -> str:
    """The unit of an axis that `text` names, or ""."""
    return _first_named(_UNITS, text)


def value_unit(text: str) -> str:
    """The measured quantity that `text` names, or ""."""
    return _first_named(_VALUE_UNITS, text)


def names_an_axis(text: str) -> bool:
    """True for "Wavelength (nm)" and for "nm", but not for "diameter (nm)"."""
    words = "|".join([_AXIS_WORDS, *_UNITS.values()])
    return re.match(rf"(axis|x)?[\W_]*({words})(?![^\W_])", text, re.I) is not None


def _first_named(patterns: dict[str, str], text: str) -> str:
    for name, pattern in patterns.items():
        if re.search(rf"(?<![^\W\d_])({pattern})(?![^\W_])", text, re.I):
            return name
    return ""


def positions(names: Sequence[str], notation: Notation) -> tuple[Floats, str]:
    """(len(names),) the position in each name of a channel, NaN for other names; and the unit."""
    families: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for index, name in enumerate(names):
        if is_number(name):
            families["", ""][index] = name
        elif match := _NUMBER_IN_NAME.fullmatch(name):
            families[match[1].lower(), match[3].lower().strip()][index] = match[2].replace(
                "e.", "e"
            )
    found = np.full(len(names), np.nan)
    if not families:
        return found, ""
    (prefix, suffix), members = max(families.items(), key=lambda family: len(family[1]))
    values = _values(list(members.values()), notation)
    unit = axis_unit(suffix) or axis_unit(prefix)
    if prefix or suffix:
        # "ch1" and "day7" are names. Without a unit, it takes more to make a position.
        fewest = 3 if prefix == "x" else _FEWEST_WITHOUT_UNIT
        plausible = len(values) >= fewest and values.min() >= LOWEST_POSITION
        stated = unit or (names_an_axis(prefix) and not counts_up(values))
        if not (stated or (plausible and is_regular(values))):
            return found, ""
    found[list(members)] = np.where(np.isfinite(values), values, np.nan)
    return found, unit


def _values(cells: list[str], notation: Notation) -> Floats:
    """Where "1.002" could be either, the reading that gives a regular axis wins."""
    values = notation.one_by_one(cells)
    if not is_regular(values) and not notation.given:
        for mark in ".,":
            other = Notation(notation.name, mark, frozenset(mark), given=True).one_by_one(cells)
            if is_regular(other):
                return other
    return values


def counts_up(values: Floats) -> bool:
    """True for 0, 1, 2, … and for 1, 2, 3, …"""
    return len(values) > 1 and values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))


def runs_one_way(values: Floats, share: float = 1.0) -> bool:
    """True if at least this share of the steps rises, or falls."""
    rising, falling = np.sum(values[1:] > values[:-1]), np.sum(values[1:] < values[:-1])
    return len(values) > 1 and bool(max(rising, falling) >= share * (len(values) - 1))


def is_monotonic(values: Floats) -> bool:
    """True if the values are finite and only rise or only fall."""
    return bool(np.isfinite(values).all()) and (len(values) < 2 or runs_one_way(values))


def is_smooth(spectra: Floats, beside_trend: bool = False) -> bool:
    """True if neighbouring values correlate in most rows. `beside_trend` removes a cubic first."""
    degree, least = (
        (3, _NEIGHBOUR_CORRELATION_BESIDE_TREND) if beside_trend else (0, _NEIGHBOUR_CORRELATION)
    )
    trends = np.linalg.qr(np.vander(np.linspace(-1, 1, spectra.shape[1]), degree + 1))[0]
    with np.errstate(all="ignore"):
        whole = np.nan_to_num(spectra)
        rest = whole - whole @ trends @ trends.T
        rest[np.abs(rest) < 1e-9 * np.abs(whole).max()] = 0
        agreement = np.sum(rest[:, 1:] * rest[:, :-1], axis=1)
        return bool(np.mean(agreement > least * np.sum(rest**2, axis=1)) > 0.7)


def is_regular(values: Floats) -> bool:
    """True if nearly every step is like the one before it, unlike those of sorted measurements."""
    if len(values) < 3 or not np.isfinite(values).all() or not runs_one_way(values, 0.9):
        return False
    steps = np.diff(values / np.abs(values).max())
    return bool(np.mean(np.abs(np.diff(steps)) <= 0.3 * np.abs(steps[1:])) >= 0.8)


def without_ties(positions: Floats) -> Floats:
    """Without the positions that equal the one before."""
    return positions[np.append(True, positions[1:] != positions[:-1])]


def passes_once(positions: Floats) -> bool:
    """True for the axis of one spectrum, even with a few repeats or an overlap."""
    distinct = without_ties(positions)
    if not runs_one_way(distinct, 0.9) or np.unique(positions, return_counts=True)[1].min() > 1:
        return False
    scaled = distinct / np.abs(distinct).max()
    steps, span = np.abs(np.diff(scaled)), np.ptp(scaled)
    return bool(steps[steps < span / 2].sum() < _MOST_AXIS_TRAVEL * span)


def can_be_sorted(axis: Floats) -> bool:
    """True if it runs one way, or is long and orderly enough for an axis with a few faults."""
    if is_monotonic(axis) or not np.isfinite(axis).all() or len(axis) < _FEWEST_WITH_REPEATS:
        return is_monotonic(axis)
    return passes_once(axis) and (len(axis) >= _FEWEST_SPLICED or runs_one_way(without_ties(axis)))


def sorted_and_averaged(values: Floats, axis: Floats) -> tuple[Floats, Ints, list[str]]:
    """`values` (n, F) in the axis's order and averaged where it repeats; their places; notes."""
    if is_monotonic(axis):
        return values, np.arange(len(axis)), []
    doubles_back = not runs_one_way(distinct := without_ties(axis))
    notes = ["The axis doubles back, as where detectors overlap, and was sorted."] * doubles_back
    direction = 1 if np.mean(distinct[1:] > distinct[:-1]) > 0.5 else -1
    order = np.argsort(direction * axis, kind="stable")
    _, starts, counts = np.unique(direction * axis[order], return_index=True, return_counts=True)
    values, axis = values[:, order], axis[order][starts]
    if len(repeated := axis[counts > 1]):
        known = ~np.isnan(values)
        with np.errstate(all="ignore"):
            sums = np.add.reduceat(np.where(known, values, 0), starts, axis=1)
            values = sums / np.add.reduceat(known, starts, axis=1)
        notes.append(
            f"The axis repeats {counted(len(repeated), 'position')}: "
            f"{listed([f'{x:.7g}' for x in repeated])}. The values at each are averaged."
        )
    return values, order[starts], notes
