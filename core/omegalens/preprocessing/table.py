"""Every preprocessing step: its words and its function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.preprocessing import columns, quotients, spectral


class FittedSteps(Protocol):
    """What a step may know of the fitted preprocessing that it belongs to."""

    @property
    def steps(self) -> Any: ...
    @property
    def reference(self) -> Floats: ...
    @property
    def positions(self) -> Floats: ...
    @property
    def stretches(self) -> list[Ints]: ...


@dataclass(frozen=True)
class PreprocessingStep:
    """One choice of a setting.

    Attributes
    ----------
    label, word : its name in a menu, and in an axis title.
    sentence : for the methods paragraph; `{s.window}` and the like are settings.
    function : of the training rows for gaps and scaling, whose values it learns. For the others,
        of any rows and the `FittedSteps` that they belong to, or a normalization's reference.
    transposed : for a linear step, what it does to coefficients (F, u).
    floor : the values that it takes must lie above this.
    inverse : what undoes it, if anything does.
    """

    label: str
    word: str
    sentence: str
    function: Callable[..., Any]
    transposed: Callable[[Floats, FittedSteps], Floats] | None = None
    floor: float = -np.inf
    inverse: Callable[[Floats], Floats] | None = None


def _detrended(X: Floats, fitted: FittedSteps) -> Floats:
    return spectral.detrended(X, fitted.positions, fitted.steps.baseline_degree)


def _above_baseline(X: Floats, fitted: FittedSteps) -> Floats:
    stiffness = fitted.steps.baseline_stiffness
    return spectral.above_baseline(X, fitted.positions, fitted.stretches, stiffness)


def _filter(label: str, word: str, name: str) -> PreprocessingStep:
    def matrix(fitted: FittedSteps) -> Any:
        steps = fitted.steps
        shape = (steps.window, steps.filter_degree, steps.derivative)
        return spectral.savitzky_golay(fitted.positions, fitted.stretches, *shape)

    return PreprocessingStep(
        label,
        word,
        name + " ({s.window} channels, degree {s.filter_degree}; Savitzky and Golay 1964)",
        lambda X, fitted: np.ascontiguousarray(X @ matrix(fitted).T),
        lambda omega, fitted: matrix(fitted).T @ omega,
    )


_NONE = PreprocessingStep("None", "", "", lambda X, fitted: X, lambda omega, fitted: omega)
_MEDIAN = "replaced by each feature's median in the training rows"

CHOICES: dict[str, dict[str, PreprocessingStep]] = {
    "normalization": {
        "none": _NONE,
        "pqn": PreprocessingStep(
            "Probabilistic quotient (PQN)",
            "PQN",
            "probabilistic quotient normalization (Dieterle et al. 2006) to the training rows' "
            "medians",
            quotients.normalized,
        ),
    },
    "gaps": {
        "median": PreprocessingStep("Fill with the median", "", _MEDIAN, columns.medians),
        "neighbours": PreprocessingStep(
            "Fill from neighbouring channels",
            "",
            "interpolated from each spectrum's neighbouring channels, following the shape of the "
            "mean training spectrum",
            lambda X: np.nanmean(X, axis=0),
        ),
        "half-minimum": PreprocessingStep(
            "Fill with half the minimum",
            "",
            "replaced by half of each feature's least value in the training rows",
            columns.half_minima,
        ),
        "keep": PreprocessingStep(
            "Keep (GMLVQ skips them)",
            "",
            "skipped in GMLVQ's distances, and replaced by training medians for other methods",
            columns.medians,
        ),
        # New samples are filled all the same.
        "drop": PreprocessingStep("Leave their rows out", "", _MEDIAN, columns.medians),
    },
    "log": {
        "none": _NONE,
        "log10": PreprocessingStep(
            "log₁₀ x",
            "log₁₀",
            "the logarithm to base 10",
            lambda X, _: np.log10(X),
            floor=0,
            inverse=lambda X: 10**X,
        ),
        "log1p": PreprocessingStep(
            "log(1 + x)",
            "log(1 + x)",
            "the transform log(1 + x)",
            lambda X, _: np.log1p(X),
            floor=-1,
            inverse=np.expm1,
        ),
        "absorbance": PreprocessingStep(
            "log₁₀(1/x)",
            "log₁₀(1/x)",
            "conversion to log₁₀(1/x)",
            lambda X, _: -np.log10(X),
            floor=0,
            inverse=lambda X: 10**-X,
        ),
    },
    "baseline": {
        "none": _NONE,
        "polynomial": PreprocessingStep(
            "Polynomial (detrend)",
            "detrended",
            "subtraction of a polynomial baseline of degree {s.baseline_degree}",
            _detrended,
            lambda omega, fitted: _detrended(omega.T, fitted).T,  # a projection is symmetric
        ),
        "asls": PreprocessingStep(
            "Asymmetric least squares",
            "baseline-corrected",
            "baseline correction by asymmetric least squares (penalty {s.baseline_penalty:g})",
            _above_baseline,
        ),
    },
    "scatter": {
        "none": _NONE,
        "snv": PreprocessingStep(
            "SNV",
            "SNV",
            "the standard normal variate (SNV; Barnes et al. 1989)",
            lambda X, _: spectral.snv(X),
        ),
        "msc": PreprocessingStep(
            "MSC",
            "MSC",
            "multiplicative scatter correction (MSC; Geladi et al. 1985) to the training mean",
            lambda X, fitted: spectral.msc(X, fitted.reference),
        ),
    },
    "filter": {
        "none": _NONE,
        "smooth": _filter("Smoothing", "smoothed", "smoothing"),
        "first": _filter("1st derivative", "1st derivative", "a first derivative"),
        "second": _filter("2nd derivative", "2nd derivative", "a second derivative"),
    },
    "scaling": {
        "none": PreprocessingStep(
            "None", "", "", lambda X: (np.zeros(X.shape[1]), np.ones(X.shape[1]))
        ),
        "centre": PreprocessingStep(
            "Centre",
            "centred",
            "centring on the training rows' means",
            lambda X: columns.shift_and_scale(X, power=0),
        ),
        "pareto": PreprocessingStep(
            "Pareto",
            "Pareto-scaled",
            "Pareto scaling with the training rows' means and the square roots of their standard "
            "deviations",
            lambda X: columns.shift_and_scale(X, power=0.5),
        ),
        "z-score": PreprocessingStep(
            "Z-score",
            "z-scored",
            "z-scoring with the training rows' means and standard deviations",
            lambda X: columns.shift_and_scale(X, power=1),
        ),
    },
}
"""By setting, in the order in which they run, and then by its value."""

TRANSFORMS = ("log", "baseline", "scatter", "filter")


def labels(name: str) -> dict[str, str]:
    return {key: step.label for key, step in CHOICES[name].items()}
