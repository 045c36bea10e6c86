"""Whether bands recur in resamples, and how well they predict alone.

Both repeat the whole chain on part of the rows: preprocessing, fit, regularization, score, bands.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.sources import fit_mapping
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.prepare.target import Target, require_variation
from omegalens.analysis.rank.bands import BANDED, Banded, bands_of
from omegalens.analysis.rank.scores import Scorer
from omegalens.analysis.recipe import Recipe
from omegalens.arrays import Floats, Ints
from omegalens.posterior.bands import covered, recurring
from omegalens.posterior.regularization import Shrinkage
from omegalens.progress import Progress, portion
from omegalens.validation import quality
from omegalens.validation.folds import Folds, class_folds, measured_folds

_RESAMPLE_FOLDS = 3
_REFIT_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Stability:
    """`shares` (k,) gives for each band the share of the resamples that found it again."""

    shares: Floats
    resamples: int
    stand_in: bool
    """Whether PLS was fitted in place of uploaded coefficients, which cannot be refitted."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Refitted:
    """Model m uses the best m + 1 bands of each fold, and the last one uses all columns.

    `predictions` (models, n) are held-out values or class codes; `columns` (models, folds) counts
    the columns used; `folds` (n,) gives the fold in which each row was held out.
    """

    target: Target
    predictions: Floats
    columns: Ints
    folds: Ints
    stand_in: bool
    notes: tuple[str, ...]

    @property
    def measure(self) -> str:
        return "accuracy" if self.target.values is None else "RMSE"

    @property
    def chance(self) -> float:
        """The measure for always predicting the largest class, or the mean."""
        if self.target.values is None:
            return float(np.bincount(self.target.codes).max() / len(self.folds))
        return float(self.target.values.std())

    def quality(self, fold: int | None = None) -> Floats:
        """The measure of each model, in one fold or over all rows."""
        rows = slice(None) if fold is None else self.folds == fold
        if self.target.values is None:
            return np.mean(self.predictions[:, rows] == self.target.codes[rows], axis=1)
        return np.sqrt(np.mean((self.predictions[:, rows] - self.target.values[rows]) ** 2, axis=1))

    def table(self) -> pd.DataFrame:
        models = [*(f"best {count}" for count in range(1, len(self.columns))), "all"]
        table = pd.DataFrame({"model": models, "mean columns": self.columns.mean(axis=1)})
        table[self.measure] = self.quality()
        if self.target.values is not None:
            table["Q²"] = 1 - (self.quality() / self.chance) ** 2
        return table


@dataclass(frozen=True, eq=False)
class _Chain:
    """The steps that led to `banded`, to be taken again on some rows of the prepared data."""

    banded: Banded
    recipe: Recipe
    prepared: Prepared

    @property
    def target(self) -> Target:
        return require_variation(self.prepared.target)

    def folds(self, rows: Ints, count: int, repeats: int) -> Folds:
        groups, target, seed = self.prepared.groups, self.target, self.recipe.seed
        groups = None if groups is None else groups[rows]
        if target.values is not None:
            return measured_folds(len(rows), groups, count, repeats, seed)
        labels = np.array(target.classes)[target.codes[rows]]
        return class_folds(labels, groups, count, repeats, seed)

    def preprocessed(self, train: Ints) -> Floats:
        """All rows, with the preprocessing fitted on `train` alone."""
        prepared = self.prepared
        rows = prepared.unprocessed
        return np.asarray(prepared.preprocessor().fit(rows[train]).transform(rows))

    def fitted(self, X: Floats, train: Ints, progress: Progress) -> Scorer:
        recipe, groups, rows = self.recipe, self.prepared.groups, X[train]
        groups = None if groups is None else groups[train]
        fit = fit_mapping(rows, self.target.subset(train), groups, recipe, progress)
        omega = fit.mapping.omega
        if recipe.ranking.regularized:
            shrinkage = Shrinkage(rows, omega, recipe.mapping.center)
            if recipe.regularization.method == "lagrange":
                omega, _ = shrinkage.search(len(omega))
            elif recipe.regularization.strength is None:
                omega = shrinkage.omega_at(shrinkage.automatic_strength())
            else:
                omega = shrinkage.omega_at(recipe.regularization.strength)
        return Scorer(rows, omega, fit.importances, recipe.ranking.p, recipe.seed)

    def bands(self, scorer: Scorer, progress: Progress) -> Ints:
        scores = scorer.scores(self.banded.score, progress)
        return bands_of(scores, self.banded.gaps, self.recipe.bands)[1]

    def predicted(self, mapped: Floats, train: Ints) -> Floats:
        """Values or class codes for all rows of the mapped data (n, u)."""
        if self.target.values is None:
            return quality.nearest_mean_readout(mapped, self.target.codes, train).astype(float)
        return quality.linear_readout(mapped, self.target.values, train)


def _stability(analysis: Analysis, progress: Progress) -> Stability:
    banded, recipe = analysis[BANDED], analysis.recipe
    chain, rows = _Chain(banded, recipe, banded.prepared), banded.prepared.train
    # Parts without replacement: a bootstrap's copies would cross the folds that tune each fit.
    folds = chain.folds(rows, _RESAMPLE_FOLDS, recipe.bands.repeats)
    splits, found = folds.splits(), []
    for index, (part, _) in enumerate(splits):
        step = portion(progress, index / len(splits), (index + 1) / len(splits))
        step(0.0)
        scorer = chain.fitted(chain.preprocessed(rows[part]), rows[part], portion(step, 0, 0.5))
        found.append(recurring(banded.bands, chain.bands(scorer, portion(step, 0.5, 1))))
    stand_in = recipe.mapping.source == "file"
    return Stability(np.mean(found, axis=0), len(splits), stand_in, folds.notes)


def _refit(analysis: Analysis, progress: Progress) -> Refitted:
    banded, recipe = analysis[BANDED], analysis.recipe
    chain = _Chain(banded, recipe, banded.prepared.for_cross_validation())
    samples, most = len(chain.prepared.X), recipe.bands.most
    folds = chain.folds(np.arange(samples), _REFIT_FOLDS, 1)
    predictions = np.empty((most + 1, samples))
    columns = np.empty((most + 1, folds.count), dtype=np.intp)
    longest = 1
    for fold, (train, test) in enumerate(folds.splits()):
        step = portion(progress, fold / folds.count, (fold + 1) / folds.count)
        step(0.0)
        X = chain.preprocessed(train)
        full = chain.fitted(X, train, portion(step, 0, 0.3))
        predictions[-1, test] = chain.predicted(X @ full.omega, train)[test]
        columns[-1, fold] = X.shape[1]
        bands = chain.bands(full, portion(step, 0.3, 0.5))
        longest = max(longest, len(bands))
        # A fold that finds fewer bands keeps its last model; one that finds none knows nothing.
        mapped = np.zeros((samples, 1))
        for model in range(most):
            chosen = X[:, covered(bands[: model + 1], X.shape[1])]
            if model < len(bands):
                part = portion(step, (1 + model / most) / 2, (1 + (model + 1) / most) / 2)
                mapped = chosen @ chain.fitted(chosen, train, part).omega
            predictions[model, test] = chain.predicted(mapped, train)[test]
            columns[model, fold] = chosen.shape[1]
    models, stand_in = [*range(longest), most], recipe.mapping.source == "file"
    return Refitted(
        chain.target,
        predictions[models],
        columns[models],
        folds.assignment[0],
        stand_in,
        folds.notes,
    )


STABILITY = Stage(
    "band stability", _stability, lambda a: a.recipe.bands.repeats, lambda recipe: (BANDED,), 5.0
)
REFITTED = Stage("band refit", _refit, lambda a: None, lambda recipe: (BANDED,), 5.0)
