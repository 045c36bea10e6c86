"""A classifier's decisions: which are wrong, what made one, and how far its probabilities hold."""

import numpy as np
import pandas as pd
from scipy.stats import beta

from omegalens.analysis.classify.decision import Decision
from omegalens.analysis.classify.out_of_fold import OutOfFold
from omegalens.figures.charts.metric import projection
from omegalens.figures.features import feature_axis, feature_trace
from omegalens.figures.theme import (
    BLUE,
    GREY,
    PINK,
    VERMILION,
    Figure,
    Trace,
    axis,
    figure,
    text,
    with_traces,
)
from omegalens.wording import shortened

_MOST_BARS = 12
_MOST_MARKED = 500


def mistakes(result: OutOfFold, metric: int, picked: int, by: str | None = None) -> Figure:
    """The trained model's projection, with rings around the misclassified and the picked sample."""
    trained, names = result.trained, result.table()["sample"]
    picture, plane = projection(trained, metric, by), trained.leading_plane(metric)
    X = trained.prepared.filled().X
    for rows, name, symbol, size, shade in (
        (result.wrong[:_MOST_MARKED], "misclassified", "circle-open", 14, VERMILION),
        (np.array([picked]), "picked", "diamond-open", 26, PINK),
    ):
        x, y = (X[rows] @ plane).T
        marker = {"symbol": symbol, "size": size, "color": shade, "line": {"width": size / 8}}
        hover = [text(str(names[row])) for row in rows]
        trace = {"x": x, "y": y, "mode": "markers", "name": name, "marker": marker}
        picture = with_traces(
            picture, [trace | {"hovertext": hover, "showlegend": name != "picked"}]
        )
    return picture


def parts(decision: Decision) -> Figure:
    winner, rival = (shortened(name, 18) for name in (decision.winner, decision.rival))
    title = f"For {winner} (+), or for {rival} (−)"
    size, data = axis("Part of the lead (squared distance)"), decision.features
    if data.looks_like_spectra:
        trace = feature_trace(data, decision.parts, "", BLUE)
        return figure(title, [trace], feature_axis(data), size)
    shown = np.argsort(-np.abs(decision.parts), kind="stable")[:_MOST_BARS]
    values, at = decision.parts[shown], np.arange(len(shown))
    colours = np.where(values > 0, BLUE, VERMILION).tolist()
    trace = {"type": "bar", "orientation": "h", "x": values, "y": at, "marker": {"color": colours}}
    names = [text(shortened(data.feature_names[index], 24)) for index in shown]
    if len(shown) < len(decision.parts):
        title += f": the largest {len(shown)} of {len(decision.parts):,}"
    return figure(title, [trace], size, axis("", tickvals=at, ticktext=names, autorange="reversed"))


def reliability(table: pd.DataFrame) -> Figure:
    """With Clopper and Pearson's 95% intervals, since a range may hold few samples."""
    count, share = table["samples"].to_numpy(), table["share right"].to_numpy()
    right = np.rint(count * share)
    low = np.nan_to_num(beta.ppf(0.025, right, count - right + 1), nan=0.0)
    high = np.nan_to_num(beta.ppf(0.975, right + 1, count - right), nan=1.0)
    start = min(table["probability"].min(), 0.5) - 0.02
    ideal: Trace = {"x": [start, 1], "y": [start, 1], "mode": "lines", "name": "ideal"}
    found: Trace = {
        "x": table["probability"].to_numpy(),
        "y": share,
        "mode": "markers",
        "name": "out of fold, with 95% interval",
        "marker": {"color": BLUE, "size": 9},
        "error_y": {"array": high - share, "arrayminus": share - low, "symmetric": False},
        "hovertext": [f"{each} samples" for each in count],
    }
    x, y = axis("Probability of the predicted class"), axis("Share right", range=[-0.03, 1.03])
    return figure("Reliability", [ideal | {"line": {"color": GREY, "dash": "dot"}}, found], x, y)
