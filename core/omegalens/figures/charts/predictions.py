"""The predictions for new samples."""

import numpy as np
import pandas as pd

from omegalens.figures.charts.samples import dots, evenly
from omegalens.figures.theme import Figure, axis, figure, text

_MOST_POINTS = 3000


def predictions(table: pd.DataFrame) -> Figure:
    """A predicted measurement by row; else the leading projections, by predicted class."""
    count = len(table)
    table = table.assign(row=np.arange(1, count + 1)).iloc[evenly(count, _MOST_POINTS)]
    numbers = [str(name) for name in table.select_dtypes("float")]
    measured = [name for name in numbers if name.startswith("predicted ")]
    shown = (
        measured
        or [name for name in numbers if name not in ("margin", "probability")][:2]
        or ["margin"]
    )
    x, y = shown if len(shown) == 2 else ("row", shown[0])
    by = next((name for name in ("predicted class", "class by the mapping") if name in table), None)
    parts = [("", table)] if measured or by is None else list(table.groupby(by))
    traces = [
        dots(part[[x, y]].to_numpy(), str(name), k, size=7, opacity=0.8)
        | {"hovertext": [text(str(sample)) for sample in part["sample"]]}
        for k, (name, part) in enumerate(parts)
    ]
    title = "Predictions" + (f" ({len(table):,} of {count:,})" if len(table) < count else "")
    x_axis, y_axis = (axis(name[0].upper() + name[1:], zeroline=False) for name in (x, y))
    return figure(title, traces, x_axis, y_axis)
