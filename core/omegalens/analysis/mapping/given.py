"""Coefficients that were fitted elsewhere, checked against the data that they are said to fit."""

from dataclasses import replace

import numpy as np

from omegalens.analysis.engine import Analysis
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.sources import FittedMapping
from omegalens.arrays import Floats, Ints
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.validation.quality import rms
from omegalens.wording import listed

_CLEARLY_SMALLER = 0.7  # an error below this share of another is clearly smaller
_WORTH_CORRECTING = 0.9  # the share of the error that a correction may leave
_STANDARD_ERRORS = 3.0
_FACTOR_TOLERANCE = 0.15
_DETAILS = {
    "none": "",
    "offset": "with the intercept refitted to the training rows",
    "factor": "rescaled by a factor fitted to the training rows",
}


def on_all_features(mapping: LinearMap, kept: Ints, features: int) -> LinearMap:
    """Pad coefficients of the `kept` features with zeros, so a later cut cannot misalign them."""
    if len(mapping.omega) != len(kept):
        return mapping
    omega = np.zeros((features, mapping.omega.shape[1]))
    omega[kept] = mapping.omega
    return replace(mapping, omega=omega)


def given_fit(analysis: Analysis, prepared: Prepared) -> FittedMapping:
    """The user's coefficients, with any correction applied and a note on a likely mistake."""
    mapping, target = _on_kept_features(analysis.coefficients, prepared), prepared.target
    description = "Your coefficients"
    if target is None or target.values is None or mapping.omega.shape[1] > 1:
        return FittedMapping(mapping, description)
    X, values = prepared.X_train, target.values[prepared.train]
    correction, notes = analysis.recipe.mapping.file_correction, []
    if correction == "factor":
        factor, _ = _factor(prepared, X @ mapping.omega[:, 0], values)
        mapping = replace(mapping, omega=factor * mapping.omega)
        notes.append(f"As asked, the coefficients were multiplied by {factor:.4g}.")
    residuals = values - mapping.project(X)[:, 0]
    absent = not mapping.offset.any()
    if absent or correction == "offset" or (correction == "factor" and _is_biased(residuals)):
        mapping = replace(mapping, offset=mapping.offset + residuals.mean())
        start = "No intercept was given, so" if absent else "As asked, the intercept"
        notes.append(f"{start} {mapping.offset[0]:.5g} was fitted on the training rows.")
    warning, offered = _likely_mistake(analysis, prepared, mapping, values)
    notes = [*filter(None, [warning]), *notes]
    return FittedMapping(
        mapping, description, _DETAILS[correction], notes=tuple(notes), correction=offered
    )


def _on_kept_features(mapping: LinearMap | None, prepared: Prepared) -> LinearMap:
    if mapping is None:
        raise InputError("There are no coefficients yet. Upload or paste them in the sidebar.")
    kept, names = prepared.preprocessing.kept, prepared.source.feature_names
    if len(mapping.omega) not in (len(kept), len(names)):
        raise InputError(
            f"There are {len(mapping.omega)} coefficients, but {len(kept)} features. "
            "Give one for each feature that is kept."
        )
    omega = on_all_features(mapping, kept, len(names)).omega
    if (lost := np.setdiff1d(np.flatnonzero(omega.any(axis=1)), kept)).size:
        raise InputError(
            f"The coefficients use channels that are cut: {listed([names[i] for i in lost])}. "
            "On the Prepare page, bring those back, or give coefficients for the present channels."
        )
    return replace(mapping, omega=omega[kept])


def _likely_mistake(
    analysis: Analysis, prepared: Prepared, mapping: LinearMap, values: Floats
) -> tuple[str | None, str | None]:
    """A sentence on why the coefficients predict badly, and the `file_correction` to offer."""
    assert prepared.target is not None
    X, omega, name = prepared.X_train, mapping.omega[:, 0], prepared.target.name
    outputs = X @ omega
    residuals = values - outputs - mapping.offset[0]
    start = f"The coefficients' training RMSE is {rms(residuals):.3g}"

    is_raw = analysis.recipe.mapping.file_space == "raw"
    other = analysis[PREPARED].filled() if is_raw else analysis[PREPARED].raw()
    alternatives = {
        "in reverse order. Put the axis values in a first column": X @ omega[::-1],
        f"on the {other.space} data. Say so in the sidebar": other.X_train @ omega,
    }
    for error_of in (_error_with_intercept, _error_with_slope):
        given = min(error_of(outputs, values), values.std())
        for mistake, predicted in alternatives.items():
            if (error := error_of(predicted, values)) < _CLEARLY_SMALLER * given:
                return f"{start}, but could be {error:.3g} {mistake}.", None

    factor, cause = _factor(prepared, outputs, values)
    scaled = _error_with_intercept(factor * outputs, values)
    gain = np.sqrt(len(values)) * abs(factor - 1) * outputs.std()
    if _STANDARD_ERRORS * scaled < gain and scaled < min(
        _WORTH_CORRECTING * residuals.std(), _CLEARLY_SMALLER * values.std()
    ):
        return (
            f"{start}, but {scaled:.3g} if they are multiplied by {factor:.3g}. {cause}",
            "factor",
        )
    if residuals.std() > _CLEARLY_SMALLER * values.std():
        return (
            f"{start}, and the spread of {name} is {values.std():.3g}: they predict it poorly. "
            "Check the target, and set the preprocessing that they were fitted with on Prepare."
        ), None
    if _is_biased(residuals):
        cause = "It may belong to other data, or to another preprocessing."
        if abs(mapping.offset[0] - values.mean()) < values.std() / 2:
            cause = (
                f"It is close to the mean of {name}, so it probably belongs to centred data, as "
                "the intercept_ of scikit-learn's PLSRegression does."
            )
        shift = f"but {residuals.std():.3g} if the intercept is moved by {residuals.mean():+.3g}"
        return f"{start}, {shift}. {cause}", "offset"
    return None, None


def _error_with_intercept(outputs: Floats, values: Floats) -> float:
    return float(np.std(values - outputs))


def _error_with_slope(outputs: Floats, values: Floats) -> float:
    return _error_with_intercept(_slope(outputs, values) * outputs, values)


def _slope(outputs: Floats, values: Floats) -> float:
    centred = outputs - outputs.mean()
    return float(centred @ values / (centred @ centred)) if centred.any() else 1.0


def _is_biased(residuals: Floats) -> bool:
    spread, bias = residuals.std(), abs(residuals.mean())
    is_clear = bias * np.sqrt(len(residuals)) > _STANDARD_ERRORS * spread
    return bool(is_clear and bias > 1e-9 and spread < _WORTH_CORRECTING * np.hypot(spread, bias))


def _factor(prepared: Prepared, outputs: Floats, values: Floats) -> tuple[float, str]:
    """The factor that the coefficients lack, and a sentence on its likely cause.

    It is the fitted slope, unless that is close to the factor between derivatives per channel and
    per unit of the axis. Then it is exactly that factor.
    """
    slope, axis, order = _slope(outputs, values), prepared.source.axis, prepared.settings.derivative
    if order and axis is not None:
        per_channel = float(np.median(np.diff(axis))) ** order
        if abs(per_channel - 1) > _FACTOR_TOLERANCE > abs(slope / per_channel - 1):
            return per_channel, (
                "They were probably fitted on derivatives per channel, as SciPy's savgol_filter "
                "gives them; those here are per unit of the axis."
            )
    return slope, "They may be for another unit of the data or the target, or strongly shrunk."
