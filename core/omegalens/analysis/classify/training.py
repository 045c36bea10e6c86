"""Training matrix LVQ on prepared data."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.prepare.target import Target, require_variation
from omegalens.analysis.recipe import TrainingSettings
from omegalens.arrays import Floats
from omegalens.lvq.history import History
from omegalens.lvq.model import PrototypeModel
from omegalens.lvq.stationarity import Stationarity
from omegalens.progress import Progress
from omegalens.validation.quality import Score, accuracy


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
        if len(self.model.omega) == 1:
            return ("Global",)
        labels = self.model.labels
        numbers = [int(np.sum(labels[: k + 1] == label)) for k, label in enumerate(labels)]
        return tuple(
            self.target.classes[label] + (f" {number}" if np.sum(labels == label) > 1 else "")
            for label, number in zip(labels, numbers, strict=True)
        )

    def relevance_table(self) -> pd.DataFrame:
        """The diagonal of each Λ, the most relevant feature first."""
        relevances = self.model.relevances
        titles = [f"relevance ({name})" for name in self.metric_names]
        table = pd.DataFrame(relevances.T, columns=titles if len(titles) > 1 else ["relevance"])
        table.insert(0, "feature", self.prepared.data.feature_names)
        return table.iloc[np.argsort(-relevances.mean(axis=0), kind="stable")]

    def leading_plane(self, metric: int) -> Floats:
        """The metric's two leading eigendirections, (F, 2); zero where there is no second."""
        directions = np.linalg.svd(self.model.omega[metric], full_matrices=False)[0][:, :2]
        return np.pad(directions, ((0, 0), (0, 2 - directions.shape[1])))


def train(prepared: Prepared, settings: TrainingSettings, seed: int, progress: Progress) -> Trained:
    target = require_variation(prepared.target)
    X, codes = prepared.X_train, target.codes[prepared.train]
    require_variation(target.subset(prepared.train))
    estimator = estimator_for(settings, seed).fit(X, codes, progress=progress)
    # The estimator numbers only the classes that it met.
    model = replace(estimator.model_, labels=estimator.classes_[estimator.model_.labels])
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


TRAINED = Stage(
    "training", _run, settings=lambda a: a.recipe.training, needs=lambda recipe: (PREPARED,)
)
