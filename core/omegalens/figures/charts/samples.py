"""The samples themselves: as spectra, or as points in a plane.

`by` names the metadata column that colours them, in place of the target.
"""

import numpy as np

from omegalens.analysis.prepare.preparation import Prepared
from omegalens.arrays import Floats, Ints
from omegalens.axis import stretches
from omegalens.dataset import positions
from omegalens.figures.colouring import colouring
from omegalens.figures.features import evenly, feature_axis
from omegalens.figures.theme import Figure, Trace, axis, colour, figure, symbol, text
from omegalens.wording import shortened

_MOST_POINTS = 2000
_MOST_CURVE_POINTS = 120_000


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


def coloured_spectra(
    prepared: Prepared, X: Floats, kept: Ints, by: str | None
) -> tuple[list[Trace], str]:
    """One trace a colour for X, whose rows are those of `prepared`; and the end of its title."""
    found = colouring(prepared, by)
    names, codes, target = found.names, found.codes, prepared.target
    if not found.column and target and target.values is not None:  # so that the legend fits
        names = (f"{shortened(target.name, 8)} {target.classes[0]}", *target.classes[1:])
    most = max(_MOST_CURVE_POINTS // len(kept), 12)
    traces, shown = [], 0
    for code, name in enumerate(names):
        rows = np.flatnonzero(codes == code)
        rows = rows[evenly(len(rows), -(-most * len(rows) // len(codes)))]  # no class goes unseen
        line = {"color": found.colours[code], "width": 1, "dash": found.dash(code)}
        style = {"name": text(name), "line": line, "opacity": 0.6}
        traces.append(curves(X[rows], positions(prepared.whole), kept) | style)
        shown += len(rows)
    return traces, found.in_title + sampled(shown, len(codes))


def spectra(prepared: Prepared, title: str, by: str | None = None) -> Figure:
    whole = prepared.whole
    traces, shown = coloured_spectra(prepared, prepared.X, prepared.preprocessing.kept, by)
    return figure(title + shown, traces, feature_axis(whole), axis(f"Signal ({prepared.unit})"))


def in_plane(
    prepared: Prepared,
    plane: Floats,
    title: str,
    directions: tuple[str, ...],
    by: str | None = None,
) -> Figure:
    """The samples along the two directions in `plane` (F, 2)."""
    found = colouring(prepared, by)
    names, codes, title = found.names, found.codes, title + found.in_title
    rows = evenly(len(codes), _MOST_POINTS)
    points = prepared.filled().X[rows] @ plane
    traces = [dots(points[codes[rows] == code], name, code) for code, name in enumerate(names)]
    for trace, shade in zip(traces, found.colours, strict=True):
        trace["marker"]["color"] = shade
    x, y = (axis(f"{direction} ({prepared.unit})", zeroline=False) for direction in directions)
    return figure(title + sampled(len(rows), len(codes)), traces, x, y)


def overview(prepared: Prepared, by: str | None = None) -> Figure:
    """A first look at the prepared data."""
    if prepared.data.looks_like_spectra:
        return spectra(prepared, f"Spectra, {prepared.space}", by)
    names, title = prepared.data.feature_names, f"Samples, {prepared.space}"
    if len(names) <= 2:
        return in_plane(
            prepared, np.eye(len(names), 2), title, (*names, "No second feature")[:2], by
        )
    sample = prepared.filled().X[evenly(len(prepared.X), 500)]
    components = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][:2].T
    plane = np.pad(components, ((0, 0), (0, 2 - components.shape[1])))
    return in_plane(prepared, plane, title, ("Principal component 1", "Principal component 2"), by)
