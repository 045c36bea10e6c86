"""Every sample's class by a model that never saw it, and probabilities calibrated on those."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omegalens.analysis.classify.decision import Decision, class_scores, decision
from omegalens.analysis.classify.training import TRAINED, TrainingResult, fitted_model
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.prepare.preparation import fit_steps
from omegalens.arrays import Floats, Ints
from omegalens.errors import InputError
from omegalens.lvq.model import PrototypeModel
from omegalens.lvq.probability import fit_inverse_temperature, probabilities
from omegalens.preprocessing.fitted import Preprocessing
from omegalens.progress import Progress, portion
from omegalens.resampling.folds import Folds

_FOLDS = 5
_EDGES = np.array([0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 1])


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """Folds divide the training rows. Held-out rows are predicted by the trained model itself.

    Attributes
    ----------
    preprocessings, models : one for each fold, followed by those of the trained model.
    folds : (n,) which of those predicts each row.
    scores : (n, C) relative margins; −inf for a class that the model was not trained on.
    """

    trained: TrainingResult
    preprocessings: tuple[Preprocessing, ...]
    models: tuple[PrototypeModel, ...]
    folds: Ints
    scores: Floats
    inverse_temperature: float

    @property
    def predicted(self) -> Ints:
        return self.scores.argmax(axis=1)

    @property
    def probability(self) -> Floats:
        """(n,) of the predicted class."""
        return probabilities(self.scores, self.inverse_temperature).max(axis=1)

    @property
    def wrong(self) -> Ints:
        """The misclassified rows, the surest first."""
        rows = np.flatnonzero(self.predicted != self.trained.target.codes)
        return rows[np.argsort(-self.probability[rows], kind="stable")]

    def table(self) -> pd.DataFrame:
        """A row for each sample, in the order of the prepared rows."""
        prepared, target = self.trained.prepared, self.trained.target
        names = np.array(target.classes)
        return pd.DataFrame(
            {
                "sample": prepared.sample_names,
                "class": names[target.codes],
                "predicted": names[self.predicted],
                "probability": self.probability,
                "set": np.where(self.folds < len(self.models) - 1, "training", "held out"),
            }
        )

    def reliability_table(self) -> pd.DataFrame:
        """On the training rows, in ranges of the probability."""
        train, codes = self.trained.prepared.train, self.trained.target.codes
        rows = {"probability": self.probability, "share right": self.predicted == codes}
        ranges = np.searchsorted(_EDGES[1:-1], self.probability[train])
        grouped = pd.DataFrame(rows).iloc[train].groupby(ranges)
        return grouped.mean().assign(samples=grouped.size())

    def decision(self, row: int) -> Decision:
        fold, prepared, target = self.folds[row], self.trained.prepared, self.trained.target
        fitted = self.models[fold], self.preprocessings[fold]
        sample = prepared.whole.X[prepared.rows[[row]]]
        return decision(*fitted, sample, target.classes, prepared.data, target.codes[row])


def _folds(trained: TrainingResult) -> Folds:
    try:
        return trained.prepared.folds(_FOLDS, by_class=True)
    except InputError:  # a class with one sample cannot be in every fold, so do not stratify
        plan = trained.prepared.folds(_FOLDS)
    codes = trained.target.codes[trained.prepared.train]
    if any(np.ptp(codes[part]) == 0 for part, _ in plan.splits()):
        raise InputError(
            "There are too few training samples to predict them out of fold: one fold would be "
            "left with a single class. Add samples of the rarer class, or hold fewer out."
        )
    return plan


def _run(analysis: Analysis, progress: Progress) -> OutOfFold:
    trained, seed = analysis[TRAINED], analysis.recipe.seed
    prepared, target, plan = trained.prepared, trained.target, _folds(trained)
    rows, preprocessings, models = prepared.unprocessed, [], []
    for fold, (part, _) in enumerate(plan.splits()):
        part, step = (
            prepared.train[part],
            portion(progress, fold / plan.count, (fold + 1) / plan.count),
        )
        preprocessings.append(fit_steps(prepared.source, prepared.rows[part], prepared.settings))
        X = preprocessings[-1].apply(rows[part])
        models.append(fitted_model(X, target.codes[part], trained.settings, seed, step)[1])
    preprocessings, models = [*preprocessings, prepared.preprocessing], [*models, trained.model]
    folds, scores = np.full(len(rows), plan.count), np.empty((len(rows), len(target.classes)))
    folds[prepared.train] = plan.assignment[0]
    for fold in np.unique(folds):
        X = preprocessings[fold].apply(rows[folds == fold])
        scores[folds == fold] = class_scores(models[fold], X, len(target.classes))
    # A class that a fold lacks gets the lowest possible margin there, −1 in place of −inf.
    trained_classes = np.unique(trained.model.labels)
    codes = np.searchsorted(trained_classes, target.codes[prepared.train])
    factor = fit_inverse_temperature(
        scores[np.ix_(prepared.train, trained_classes)].clip(-1), codes
    )
    return OutOfFold(trained, tuple(preprocessings), tuple(models), folds, scores, factor)


OUT_OF_FOLD = Stage(
    name="probabilities",
    title="Probabilities",
    run=_run,
    needs=lambda recipe: (TRAINED,),
    effort=4.0,
)
