"""Every source of a linear mapping: its words, and how it is fitted on any rows and columns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from omegalens import memory
from omegalens.analysis.prepare.target import Target
from omegalens.arrays import Floats
from omegalens.errors import InputError
from omegalens.linear import cmm
from omegalens.linear.lda import discriminants
from omegalens.linear.least_squares import pseudoinverse
from omegalens.linear.pls import choose_components, fit_pls
from omegalens.linear.ridge import cross_validated_ridge
from omegalens.lvq.model import PrototypeModel
from omegalens.mapping import LinearMap
from omegalens.progress import Progress, silent
from omegalens.resampling.folds import Folds
from omegalens.wording import counted

if TYPE_CHECKING:
    from omegalens.analysis.recipe import Recipe

_NEGLIGIBLE_EIGENVALUE = 1e-12
_MOST_COEFFICIENTS = 4_000_000  # of a diagonal metric, which as a mapping has a column a feature


@dataclass(frozen=True, eq=False)
class Fit:
    """`detail` is what the fit chose; `importances` holds any (F,) scores of the method's own."""

    mapping: LinearMap
    description: str
    detail: str = ""
    importances: Mapping[str, Floats] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    correction: str | None = None
    """The value of `mapping.file_correction` that would mend given coefficients."""


@dataclass(frozen=True, eq=False)
class TrainingRows:
    X: Floats
    target: Target
    folds: Callable[[], Folds]
    recipe: Recipe
    progress: Progress = silent

    def fit(self) -> Fit:
        """The recipe's mapping on these rows."""
        if not np.ptp(self.X, axis=0).any():
            raise InputError(
                "The training rows do not differ in any feature. Choose other features."
            )
        memory.require_for_data(self.X.shape, 9, "Fitting a mapping to")
        fit = SOURCES[self.recipe.mapping.source].fit
        assert fit
        return fit(self)


@dataclass(frozen=True)
class Source:
    """`sentence` is for the methods paragraph. A regression's outputs are in the target's units."""

    label: str
    sentence: str
    fit: Callable[[TrainingRows], Fit] | None = None
    is_regression: bool = False


def _pseudoinverse(rows: TrainingRows) -> Fit:
    mapping = pseudoinverse(rows.X, rows.target.columns(), rows.recipe.mapping.center)
    return Fit(mapping, "Pseudoinverse fit")


def _pls(rows: TrainingRows) -> Fit:
    X, columns, given = rows.X, rows.target.columns(), rows.recipe.mapping.components
    pls = fit_pls(
        X, columns, given or choose_components(X, columns, rows.folds().splits(), rows.progress)
    )
    detail = counted(pls.components, "component") + ("" if given else " by cross-validation")
    return Fit(pls.mapping, f"PLS fit, {detail}", detail, {"VIP": pls.vip})


def _ridge(rows: TrainingRows) -> Fit:
    columns = rows.target.columns()
    mapping, penalty = cross_validated_ridge(rows.X, columns, rows.folds().splits(), rows.progress)
    detail = f"penalty {penalty:.2g} by cross-validation"
    return Fit(mapping, f"Ridge fit, {detail}", detail)


def _cmm(rows: TrainingRows) -> Fit:
    X, seed = rows.X, rows.recipe.seed
    mapping = cmm.correlative_mapping(X, rows.target.columns(), 2, seed, rows.progress)
    detail = f"on {cmm.MOST_SAMPLES} random rows" if len(X) > cmm.MOST_SAMPLES else ""
    return Fit(mapping, f"Correlative matrix mapping {detail}".strip(), detail)


def lvq_fit(model: PrototypeModel, metric: int) -> Fit:
    """One of the model's Ω, without the directions that it has given up."""
    notes = []
    if metric >= model.n_metrics:
        if model.n_metrics > 1:
            notes.append(
                f"The model has no prototype {metric + 1}, so the mapping is the metric of its "
                f"last, prototype {model.n_metrics}."
            )
        metric = model.n_metrics - 1
    eigenvalues = model.eigenvalues[metric]
    count = int(np.sum(eigenvalues > _NEGLIGIBLE_EIGENVALUE))
    if model.diagonal and count > (most := max(1, _MOST_COEFFICIENTS // len(eigenvalues))):
        notes.append(
            f"The mapping keeps the {most:,} most relevant of the diagonal metric's {count:,} "
            f"features, which hold {eigenvalues[:most].sum():.1%} of its trace."
        )
        count = most
    mapping = LinearMap(model.directions(metric, count), np.zeros(count))
    return Fit(mapping, "Trained LVQ metric", notes=tuple(notes))


SOURCES = {
    "pseudoinverse": Source(
        "Pseudoinverse fit", "a least-squares (pseudoinverse) regression", _pseudoinverse, True
    ),
    "pls": Source("PLS", "a partial least squares (PLS) regression", _pls, True),
    "ridge": Source("Ridge regression", "a ridge regression", _ridge, True),
    "lda": Source(
        "LDA",
        "a linear discriminant analysis with shrinkage (Ledoit and Wolf 2004)",
        lambda rows: Fit(discriminants(rows.X, rows.target.codes), "Shrinkage LDA"),
    ),
    "cmm": Source(
        "Correlative matrix mapping", "a correlative matrix mapping (Strickert et al. 2010)", _cmm
    ),
    "lvq": Source("Trained LVQ metric", "the root Ω of a trained relevance matrix"),
    "file": Source("Your own coefficients", "given by coefficients fitted elsewhere"),
}
