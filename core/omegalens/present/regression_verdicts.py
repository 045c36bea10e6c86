"""What cross-validated errors show, in sentences that are true of the numbers as printed."""

import numpy as np

from omegalens.validation.regression import CrossValidatedPredictions
from omegalens.wording import decimals_of


def against_noise(
    scores: CrossValidatedPredictions, first: int, second: int
) -> tuple[str, str, str]:
    """Two RMSECVs as printed, and a sentence on their difference."""
    decimals = decimals_of(scores.rmse[first])
    own, other, noise = (
        round(float(value), decimals)
        for value in (*scores.rmse[[first, second]], scores.noise(first, second))
    )
    gap = round(abs(own - other), decimals)
    relation = "larger than" if gap > noise else "within"
    sentence = (
        f"The difference, {gap:.{decimals}f}, is {relation} the noise ({noise:.{decimals}f})."
    )
    return f"{own:.{decimals}f}", f"{other:.{decimals}f}", sentence


def against_others(scores: CrossValidatedPredictions) -> str:
    """The first model beside the best of those that differ from it."""
    others = [
        k for k in np.argsort(scores.rmse) if (scores.predicted[k] != scores.predicted[0]).any()
    ]
    if not others:
        return "All models make the same predictions."
    own, other, difference = against_noise(scores, 0, others[0])
    return (
        f"The chosen model has an RMSECV of {own}, and the best of the others, "
        f"{scores.models[others[0]]}, has {other}. {difference}"
    )


def on_usefulness(scores: CrossValidatedPredictions) -> str | None:
    """A warning, if the first model's R² is not clearly above that of predicting the mean."""
    r2, sd = scores.table().loc[:, ["R²", "R² sd"]].round(3).to_numpy()[0]
    if r2 > 2 * sd:
        return None
    return (
        f"Do not rely on this model: with a cross-validated R² = {r2:.3f} ± {sd:.3f}, it is "
        "not clearly better than always predicting the mean."
    )
