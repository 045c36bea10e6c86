"""`regularize`: a mapping on all channels, on a few bands or on a few channels."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from omegalens.arrays import Floats
from omegalens.axis import axis_gaps
from omegalens.checks import (
    check_choice,
    check_magnitude,
    check_progress,
    checked_share,
    data_and_coefficients,
    finite_array,
    generator,
    positive_number,
)
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.posterior.centring import centred
from omegalens.posterior.fitted_models import is_model, linear_form
from omegalens.posterior.ignoring import ignoring
from omegalens.posterior.learned import LearnedPrior
from omegalens.posterior.outputs import TargetAndGroups
from omegalens.posterior.priors import operators
from omegalens.posterior.selection import BandSelection, ChannelSelection, band_variances
from omegalens.posterior.shrinkage import Regularized, Shrinkage, checked_offsets
from omegalens.progress import Progress, silent, with_checkpoints

_SELECTING_METHODS = ("bands", "channels")
"""The methods that leave channels out."""


@with_checkpoints
def regularize(
    X: ArrayLike,
    omega: ArrayLike | BaseEstimator,
    strength: float | str = "auto",
    center: bool = True,
    method: str = "svd",
    *,
    offset: ArrayLike = 0.0,
    alpha: float | None = None,
    keep: float | None = None,
    y: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    axis: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    random_state: Any = 0,
    progress: Progress = silent,
) -> Regularized:
    """Remove from a linear mapping what the data do not determine, or barely do.

    Parameters
    ----------
    X : (n, F) samples.
    omega : (F,) or (F, u) coefficients, from any source; or a fitted linear scikit-learn model,
        which brings its own intercept.
    strength : γ of "svd", in the squared units of X. 0 keeps the projections of X and gives the
        least norm; more damps the directions in which X varies little. "auto" chooses γ by
        leaving rows out.
    center : work on X less its mean, and move the offset so that the mean prediction is kept.
        The paper does not centre. With False the offset is returned as it was given.
    method : "svd", the closed form on all channels; "learned", for spectra, which averages
        plain, smooth, baseline-blind and banded priors by how well each predicts; "bands" or
        "channels", which reproduce the projections from a few of either;
        or "lagrange", the search of Strickert eq. 1–4, whose
        end depends on `alpha` and on the units of X and ω.
    offset : the mapping's intercept, one number or (u,).
    alpha : the constraint weight α of the Lagrange search; F by default.
    keep : for "bands" and "channels", the largest share of the channels to use. None chooses.
    y : (n,) or (n, c) measurements, or (n,) classes as text. Automatic choices then aim to
        predict these. Without them, they aim to reproduce the projections.
    groups : (n,) the specimen of each row. Its rows are left out together.
    axis : (F,) the channels' positions, for "learned" and "bands". Neither reaches across a gap.
    ignore : for "svd", (k, F) differences that must not change the outputs, such as those between
        two instruments. Their mean counts too, unless you subtract it.
    random_state : draws the subsamples and folds of "learned", "bands" and "channels".
    progress : called with the share of the work done.
    """
    if is_model(omega):
        if np.any(offset):
            raise InputError("offset is given, but a model brings its own. Leave offset out.")
        form = linear_form(omega, X)
        omega, offset = form.omega[:, 0] if len(form.offset) == 1 else form.omega, form.offset
    data, columns = data_and_coefficients(X, omega)
    check_progress(progress)
    automatic = isinstance(strength, str) and strength == "auto"
    _check_options(method, center, None if automatic else [strength], alpha, checked_share(keep))
    reference = checked_reference(y, groups, len(data))
    D = None if ignore is None else _differences(ignore, data, method)

    progress(0.0)
    if method in (*_SELECTING_METHODS, "learned") and len(data) < 3:
        raise InputError(f'X has shape {data.shape}, but method="{method}" needs 3 rows or more.')
    if method in _SELECTING_METHODS:
        Z = data @ columns + checked_offsets(offset, columns.shape[1])
        seed = int(generator(random_state).integers(2**31))
        if method == "bands":
            result = band_selection(data, Z, reference, axis, seed, progress).regularized(keep)
        else:
            result = ChannelSelection(data, Z, reference, seed, progress).regularized(keep)
    elif method == "learned":
        mapping = LinearMap(columns, checked_offsets(offset, columns.shape[1]))
        at, seed = _positions(axis, data), int(generator(random_state).integers(2**31))
        gaps = axis_gaps(at)
        variances = band_variances(data, data @ columns, reference, at, gaps, seed)
        priors = operators(at, gaps, variances)
        result = LearnedPrior(data, mapping, reference, priors, progress).regularized()
    else:
        shrinkage = Shrinkage(data, columns, center, offset)
        given = None if automatic else cast(float, strength)
        result = shrinkage.regularized(method, given, reference, alpha, progress)
        if D is not None:
            found = ignoring(centred(data) if center else data, columns, D, result.strength)
            result = replace(result, omega=found, offset=shrinkage.with_mean_kept(found).offset)
    progress(1.0)
    if np.ndim(omega) == 1:
        return replace(result, omega=result.omega[:, 0], offset=float(result.mapping.offset[0]))
    return result


def band_selection(
    X: Floats,
    Z: Floats,
    reference: TargetAndGroups,
    axis: ArrayLike | None,
    seed: int,
    progress: Progress = silent,
) -> BandSelection:
    at = _positions(axis, X)
    return BandSelection(X, Z, reference, at, axis_gaps(at), seed, progress)


def _differences(ignore: ArrayLike, X: Floats, method: str) -> Floats:
    if method != "svd":
        raise InputError(
            f'method="{method}" cannot take ignore. Regularize its result again, with method="svd".'
        )
    D = np.atleast_2d(finite_array(ignore, "ignore"))
    if D.shape[1:] != X.shape[1:] or not len(D):
        raise InputError(
            f"ignore has shape {D.shape}. Give a row for each difference, with the {X.shape[1]} "
            "channels of X."
        )
    check_magnitude(D, "ignore")
    return D


def _positions(axis: ArrayLike | None, X: Floats) -> Floats:
    at = np.arange(float(X.shape[1])) if axis is None else finite_array(axis, "axis")
    if at.shape != X.shape[1:]:
        raise InputError(
            f"axis has shape {at.shape}, but X has {X.shape[1]} channels. Give one position each."
        )
    return at


def checked_reference(y: ArrayLike | None, groups: ArrayLike | None, rows: int) -> TargetAndGroups:
    for name, values, most in (("y", y, 2), ("groups", groups, 1)):
        if values is not None:
            cells = np.asarray(values, dtype=object)
            if cells.shape[:1] != (rows,) or cells.ndim > most:
                raise InputError(
                    f"{name} has shape {cells.shape}, but X has {rows} rows. Give one a row."
                )
            if pd.isna(cells).any():
                raise InputError(f"{name} lacks a value. Fill it in, or leave its row out.")
    units = None if groups is None else np.asarray(groups).astype(str)
    if y is None:
        return TargetAndGroups(groups=units)
    if np.ndim(y) == 1 and isinstance(np.asarray(y)[0], str):
        return TargetAndGroups(pd.get_dummies(np.asarray(y)).to_numpy(float), False, units)
    target = finite_array(y, "y").reshape(rows, -1)
    check_magnitude(target, "y")
    return TargetAndGroups(target, True, units)


def _check_options(
    method: str, center: object, strength: list[object] | None, alpha: float | None, keep: object
) -> None:
    check_choice(method, "method", ("svd", "learned", "lagrange", *_SELECTING_METHODS))
    if not isinstance(center, int | np.bool_):
        raise InputError(f"center is {center!r:.60}. Give True or False.")
    if strength and strength[0] is None:
        raise InputError('strength is None. Give "auto", or a finite number from 0 up.')
    if strength and method != "svd":
        raise InputError(
            f'strength is {strength[0]!r}, but method="{method}" finds its own strength. '
            'Leave strength out, or use method="svd".'
        )
    if alpha is not None:
        positive_number(alpha, "alpha", "Leave it out to use the number of features.")
    unused = (("alpha", alpha, ("lagrange",)), ("keep", keep, _SELECTING_METHODS))
    for name, value, methods in unused:
        if value is not None and method not in methods:
            raise InputError(
                f'{name} is {value!r}, but method="{method}" has no use for it. '
                f'Leave {name} out, or use method="{methods[0]}".'
            )
    if method in (*_SELECTING_METHODS, "learned") and not center:
        raise InputError(f'method="{method}" always fits an intercept. Leave center out.')
