"""Array types, and the checks that every public function applies to its input."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from omegalens.errors import InputError
from omegalens.wording import quoted

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Labels = NDArray[Any]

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
