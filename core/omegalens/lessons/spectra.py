"""The lessons on posterior regularization: linear models of spectra with planted bands."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from omegalens import synthetic
from omegalens.arrays import Bools, Floats
from omegalens.dataset import Dataset, positions
from omegalens.figures.scenes import scene
from omegalens.figures.scenes.feature_axis import feature_marks, feature_scale
from omegalens.figures.scenes.scene import INK, Part, Scene, fixed, framed
from omegalens.figures.scenes.strength import limits_of
from omegalens.figures.theme import BLUE, GREEN, GREY, ORANGE, VERMILION, colour, symbol
from omegalens.posterior.sensitivities import sensitivity
from omegalens.posterior.shrinkage import Shrinkage
from omegalens.wording import number

_TRAINING, _NEW, _CHANNELS, _NOISE = 40, 40, 120, 0.02
_SLIDER_STEPS, _MOST_MARKED = 41, 12
_MAX_ADDED_NORM = 8.0  # the norm of what is added, over that of the shortest fit
_START_NORM = 4.0  # of a random start, over that of the shortest fit
_RIDGE = 0.01  # keeps a fit near its start, as stopping early would
_BANDS = np.array([(mid - 2 * sd, mid + 2 * sd) for mid, sd in synthetic.PLANTED_BANDS])
_TERMS = {
    "a channel": "One wavelength of the spectrum. Here there are more channels than spectra.",
    "a coefficient": "The model multiplies each channel by its coefficient ω, and adds them up to "
    "predict the concentration.",
    "regularizing": "Posterior regularization takes a fitted model, and removes the part of its "
    "coefficients that the training spectra do not fix. It needs no new fit.",
    "γ": "γ (gamma) is the strength of regularizing. At 0 the training predictions stay as they "
    "are. More also damps the directions in which the spectra barely vary.",
    "sensitivity": "How much the gradient of the distances between the mapped spectra changes "
    "when one channel is held out. Here they are squared distances, p = 1.",
}
_ERROR = "The root mean squared error of the predicted concentration, which runs from 0 to 1, for "


@dataclass(frozen=True, eq=False)
class SpectraProblem:
    """Spectra `X` and concentrations `y`, centred on the training rows, which come first."""

    data: Dataset
    X: Floats
    y: Floats
    mean: float
    shortest: Floats
    """(F,) the coefficients of least norm that fit the training rows exactly."""
    random: Floats
    """(F, 3) directions, each as long as `shortest`."""

    def errors(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The RMSE of each of `coefficients` (..., F), on the training and on the new spectra."""
        squares = (coefficients @ self.X.T - self.y) ** 2
        training, new = (np.sqrt(part.mean(axis=-1)) for part in np.split(squares, [_TRAINING], -1))
        return training, new

    def fits(self) -> Floats:
        """(F, 3) fits from random starts, each as near to its start as the data allow."""
        X, starts = self.X[:_TRAINING], _START_NORM * self.random
        gram = X @ X.T + _RIDGE * np.eye(_TRAINING)
        return starts + X.T @ np.linalg.solve(gram, self.y[:_TRAINING, None] - X @ starts)

    def planted(self) -> Bools:
        """(F,) which channels lie in a planted band."""
        axis = positions(self.data)
        return np.sum((_BANDS[:, :1] <= axis) & (axis <= _BANDS[:, 1:]), axis=0) > 0


def problem_for(seed: int) -> SpectraProblem:
    data = synthetic.spectra(samples=_TRAINING + _NEW, channels=_CHANNELS, noise=_NOISE, seed=seed)
    values = np.asarray(data.y, dtype=np.float64)
    mean = float(values[:_TRAINING].mean())
    X, y = data.X - data.X[:_TRAINING].mean(axis=0), values - mean
    shortest = np.linalg.lstsq(X[:_TRAINING], y[:_TRAINING], rcond=1e-10)[0]
    random = np.random.default_rng(seed).normal(size=(_CHANNELS, 3))
    random *= np.linalg.norm(shortest) / np.linalg.norm(random, axis=0)
    return SpectraProblem(data, X, y, mean, shortest, random)


def same_fit(problem: SpectraProblem) -> Scene:
    free = Shrinkage(problem.X[:_TRAINING], problem.random).undetermined_part(problem.random)[:, 0]
    amounts = np.linspace(0, _MAX_ADDED_NORM, _SLIDER_STEPS)
    added = np.outer(amounts, free) * np.linalg.norm(problem.shortest) / np.linalg.norm(free)
    coefficients = problem.shortest + added
    marks = [
        feature_marks(problem.data, framed(coefficients), BLUE),
        feature_marks(problem.data, fixed(problem.shortest), GREY),
    ]
    legend = [scene.key("this model", BLUE, "dash"), scene.key("the shortest fit", GREY, "dash")]
    limits = fixed(limits_of(coefficients.min(), coefficients.max()))
    predicted = coefficients @ problem.X.T + problem.mean
    points = [
        (slice(None, _TRAINING), "training spectra", GREEN, predicted),
        (slice(_TRAINING, None), "new spectra", ORANGE, predicted),
    ]
    panels = [_coefficients(problem, marks, legend, limits), _predictions(problem, points)]
    moved = np.abs(added @ problem.X.T)
    sentences = [
        f"With coefficients {amount:.1f} times as long added to the shortest fit, predictions move "
        f"by at most {m[:_TRAINING].max():.3f} in training, and {m[_TRAINING:].max():.3f} for new "
        "spectra."
        for amount, m in zip(amounts, moved, strict=True)
    ]
    sentences[0] = "This is the shortest of all coefficients that fit the training spectra exactly."
    labels = [f"{amount:.1f} ×" for amount in amounts]
    help = "The length of the coefficient vector ω."
    lengths = [f"{length:.2f}" for length in np.linalg.norm(coefficients, axis=1)]
    readouts = [scene.readout("‖ω‖", lengths, help), *_errors(*problem.errors(coefficients))]
    return _scene(_slider("Added", labels), panels, readouts, sentences, 2)


def together(problem: SpectraProblem) -> Scene:
    fits = problem.fits()
    shrinkage = Shrinkage(problem.X[:_TRAINING], fits)
    automatic = shrinkage.automatic_strength()
    strengths = np.unique([*shrinkage.strengths(_SLIDER_STEPS - 2, automatic), automatic])
    coefficients = np.array([fits.T, *(shrinkage.omega_at(each).T for each in strengths)])
    names = [f"fit {k + 1}" for k in range(fits.shape[1])]
    marks = [feature_marks(problem.data, framed(coefficients[:, k]), colour(k)) for k in range(3)]
    legend = [scene.key(name, colour(k), "dash") for k, name in enumerate(names)]
    # They shrink many times over, so each frame has its own scale.
    limits = framed(limits_of(coefficients.min(axis=(1, 2)), coefficients.max(axis=(1, 2))))
    predicted = coefficients @ problem.X.T + problem.mean
    points = [(slice(_TRAINING, None), n, colour(k), predicted[:, k]) for k, n in enumerate(names)]
    panels = [
        _coefficients(problem, marks, legend, limits),
        _predictions(problem, points) | {"title": "Predictions for new spectra"},
    ]
    spread = coefficients - coefficients.mean(axis=1, keepdims=True)
    apart = np.sqrt(np.sum(spread**2, axis=(1, 2)) / np.sum(coefficients**2, axis=(1, 2)))
    training, new = (errors.mean(axis=1) for errors in problem.errors(coefficients))
    sentences = [
        f"{'Regularized' if place else 'As fitted'}, the three differ by {share:.1%} of their "
        f"size, and miss new spectra by {error:.3f} on average."
        for place, (share, error) in enumerate(zip(apart, new, strict=True))
    ]
    help = "How far the fits' coefficients lie from their mean, as a share of their size."
    readouts = [scene.readout("Disagreement", [f"{share:.1%}" for share in apart], help)]
    landmark = (1 + int(np.searchsorted(strengths, automatic)), "automatic")
    slider = _slider("γ", ["off", *map(number, strengths)], landmark)
    return _scene(slider, panels, readouts + _errors(training, new), sentences, 4)


def importance(problem: SpectraProblem) -> Scene:
    X, given = problem.X[:_TRAINING], problem.fits()[:, :1]
    shrinkage = Shrinkage(X, given)
    # At p = ½, one output's score counts only swaps in the samples' order, and most channels tie.
    scores = {
        "Size of each coefficient, as fitted": np.abs(given[:, 0]),
        "Sensitivity, after regularizing": sensitivity(X, shrinkage.regularized().omega, p=1),
    }
    counts, planted = np.arange(1, _MOST_MARKED + 1), problem.planted()
    panels, hits = [], []
    for name, (title, values) in zip(("size", "sensitivity"), scores.items(), strict=True):
        best = np.argsort(-values)[:_MOST_MARKED]
        hits.append(np.cumsum(planted[best]))
        relative = values / values.max()
        marked = np.where(counts <= counts[:, None], relative[best], np.nan)
        marks = [
            scene.spans(fixed(_BANDS), ORANGE),
            feature_marks(problem.data, fixed(relative), BLUE),
            scene.points(
                fixed(positions(problem.data)[best]), framed(marked), VERMILION, outline=INK
            )
            | {"size": 9},
        ]
        legend = [scene.key("planted band", ORANGE), scene.key("marked", VERMILION, "circle", INK)]
        y_axis = scene.scale("Share of the largest", fixed([0, 1.08]))
        panels.append(scene.panel(name, title, feature_scale(problem.data), y_axis, marks, legend))
    help = (
        "How many of the marked channels lie in a planted band. "
        f"The bands hold {planted.sum()} of the {_CHANNELS} channels."
    )
    readouts = [
        scene.readout(label, [f"{h} of {n}" for h, n in zip(found, counts, strict=True)], help)
        for label, found in zip(("In a band, by size", "By sensitivity"), hits, strict=True)
    ]
    sentences = [
        f"Of the top {n} by size, the planted bands hold {by_size}. "
        f"Of the top {n} by sensitivity, they hold {by_score}."
        for n, by_size, by_score in zip(counts, *hits, strict=True)
    ]
    return _scene(_slider("Marked", [str(n) for n in counts]), panels, readouts, sentences, 5)


@lru_cache(maxsize=32)
def spectra_scene(lesson: str, seed: int) -> Scene:
    draw = {"same-fit": same_fit, "together": together, "importance": importance}[lesson]
    return draw(problem_for(seed))


def _slider(name: str, labels: list[str], *landmarks: tuple[int, str]) -> Part:
    places = np.arange(len(labels), dtype=float)
    return scene.slider(name, places, 0, *landmarks) | {"labels": labels}


def _scene(
    slider: Part, panels: list[Part], readouts: list[Part], sentences: list[str], terms: int
) -> Scene:
    """`terms` is how many entries of `_TERMS` are explained, from the first on."""
    explained = [scene.term(label, help) for label, help in _TERMS.items()][:terms]
    return scene.scene(slider, panels, readouts, sentences, layout="row", terms=explained)


def _errors(training: Floats, new: Floats) -> list[Part]:
    return [
        scene.readout(label, [f"{error:.3f}" for error in errors], _ERROR + rows)
        for label, errors, rows in (
            ("Training RMSE", training, f"the {_TRAINING} spectra that were fitted."),
            ("Held-out RMSE", new, f"{_NEW} new spectra."),
        )
    ]


def _coefficients(
    problem: SpectraProblem, marks: list[Part], legend: list[Part], limits: Part
) -> Part:
    y_axis = scene.scale("ω (per absorbance)", limits)
    x_axis = feature_scale(problem.data)
    return scene.panel("coefficients", "Coefficients", x_axis, y_axis, marks, legend)


def _predictions(problem: SpectraProblem, series: list[tuple[slice, str, str, Floats]]) -> Part:
    """Each series has its rows, name and colour, and the predictions (T, n) for all rows."""
    marks, legend = [scene.line(fixed([0, 1]), fixed([0, 1]), GREY, width=1)], []
    for k, (rows, name, shade, predicted) in enumerate(series):
        measured = fixed(problem.y[rows] + problem.mean)
        marks.append(scene.points(measured, framed(predicted[:, rows]), shade, symbol(k)))
        legend.append(scene.key(name, shade, symbol(k)))
    x_axis = scene.scale("Measured concentration", fixed([-0.05, 1.05]))
    y_axis = scene.scale("Predicted concentration", fixed([-0.3, 1.3]))
    return scene.panel("predictions", "Predictions", x_axis, y_axis, marks, legend)
