"""How well the best bands predict alone, when each fold finds its own."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.folds import FoldEngine, fold_engine, gathered, run
from omegalens.analysis.mapping.band_search import SELECTED
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.rank.best_bands import BANDED, best_bands, trained_classifier
from omegalens.analysis.rank.fold_bands import BandSearch, band_search
from omegalens.analysis.rank.sensitivity_ranks import ranked_mapping
from omegalens.analysis.recipe import PreparationSettings
from omegalens.analysis.target import Target, require_variation
from omegalens.arrays import Floats, Ints, Labels
from omegalens.dataset import Dataset
from omegalens.posterior.bands import covered
from omegalens.progress import Progress
from omegalens.validation import quality

_FOLDS = 5
_MOST_MODELS = 12


@dataclass(frozen=True, eq=False)
class RefitResult:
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
    columns = FoldEngine(Dataset(prepared.X[:, kept], y=fold.data.y), prepared.units, None)
    no_preprocessing = PreparationSettings(
        target_kind=recipe.preparation.target_kind, scaling="none"
    )
    smaller = columns.fold(recipe.changed("preparation", no_preprocessing), prepared.train)
    fitted = ranked_mapping(smaller.computed(REGULARIZED)).omega
    omega = np.zeros((len(kept), fitted.shape[1]))
    omega[kept] = fitted
    return omega


def _fold(
    search: BandSearch, engine: FoldEngine, most: int, train: Ints, test: Ints, progress: Progress
) -> tuple[Floats, Ints]:
    """The predictions (most + 1, len(test)) of the fold's models, and its bands."""
    fold, bands = search.on(engine, train, progress)
    prepared, target = fold[MAPPED].prepared, require_variation(fold[MAPPED].prepared.target)
    unseen = engine.data.X[test]
    X, own = np.vstack([prepared.X, prepared.preprocessing.apply(unseen)]), prepared.train

    def predicted(omega: Floats) -> Labels:
        if target.values is not None:
            return quality.linear_readout(X @ omega, target.values, own)[len(own) :]
        return quality.nearest_mean_readout(X @ omega, target.codes, own)[len(own) :]

    # A fold that finds fewer bands keeps its last model; one that finds none can only guess.
    counts = np.arange(1, most + 1).clip(max=len(bands))
    small = {count: predicted(_coefficients_on(fold, bands[:count])) for count in set(counts)}
    whole = predicted(ranked_mapping(fold).omega)
    if trained := trained_classifier(fold):
        whole = trained.predict(trained.prepared.preprocessing.apply(unseen))
    return np.array([*(small[count] for count in counts), whole]), bands


def _refit(analysis: Analysis, progress: Progress) -> RefitResult:
    recipe, prepared = analysis.recipe, analysis[BANDED].prepared.for_cross_validation()
    engine, target = fold_engine(analysis, prepared), require_variation(prepared.target)
    folds = prepared.folds(_FOLDS, by_class=target.values is None)
    most, search = recipe.bands.most or _MOST_MODELS, band_search(analysis)
    tasks = [partial(_fold, search, engine, most, *split) for split in folds.splits()]
    parts, bands = zip(*run(tasks, analysis, progress), strict=True)
    longest = int(np.clip(max(map(len, bands)), 1, most))
    columns = [[np.diff(found[: k + 1]).sum() for found in bands] for k in range(longest)]
    return RefitResult(
        target,
        gathered(folds, parts)[[*range(longest), most], 0],
        np.array([*columns, [prepared.X.shape[1]] * folds.count]),
        folds.assignment[0],
        recipe.source.is_given,
        folds.notes,
    )


REFITTED = Stage(
    name="refit",
    title="Refit",
    run=_refit,
    needs=lambda recipe: (BANDED,),
    effort=5.0,
)
