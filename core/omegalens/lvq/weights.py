"""Settings that are given class by class, and the weights of the samples."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from omegalens.arrays import Floats, Ints, Labels
from omegalens.checks import finite_array
from omegalens.errors import InputError


def by_class(mapping: Mapping[Any, Any], classes: Labels, name: str) -> list[Any]:
    """The value for each class; 1 for those that `mapping` leaves out.

    It may name classes that the data lack, as in a fold, unless it also omits one that they hold:
    that suggests a typing error.
    """
    names = classes.tolist()
    if set(mapping) - set(names) and set(names) - set(mapping):
        raise InputError(
            f"{name} names the classes {list(mapping)}, but y holds {names}. "
            "Check the spelling, and give one value for each class."
        )
    return [mapping.get(each, 1) for each in names]


def checked_weights(sample_weight: ArrayLike | None, n_samples: int) -> Floats:
    """(n,) weights from 0 up, not all zero."""
    if sample_weight is None:
        return np.ones(n_samples)
    weights = finite_array(np.asarray(sample_weight), "sample_weight")
    if weights.shape != (n_samples,):
        raise InputError(
            f"sample_weight has shape {weights.shape}, but X has {n_samples} samples. "
            "Give one weight for each."
        )
    if weights.min() < 0 or weights.max() == 0:
        raise InputError(
            f"sample_weight runs from {weights.min():g} to {weights.max():g}. "
            "Give weights from zero up, and not all zero."
        )
    return weights


def class_weights(class_weight: object, classes: Labels, codes: Ints, weights: Floats) -> Floats:
    """(classes,) the factor for each class, given the samples' own `weights` (n,)."""
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, Mapping):
        factors = by_class(class_weight, classes, "class_weight")
        if all(isinstance(each, Real) and 0 < float(each) < np.inf for each in factors):
            return np.array(factors, dtype=float)
    elif isinstance(class_weight, str) and class_weight == "balanced":
        return 1 / np.maximum(np.bincount(codes, weights, len(classes)), np.finfo(float).tiny)
    raise InputError(
        f'class_weight is {class_weight!r}. Give None, "balanced", or a mapping from classes to '
        "positive numbers."
    )


def repeated_rows(codes: Ints, balanced: bool) -> Ints:
    """Every row once or, if `balanced`, so often that its class matches the largest."""
    sizes = np.bincount(codes)
    factors = sizes.max() / sizes[codes] if balanced else np.ones(len(codes))
    # Rounding the running total spreads the fractions over the rows.
    counts = np.diff(np.floor(np.cumsum(factors) + 0.5), prepend=0).astype(np.intp)
    return np.repeat(np.arange(len(codes)), counts)
