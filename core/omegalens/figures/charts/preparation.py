"""The samples before and after preparation, and the map of their outliers."""

import numpy as np

from omegalens.analysis.prepare.inspection import Inspection
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.arrays import Bools, Floats, Ints
from omegalens.dataset import Dataset, positions
from omegalens.figures.charts.samples import coloured_spectra, curves, sampled, spectra
from omegalens.figures.colouring import colouring
from omegalens.figures.features import evenly, feature_axis
from omegalens.figures.theme import (
    BLUE,
    GREY,
    VERMILION,
    Figure,
    Trace,
    axis,
    figure,
    symbol,
    text,
    with_traces,
)

_MOST_MARKED = 10
_LABEL_SIZE = (0.07, 0.1)  # as shares of the axes
_MOST_POINTS = 3000
_MOST_COLUMNS = 30
_MOST_BOX_ROWS = 500


def before(inspected: Inspection, by: str | None = None) -> Figure:
    """The samples as read. Spectra show what is cut in grey, and take a box selection."""
    prepared = inspected.prepared
    whole, X, kept = prepared.whole, prepared.unprocessed, prepared.preprocessing.kept
    unit = whole.value_unit or "data units"
    if not whole.looks_like_spectra:
        return _boxes(whole, X, "Before: as read", unit)
    traces, shown = coloured_spectra(prepared, X, np.arange(X.shape[1]), by)
    at = positions(whole)
    traces += _flagged_curves(inspected, X, at, np.arange(len(at)))
    # Plotly reports a box only if it holds a marker, so each channel gets an invisible one.
    traces.append(
        {
            "type": "scatter",
            "mode": "markers",
            "x": at,
            "y": prepared.preprocessing.fill[np.searchsorted(kept, np.arange(len(at))) % len(kept)],
            "marker": {"opacity": 0, "size": 1},
            "hoverinfo": "skip",
            "showlegend": False,
        }
    )
    return figure(
        f"Before: as read{shown}",
        traces,
        feature_axis(whole),
        axis(f"Signal ({unit})"),
        shapes=_shading(at, ~np.isin(np.arange(len(at)), kept)),
        dragmode="select",
        selectdirection="h",
    )


def after(inspected: Inspection, by: str | None = None) -> Figure:
    prepared = inspected.prepared
    title = f"After: {prepared.space}"
    if prepared.space == "raw":
        title += ", as no step is chosen"
    if not prepared.whole.looks_like_spectra:
        return _boxes(prepared.data, prepared.X, title, prepared.unit)
    drawn = spectra(prepared, title, by)
    at, kept = positions(prepared.whole), prepared.preprocessing.kept
    return with_traces(drawn, _flagged_curves(inspected, prepared.X, at, kept))


def outlier_map(inspected: Inspection, by: str | None = None) -> Figure:
    """Q against T², each over its limit. A point's `customdata` is its row, counted from 1."""
    prepared, outliers, flagged = inspected.prepared, inspected.outliers, inspected.flagged
    if outliers is None:
        return figure("Too few training rows to judge outliers", [], axis("T²"), axis("Q"))
    usual = np.flatnonzero(~outliers.flagged)
    usual = usual[evenly(len(usual), _MOST_POINTS)]
    flagged = flagged[:_MOST_POINTS]
    points = np.sqrt(np.column_stack([outliers.t2, outliers.q]))
    labels = _spaced_labels(
        points[flagged[:_MOST_MARKED]] / np.maximum(points.max(axis=0), 1), prepared.rows[flagged]
    )
    marks: list[tuple[str, Ints, str | list[str], str]]
    marks = [("within the limits", usual, BLUE, "circle"), ("flagged", flagged, VERMILION, "x")]
    if (found := colouring(prepared, by)).column:
        marks = [
            (text(name), usual[found.codes[usual] == code], found.colours[code], symbol(code))
            for code, name in enumerate(found.names)
        ]
        marks.append(("flagged", flagged, [found.colours[k] for k in found.codes[flagged]], "x"))
    traces: list[Trace] = [
        {
            "type": "scatter",
            "mode": "markers+text",
            "name": name,
            "x": np.sqrt(outliers.t2[which]),
            "y": np.sqrt(outliers.q[which]),
            "customdata": (prepared.rows[which] + 1).tolist(),
            "text": labels if which is flagged else [],
            "textposition": "top center",
            "cliponaxis": False,
            "hovertext": _descriptions(prepared, which),
            "hoverinfo": "text",
            "marker": {"color": colour, "symbol": shape, "size": 7, "opacity": 0.8},
        }
        for name, which, colour, shape in marks
    ]
    limit = {"type": "path", "path": "M0,1L1,1L1,0", "line": {"color": GREY, "dash": "dot"}}
    shown = sampled(len(usual) + len(flagged), len(prepared.X))
    return figure(
        f"Outliers, by a robust PCA of rank {outliers.components}{found.in_title}{shown}",
        traces,
        axis("Distance within the model, √(T² / limit)", rangemode="tozero"),
        axis("Off it, √(Q / limit)", rangemode="tozero"),
        shapes=[limit],
        dragmode="select",
    )


def _spaced_labels(points: Floats, rows: Ints) -> list[str]:
    """The row numbers of points in the unit square, but none that would cover an earlier one."""
    labelled: list[int] = []
    for k, point in enumerate(points):
        if not (np.abs(points[labelled] - point) < _LABEL_SIZE).all(axis=1).any():
            labelled.append(k)
    return [str(rows[k] + 1) if k in labelled else "" for k in range(len(points))]


def _descriptions(prepared: Prepared, which: Ints) -> list[str]:
    ids = prepared.data.sample_ids
    return [
        f"row {row + 1}" + ("" if ids is None else f": {text(str(ids[row]))}")
        for row in prepared.rows[which]
    ]


def _flagged_curves(inspected: Inspection, X: Floats, at: Floats, kept: Ints) -> list[Trace]:
    """The farthest outliers, which a subsample of the spectra could miss."""
    flagged = inspected.flagged[:_MOST_MARKED]
    if not len(flagged):
        return []
    name = "flagged" if len(flagged) == len(inspected.flagged) else f"{len(flagged)} most outlying"
    line = {"color": VERMILION, "width": 1.2, "dash": "dot"}
    return [curves(X[flagged], at, kept) | {"name": name, "line": line}]


def _shading(at: Floats, is_cut: Bools) -> list[Trace]:
    order = np.argsort(at)
    at = at[order]
    edges = np.concatenate([at[:1], (at[1:] + at[:-1]) / 2, at[-1:]])
    changes = np.flatnonzero(np.diff(is_cut[order], prepend=False, append=False))
    style = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}}
    return [
        style | {"x0": low, "x1": high, "fillcolor": GREY, "opacity": 0.35}
        for low, high in edges[changes].reshape(-1, 2).tolist()
    ]


def _boxes(data: Dataset, X: Floats, title: str, unit: str) -> Figure:
    columns, rows = evenly(X.shape[1], _MOST_COLUMNS), evenly(len(X), _MOST_BOX_ROWS)
    names = tuple(data.feature_names[column] for column in columns)
    shown = Dataset(X[np.ix_(rows, columns)], names)
    parts = ((len(columns), X.shape[1], "features"), (len(rows), len(X), "samples"))
    if some := [f"{part:,} of {count:,} {what}" for part, count, what in parts if part < count]:
        title += f" ({', '.join(some)})"
    trace = {
        "type": "box",
        "x": np.tile(positions(shown), len(rows)),
        "y": shown.X.ravel(),
        "marker": {"color": BLUE, "size": 3},
        "line": {"width": 1},
        "hoverinfo": "y",
    }
    x = feature_axis(shown) | {"tickangle": -40, "ticklabeloverflow": "allow"}
    return figure(title, [trace], x, axis(f"Value ({unit})"))
