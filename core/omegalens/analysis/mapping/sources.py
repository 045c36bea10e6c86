"""Fitting a linear mapping by the method that a recipe names, on any rows and columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.prepare.target import Target
from omegalens.analysis.recipe import Recipe
from omegalens.arrays import Floats, Ints, Labels
from omegalens.errors import InputError
from omegalens.linear import cmm
from omegalens.linear.lda import discriminants
from omegalens.linear.least_squares import pseudoinverse
from omegalens.linear.pls import choose_components, fit_pls
from omegalens.linear.ridge import cross_validated_ridge
from omegalens.lvq.model import PrototypeModel
from omegalens.mapping import LinearMap
from omegalens.progress import Progress, silent
from omegalens.validation.folds import measured_folds
from omegalens.wording import counted

REGRESSIONS = ("pseudoinverse", "ridge", "pls")
"""The sources whose outputs are in the target's units."""

_FOLDS = 7
_NEGLIGIBLE_EIGENVALUE = 1e-12


@dataclass(frozen=True, eq=False)
class Fit:
    """`importances` holds any (F,) scores that are the method's own."""

    mapping: LinearMap
    description: str
    importances: Mapping[str, Floats] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    correction: str | None = None


def fit_mapping(
    X: Floats, target: Target, groups: Labels | None, recipe: Recipe, progress: Progress = silent
) -> Fit:
    """Coefficients from a file cannot be fitted again, so PLS stands in for them."""
    choice, columns = recipe.mapping, target.columns()
    if not np.ptp(X, axis=0).any():
        raise InputError("The training rows do not differ in any feature. Choose other features.")

    def splits() -> list[tuple[Ints, Ints]]:
        return measured_folds(len(X), groups, _FOLDS, 1, recipe.seed).splits()

    match choice.source:
        case "pseudoinverse":
            return Fit(pseudoinverse(X, columns, choice.center), "Pseudoinverse fit")
        case "ridge":
            mapping, penalty = cross_validated_ridge(X, columns, splits(), progress)
            return Fit(mapping, f"Ridge fit, penalty {penalty:.2g} by cross-validation")
        case "lda":
            return Fit(discriminants(X, target.codes), "Shrinkage LDA")
        case "cmm":
            mapping = cmm.correlative_mapping(X, columns, 2, recipe.seed, progress)
            sample = f" on {cmm.MOST_SAMPLES} random rows" if len(X) > cmm.MOST_SAMPLES else ""
            return Fit(mapping, f"Correlative matrix mapping{sample}")
        case "lvq":
            estimator = estimator_for(recipe.training, recipe.seed)
            return lvq_fit(estimator.fit(X, target.codes, progress=progress).model_, choice.metric)
    pls = fit_pls(
        X, columns, choice.components or choose_components(X, columns, splits(), progress)
    )
    how = "" if choice.components else " by cross-validation"
    components = counted(pls.components, "component")
    return Fit(pls.mapping, f"PLS fit, {components}{how}", {"VIP": pls.vip})


def lvq_fit(model: PrototypeModel, metric: int) -> Fit:
    """One of the model's Ω, without the directions that it has given up."""
    omega = model.omega[min(metric, len(model.omega) - 1)]
    omega = omega[:, np.sum(omega**2, axis=0) > _NEGLIGIBLE_EIGENVALUE]
    return Fit(LinearMap(omega, np.zeros(omega.shape[1])), "Trained LVQ metric")
