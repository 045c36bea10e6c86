"""How well the best bands predict alone, when each fold finds its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from omegalens.analysis.engine import Analysis
from omegalens.analysis.folds import Samples, gathered, run, samples_of
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.mapping.selection import SELECTED
from omegalens.analysis.prepare.target import Target, require_variation
from omegalens.analysis.rank.bands import BANDED, best_bands, trained_classifier
from omegalens.analysis.rank.fold_bands import BandSearch, band_search, stand_in, whole_groups
from omegalens.analysis.rank.ranking import ranked_mapping
from omegalens.analysis.recipe import PreparationSettings, Recipe
from omegalens.analysis.step import Chart, Facts, Step, Table
from omegalens.arrays import Floats, Ints, Labels
from omegalens.dataset import Dataset
from omegalens.figures.charts import ranking as charts
from omegalens.posterior.bands import covered
from omegalens.progress import Progress
from omegalens.validation import quality

_FOLDS = 5
_MOST_MODELS = 12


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


def _coefficients_on(fold: Analysis, bands: Ints) -> Floats:
    """(F, u) of the fold's model on some of its bands alone."""
    prepared, recipe = fold[MAPPED].prepared, fold.recipe
    if not len(bands):
        return np.zeros((prepared.X.shape[1], 1))
    if not recipe.bands.by_peaks:
        selection = fold[SELECTED["bands"]]
        return selection.on(bands, best_bands(selection, recipe)[1]).omega
    # Peaks come with no model, so the mapping is fitted again on their prepared columns.
    kept = covered(bands, prepared.X.shape[1])
    columns = Samples(Dataset(prepared.X[:, kept], y=fold.data.y), prepared.units, None)
    as_they_are = PreparationSettings(target_kind=recipe.preparation.target_kind, scaling="none")
    smaller = columns.fold(recipe.changed("preparation", as_they_are), prepared.train)
    fitted = ranked_mapping(smaller.computed(REGULARIZED)).omega
    omega = np.zeros((len(kept), fitted.shape[1]))
    omega[kept] = fitted
    return omega


def _fold(
    search: BandSearch, samples: Samples, most: int, train: Ints, test: Ints, progress: Progress
) -> tuple[Floats, Ints]:
    """The predictions (most + 1, len(test)) of the fold's models, and its bands."""
    fold, bands = search.on(samples, train, progress)
    prepared, target = fold[MAPPED].prepared, require_variation(fold[MAPPED].prepared.target)
    unseen = samples.data.X[test]
    X, own = np.vstack([prepared.X, prepared.preprocessing.apply(unseen)]), prepared.train

    def predicted(omega: Floats) -> Labels:
        if target.values is not None:
            return quality.linear_readout(X @ omega, target.values, own)[len(own) :]
        return quality.nearest_mean_readout(X @ omega, target.codes, own)[len(own) :]

    # A fold that finds fewer bands keeps its last model; one that finds none knows nothing.
    counts = np.arange(1, most + 1).clip(max=len(bands))
    small = {count: predicted(_coefficients_on(fold, bands[:count])) for count in set(counts)}
    whole = predicted(ranked_mapping(fold).omega)
    if trained := trained_classifier(fold):
        whole = trained.predict(trained.prepared.preprocessing.apply(unseen))
    return np.array([*(small[count] for count in counts), whole]), bands


def _refit(analysis: Analysis, progress: Progress) -> Refitted:
    recipe, prepared = analysis.recipe, analysis[BANDED].prepared.for_cross_validation()
    samples, target = samples_of(analysis, prepared), require_variation(prepared.target)
    folds = prepared.folds(_FOLDS, by_class=target.values is None)
    most, search = recipe.bands.most or _MOST_MODELS, band_search(analysis)
    tasks = [partial(_fold, search, samples, most, *split) for split in folds.splits()]
    parts, bands = zip(*run(tasks, analysis, progress), strict=True)
    longest = int(np.clip(max(map(len, bands)), 1, most))
    columns = [[np.diff(found[: k + 1]).sum() for found in bands] for k in range(longest)]
    return Refitted(
        target,
        gathered(folds, parts)[[*range(longest), most], 0],
        np.array([*columns, [prepared.X.shape[1]] * folds.count]),
        folds.assignment[0],
        recipe.mapping.source == "file",
        folds.notes,
    )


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
        f"{rows}{whole_groups(facts)}; preprocessing, mapping and {facts['listed']}s were found "
        "inside each fold."
    )
    yield from stand_in(recipe)


def _refit_charts(refitted: Refitted, analysis: Analysis) -> Iterator[Chart]:
    nouns = f"{analysis[BANDED].noun}s"
    caption = f"Each fold chose its own {nouns}, which can differ from those above."
    yield Chart("refit", charts.refit(refitted, nouns), caption)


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
