"""The small live figures of the Theory page. They show theory alone; nothing is trained."""

import numpy as np

from omegalens.arrays import Floats
from omegalens.figures.scenes import scene
from omegalens.figures.scenes.feature_axis import feature_marks, feature_scale
from omegalens.figures.scenes.mu import share_scale
from omegalens.figures.scenes.scene import INK, Scene, fixed, framed
from omegalens.figures.scenes.theory_cases import SpectraCase, rule_variants
from omegalens.figures.theme import BLUE, GREY, colour
from omegalens.lvq import theory
from omegalens.wording import number

_MUS = np.array([0.0, *(float(f"{mu:.3g}") for mu in np.geomspace(0.003, 30, 49))])


def stationary(c: Floats) -> Scene:
    """Λ's spectrum against μ, for a C with the ascending eigenvalues `c`."""
    spectra = np.array([theory.stationary_spectrum(c, mu) for mu in _MUS])
    expansion = np.array([theory.small_mu_spectrum(c, mu) for mu in _MUS])
    expansion[expansion[:, 0] < 0.3] = np.nan
    x = scene.log_places(_MUS, _MUS)
    marks = [scene.rule(framed(x[:, None]), INK)]
    for k in range(len(c)):
        marks += [
            scene.line(fixed(x), fixed(spectra[:, k]), colour(k)),
            scene.line(fixed(x), fixed(expansion[:, k]), colour(k), dashed=True, width=1),
            scene.points(framed(x[:, None]), framed(spectra[:, [k]]), colour(k), size=9),
        ]
    legend = [scene.key(f"c = {value:g}", colour(k), "dash") for k, value in enumerate(c)]
    legend.append(scene.key("small-μ expansion", GREY, "dots"))
    landmarks = []
    if point := theory.mahalanobis_point(c):
        landmarks.append((scene.nearest_place(point, _MUS), "Mahalanobis"))
    x_axis = scene.log_scale("μ (logarithmic)", _MUS)
    panel = scene.panel("theory", "Theory at a fixed C", x_axis, share_scale(), marks, legend)
    ranks = [f"{rank:.2f}" for rank in theory.effective_rank(spectra)]
    readouts = [
        scene.readout("Effective rank", ranks, "The exponential of the eigenvalues' entropy."),
        scene.readout("κ", [f"{theory.kappa(c, mu):.3f}" for mu in _MUS], "It makes the trace 1."),
    ]
    return scene.scene(scene.slider("μ", _MUS, 20, *landmarks), [panel], readouts, layout="row")


def misprint(c: Floats) -> Scene:
    """Which form of the update's last term arrives at the stationary Λ."""
    mus = _MUS[1:37:2]
    variants = rule_variants(c, mus)
    marks, legend, readouts = [], [], []
    for k, (name, all_errors) in enumerate(variants.items()):
        steps, errors = np.arange(all_errors.shape[1])[::5], all_errors[:, ::5]
        marks.append(scene.line(fixed(steps), framed(errors), colour(k)))
        legend.append(scene.key(name, colour(k), "dash"))
        values = [
            f"{error:.3f}" if np.isfinite(error) else "breaks down" for error in errors[:, -1]
        ]
        readouts.append(scene.readout(f"{name}:", values, "The distance after the last step."))
    x_axis = scene.scale("Averaged steps", fixed([0, steps[-1]]))
    y_axis = scene.scale("Distance to theory (relative)", fixed([-0.03, 1.5]))
    panel = scene.panel("misprint", "Three readings of the rule", x_axis, y_axis, marks, legend)
    return scene.scene(scene.slider("μ", mus, 9), [panel], readouts, layout="row")


def shrinkage(case: SpectraCase) -> Scene:
    given, shrunk = case.coefficients[0], case.coefficients[1:]
    marks = [
        feature_marks(case.data, fixed(given), GREY) | {"width": 1, "opacity": 0.6},
        feature_marks(case.data, framed(shrunk), BLUE),
    ]
    legend = [scene.key("as given", GREY, "dash"), scene.key("regularized", BLUE, "dash")]
    y_axis = scene.scale("Coefficient (per absorbance)", fixed([given.min(), given.max()]))
    panel = scene.panel(
        "shrinkage", "Coefficients", feature_scale(case.data), y_axis, marks, legend
    )
    norms = [number(norm) for norm in np.sum(shrunk**2, axis=1)]
    readouts = [scene.readout("‖ω‖²", norms, "The sum of the squared coefficients.")]
    return scene.scene(scene.slider("γ", case.strengths, 20), [panel], readouts, layout="row")


def sensitivity(case: SpectraCase) -> Scene:
    relative = case.sensitivities / case.sensitivities.max(axis=1, keepdims=True)
    marks = [feature_marks(case.data, framed(relative), BLUE)]
    y_axis = scene.scale("Share of the largest score", fixed([-0.03, 1.05]))
    panel = scene.panel("sensitivity", "Sensitivity", feature_scale(case.data), y_axis, marks)
    ties = [str(count) for count in np.sum(relative == 0, axis=1)]
    readouts = [scene.readout("Channels tied at zero", ties, "Holding them out changes nothing.")]
    return scene.scene(scene.slider("p", case.powers, 1), [panel], readouts, layout="row")
