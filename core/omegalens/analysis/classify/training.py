"""Training matrix LVQ on prepared data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from omegalens.analysis.classify.decision import class_scores
from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.classify.methods import of_training
from omegalens.analysis.engine import Analysis
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.prepare.target import Target, require_variation
from omegalens.analysis.recipe import PreparationSettings, Recipe, TrainingSettings
from omegalens.analysis.step import Chart, Facts, Step, Table
from omegalens.arrays import Floats, Ints
from omegalens.figures.charts import metric as charts
from omegalens.figures.charts.prototypes import eigenvectors, prototypes
from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.lvq.history import History
from omegalens.lvq.lvq1.estimator import MatrixLVQ1
from omegalens.lvq.model import PrototypeModel
from omegalens.lvq.stationarity import Stationarity
from omegalens.lvq.theory import effective_rank
from omegalens.progress import Progress
from omegalens.validation.quality import Score, accuracy
from omegalens.wording import counted, measured

_MOST_CHARTED = 4


@dataclass(frozen=True, eq=False)
class Trained:
    prepared: Prepared
    target: Target
    settings: TrainingSettings
    model: PrototypeModel
    history: History
    stationarity: Stationarity
    accuracy: Score
    stop_reason: str | None = None
    """None for LVQ1, which always runs all its epochs."""

    @property
    def metric_names(self) -> tuple[str, ...]:
        return self.prototype_names if self.settings.local else ("Global",)

    @property
    def prototype_names(self) -> tuple[str, ...]:
        labels = self.model.labels
        numbers = [int(np.sum(labels[: k + 1] == label)) for k, label in enumerate(labels)]
        return tuple(
            self.target.classes[label] + (f" {number}" if np.sum(labels == label) > 1 else "")
            for label, number in zip(labels, numbers, strict=True)
        )

    def predict(self, X: Floats) -> Ints:
        """The class codes of prepared rows (n, F)."""
        return class_scores(self.model, X, len(self.target.classes)).argmax(axis=1)

    def relevance_table(self) -> pd.DataFrame:
        """The diagonal of each Λ, the most relevant feature first."""
        relevances = self.model.relevances
        titles = [f"relevance ({name})" for name in self.metric_names]
        table = pd.DataFrame(relevances.T, columns=titles if len(titles) > 1 else ["relevance"])
        table.insert(0, "feature", self.prepared.data.feature_names)
        table["contribution"] = self.model.importances()
        return table.iloc[np.argsort(-relevances.mean(axis=0), kind="stable")]

    def unscaled_prototypes(self) -> tuple[Floats, str]:
        """(K, F) with scaling and a lone logarithm undone, and the data that they then resemble."""
        fitted, steps = self.prepared.preprocessing, self._lasting_steps
        values = self.model.prototypes * fitted.scale + fitted.shift
        undo = fitted.steps.step("log").inverse
        return (undo(values) if undo and steps.log == "none" else values), steps.space

    @property
    def unscaled_unit(self) -> str:
        return replace(self.prepared, settings=self._lasting_steps).unit

    def prototype_table(self) -> pd.DataFrame:
        values, space = self.unscaled_prototypes()
        table = pd.DataFrame(
            values.T, columns=[f"{n} ({space} data)" for n in self.prototype_names]
        )
        table.insert(0, "feature", self.prepared.data.feature_names)
        return table

    @property
    def _lasting_steps(self) -> PreparationSettings:
        """Those that cannot be undone."""
        steps = replace(self.prepared.settings, scaling="none")
        without_log = replace(steps, log="none")
        return steps if without_log.chosen else without_log

    def leading_plane(self, metric: int) -> Floats:
        """The metric's two leading eigendirections, (F, 2); zero where there is no second."""
        directions = np.linalg.svd(self.model.directions(metric, 2), full_matrices=False)[0]
        return np.pad(directions, ((0, 0), (0, 2 - directions.shape[1])))


def fitted_model(
    X: Floats, codes: Ints, settings: TrainingSettings, seed: int, progress: Progress
) -> tuple[GMLVQ | MatrixLVQ1, PrototypeModel]:
    """The model's labels are among `codes`, where the estimator numbers only the classes it met."""
    estimator = estimator_for(settings, seed).fit(X, codes, progress=progress)
    return estimator, replace(estimator.model_, labels=estimator.classes_[estimator.model_.labels])


def train(prepared: Prepared, settings: TrainingSettings, seed: int, progress: Progress) -> Trained:
    target = require_variation(prepared.target)
    X, codes = prepared.X_train, target.codes[prepared.train]
    require_variation(target.subset(prepared.train))
    estimator, model = fitted_model(X, codes, settings, seed, progress)
    score = accuracy(estimator.predict(prepared.X), target.codes, prepared.train, prepared.test)
    stationarity = estimator.stationarity(X, codes)
    return Trained(
        prepared,
        target,
        settings,
        model,
        estimator.history_,
        stationarity,
        score,
        getattr(estimator, "stop_reason_", None),
    )


def training_rows(analysis: Analysis) -> Prepared:
    """GMLVQ can skip gaps; for LVQ1 they are filled, as the result's notes then say."""
    prepared = analysis[PREPARED]
    return prepared if analysis.recipe.training.algorithm == "gmlvq" else prepared.filled()


def _run(analysis: Analysis, progress: Progress) -> Trained:
    return train(training_rows(analysis), analysis.recipe.training, analysis.recipe.seed, progress)


def _measures(trained: Trained) -> dict[str, float | None]:
    return {
        "training accuracy": trained.accuracy.training,
        "held-out accuracy": trained.accuracy.held_out,
        "effective rank": effective_rank(trained.model.eigenvalues).mean(),
        "distance to theory": trained.stationarity.distance,
    }


def _summary(trained: Trained, analysis: Analysis) -> pd.DataFrame:
    measures, count = _measures(trained), len(trained.metric_names)
    table = pd.DataFrame({"measure": list(measures), "value": list(measures.values())})
    if count > 1:
        mean = f"mean over the {count} local matrices"
        table["note"] = [mean if measure == "effective rank" else "" for measure in measures]
    return table


def _eigenvalues(trained: Trained, analysis: Analysis) -> pd.DataFrame:
    names, rank = trained.metric_names, trained.model.rank
    return pd.DataFrame(
        {
            "metric": [name for name in names for _ in range(rank)],
            "direction": list(range(1, rank + 1)) * len(names),
            "eigenvalue": trained.model.eigenvalues[:, :rank].ravel(),
            "theory": trained.stationarity.predicted_eigenvalues[:, :rank].ravel(),
        }
    )


def _charts(trained: Trained, analysis: Analysis) -> Iterator[Chart]:
    views = [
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


def _notes(trained: Trained) -> Iterator[str | None]:
    if trained.target.values is not None:
        yield "LVQ needs classes, so the measurement is cut into equally large levels."
    yield from (*trained.prepared.notes, trained.stop_reason, trained.stationarity.cause)


def _conclusion(trained: Trained, analysis: Analysis) -> str:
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
        if value is not None and measure != "distance to theory"  # large even for a good model
    }


TRAINED = Step(
    name="train",
    title="Training",
    place=20,
    run=_run,
    sections=("training",),
    needs=lambda recipe: (PREPARED,),
    tables={
        "training": Table(
            "The trained model. The distance to the theory is relative, in the Frobenius norm.",
            _summary,
            printed=True,
        ),
        "eigenvalues": Table("Of Λ, trained and as the theory predicts them.", _eigenvalues),
        "relevances": Table(
            "The diagonal of Λ, the most relevant feature first, and each one's share of the "
            "distances between the classes' prototypes.",
            lambda trained, _: trained.relevance_table(),
            printed=True,
        ),
        "prototypes": Table(
            "In the data's units, where possible.", lambda t, _: t.prototype_table()
        ),
    },
    charts=_charts,
    notes=_notes,
    facts=lambda trained, _: {"training": _measures(trained)},
    methods=of_training,
    conclusion=_conclusion,
    headlines=_headlines,
)
