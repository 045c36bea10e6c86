"""Whether bands recur in resamples, and how well they predict alone.

Both repeat the whole chain on part of the rows: preprocessing, fit, regularization, score, bands.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omegalens.analysis.engine import Analysis
from omegalens.analysis.mapping.mapped import reference_of
from omegalens.analysis.mapping.regularization import on_all_channels
from omegalens.analysis.mapping.selection import Fitted
from omegalens.analysis.mapping.sources import TrainingRows
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.prepare.target import Target, require_variation
from omegalens.analysis.rank.bands import BANDED, Banded, bands_of, best_bands
from omegalens.analysis.rank.ranking import scorer_of
from omegalens.analysis.rank.scores import Scorer
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.step import Chart, Facts, Step, Table
from omegalens.arrays import Floats, Ints
from omegalens.figures.charts import ranking as charts
from omegalens.posterior.bands import covered, recurring
from omegalens.posterior.shrinkage import Shrinkage
from omegalens.progress import Progress, portion
from omegalens.validation import quality
from omegalens.validation.folds import Folds, class_folds, measured_folds
from omegalens.wording import counted

_RESAMPLE_FOLDS = 3
_REFIT_FOLDS = 5
_MOST_MODELS = 12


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
    p: float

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

    def fitted(self, X: Floats, train: Ints, progress: Progress) -> tuple[Fitted, Scorer]:
        """The mapping as fitted on these rows, and as it is ranked."""
        recipe, groups, rows = self.recipe, self.prepared.groups, X[train]
        groups = None if groups is None else groups[train]
        fit = TrainingRows(rows, self.target.subset(train), groups, recipe, progress).fit()
        omega, reference = fit.mapping.omega, reference_of(self.prepared, train, recipe)
        if recipe.ranking.regularized:
            shrinkage = Shrinkage(rows, omega, recipe.mapping.center)
            omega = on_all_channels(shrinkage, reference, recipe.regularization).omega
        scorer = Scorer(rows, omega, fit.importances, self.p, recipe.seed)
        return Fitted(self.prepared, rows, fit.mapping, reference), scorer

    def bands(
        self, X: Floats, train: Ints, progress: Progress
    ) -> tuple[Floats, Ints, Callable[[Ints], Floats]]:
        """All rows mapped from all columns, the bands, and what maps the rows from some bands."""
        fitted, scorer = self.fitted(X, train, portion(progress, 0, 0.3))
        step = portion(progress, 0.3, 1)
        if self.recipe.bands.by_peaks:
            scores = scorer.scores(self.banded.score, step)

            def refitted(some: Ints) -> Floats:
                chosen = X[:, covered(some, X.shape[1])]
                return chosen @ self.fitted(chosen, train, lambda done: progress(1.0))[1].omega

            return (
                X @ scorer.omega,
                bands_of(scores, self.banded.gaps, self.recipe.bands)[1],
                refitted,
            )
        selection = fitted.selection("bands", step)
        bands, count = best_bands(selection, self.recipe)
        return X @ scorer.omega, bands, lambda some: X @ selection.on(some, count).omega

    def predicted(self, mapped: Floats, train: Ints) -> Floats:
        """Values or class codes for all rows of the mapped data (n, u)."""
        if self.target.values is None:
            return quality.nearest_mean_readout(mapped, self.target.codes, train).astype(float)
        return quality.linear_readout(mapped, self.target.values, train)


def _stability(analysis: Analysis, progress: Progress) -> Stability:
    banded, recipe = analysis[BANDED], analysis.recipe
    chain = _Chain(banded, recipe, banded.prepared, scorer_of(analysis)[0].p)
    rows = banded.prepared.train
    # Parts without replacement: a bootstrap's copies would cross the folds that tune each fit.
    folds = chain.folds(rows, _RESAMPLE_FOLDS, recipe.bands.repeats)
    splits, found = folds.splits(), []
    for index, (part, _) in enumerate(splits):
        step = portion(progress, index / len(splits), (index + 1) / len(splits))
        step(0.0)
        _, bands, _ = chain.bands(chain.preprocessed(rows[part]), rows[part], step)
        found.append(recurring(banded.bands, bands))
    stand_in = recipe.mapping.source == "file"
    return Stability(np.mean(found, axis=0), len(splits), stand_in, folds.notes)


def _refit(analysis: Analysis, progress: Progress) -> Refitted:
    banded, recipe = analysis[BANDED], analysis.recipe
    prepared = banded.prepared.for_cross_validation()
    chain = _Chain(banded, recipe, prepared, scorer_of(analysis)[0].p)
    samples, most = len(prepared.X), recipe.bands.most or _MOST_MODELS
    folds = chain.folds(np.arange(samples), _REFIT_FOLDS, 1)
    predictions = np.empty((most + 1, samples))
    columns = np.empty((most + 1, folds.count), dtype=np.intp)
    longest = 1
    for fold, (train, test) in enumerate(folds.splits()):
        step = portion(progress, fold / folds.count, (fold + 1) / folds.count)
        step(0.0)
        X = chain.preprocessed(train)
        whole, bands, refitted = chain.bands(X, train, step)
        predictions[-1, test], columns[-1, fold] = chain.predicted(whole, train)[test], X.shape[1]
        longest = max(longest, min(len(bands), most))
        # A fold that finds fewer bands keeps its last model; one that finds none knows nothing.
        mapped = np.zeros((samples, 1))
        for model in range(most):
            mapped = refitted(bands[: model + 1]) if model < len(bands) else mapped
            predictions[model, test] = chain.predicted(mapped, train)[test]
            columns[model, fold] = np.diff(bands[: model + 1]).sum()
    models, stand_in = [*range(longest), most], recipe.mapping.source == "file"
    return Refitted(
        chain.target,
        predictions[models],
        columns[models],
        folds.assignment[0],
        stand_in,
        folds.notes,
    )


def _stand_in(recipe: Recipe) -> Iterator[str]:
    if recipe.mapping.source == "file":
        yield "In every refit, PLS stood in for the given coefficients."


def _whole_groups(facts: Facts) -> str:
    return ", with groups kept whole" if facts["group"] else ""


def _stability_methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    count, rounds = facts.get("resamples"), recipe.bands.repeats
    # Few groups allow few distinct rounds.
    most = "" if rounds == 1 or count == _RESAMPLE_FOLDS * rounds else "up to "
    yield (
        f"The stability of a {facts['listed']} is the share of resamples"
        f"{f' ({count} in all)' if count else ''} that found it again. These were the training "
        f"parts of {most}{counted(rounds, 'round')} of cross-validation within the training rows"
        f"{_whole_groups(facts)}; each repeated all steps from preprocessing on."
    )
    yield from _stand_in(recipe)


def _refit_facts(refitted: Refitted, analysis: Analysis) -> Facts:
    # Version 1 took in the held-out file.
    apart = len(refitted.folds) < len(analysis[BANDED].prepared.rows)
    return {"refit folds": refitted.columns.shape[1], "refit without second file": apart}


def _refit_methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    folds = f"{facts['refit folds']}-fold " if "refit folds" in facts else ""
    rows = "all usable samples, the held-out ones included"
    if facts.get("refit without second file"):
        rows = "the first file's samples alone"
    yield (
        f"Models on the best {facts['listed']}s alone were scored by {folds}cross-validation of "
        f"{rows}{_whole_groups(facts)}; preprocessing, mapping and {facts['listed']}s were found "
        "inside each fold."
    )
    yield from _stand_in(recipe)


def _refit_charts(refitted: Refitted, analysis: Analysis) -> Iterator[Chart]:
    nouns = f"{analysis[BANDED].noun}s"
    caption = f"Each fold chose its own {nouns}, which can differ from those above."
    yield Chart("refit", charts.refit(refitted, nouns), caption)


STABILITY = Step(
    name="stability",
    title="Stability",
    place=62,
    run=_stability,
    sections=("bands",),
    needs=lambda recipe: (BANDED,),
    effort=5.0,
    notes=lambda stability: stability.notes,
    facts=lambda stability, _: {"resamples": stability.resamples},
    methods=_stability_methods,
)
REFITTED = Step(
    name="refit",
    title="Refit",
    place=64,
    run=_refit,
    needs=lambda recipe: (BANDED,),
    effort=5.0,
    tables={
        "refit": Table(
            "Cross-validated models on the best bands or features alone.",
            lambda refitted, _: refitted.table(),
            printed=True,
        )
    },
    charts=_refit_charts,
    notes=lambda refitted: refitted.notes,
    facts=_refit_facts,
    methods=_refit_methods,
)
