"""Checks on the arguments that the posterior methods share."""

import math
from numbers import Real

from numpy.typing import ArrayLike

from omegalens.arrays import Floats, check_magnitude, finite_array, finite_matrix
from omegalens.errors import InputError


def coefficient_matrix(omega: ArrayLike) -> Floats:
    """`omega`, (F,) or (F, u), as a finite (F, u) matrix."""
    array = finite_array(omega, "omega")
    if array.ndim not in (1, 2):
        raise InputError(
            f"omega has shape {array.shape}. Give a vector with one coefficient a feature, "
            "or a matrix with one row a feature and one column an output."
        )
    check_magnitude(array, "omega")
    return array.reshape(len(array), -1)


def data_and_coefficients(X: ArrayLike, omega: ArrayLike) -> tuple[Floats, Floats]:
    """X as (n, F) and `omega` as (F, u), with the same F."""
    data, columns = finite_matrix(X), coefficient_matrix(omega)
    features = data.shape[1]
    if len(columns) != features:
        cure = "Give one coefficient a feature, in the order of the data's columns."
        if columns.shape[1] == features:
            cure = "Transpose omega, so that it has one row a feature."
        elif len(columns) == features + 1:
            cure = "If one of them is an intercept, leave it out."
        raise InputError(
            f"omega has coefficients for {len(columns)} features, but X has {features}. {cure}"
        )
    return data, columns


def is_finite_number(value: object) -> bool:
    """True for one real number, which a truth value is not."""
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def positive_number(value: float, name: str, advice: str) -> float:
    """`value` as a float above zero."""
    if not is_finite_number(value) or value <= 0:
        raise InputError(f"{name} must be a finite number above 0, but it is {value!r}. {advice}")
    return float(value)
