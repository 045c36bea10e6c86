"""Usual chains of preprocessing on the same folds, and a nested score for taking the best."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.folds import FoldModel, calibration_engine, run
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.recipe import PreparationSettings, Recipe
from omegalens.analysis.sources import STAND_IN
from omegalens.arrays import Floats, Ints
from omegalens.errors import InputError
from omegalens.preprocessing.fitted import fit_preprocessing
from omegalens.progress import Progress
from omegalens.validation.regression import CrossValidatedPredictions
from omegalens.wording import counted

NESTED = "the best, chosen inside each fold"
_FOR_SPECTRA = (
    ("none", "none"),
    ("snv", "none"),
    ("msc", "none"),
    ("none", "first"),
    ("none", "second"),
    ("snv", "first"),
)
_FOLDS = (3, 10)  # nesting needs three, and its fits grow with their square


@dataclass(frozen=True, eq=False)
class ChainComparison:
    """`scores` has a model for each of the `chains`, and last the nested choice among them.

    `chosen` (repeats, folds) gives the chain that each fold's training rows preferred.
    """

    target_name: str
    chains: tuple[PreparationSettings, ...]
    scores: CrossValidatedPredictions
    chosen: Ints
    notes: tuple[str, ...]

    @property
    def winner(self) -> int:
        return int(self.scores.rmse[:-1].argmin())

    def table(self) -> pd.DataFrame:
        table = self.scores.table().loc[:, ["model", "RMSECV", "RMSECV sd", "R²"]]
        shares = np.bincount(self.chosen.ravel(), minlength=len(self.chains)) / self.chosen.size
        table = table.rename(columns={"model": "preprocessing"})
        return table.assign(**{"share of folds won": [*shares, np.nan]})


def candidates(analysis: Analysis) -> tuple[PreparationSettings, ...]:
    """The usual chains with the recipe's cuts, logarithm and window, and then its own."""
    own = analysis.recipe.preparation
    if analysis.data.looks_like_spectra:
        usual = [{"baseline": "none", "scatter": s, "filter": f} for s, f in _FOR_SPECTRA]
    else:
        usual = [{"scaling": scaling} for scaling in ("none", "z-score")]
    return tuple(dict.fromkeys([*map(own.updated, usual), own]))


def _usable(analysis: Analysis, prepared: Prepared) -> tuple[list[PreparationSettings], list[str]]:
    chains, notes = [], []
    for chain in candidates(analysis):
        try:
            fit_preprocessing(prepared.unprocessed[:3], chain, prepared.source.axis)
        except InputError as error:
            notes.append(f"“{chain.space}” is left out. {error}")
        else:
            chains.append(chain)
    return chains, notes


def _compared_by(recipe: Recipe) -> tuple[Recipe, list[str]]:
    """The model that every chain gets, and how it departs from the recipe's."""
    notes = []
    if recipe.source.is_given:
        notes.append("Given coefficients belong to one preprocessing, so PLS stands in for them.")
        recipe = recipe.updated({"mapping": {"source": STAND_IN, "components": None}})
    notes.append("Each chain gets the mapping on all channels, at its own automatic strength γ.")
    automatic = {"method": "svd", "strength": None, "keep": None}
    return recipe.updated({"regularization": automatic}), notes


def _run(analysis: Analysis, progress: Progress) -> ChainComparison:
    prepared = analysis[PREPARED].for_cross_validation()
    recipe, notes = _compared_by(analysis.recipe)
    engine = calibration_engine(analysis, prepared)
    chains, unusable = _usable(analysis, prepared)
    models = [FoldModel(recipe.changed("preparation", chain)) for chain in chains]
    count = int(np.clip(recipe.calibration.folds, *_FOLDS))
    if count != recipe.calibration.folds:
        notes.append(f"The comparison has {count} folds: it needs from 3 to 10.")
    folds = prepared.folds(count, recipe.calibration.repeats)
    # The inner folds of an outer fold are the other outer folds. So a fit that leaves out folds a
    # and b serves twice: its errors on b choose the chain for a, and those on a the chain for b.
    pairs = list(combinations_with_replacement(range(folds.count), 2))
    plan = [
        (r, pair, np.isin(row, pair)) for r, row in enumerate(folds.assignment) for pair in pairs
    ]
    if min(np.sum(~held) for _, _, held in plan) < 3:
        raise InputError(
            f"{counted(len(engine.units), 'sample')} are too few for folds inside {folds.count} "
            "folds. Add samples, or take more folds."
        )
    tasks = [
        partial(engine.predict, models, np.flatnonzero(~held), np.flatnonzero(held))
        for _, _, held in plan
    ]
    predicted = np.empty((len(chains), *folds.assignment.shape))
    inner = np.zeros((len(chains), len(folds.assignment), folds.count))
    for (repeat, (a, b), held), part in zip(plan, run(tasks, analysis, progress), strict=True):
        squared, fold = (part - engine.y[held]) ** 2, folds.assignment[repeat, held]
        if a == b:
            predicted[:, repeat, held] = part
        else:
            inner[:, repeat, a] += squared[:, fold == b].sum(axis=1)
            inner[:, repeat, b] += squared[:, fold == a].sum(axis=1)
    chosen = inner.argmin(axis=0)
    scores = CrossValidatedPredictions(
        (*(chain.space for chain in chains), NESTED),
        engine.y,
        np.concatenate([predicted, _of_chosen(predicted, chosen, folds.assignment)]),
        engine.units,
    )
    name = engine.data.target_name or "target"
    return ChainComparison(name, tuple(chains), scores, chosen, (*folds.notes, *notes, *unusable))


def _of_chosen(predicted: Floats, chosen: Ints, assignment: Ints) -> Floats:
    """(1, repeats, n) each row's prediction by the chain that its fold chose."""
    by_row = np.take_along_axis(chosen, assignment, axis=1)
    return np.take_along_axis(predicted, by_row[None], axis=0)


def _inputs(analysis: Analysis) -> object:
    """Adopting one of the chains changes none of these, so the comparison stays fresh."""
    recipe, notes = _compared_by(analysis.recipe)
    trained = recipe.training if recipe.source.is_trained else None
    chosen = (recipe.seed, recipe.mapping, recipe.regularization, trained, notes)
    return analysis.data.fingerprint, candidates(analysis), chosen


CHAINS = Stage(
    name="compare preprocessing",
    title="Comparison of preprocessing",
    run=_run,
    sections=("calibration",),
    ignores=lambda recipe: ("calibration.permutations",),
    inputs=_inputs,
    effort=20.0,
)
