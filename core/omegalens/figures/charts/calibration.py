"""Predicted measurements beside their references, and the errors of several models."""

import numpy as np
import pandas as pd

from omegalens.figures.charts.samples import sampled
from omegalens.figures.features import evenly
from omegalens.figures.theme import BLUE, GREY, ORANGE, Figure, Trace, axis, figure, text
from omegalens.wording import shortened

_MOST_POINTS = 3000
_NAMED = 3


def _samples(table: pd.DataFrame, column: str) -> tuple[list[Trace], str]:
    """A column against "measured". Hovering names each sample, and the worst are labelled."""
    worst = np.argsort(-np.abs(table["predicted"] - table["measured"]).to_numpy())[:_NAMED]
    shown = table.iloc[np.union1d(evenly(len(table), _MOST_POINTS), worst)]

    def points(part: pd.DataFrame) -> Trace:
        return {"type": "scatter", "x": part["measured"].to_numpy(), "y": part[column].to_numpy()}

    dots = points(shown) | {
        "mode": "markers",
        "marker": {"color": BLUE, "size": 7, "opacity": 0.7},
        "hovertext": [text(str(name)) for name in shown["sample"]],
        "hoverinfo": "text+x+y",
    }
    labels = points(table.iloc[worst]) | {
        "mode": "markers+text",
        "marker": {"color": BLUE, "size": 7},
        "text": [text(shortened(str(name), 16)) for name in table["sample"].iloc[worst]],
        "textposition": "top center",
        "hoverinfo": "skip",
        "cliponaxis": False,
    }
    return [dots, labels], sampled(len(shown), len(table))


def _guide(x: object, y: object) -> Trace:
    line = {"color": GREY, "width": 1, "dash": "dash"}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip"}


def against_measured(
    table: pd.DataFrame, target: str, title: str = "Predicted out of fold"
) -> Figure:
    """`table` has the columns "sample", "measured" and "predicted"."""
    (traces, some), target = _samples(table, "predicted"), shortened(target, 30)
    ends = [table["measured"].min(), table["measured"].max()]
    x, y = (axis(f"{kind} {target}", zeroline=False) for kind in ("Measured", "Predicted"))
    return figure(title + some, [_guide(ends, ends), *traces], x, y)


def residuals(table: pd.DataFrame, target: str) -> Figure:
    (traces, some), target = _samples(table, "residual"), shortened(target, 30)
    zero = _guide([table["measured"].min(), table["measured"].max()], [0, 0])
    x, y = axis(f"Measured {target}"), axis(f"Predicted − measured {target}", zeroline=False)
    return figure("Residuals" + some, [zero, *traces], x, y)


def errors(table: pd.DataFrame, target: str, title: str = "Models", marked: int = 0) -> Figure:
    """The RMSECV of each row of `table`, whose first column names it."""
    rows = np.arange(len(table))
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": rows,
        "x": table["RMSECV"].to_numpy(),
        "error_x": {"array": table["RMSECV sd"].to_numpy(), "color": GREY},
        "marker": {"color": np.where(rows == marked, ORANGE, BLUE).tolist()},
        "hoverinfo": "x",
    }
    names = [text(shortened(name, 36)) for name in table.iloc[:, 0]]
    x = axis(f"RMSECV ({shortened(target, 30)}) ± sd; less is better")
    y = axis("", autorange="reversed", tickvals=rows, ticktext=names)
    return figure(f"{title}, on the same folds", [trace], x, y)
