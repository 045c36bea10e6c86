"""What is shown and said of a trained classifier."""

from collections.abc import Callable, Iterator

import pandas as pd

from omegalens.analysis.classify.training import TRAINED, TrainingResult
from omegalens.analysis.engine import Analysis
from omegalens.analysis.recipe import Recipe
from omegalens.figures.charts import metric as charts
from omegalens.figures.charts.prototypes import eigenvectors, prototypes
from omegalens.figures.theme import Figure
from omegalens.lvq.theory import effective_rank
from omegalens.present.classifier_methods import of_training
from omegalens.present.step import Chart, Facts, Step, StepTable
from omegalens.wording import counted, measured

_MOST_CHARTED = 4


def _measures(trained: TrainingResult) -> dict[str, float | None]:
    return {
        "training accuracy": trained.accuracy.training,
        "held-out accuracy": trained.accuracy.held_out,
        "effective rank": effective_rank(trained.model.eigenvalues).mean(),
    }


def _summary(trained: TrainingResult, analysis: Analysis) -> pd.DataFrame:
    measures, count = _measures(trained), len(trained.metric_names)
    table = pd.DataFrame({"measure": list(measures), "value": list(measures.values())})
    if count > 1:
        mean = f"mean over the {count} local matrices"
        table["note"] = [mean if measure == "effective rank" else "" for measure in measures]
    return table


def _theory(trained: TrainingResult, analysis: Analysis) -> pd.DataFrame:
    found = trained.stationarity
    row = {"measure": "distance to theory", "value": found.distance, "note": found.cause or ""}
    return pd.DataFrame([row])


def _eigenvalues(trained: TrainingResult, analysis: Analysis) -> pd.DataFrame:
    names, rank = trained.metric_names, trained.model.rank
    return pd.DataFrame(
        {
            "metric": [name for name in names for _ in range(rank)],
            "direction": list(range(1, rank + 1)) * len(names),
            "eigenvalue": trained.model.eigenvalues[:, :rank].ravel(),
            "theory": trained.stationarity.predicted_eigenvalues[:, :rank].ravel(),
        }
    )


def _charts(trained: TrainingResult, analysis: Analysis) -> Iterator[Chart]:
    views: list[tuple[str, Callable[[TrainingResult, int], Figure], str]] = [
        ("projection", charts.projection, "Samples and prototypes along two eigendirections."),
        ("eigenvalues", charts.spectrum, "The leading eigenvalues, and those of the theory."),
        ("eigenvectors", eigenvectors, "The directions along which the distance is measured."),
        ("relevances", charts.relevances, "How much each feature weighs in the distance."),
        ("lambda", charts.heatmap, "Off the diagonal, Λ weighs pairs of features."),
        ("history", charts.eigenvalue_history, "How the eigenvalues came about."),
    ]
    names = trained.metric_names
    if len(names) == 1:
        yield from (Chart(key, draw(trained, 0), words) for key, draw, words in views)
    else:
        for k, name in enumerate(names[:_MOST_CHARTED]):
            for key, draw, words in views[:4]:
                caption = f"Metric {k + 1} of {len(names)}, that of “{name}”. {words}"
                yield Chart(f"{key}-{k + 1}", draw(trained, k), caption)
    yield Chart("prototypes", prototypes(trained), "Each stands for its class.")


def _notes(trained: TrainingResult) -> Iterator[str | None]:
    if trained.target.values is not None:
        yield "LVQ needs classes, so the measurement is cut into equally large levels."
    yield from (*trained.prepared.notes, trained.stop_reason)


def _conclusion(trained: TrainingResult, analysis: Analysis) -> str:
    accuracy, tested = trained.accuracy, len(trained.prepared.test)
    if accuracy.held_out is None:
        return (
            f"The model gets {accuracy.training:.1%} of its own training samples right. None was "
            "held out, so validate it before you rely on it."
        )
    return (
        f"The model gets {accuracy.held_out:.1%} of {counted(tested, 'held-out sample')} right. "
        "That is one split: a validation tells how much it varies."
    )


def _headlines(recipe: Recipe, facts: Facts) -> dict[str, str]:
    mean = " (mean)" if recipe.training.local else ""
    return {
        measure: f"{value:.2f}{mean}" if measure == "effective rank" else measured(measure, value)
        for measure, value in facts["training"].items()
        if value is not None and measure != "distance to theory"  # older files list it
    }


STEP = Step(
    stage=TRAINED,
    tables={
        "training": StepTable("The trained model.", _summary, printed=True),
        "eigenvalues": StepTable("Of Λ, trained and as the theory predicts them.", _eigenvalues),
        "theory": StepTable(
            "How far Λ is from the theory's, relative and in the Frobenius norm. The distance can "
            "be large for a good classifier.",
            _theory,
        ),
        "relevances": StepTable(
            "The diagonal of Λ, the most relevant feature first, and each one's share of the "
            "distances between the classes' prototypes.",
            lambda trained, _: trained.relevance_table(),
            printed=True,
        ),
        "prototypes": StepTable(
            "In the data's units, where possible.", lambda t, _: t.prototype_table()
        ),
    },
    charts=_charts,
    notes=_notes,
    facts=lambda trained, _: {"training": _measures(trained), "mu": trained.mu},
    methods=of_training,
    conclusion=_conclusion,
    headlines=_headlines,
)
