"""The coefficients and intercept of a fitted scikit-learn model."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from omegalens.arrays import Floats
from omegalens.checks import as_input_error, finite_matrix
from omegalens.errors import InputError
from omegalens.mapping import LinearMap

_TOLERANCE = 1e-5  # of the outputs' size; a model may compute in single precision
_ROWS_AT_ONCE = 500


def is_model(omega: object) -> bool:
    return hasattr(omega, "predict") or hasattr(omega, "decision_function")


def axis_for(own: Any, given: Any, X: Floats) -> Any:
    """An estimator's axis, or the one given to its `fit`, which cross-validation may have cut."""
    if given is not None and np.shape(given) == (len(X),) != (X.shape[1],):
        raise InputError(
            f"axis has {len(X)} positions for {X.shape[1]} channels. Cross-validation splits a "
            "parameter of fit that is as long as X: give axis to the estimator's constructor."
        )
    return own if given is None else given


def linear_form(model: Any, X: Any) -> LinearMap:
    """The mapping that gives the model's predictions for X, or a classifier's scores.

    The intercept follows from those: `intercept_` of PLS is the one for centred rows.
    """
    data, name = finite_matrix(X), type(model).__name__
    if isinstance(model, type):
        raise InputError(f"omega is the class {model.__name__}. Give a model that is fitted.")

    def outputs(rows: Floats) -> Floats:
        method = getattr(model, "decision_function", None) or model.predict
        named = getattr(model, "feature_names_in_", None)
        columns = X.columns if isinstance(X, pd.DataFrame) else named
        has_names = named is not None and columns is not None and len(columns) == rows.shape[1]
        with as_input_error():
            found = method(pd.DataFrame(rows, columns=columns) if has_names else rows)
            return np.asarray(found, dtype=np.float64).reshape(len(rows), -1)

    # Rows between the samples show a bend that wide data alone could hide.
    rows = np.vstack([data, (data + data[::-1]) / 2])
    wanted, own = outputs(rows), np.atleast_2d(getattr(model, "coef_", np.empty((0, 0)))).T
    is_usable = own.shape == (data.shape[1], wanted.shape[1]) and own.dtype.kind == "f"
    omega = own.astype(np.float64) if is_usable else _slopes(outputs, data)
    offsets = wanted - rows @ omega
    if np.ptp(offsets, axis=0).max() > _TOLERANCE * np.abs(wanted).max():
        raise InputError(
            f"The outputs of this {name} are not linear in X. Give a linear model, such as "
            "PLSRegression, Ridge or LinearSVC, and X as it comes out of any step that is not "
            "linear."
        )
    return LinearMap(omega, offsets[: len(data)].mean(axis=0))


def _slopes(outputs: Callable[[Floats], Floats], X: Floats) -> Floats:
    """(F, u) of a model that shows no coefficients, such as a pipeline, by moving each feature."""
    centre, steps = X.mean(axis=0), np.where(X.std(axis=0) > 0, X.std(axis=0), 1.0)
    moved = []
    for first in range(0, len(centre), _ROWS_AT_ONCE):
        count = min(_ROWS_AT_ONCE, len(centre) - first)
        moved.append(outputs(centre + np.eye(count, len(centre), first) * steps))
    return (np.vstack(moved) - outputs(centre[None])) / steps[:, None]
