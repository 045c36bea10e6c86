"""What a typical sample of each class looks like, and the directions that tell them apart."""

import numpy as np

from omegalens.analysis.classify.training import TrainingResult
from omegalens.figures.features import feature_axis, feature_trace
from omegalens.figures.theme import GREY, Figure, axis, colour, figure, symbol, text
from omegalens.wording import shortened

_MOST_PROTOTYPES = 24
_MOST_FEATURES = 13
_MOST_LABELLED = 4
_VISIBLE_EIGENVALUE = 1e-6


def prototypes(trained: TrainingResult) -> Figure:
    """Spectra; or for a table, whose columns share no unit, each value within its own range."""
    prepared, labels = trained.prepared, trained.model.labels[:_MOST_PROTOTYPES]
    data, (values, space) = prepared.data, trained.unscaled_prototypes()
    names = trained.prototype_names
    title = f"Prototypes ({space} data)"
    if len(labels) < len(names):
        title += f", the first {len(labels)} of {len(names)}"
    if data.looks_like_spectra:
        traces = [feature_trace(data, values[k], names[k], colour(c)) for k, c in enumerate(labels)]
        return figure(title, traces, feature_axis(data), axis(f"Value ({trained.unscaled_unit})"))
    shown = np.argsort(-trained.model.importances(), kind="stable")[:_MOST_FEATURES]
    rows = prepared.filled().X_train[:, shown]
    places = (trained.model.prototypes[:, shown] - rows.min(axis=0)) / np.ptp(rows, axis=0).clip(
        1e-300
    )
    at, is_labelled = np.arange(len(shown)), len(labels) <= _MOST_LABELLED
    traces = [
        {
            "x": 100 * places[k].clip(-0.2, 1.2),
            "y": at + (0.2 * (k - (len(labels) - 1) / 2) if is_labelled else 0),
            "mode": "markers+text" if is_labelled else "markers",
            "text": [f"{value:.4g}" for value in values[k, shown]],
            "textposition": "middle right",
            "textfont": {"size": 10},
            "hoverinfo": "text+name",
            "name": text(shortened(names[k], 24)),
            "marker": {"color": colour(label), "symbol": symbol(label), "size": 9},
        }
        for k, label in enumerate(labels)
    ]
    ticks = [text(shortened(data.feature_names[index], 24)) for index in shown]
    y = axis("", tickvals=at, ticktext=ticks, autorange="reversed", zeroline=False)
    x = axis(
        "Place in the training rows' range (%); numbers are values",
        zeroline=False,
        range=[-22, 122],
    )
    return figure(title, traces, x, y)


def eigenvectors(trained: TrainingResult, metric: int) -> Figure:
    data, plane = trained.prepared.data, trained.leading_plane(metric)
    traces = [
        feature_trace(data, vector, f"{k + 1} (eigenvalue {value:.2g})", GREY if k else colour(0))
        for k, (vector, value) in enumerate(
            zip(plane.T, trained.model.eigenvalues[metric], strict=False)
        )
        if value > _VISIBLE_EIGENVALUE
    ]
    y = axis(f"Weight ({trained.prepared.space} data)")
    return figure("The leading eigenvectors of Λ", traces, feature_axis(data), y)
