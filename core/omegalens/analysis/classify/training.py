"""Training matrix LVQ on prepared data."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from omegalens.analysis.classify.decision import class_scores
from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.recipe import PreparationSettings, TrainingSettings
from omegalens.analysis.target import Target, require_variation
from omegalens.arrays import Floats, Ints
from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.lvq.history import History
from omegalens.lvq.lvq1.estimator import MatrixLVQ1
from omegalens.lvq.model import PrototypeModel
from omegalens.lvq.stationarity import Stationarity
from omegalens.progress import Progress
from omegalens.validation.quality import SplitScore, accuracy


@dataclass(frozen=True, eq=False)
class TrainingResult:
    prepared: Prepared
    target: Target
    settings: TrainingSettings
    mu: float
    """The value that was used, also where the setting is "auto"."""
    model: PrototypeModel
    history: History
    stationarity: Stationarity
    accuracy: SplitScore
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
        fitted, steps = self.prepared.preprocessing, self._irreversible_steps
        values = self.model.prototypes * fitted.scale + fitted.shift
        undo = fitted.steps.step("log").inverse
        return (undo(values) if undo and steps.log == "none" else values), steps.space

    @property
    def unscaled_unit(self) -> str:
        return replace(self.prepared, settings=self._irreversible_steps).unit

    def prototype_table(self) -> pd.DataFrame:
        values, space = self.unscaled_prototypes()
        table = pd.DataFrame(
            values.T, columns=[f"{n} ({space} data)" for n in self.prototype_names]
        )
        table.insert(0, "feature", self.prepared.data.feature_names)
        return table

    @property
    def _irreversible_steps(self) -> PreparationSettings:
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
    """The fitted estimator, and its model relabelled with `codes`, which may skip a class."""
    estimator = estimator_for(settings, seed).fit(X, codes, progress=progress)
    return estimator, replace(estimator.model_, labels=estimator.classes_[estimator.model_.labels])


def train(
    prepared: Prepared, settings: TrainingSettings, seed: int, progress: Progress
) -> TrainingResult:
    target = require_variation(prepared.target)
    X, codes = prepared.X_train, target.codes[prepared.train]
    require_variation(target.subset(prepared.train))
    estimator, model = fitted_model(X, codes, settings, seed, progress)
    score = accuracy(estimator.predict(prepared.X), target.codes, prepared.train, prepared.test)
    stationarity = estimator.stationarity(X, codes)
    return TrainingResult(
        prepared,
        target,
        settings,
        estimator.mu_,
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


def _run(analysis: Analysis, progress: Progress) -> TrainingResult:
    return train(training_rows(analysis), analysis.recipe.training, analysis.recipe.seed, progress)


TRAINED = Stage(
    name="train",
    title="Training",
    run=_run,
    sections=("training",),
    needs=lambda recipe: (PREPARED,),
)
