"""Scores of the attributes, the bands that they form, and models refitted on those."""

from typing import Any

import numpy as np

from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.rank.best_bands import BandResult
from omegalens.analysis.rank.refit import RefitResult
from omegalens.analysis.rank.sensitivity_ranks import RankingResult, ScoreComparison
from omegalens.arrays import Bools, Floats
from omegalens.axis import axis_gaps
from omegalens.dataset import Dataset, positions
from omegalens.figures import theme
from omegalens.figures.features import feature_axis, feature_trace
from omegalens.figures.theme import BLUE, GREY, ORANGE, VERMILION, Figure, Trace, axis, figure
from omegalens.posterior.bands import covered

_LABEL_HEIGHTS, _LABEL_WIDTH = (0.9, 0.8), 0.04


def bands(banded: BandResult, held_out: Bools | None = None) -> Figure:
    """The bands over the mean spectrum, or a table's best features. A drag selects a range."""
    prepared, data, name = banded.prepared, banded.prepared.data, banded.score_label
    score = _trace(data, banded.scores, name, BLUE, banded.gaps)
    y = axis(f"{name} ({prepared.space} data)", rangemode="tozero")
    if banded.small:
        # A table's long feature names leave its plot too low for the longer title.
        words = "Share of fits" if banded.gaps is None else "Frequency (share of fits)"
        y = axis(words, range=[0, 1.15], tickvals=[0, 0.5, 1])
    layout: dict[str, Any] = {"dragmode": "select", "selectdirection": "h", "shapes": []}
    if banded.gaps is None:
        best = covered(banded.bands, len(banded.scores))
        score["marker"]["color"] = np.where(best, ORANGE, BLUE).tolist()
        score |= {"showlegend": False, "unselected": {"marker": {"opacity": 1}}}
        title, traces = f"The {len(banded.bands)} features that matter most", [score]
    else:
        # Plotly offers selection only where there are markers.
        hidden = {"marker": {"opacity": 0}}
        score |= {"mode": "lines+markers", "selected": hidden, "unselected": hidden, **hidden}
        score["name"] = f"{name}, smoothed" if banded.is_smoothed else name
        title, traces = "The bands that matter most", [score, _mean_spectrum(prepared, layout)]
        ends = banded.limits()
        heights = _label_heights(ends.mean(axis=1) / (np.ptp(positions(data)) or 1.0))
        for rank, ((low, high), height) in enumerate(zip(ends, heights, strict=True), 1):
            # The number stands above its band, which may be narrower than a digit.
            words = f"<b>{rank}</b>" if height else ""
            label = {"text": words, "textposition": "top center", "yanchor": "bottom", "padding": 1}
            above = {"y1": height or _LABEL_HEIGHTS[0], "label": label}
            layout["shapes"].append(_shade(low, high, "rgba(230, 159, 0, 0.3)") | above)
    if held_out is not None and held_out.any():
        at, margin = positions(data)[held_out], 0.5 if banded.gaps is None else 0.0
        outline = {"line": {"color": VERMILION, "width": 2, "dash": "dot"}}
        shade = _shade(at.min() - margin, at.max() + margin, "rgba(140, 140, 140, 0.15)")
        layout["shapes"].append(shade | outline)
    return figure(title, traces, feature_axis(data), y, **layout)


def _label_heights(centres: Floats) -> list[float | None]:
    """For each band the first height that is free, or None. `centres` are shares of the axis."""
    taken: dict[float, list[float]] = {height: [] for height in _LABEL_HEIGHTS}
    found = []
    for at in centres:
        free = (h for h, near in taken.items() if all(abs(at - x) > _LABEL_WIDTH for x in near))
        found.append(height := next(free, None))
        if height:
            taken[height].append(at)
    return found


def sensitivities(ranked: RankingResult, banded: BandResult | None = None) -> Figure:
    """Over the mean spectrum. A band's score is far larger than a channel's, so each is scaled."""
    prepared, data, scores = ranked.prepared, ranked.prepared.data, ranked.sensitivities
    layout: dict[str, Any] = {}
    name = "" if prepared.gaps is None else "One channel held out"
    traces = [_trace(data, 100 * scores / (scores.max() or 1.0), name, BLUE, prepared.gaps)]
    if banded and banded.sensitivities is not None and len(banded.bands):
        heights = 100 * banded.sensitivities / (banded.sensitivities.max() or 1.0)
        x, y = np.insert(banded.limits(), 2, np.nan, axis=1).ravel(), heights.repeat(3)
        style = {"line": {"color": VERMILION, "width": 4}, "marker": {"size": 4}}
        traces.append({"x": x, "y": y, "mode": "lines+markers", "name": "A whole band", **style})
    if prepared.gaps is not None:
        traces.append(_mean_spectrum(prepared, layout))
    title = f"Sensitivity at p = {ranked.p:g} ({prepared.space} data)"
    y_axis = axis("% of the highest", range=[0, 108])
    return figure(title, traces, feature_axis(data), y_axis, **layout)


def _mean_spectrum(prepared: Prepared, layout: dict[str, Any]) -> Trace:
    """On an axis of its own, which is added to `layout`."""
    title = f"Mean ({prepared.data.value_unit or 'data units'})"
    plain = {"showgrid": False, "zeroline": False, "tickmode": "auto"}
    layout["yaxis2"] = axis(title, overlaying="y", side="right", **plain)
    trace = _trace(prepared.data, prepared.mean_spectrum, "Mean spectrum", GREY, prepared.gaps)
    return trace | {"yaxis": "y2"}


def all_scores(compared: ScoreComparison) -> Figure:
    """One row a score, coloured by rank, since the scores share no scale."""
    data = compared.prepared.data
    trace = {
        "type": "heatmap",
        "x": positions(data),
        "y": list(compared.names),
        "z": 100 * compared.ranks() / len(data.feature_names),
        "zmin": 0,
        "zmax": 100,
        "colorscale": "Viridis",
        "colorbar": {"title": {"text": "Percentile", "side": "right"}, "thickness": 10},
        "ygap": 3,
        "hovertemplate": "%{y} at %{x}: percentile %{z:.0f}<extra></extra>",
    }
    title = f"Where each score is high ({compared.prepared.space} data)"
    return figure(title, [trace], feature_axis(data), axis("", autorange="reversed"))


def rank_correlations(compared: ScoreComparison) -> Figure:
    numbers = list(range(1, len(compared.names) + 1))
    trace = {
        "type": "heatmap",
        "x": numbers,
        "y": [f"{name} ({k})" for k, name in zip(numbers, compared.names, strict=True)],
        "z": compared.correlations(),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, theme.SKY], [0.5, "#F2F2F2"], [1, ORANGE]],  # light, under dark digits
        "textfont": {"color": "#111111", "size": 12},
        "showscale": False,
        "texttemplate": "%{z:.2f}",
        "hovertemplate": "%{y} and (%{x}): %{z:.3f}<extra></extra>",
    }
    return figure(
        "Spearman's rank correlation", [trace], axis("", dtick=1), axis("", autorange="reversed")
    )


def refit(refitted: RefitResult, noun: str) -> Figure:
    """Held-out quality as bands or features, the `noun`, are added."""
    pooled = refitted.quality()
    models, folds = refitted.columns.shape
    at = np.arange(1, models + 1)
    each = np.concatenate([refitted.quality(fold) for fold in range(folds)])
    dots: Trace = {"type": "scatter", "mode": "markers"}
    chance: Trace = {"mode": "lines", "line": {"color": GREY, "dash": "dot"}, "name": "Chance"}
    traces: list[Trace] = [
        dots | {"x": np.tile(at, folds), "y": each, "name": "One fold", "marker": {"color": GREY}},
        dots | {"x": at, "y": pooled, "name": "All folds", "marker": {"color": BLUE, "size": 13}},
        chance | {"x": [0.5, models + 0.5], "y": [refitted.chance] * 2},
    ]
    x = axis(f"Best {noun} used", tickvals=at, ticktext=[*map(str, at[:-1]), "full model"])
    y = axis(f"Held-out {refitted.measure} of {refitted.target.name}", rangemode="tozero")
    return figure(f"Refitted on {noun} chosen inside each fold", traces, x, y)


def _trace(
    data: Dataset, values: Floats, name: str, colour: str, gaps: Bools | None = None
) -> Trace:
    """A curve that breaks at the gaps, or bars."""
    trace = feature_trace(data, values, name, colour)
    if not data.looks_like_spectra:
        return trace
    at = positions(data)
    breaks = np.flatnonzero(axis_gaps(at) if gaps is None else gaps) + 1
    return trace | {"x": np.insert(at, breaks, np.nan), "y": np.insert(values, breaks, np.nan)}


def _shade(low: float, high: float, colour: str) -> dict[str, Any]:
    # The outline keeps a band of one channel in sight.
    box = {"type": "rect", "x0": low, "x1": high, "yref": "paper", "y0": 0, "y1": 1}
    return box | {"fillcolor": colour, "line": {"color": colour, "width": 2}, "layer": "below"}
