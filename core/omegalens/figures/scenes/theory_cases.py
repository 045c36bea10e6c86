"""The small worked cases behind the figures of the Theory page."""

from dataclasses import dataclass

import numpy as np

from omegalens import synthetic
from omegalens.arrays import Floats
from omegalens.dataset import Dataset
from omegalens.linear.least_squares import pseudoinverse
from omegalens.lvq.theory import distance_to_theory, stationary_spectrum
from omegalens.posterior.sensitivities import sensitivity
from omegalens.posterior.shrinkage import Shrinkage

_ETA, _STEPS = 0.01, 601


def averaged_errors(c: Floats, mus: Floats, factor: float) -> Floats:
    """The distance to theory, (len(mus), steps), along Ω ← Ω − ηCΩ + factor · μΩ⁻ᵀ.

    `factor` is in units of η: +1 is Biehl eq. 21. In C's eigenbasis Ω stays diagonal.
    """
    theory = np.array([stationary_spectrum(c, mu) for mu in mus])
    omega = np.full(theory.shape, len(c) ** -0.5)
    diagonals = np.empty((len(mus), _STEPS, len(c)))
    for step in range(_STEPS):
        diagonals[:, step] = omega**2
        with np.errstate(all="ignore"):  # as printed, the rule can make Ω singular
            omega = omega - _ETA * c * omega + factor * _ETA * mus[:, None] / omega
            omega /= np.linalg.norm(omega, axis=1, keepdims=True)
    return distance_to_theory(diagonals[..., None], theory[:, None, :, None])


def rule_variants(c: Floats, mus: Floats) -> dict[str, Floats]:
    """`averaged_errors` with the last term correct, as printed, and with only its sign fixed."""
    factors = {"+ημ": 1.0, "−μ, as printed": -1 / _ETA, "+μ": 1 / _ETA}
    return {name: averaged_errors(c, mus, factor) for name, factor in factors.items()}


@dataclass(frozen=True, eq=False)
class SpectraCase:
    """A pseudoinverse fit to 30 noisy spectra, at each strength and at each power."""

    data: Dataset
    strengths: Floats
    coefficients: Floats
    powers: Floats
    sensitivities: Floats


def spectra_case() -> SpectraCase:
    data = synthetic.spectra(samples=30, channels=120, noise=0.03)
    fit = pseudoinverse(data.X, np.asarray(data.y, dtype=np.float64)[:, None])
    # Noise outside the span of the data, as an unregularized search would leave it.
    noise = np.random.default_rng(0).normal(size=fit.omega.shape) * np.abs(fit.omega).max() / 2
    omega = fit.omega + noise - Shrinkage(data.X, noise).omega_at(0.0)
    shrinkage = Shrinkage(data.X, omega)
    strengths, powers = shrinkage.strengths(40, shrinkage.automatic_strength()), np.arange(1, 9) / 4
    smooth = shrinkage.omega_at(shrinkage.automatic_strength())
    coefficients = [omega, *(shrinkage.omega_at(strength) for strength in strengths)]
    scores = [sensitivity(data.X, smooth, p) for p in powers]
    return SpectraCase(data, strengths, np.array(coefficients)[..., 0], powers, np.array(scores))
