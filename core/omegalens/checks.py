"""Checks on the arguments of public functions. Each raises an `InputError` that names the cure."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from omegalens.arrays import Floats
from omegalens.errors import InputError
from omegalens.wording import quoted

# Beyond these, squared distances leave the range of a float.
LARGEST, SMALLEST = 1e100, 1e-100


def finite_array(values: ArrayLike, name: str) -> Floats:
    """`values` as floats; an `InputError` points at the first cell that is not a finite number."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("it holds complex numbers")
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name} must be a rectangular array of real numbers ({error}). "
            "Remove or encode what is not a number."
        ) from error
    if array.size == 0:
        raise InputError(f"{name} is empty, with shape {array.shape}. Give it some values.")
    finite = np.isfinite(array)
    if not finite.all():
        first = tuple(int(i) for i in np.argwhere(np.atleast_1d(~finite))[0])
        missing = np.isnan(np.atleast_1d(array)[first])
        kind = "a missing value (NaN)" if missing else "an infinite value"
        raise InputError(f"{name} holds {kind} at index {list(first)}. Fill it in or remove it.")
    return array


def finite_matrix(values: ArrayLike, name: str = "X") -> Floats:
    """`values` as a finite samples × features matrix."""
    array = finite_array(values, name)
    if array.ndim != 2:
        raise InputError(
            f"{name} must have one row a sample and one column a feature, "
            f"but its shape is {array.shape}. Reshape it to two dimensions."
        )
    check_magnitude(array, name)
    return array


def check_magnitude(values: Floats, name: str, columns: Sequence[str] = ()) -> None:
    """Raise if a value is too large to square, or all are too small. Gaps and zeros pass."""
    flat = values.ravel(order="K")
    largest = max(np.fmax.reduce(flat, initial=0), -np.fmin.reduce(flat, initial=0))
    if largest > LARGEST:
        where = ""
        if columns:
            row, column = np.argwhere(np.abs(values) == largest)[0]
            where = f" in row {row + 1} of {quoted(columns[column])}"
        raise InputError(
            f"{name} holds a value of size {largest:g}{where}, too large to square. "
            f"Correct it, or rescale the values to below {LARGEST:g}."
        )
    if 0 < largest < SMALLEST:
        raise InputError(
            f"{name} holds no value above {largest:g} in size, which is too small to square. "
            f"Rescale the values to above {SMALLEST:g}."
        )


def check_progress(progress: object) -> None:
    if not callable(progress):
        raise InputError(
            f"progress is {progress!r:.60}. Give a function of the share done, or leave it out."
        )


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


def checked_count(value: object, name: str, least: int = 1, most: int = 10**7) -> int:
    """`value`, if it is a whole number from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} is {value!r}. Give a whole number from {least} up.")
    if int(value) > most:
        raise InputError(f"{name} is {value!r}, which is too many. Give at most {most:,}.")
    return int(value)


def check_choice(value: object, name: str, choices: tuple[object, ...]) -> None:
    """Raise unless `value` is one of `choices`."""
    if not np.isscalar(value) or value not in choices:
        raise InputError(f"{name} is {value!r}. Choose from {', '.join(map(repr, choices))}.")


def generator(random_state: Any) -> np.random.Generator:
    """A generator from None, a seed, a `Generator` or scikit-learn's customary `RandomState`."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"random_state is {random_state!r}. Give None or a whole number from 0 up."
        ) from error


def given_mu(mu: object) -> float | None:
    """As `checked_mu`, but None for "auto"."""
    if isinstance(mu, str):
        if mu == "auto":
            return None
        raise InputError(f'mu is {mu!r:.60}. Give "auto", or a finite number from 0 up.')
    return checked_mu(mu)


def checked_mu(mu: object) -> float:
    """`mu` as a float, if it is a finite number from 0 up."""
    if not isinstance(mu, Real) or not 0 <= float(mu) < np.inf:
        raise InputError(f"mu is {mu!r}. Give a finite number from 0 up; 0 means no penalty.")
    return float(mu)


def check_range(value: object, name: str, least: float, most: float) -> None:
    """Raise unless `value` is a number from `least` to `most`."""
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"{name} is {value!r}. Give a number from {least:,.10g} to {most:,.10g}.")


def checked_share(keep: object) -> float | None:
    """`keep`, if it is None or a share of the channels."""
    if keep is not None and not (is_finite_number(keep) and 0 < cast(float, keep) <= 1):
        raise InputError(f"keep is {keep!r:.60}. Give a share above 0 and up to 1, or None.")
    return cast(float | None, keep)


@contextmanager
def as_input_error() -> Iterator[None]:
    """Raise an `InputError` in scikit-learn's words, on which its estimator checks rely."""
    try:
        yield
    except (ValueError, OverflowError) as error:
        raise InputError(str(error)) from error
