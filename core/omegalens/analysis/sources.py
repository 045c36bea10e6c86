"""Every source of a linear mapping: its label, what it can do, and how it is fitted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from omegalens.analysis.target import Target
from omegalens.arrays import Floats
from omegalens.linear import cmm
from omegalens.linear.lda import discriminants
from omegalens.linear.least_squares import pseudoinverse
from omegalens.linear.pls import choose_components, fit_pls
from omegalens.linear.ridge import cross_validated_ridge
from omegalens.lvq.model import PrototypeModel
from omegalens.mapping import LinearMap
from omegalens.progress import Progress
from omegalens.resampling.folds import Folds
from omegalens.wording import counted

_NEGLIGIBLE_EIGENVALUE = 1e-12
_MOST_COEFFICIENTS = 4_000_000  # of a diagonal metric, which as a mapping has a column a feature


@dataclass(frozen=True, eq=False)
class FittedMapping:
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
    """What a mapping is fitted on, with the settings that a fit can have."""

    X: Floats
    target: Target
    folds: Callable[[], Folds]
    center: bool
    components: int | None
    seed: int
    progress: Progress


@dataclass(frozen=True)
class MappingSource:
    """Where a mapping comes from, and what can be done with it.

    Attributes
    ----------
    sentence : names it in the methods paragraph.
    fit : how it is fitted, unless it `is_trained` or `is_given`.
    is_regression : its outputs are in the target's units.
    has_components : their number can be set, and it has VIP scores.
    is_trained : it is the metric of the Train page's model.
    is_given : the user's own coefficients. They cannot be fitted again, so where a fold needs a
        fit, `STAND_IN` takes their place.
    """

    label: str
    sentence: str
    fit: Callable[[TrainingRows], FittedMapping] | None = None
    is_regression: bool = False
    has_components: bool = False
    is_trained: bool = False
    is_given: bool = False


def _pseudoinverse(rows: TrainingRows) -> FittedMapping:
    mapping = pseudoinverse(rows.X, rows.target.columns(), rows.center)
    return FittedMapping(mapping, "Pseudoinverse fit")


def _pls(rows: TrainingRows) -> FittedMapping:
    X, columns, given = rows.X, rows.target.columns(), rows.components
    pls = fit_pls(
        X, columns, given or choose_components(X, columns, rows.folds().splits(), rows.progress)
    )
    detail = counted(pls.components, "component") + ("" if given else " by cross-validation")
    return FittedMapping(pls.mapping, f"PLS fit, {detail}", detail, {"VIP": pls.vip})


def _ridge(rows: TrainingRows) -> FittedMapping:
    columns = rows.target.columns()
    mapping, penalty = cross_validated_ridge(rows.X, columns, rows.folds().splits(), rows.progress)
    detail = f"penalty {penalty:.2g} by cross-validation"
    return FittedMapping(mapping, f"Ridge fit, {detail}", detail)


def _cmm(rows: TrainingRows) -> FittedMapping:
    X, seed = rows.X, rows.seed
    mapping = cmm.correlative_mapping(X, rows.target.columns(), 2, seed, rows.progress)
    detail = f"on {cmm.MOST_SAMPLES} random rows" if len(X) > cmm.MOST_SAMPLES else ""
    return FittedMapping(mapping, f"Correlative matrix mapping {detail}".strip(), detail)


def lvq_fit(model: PrototypeModel, metric: int) -> FittedMapping:
    """One of the model's Ω, without the directions whose eigenvalue is negligible."""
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
    return FittedMapping(mapping, "Trained LVQ metric", notes=tuple(notes))


SOURCES = {
    "pseudoinverse": MappingSource(
        "Pseudoinverse fit", "a least-squares (pseudoinverse) regression", _pseudoinverse, True
    ),
    "pls": MappingSource(
        "PLS", "a partial least squares (PLS) regression", _pls, True, has_components=True
    ),
    "ridge": MappingSource("Ridge regression", "a ridge regression", _ridge, True),
    "lda": MappingSource(
        "LDA",
        "a linear discriminant analysis with shrinkage (Ledoit and Wolf 2004)",
        lambda rows: FittedMapping(discriminants(rows.X, rows.target.codes), "Shrinkage LDA"),
    ),
    "cmm": MappingSource(
        "Correlative matrix mapping", "a correlative matrix mapping (Strickert et al. 2010)", _cmm
    ),
    "lvq": MappingSource(
        "Trained LVQ metric", "the root Ω of a trained relevance matrix", is_trained=True
    ),
    "file": MappingSource(
        "Your own coefficients", "given by coefficients fitted elsewhere", is_given=True
    ),
}
GIVEN, STAND_IN = "file", "pls"
