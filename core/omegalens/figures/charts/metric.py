"""What a trained metric looks like."""

import numpy as np

from omegalens.analysis.classify.training import TrainingResult
from omegalens.dataset import positions
from omegalens.figures.charts import samples
from omegalens.figures.colouring import columns
from omegalens.figures.features import feature_axis, feature_trace
from omegalens.figures.theme import (
    BLUE,
    DIVERGING,
    GREY,
    VERMILION,
    Figure,
    axis,
    colour,
    figure,
    symbol,
    text,
    with_traces,
)

_MOST_EIGENVALUES = 20
_MOST_CELLS = 200
_EIGENVALUE = "Eigenvalue (share of the trace)"


def eigenvalue_history(trained: TrainingResult, metric: int) -> Figure:
    history = trained.history
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": history.epochs,
            "y": values,
            "name": f"λ{k + 1}",
            "showlegend": k < 4,
            "line": {"color": colour(k) if k < 4 else GREY, "width": 2 if k < 4 else 1},
        }
        for k, values in enumerate(history.eigenvalues[:, metric, :_MOST_EIGENVALUES].T)
    ]
    y = axis(_EIGENVALUE, range=[0, 1.05])
    return figure("Eigenvalues through training", traces, axis("Epoch"), y)


def heatmap(trained: TrainingResult, metric: int) -> Figure:
    data = trained.prepared.data
    shown = samples.evenly(len(data.feature_names), _MOST_CELLS)
    at = positions(data)[shown]
    trace = {
        "type": "heatmap",
        "x": at,
        "y": at,
        "z": trained.model.submatrix(shown, metric).astype(np.float32),
        "zmid": 0,
        "colorscale": DIVERGING,
        "colorbar": {"thickness": 12},
    }
    title = f"Λ of the {trained.prepared.space} features"
    if len(shown) < len(data.feature_names):
        title += f" ({len(shown)} of {len(data.feature_names)})"
    return figure(
        title, [trace], feature_axis(data), feature_axis(data) | {"autorange": "reversed"}
    )


def relevances(trained: TrainingResult, metric: int) -> Figure:
    data = trained.prepared.data
    trace = feature_trace(data, trained.model.relevances[metric], "", BLUE)
    title = f"Relevance of the {trained.prepared.space} features"
    return figure(title, [trace], feature_axis(data), axis("Diagonal of Λ (share of the trace)"))


def projection(trained: TrainingResult, metric: int, by: str | None = None) -> Figure:
    plane, labels = trained.leading_plane(metric), trained.model.labels
    directions = ("Direction 1", "Direction 2")
    picture = samples.in_plane(trained.prepared, plane, "Leading eigendirections", directions, by)
    x, y = (trained.model.prototypes @ plane).T
    marker = {
        "color": [colour(label) for label in labels],
        "symbol": [symbol(label) for label in labels],
        "size": 18,
        "line": {"color": GREY, "width": 2.5},
    }
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "name": "prototypes",
        "hovertext": [text(trained.target.classes[label]) for label in labels],
        "marker": marker,
    }
    if by in columns(trained.prepared.source):  # the colours and shapes then stand for no class
        trace |= {"mode": "markers+text", "text": trace["hovertext"], "textposition": "top center"}
        trace["marker"] = marker | {"color": GREY, "symbol": "star"}
    return with_traces(picture, [trace])


def spectrum(trained: TrainingResult, index: int) -> Figure:
    """The eigenvalues of one Λ as bars, with the theory's over them."""
    count = min(trained.model.rank, _MOST_EIGENVALUES)
    at = np.arange(1, count + 1)
    bars = {"type": "bar", "x": at, "y": trained.model.eigenvalues[index, :count]}
    theory = {
        "type": "scatter",
        "mode": "markers",
        "x": at,
        "y": trained.stationarity.predicted_eigenvalues[index, :count],
        "name": "theory",
        "marker": {"color": VERMILION, "symbol": "circle-open", "size": 11, "line": {"width": 2}},
    }
    traces = [bars | {"name": "trained", "marker": {"color": BLUE}}, theory]
    x, y = axis("Eigendirection", tickvals=at), axis(_EIGENVALUE)
    return figure("Eigenvalues of Λ", traces, x, y)
