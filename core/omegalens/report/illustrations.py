"""The figures of each result, with their captions."""

from dataclasses import dataclass

import numpy as np

from omegalens.analysis.classify.training import Trained
from omegalens.analysis.mapping.regularization import Regularizing
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.figures.charts import coefficients, metric, ranking, samples, validation
from omegalens.figures.theme import BLUE, VERMILION, Figure, axis, figure
from omegalens.saving.saved import Saved
from omegalens.validation.results import Validation

_MOST_METRICS = 4
_MOST_EIGENVALUES = 20
_MOST_CURVES = 4
_SPREAD = "The band spans one standard deviation over the folds."


@dataclass(frozen=True, eq=False)
class Illustration:
    name: str
    figure: Figure
    caption: str


def of_data(prepared: Prepared) -> list[Illustration]:
    caption = "The samples after preprocessing, the held-out ones included."
    return [Illustration("samples", samples.overview(prepared), caption)]


def spectrum(trained: Trained, index: int) -> Figure:
    """The eigenvalues of one Λ as bars, with the theory's over them."""
    count = min(trained.model.omega.shape[2], _MOST_EIGENVALUES)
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
    x, y = axis("Eigendirection", tickvals=at), axis("Eigenvalue (share of the trace)")
    return figure("Eigenvalues of Λ", traces, x, y)


def of_training(trained: Trained) -> list[Illustration]:
    views = {
        "eigenvalues": (spectrum, "The leading eigenvalues, and those that the theory predicts."),
        "projection": (metric.projection, "Samples and prototypes along two eigendirections."),
        "relevances": (metric.relevances, "How much each feature weighs in the distance."),
        "lambda": (metric.heatmap, "Off the diagonal, Λ weighs pairs of features."),
        "history": (metric.eigenvalue_history, "How the eigenvalues came about."),
    }
    names = trained.metric_names
    if len(names) == 1:
        return [Illustration(key, draw(trained, 0), words) for key, (draw, words) in views.items()]
    return [
        Illustration(
            f"{key}-{k + 1}",
            draw(trained, k),
            f"Metric {k + 1} of {len(names)}, that of “{name}”. {words}",
        )
        for k, name in enumerate(names[:_MOST_METRICS])
        for key, (draw, words) in list(views.items())[:3]
    ]


def of_validation(result: Validation, positive: str) -> list[Illustration]:
    classes = len(result.classes)
    found = [Illustration("methods", validation.methods(result), "Each point is one fold.")]
    first = result.classes.index(positive)
    others = [k for k in range(classes) if k != first and classes > 2]
    for k in [first, *others][:_MOST_CURVES]:
        role = "The positive class" if k == first else "The class"
        caption = f"{role}, “{result.classes[k]}”, against the rest. {_SPREAD}"
        found.append(Illustration(f"roc-{k + 1}", validation.roc(result, k), caption))
    found += [
        Illustration("confusion", validation.confusion(result), "Mean ± standard deviation."),
        Illustration(
            "fold-relevances",
            validation.relevances(result),
            "Relevance in the model, beside what each feature tells alone.",
        ),
        Illustration("mean-lambda", validation.mean_lambda(result), "Of the leading features."),
        Illustration("rejection", validation.rejection(result), _SPREAD),
    ]
    if len(result.mu.mus) > 1:
        caption = "The curve's best point is optimistic. The reported scores use each fold's own μ."
        found.append(Illustration("against-mu", validation.against_mu(result), caption))
    if len(result.panels.sizes):
        found.append(Illustration("panels", validation.panels(result), _SPREAD))
    if test := result.permutation:
        caption = "The score with the true labels, among those with shuffled ones."
        found.append(Illustration("permutation", validation.permutation(test), caption))
    return found


def of_regularization(result: Regularizing) -> list[Illustration]:
    mapped = result.mapped
    before = coefficients.coefficients(mapped, mapped.mapping, "Before regularizing")
    if result.unchanged:
        caption = f"{mapped.description}. Regularizing leaves these coefficients as they are."
        return [Illustration("coefficients", before, caption)]
    after = coefficients.coefficients(mapped, result.mapping, "After regularizing")
    moved = "Points on the line are distances that regularizing has left as they were."
    return [
        Illustration("coefficients-before", before, f"{mapped.description}."),
        Illustration("coefficients-after", after, "The vertical scale is this figure's own."),
        Illustration("distances", coefficients.distances(result), moved),
    ]


def of_ranking(saved: Saved) -> list[Illustration]:
    results, found = saved.results, []
    if banded := results.get("bands"):
        nothing_held_out = np.zeros(len(banded.scores), dtype=bool)
        noun = "features" if banded.gaps is None else "bands"
        caption = f"The chosen {noun} are orange."
        found.append(Illustration("bands", ranking.bands(banded, nothing_held_out), caption))
        if refitted := results.get("refit"):
            caption = f"Each fold chose its own {noun}, which can differ from those above."
            found.append(Illustration("refit", ranking.refit(refitted, noun), caption))
    if ranked := results.get("rank"):
        caption = "What holding out each feature does to the distances between mapped samples."
        found.append(Illustration("sensitivity", ranking.sensitivities(ranked), caption))
    if compared := results.get("compare"):
        found += [
            Illustration("scores", ranking.all_scores(compared), "Each score as percentiles."),
            Illustration("agreement", ranking.rank_correlations(compared), "Between the scores."),
        ]
    return found
