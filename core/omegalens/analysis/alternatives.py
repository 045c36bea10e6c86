"""What else would do: train, remove Λ's leading directions, and train again.

This is the iterated relevance matrix analysis of Lövdal and Biehl (2024).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.folds import fold_engine
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.recipe import Recipe, TrainingSettings
from omegalens.analysis.target import require_variation
from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.lvq.span import data_span
from omegalens.progress import Progress
from omegalens.validation.scoring import balanced_accuracy, chance_limit

MOST_STEPS = 10
_FOLDS = 5
_REPEATS = 3  # of the first step only, which decides whether anything is claimed at all


@dataclass(frozen=True, eq=False)
class Alternatives:
    """Scores are out of fold. The pictures are of the same steps taken on all training rows.

    Attributes
    ----------
    removed : (S + 1,) how many directions are gone before each step, and after the last.
    scores : (S,) balanced accuracies. Only the last can be within the `chance_limit`.
    relevances : (S, F) each feature's share of the step's leading directions.
    points : (S, n, 2) all prepared rows along the step's two leading directions.
    """

    prepared: Prepared
    chance_limit: float
    folds: int
    removed: Ints
    scores: Floats
    relevances: Floats
    points: Floats

    @property
    def useful(self) -> int:
        """The number of steps that beat guessing."""
        return sum(_beats_guessing(score, self.chance_limit) for score in self.scores)

    @property
    def overall_relevances(self) -> Floats | None:
        """(F,) the mean over the useful steps, each weighted by its lead over the chance limit."""
        if not self.useful:
            return None
        leads = self.scores[: self.useful] - self.chance_limit
        return np.average(self.relevances[: self.useful], axis=0, weights=leads)

    def table(self) -> pd.DataFrame:
        columns = {"removed": self.removed[:-1], "score": self.scores}
        return pd.DataFrame(columns | {"chance limit": self.chance_limit})

    def relevance_table(self) -> pd.DataFrame | None:
        if (overall := self.overall_relevances) is None:
            return None
        names, first = self.prepared.data.feature_names, self.relevances[0]
        table = pd.DataFrame({"feature": names, "relevance": overall, "first step": first})
        return table.sort_values("relevance", ascending=False, kind="stable")


def _beats_guessing(score: float, limit: float) -> bool:
    return round(float(score), 3) > round(limit, 3)  # as they are printed


def settings_for(recipe: Recipe) -> TrainingSettings:
    """The recipe's classifier, or else the nearest whose one Λ leads with what separates."""
    settings = recipe.training
    if settings.algorithm != "gmlvq" or settings.local or settings.diagonal:
        settings = TrainingSettings(prototypes_per_class=settings.prototypes_per_class)
    # With unequal weights, a weak direction would predict only the most common class.
    return replace(settings, balanced=True, rank=None)


def _steps(recipe: Recipe, X: Floats, train: Ints, codes: Ints) -> Iterator[tuple[Ints, Floats]]:
    """Train on the rows `train` of X (n, F) again and again, while any direction is left.

    Yields the predicted class of every row, and Λ's leading eigenvectors as columns (F, k).
    """
    model, span = estimator_for(settings_for(recipe), recipe.seed), data_span(X[train])
    Z, count = span.coordinates(X), codes.max()
    left = np.eye(Z.shape[1])
    while left.size:
        model.fit(Z[train] @ left, codes[train])
        # Ω's columns are orthogonal, so Q holds them as unit vectors, and then all the rest.
        vectors = left @ decomposed(np.linalg.qr, model.omega_[0], mode="complete").Q
        yield model.predict(Z @ left), span.to_features(vectors[:, : max(count, 2)])
        left = vectors[:, count:]


def _run(analysis: Analysis, progress: Progress) -> Alternatives:
    prepared = analysis[PREPARED].filled()
    recipe = replace(analysis.recipe, preparation=prepared.settings)
    target = require_variation(require_variation(prepared.target).subset(prepared.train))
    engine, folds = fold_engine(analysis, prepared), prepared.folds(_FOLDS, _REPEATS, by_class=True)
    codes = np.unique(target.codes, return_inverse=True)[1]
    count, limit = codes.max(), chance_limit(codes, engine.units)

    def of_fold(train: Ints) -> Iterator[Ints]:
        fitted = engine.fold(recipe, train)[PREPARED].preprocessing
        return (classes for classes, _ in _steps(recipe, fitted.apply(engine.data.X), train, codes))

    def score(assignment: Ints, of_folds: Sequence[Ints]) -> float:
        return balanced_accuracy(codes, np.choose(assignment, of_folds))

    def first_score(assignment: Ints) -> float:
        parts = (np.flatnonzero(assignment != fold) for fold in range(folds.count))
        return score(assignment, [next(of_fold(train)) for train in parts])

    repeated = [first_score(assignment) for assignment in folds.assignment[1:]]
    runs = [of_fold(train) for train, _ in islice(folds.splits(), folds.count)]
    whole = _steps(recipe, prepared.X_train, np.arange(len(codes)), codes)
    removed, scores, relevances, points = [0], [], [], []
    centred = prepared.X - prepared.X_train.mean(axis=0)
    for (_, vectors), *of_folds in zip(whole, *runs, strict=False):
        scores.append(float(np.mean([score(folds.assignment[0], of_folds), *repeated])))
        repeated = []
        removed.append(removed[-1] + min(count, vectors.shape[1]))
        relevances.append(np.mean(vectors[:, :count] ** 2, axis=1))
        points.append(centred @ np.pad(vectors, ((0, 0), (0, 1)))[:, :2])
        progress(len(scores) / MOST_STEPS)
        if len(scores) == MOST_STEPS or not _beats_guessing(scores[-1], limit):
            break
    found = map(np.array, (removed, scores, relevances, points))
    return Alternatives(prepared, limit, folds.count, *found)


ALTERNATIVES = Stage(
    name="alternatives",
    title="Alternatives",
    run=_run,
    needs=lambda recipe: (PREPARED,),
    inputs=lambda analysis: settings_for(analysis.recipe),
    effort=8.0,
)
