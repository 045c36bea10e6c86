"""The results of repeated validation. A band or bar spans one standard deviation over the folds."""

import numpy as np
import pandas as pd

from omegalens.arrays import Floats
from omegalens.figures.theme import (
    BLUE,
    DIVERGING,
    GREY,
    ORANGE,
    VERMILION,
    Figure,
    Trace,
    axis,
    colour,
    figure,
    text,
)
from omegalens.validation.results import PermutationTest, Validation, p_in_words
from omegalens.wording import number, shortened

_BALANCED = "Balanced accuracy (held out)"
_MOST_FEATURES = 15
_DASHES = ("solid", "dot", "dash", "dashdot", "longdash", "longdashdot")


def _curve(x: Floats, table: pd.DataFrame, shade: str = BLUE, **more: object) -> list[Trace]:
    mean, sd = table["mean"].to_numpy(), table["sd"].to_numpy()
    band = {
        "type": "scatter",
        "x": np.append(x, x[::-1]),
        "y": np.clip(np.append(mean + sd, (mean - sd)[::-1]), 0, 1),
        "fill": "toself",
        "fillcolor": shade,
        "opacity": 0.18,
        "mode": "none",
        "hoverinfo": "skip",
        "showlegend": False,
    }
    line = {"type": "scatter", "x": x, "y": mean, "mode": "lines+markers", "line": {"color": shade}}
    return [line | more, band]


def methods(validation: Validation) -> Figure:
    traces = [
        {
            "type": "box",
            "x": method.balanced_accuracy,
            "name": method.method,
            "boxpoints": "all",
            "pointpos": 0,
            "jitter": 0.6,
            "marker": {"color": colour(k), "size": 5},
            "showlegend": False,
        }
        for k, method in enumerate(validation.methods)
    ]
    y = axis("", autorange="reversed")
    return figure("Each fold, beside simple baselines", traces, axis(_BALANCED), y)


def roc(validation: Validation, positive: int) -> Figure:
    chance = {"type": "scatter", "x": [0, 1], "y": [0, 1], "mode": "lines", "showlegend": False}
    traces: list[Trace] = []
    for k, method in enumerate(validation.methods):
        rates = method.roc[:, positive]
        spread = pd.DataFrame({"mean": rates.mean(axis=0), "sd": rates.std(axis=0, ddof=1)})
        style = {
            "color": colour(k),
            "dash": _DASHES[k % len(_DASHES)],
            "width": 3 if k == 0 else 1.6,
        }
        grid = method.false_positive_rates
        line, band = _curve(grid, spread, colour(k), name=method.method, mode="lines", line=style)
        traces += [line, band] if k == 0 else [line]
    traces.append(chance | {"line": {"color": GREY, "width": 1}, "hoverinfo": "skip"})
    title = f"ROC of {shortened(validation.classes[positive], 30)} against the rest"
    limits = {"range": [-0.02, 1.02]}
    return figure(title, traces, axis("1 − specificity", **limits), axis("Sensitivity", **limits))


def confusion(validation: Validation) -> Figure:
    counts = validation.methods[0].confusion
    shares = counts / counts.sum(axis=2, keepdims=True)
    mean, sd = shares.mean(axis=0), shares.std(axis=0, ddof=1)
    words = np.vectorize("{:.0%} ± {:.0%}".format)(mean, sd)
    trace = {
        "type": "heatmap",
        "z": mean,
        "text": words,
        "texttemplate": "%{text}" if len(mean) <= 6 else "",
        "hoverinfo": "text",
        "colorscale": [[0, "#F2F2F2"], [1, BLUE]],
        "zmin": 0,
        "zmax": 1,
        "showscale": len(mean) > 6,
    }
    ticks = _named_ticks(validation.classes)
    x, y = axis("Predicted class", **ticks), axis("True class", autorange="reversed", **ticks)
    return figure("Confusion (share of each true class)", [trace], x, y)


def against_mu(validation: Validation) -> Figure:
    table, mus = validation.mu_table(), validation.mu.mus
    places = np.arange(len(mus), dtype=float)
    name = "chosen inside the folds" if validation.mu.searched else "the model's own μ"
    chosen: Trace = {"type": "bar", "x": places, "y": table["chosen"].to_numpy(), "yaxis": "y2"}
    chosen |= {"name": name, "marker": {"color": ORANGE}, "opacity": 0.4}
    traces = [*_curve(places, table, name="held-out score"), chosen]
    x = axis("μ", **_named_ticks(tuple(number(mu) for mu in mus)))
    right = axis("Share of the folds", overlaying="y", side="right", range=[0, 1], showgrid=False)
    y2 = right | {"tickmode": "auto", "visible": validation.mu.searched}
    return figure("Score against μ", traces, x, axis(_BALANCED), yaxis2=y2)


def rejection(validation: Validation) -> Figure:
    traces = _curve(validation.rejection.shares, validation.rejection_table())
    x = axis("Share of samples rejected, the most uncertain first", tickformat=".0%")
    return figure(
        "Accuracy when unsure cases are set aside", traces, x, axis("Accuracy on the rest")
    )


def panels(validation: Validation) -> Figure:
    sizes = validation.panels.sizes
    table = validation.panel_table()
    if validation.panels.f_test_scores is None:
        traces = _curve(sizes.astype(float), table)
    else:
        other = pd.DataFrame({"mean": table["F test mean"], "sd": table["F test sd"]})
        dotted = {"color": ORANGE, "dash": "dot"}
        traces = _curve(sizes.astype(float), table, name="by contribution")
        traces += _curve(sizes.astype(float), other, ORANGE, name="by F test", line=dotted)
    x = axis("Features in the panel (chosen inside each fold)", type="log", tickvals=sizes)
    return figure("Score against panel size", traces, x, axis(_BALANCED))


def permutation(test: PermutationTest, score: str = _BALANCED, target: str = "labels") -> Figure:
    null = {"type": "histogram", "x": test.null_scores, "name": f"shuffled {target}"}
    observed = {
        "type": "scatter",
        "x": [test.observed],
        "y": [0],
        "mode": "markers",
        "cliponaxis": False,
        "name": f"true {target}",
        "marker": {"color": VERMILION, "size": 14, "symbol": "diamond"},
    }
    traces: list[Trace] = [null | {"marker": {"color": GREY}}, observed]
    title = f"Permutation test: p = {p_in_words(test.p_value, len(test.null_scores))}"
    return figure(title, traces, axis(score), axis("Shuffles"))


def relevances(validation: Validation) -> Figure:
    table = validation.relevance_table().head(_MOST_FEATURES)
    measure, title, columns = "Relevance", "The most relevant features", ["mean", "low", "high"]
    if validation.relevances.contributions is not None:
        measure, title = "Contribution", "The features that contribute most"
        columns = ["contribution", "contribution low", "contribution high"]
    (mean, low, high), rows = table[columns].to_numpy().T, np.arange(len(table))
    interval = {"array": high - mean, "arrayminus": mean - low}
    bars = {"type": "bar", "orientation": "h", "y": rows}
    traces: list[Trace] = [
        bars | {"x": mean, "marker": {"color": BLUE}, "error_x": interval | {"color": GREY}},
        bars | {"x": table["ANOVA F"].to_numpy(), "marker": {"color": ORANGE}, "xaxis": "x2"},
    ]
    x = axis(f"{measure} (mean, 95% of the folds)", domain=[0, 0.66])
    y = axis("", autorange="reversed", **_named_ticks(tuple(table["feature"])))
    alone = axis("Alone (ANOVA F)", domain=[0.72, 1], anchor="y")
    return figure(title, traces, x, y, xaxis2=alone)


def marker_by_class(
    values: pd.Series, classes: tuple[str, ...], name: str, unit: str, is_log: bool
) -> Figure:
    """`values` is indexed by unit and class code."""
    style = {"type": "box", "boxpoints": "all", "pointpos": 0, "jitter": 0.6, "hoverinfo": "y"}
    traces: list[Trace] = [
        style | {"x0": k, "y": own.to_numpy(), "marker": {"color": colour(k), "size": 5}}
        for k in range(len(classes))
        if len(own := values[values.index.get_level_values(1) == k])
    ]
    logarithmic = {"type": "log", "minorloglabels": "complete"} if is_log else {}
    y = axis(f"Value ({unit})", **logarithmic)
    return figure(f"{shortened(name, 36)}, by class", traces, axis("", **_named_ticks(classes)), y)


def mean_lambda(validation: Validation) -> Figure:
    table = validation.lambda_table().iloc[:_MOST_FEATURES, :_MOST_FEATURES]
    trace = {"type": "heatmap", "z": table.to_numpy(), "zmid": 0, "colorscale": DIVERGING}
    ticks = _named_ticks(tuple(table.columns))
    x, y = axis("", **ticks), axis("", autorange="reversed", **ticks)
    return figure("Λ, averaged over the folds", [trace | {"colorbar": {"thickness": 12}}], x, y)


def _named_ticks(names: tuple[str, ...]) -> dict[str, object]:
    labels = [text(shortened(name, 22)) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": labels}
