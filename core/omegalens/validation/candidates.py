"""The values of μ and the panel sizes that a validation tries."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from omegalens.arrays import Floats
from omegalens.checks import LARGEST, checked_count, checked_mu, given_mu
from omegalens.errors import InputError
from omegalens.interruptible import decomposed
from omegalens.lvq.base import PrototypeClassifier
from omegalens.lvq.lvq1.estimator import MatrixLVQ1
from omegalens.lvq.theory import mu_for_effective_rank
from omegalens.validation.fold_data import ValidationData

_POSITIVE_MU_COUNT = 5
# μ times the dimension. The curve also has 0 and the automatic 0.03; between those, fits are slow.
_STRENGTHS_BESIDE_AUTOMATIC = (0.1, 1.0)
_WIDEST_RATIO = 1e5
_NARROWEST_RATIO = 1e2
_NULL_VARIANCE = 1e-12
_PANEL_SIZES = (1, 2, 3, 5, 10, 20, 50, 100)
_MOST_LISTED = 10_000


def candidate_mus(
    mus: object, model: PrototypeClassifier, data: ValidationData
) -> tuple[float, ...]:
    """Ascending and distinct. Without a search, the automatic ones still make the curve."""
    if mus is None or (isinstance(mus, str) and mus == "auto"):
        return _automatic_mus(model, data, mus is None and own_mu(model) == "auto")
    return tuple(sorted({_checked_mu(mu) for mu in _listed(mus, "mus")}))


def own_mu(model: PrototypeClassifier) -> float | str:
    """The model's setting: a number or "auto"."""
    mu = model.get_params()["mu"]
    return "auto" if isinstance(mu, str) and given_mu(mu) is None else _checked_mu(mu)


def candidate_sizes(sizes: object, n_features: int) -> tuple[int, ...]:
    """Ascending and distinct. The automatic ones end with all features."""
    if sizes is None:
        return ()
    if isinstance(sizes, str) and sizes == "auto":
        return (*(size for size in _PANEL_SIZES if size < n_features), n_features)
    checked = sorted(
        {checked_count(size, "A panel size") for size in _listed(sizes, "panel_sizes")}
    )
    if checked[-1] > n_features:
        raise InputError(
            f"A panel size is {checked[-1]}, but there are {n_features} features. Ask for fewer."
        )
    return tuple(checked)


def _checked_mu(mu: object) -> float:
    if isinstance(mu, int | float) and LARGEST < mu < np.inf:
        raise InputError(f"mu is above {LARGEST:g}, too large to compute with. Give less.")
    return checked_mu(mu)


def _listed(values: object, name: str) -> list[object]:
    items: list[object] = []
    if isinstance(values, Iterable) and not isinstance(values, str | bytes):
        with suppress(TypeError):  # an array of no dimensions only claims to be iterable
            items = list(islice(values, _MOST_LISTED + 1))
    if len(items) > _MOST_LISTED:
        raise InputError(f"{name} holds more than {_MOST_LISTED:,} values. Give fewer.")
    if items:
        return items
    raise InputError(f"{name} is {values!r}. Give 'auto', a list of numbers, or None.")


def _automatic_mus(
    model: PrototypeClassifier, data: ValidationData, beside_automatic: bool
) -> tuple[float, ...]:
    """One grid for all folds and permutations, from the spread of the rows and not their labels."""
    # Preprocessing may need labels. It gets shuffled ones, so that the true ones cannot leak.
    shuffled = np.random.default_rng(0).permutation(np.sort(data.codes))
    X = replace(data, codes=shuffled).all_rows().train
    variances = decomposed(np.linalg.svdvals, X - X.mean(axis=0))[::-1] ** 2 / len(X)
    variances = variances[variances > _NULL_VARIANCE * variances[-1]]
    if len(variances) < 2:
        return (0.0,)  # a single direction leaves μ nothing to change
    if isinstance(model, MatrixLVQ1):
        low, high = _lvq1_range(variances)
    elif beside_automatic:
        return (0.0, *(float(f"{s / len(variances):.2g}") for s in _STRENGTHS_BESIDE_AUTOMATIC))
    else:
        low, high = 0.003 / len(variances), 1 / len(variances)  # GMLVQ's μ has no unit
    return (0.0, *(float(f"{mu:.2g}") for mu in np.geomspace(low, high, _POSITIVE_MU_COUNT)))


def _lvq1_range(variances: Floats) -> tuple[float, float]:
    """From nearly collapsed to nearly Euclidean, with the covariance for C (Biehl eq. 27)."""
    high = 3 * variances[-1] / len(variances)
    low = mu_for_effective_rank(variances, 1.5)
    return float(np.clip(low, high / _WIDEST_RATIO, high / _NARROWEST_RATIO)), float(high)
