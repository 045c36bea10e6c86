"""The samples themselves: as spectra, or as points in a plane."""

import numpy as np

from omegalens.analysis.prepare.preparation import Prepared
from omegalens.arrays import Floats, Ints
from omegalens.axis import stretches
from omegalens.dataset import Dataset, positions
from omegalens.figures.features import evenly, feature_axis
from omegalens.figures.theme import Figure, Trace, axis, colour, figure, symbol, text
from omegalens.wording import shortened

_MOST_POINTS = 2000
_MOST_CLASSES = 100  # each is a trace, and thousands hold up the server
_MOST_CURVE_POINTS = 120_000


def _classes(prepared: Prepared) -> tuple[tuple[str, ...], Ints]:
    if prepared.target is None or len(prepared.target.classes) > _MOST_CLASSES:
        return ("samples",), np.zeros(len(prepared.X), dtype=np.intp)
    target = prepared.target
    prefix = "" if target.values is None else f"{target.name} "
    return tuple(prefix + name for name in target.classes), target.codes


def sampled(shown: int, count: int) -> str:
    return "" if shown == count else f" ({shown:,} of {count:,} samples)"


def dots(points: Floats, name: str, code: int, size: int = 6, opacity: float = 0.7) -> Trace:
    """The points (n, 2) of one class."""
    marker = {"color": colour(code), "symbol": symbol(code), "size": size, "opacity": opacity}
    trace = {"type": "scatter", "mode": "markers", "x": points[:, 0], "y": points[:, 1]}
    return trace | {"name": text(name), "marker": marker}


def curves(X: Floats, at: Floats, kept: Ints) -> Trace:
    """The rows of X (n, F), which lie at `at[kept]`, as one trace: one each would be slow to draw.

    The line breaks between rows, and wherever the axis is cut.
    """
    parts = stretches(at, kept)
    order = np.concatenate([np.append(part, -1) for part in parts])
    x = np.append(at[kept], np.nan)[order].astype(np.float32)
    y = np.pad(X, ((0, 0), (0, 1)), constant_values=np.nan)[:, order].astype(np.float32)
    return {"type": "scatter", "mode": "lines", "x": np.tile(x, len(X)), "y": y.ravel()}


def spectra_by_class(
    prepared: Prepared, X: Floats, whole: Dataset, kept: Ints
) -> tuple[list[Trace], str]:
    """One trace a class for X, whose rows are those of `prepared`; and a note if some are left."""
    names, codes = _classes(prepared)
    if (target := prepared.target) and target.values is not None:  # so that the legend fits
        names = (f"{shortened(target.name, 8)} {target.classes[0]}", *target.classes[1:])
    most = max(_MOST_CURVE_POINTS // len(kept), 12)
    traces, shown = [], 0
    for code, name in enumerate(names):
        rows = np.flatnonzero(codes == code)
        rows = rows[evenly(len(rows), -(-most * len(rows) // len(codes)))]  # no class goes unseen
        style = {"name": text(name), "line": {"color": colour(code), "width": 1}, "opacity": 0.6}
        traces.append(curves(X[rows], positions(whole), kept) | style)
        shown += len(rows)
    return traces, sampled(shown, len(codes))


def spectra(prepared: Prepared, title: str) -> Figure:
    whole = prepared.whole
    traces, shown = spectra_by_class(prepared, prepared.X, whole, prepared.preprocessing.kept)
    return figure(title + shown, traces, feature_axis(whole), axis(f"Signal ({prepared.unit})"))


def in_plane(prepared: Prepared, plane: Floats, title: str, directions: tuple[str, ...]) -> Figure:
    """The samples along the two directions in `plane` (F, 2)."""
    names, codes = _classes(prepared)
    rows = evenly(len(codes), _MOST_POINTS)
    points = prepared.filled().X[rows] @ plane
    traces = [dots(points[codes[rows] == code], name, code) for code, name in enumerate(names)]
    x, y = (axis(f"{direction} ({prepared.unit})", zeroline=False) for direction in directions)
    return figure(title + sampled(len(rows), len(codes)), traces, x, y)


def overview(prepared: Prepared) -> Figure:
    """A first look at the prepared data."""
    if prepared.data.looks_like_spectra:
        return spectra(prepared, f"Spectra, {prepared.space}")
    names, title = prepared.data.feature_names, f"Samples, {prepared.space}"
    if len(names) <= 2:
        return in_plane(prepared, np.eye(len(names), 2), title, (*names, "No second feature")[:2])
    sample = prepared.filled().X[evenly(len(prepared.X), 500)]
    components = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][:2].T
    plane = np.pad(components, ((0, 0), (0, 2 - components.shape[1])))
    return in_plane(prepared, plane, title, ("Principal component 1", "Principal component 2"))
