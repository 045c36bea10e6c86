"""The live pictures of a μ path."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.path import ModelPath
from omegalens.arrays import Floats
from omegalens.figures.features import evenly
from omegalens.figures.scenes import scene
from omegalens.figures.scenes.feature_axis import feature_marks, feature_scale, legible
from omegalens.figures.scenes.scene import INK, PAPER, Part, Scene, fixed, framed
from omegalens.figures.theme import BLUE, GREY, colour, symbol
from omegalens.lvq.theory import effective_rank
from omegalens.wording import number, shortened

_MOST_POINTS = 1200
_MOST_BARS = 48
_MOST_DIRECTIONS = 20
_MOST_CURVES = 120
_MOST_KEYS = 10
_LANDMARK_GAP = 0.1  # of the slider's length; nearer labels would overlap
_SHARE = "Share of the trace"
_MOST_DECADES = 6
_ROUNDING = 1e-14  # an eigenvalue below this is zero
_STATES = {"nothing": "trained", "rank-one": "cut to rank one", "regularized": "regularized"}
_TERMS = {
    "a prototype": "A prototype stands for its class. A sample gets the class of the nearest one, "
    "which gives the coloured regions. Training moves the prototypes.",
    "Λ": "Λ (lambda) is the matrix of the learned distance, d = xᵀΛx. Its eigenvalues add up to 1 "
    "and say how much each direction counts. When one has it all, Λ has collapsed.",
    "μ": "μ (mu) is the strength of a penalty against collapse. At 0, Λ may keep one direction "
    "alone. At a large μ all directions count the same, as in the Euclidean distance.",
    "the ellipse": "All its points are equally far from the prototype under Λ, so it is narrow in "
    "the direction that counts most. Two parallel lines are a collapsed ellipse.",
    "the matrix C": "C is the scatter of the samples around their nearest prototypes, in which a "
    "misclassified sample counts negative. Λ favours the directions in which C is lowest.",
    "the theory": "The Λ at which training should come to rest, μ(C − κI)⁻¹, with κ such that its "
    "eigenvalues add up to 1. At the Mahalanobis point κ is 0, and Λ is proportional to C⁻¹.",
}
_GMLVQ_C = (
    "For GMLVQ, C is the slope of its cost with respect to Λ. "
    "Λ favours the directions in which C is lowest."
)


def playground_scene(path: ModelPath, current: Frames, replays: Sequence[Frames] = ()) -> Scene:
    """The plane, the eigenvalues and their path, at the μ of `current`.

    `current` is one model, or the snapshots of its training. `replays` are those at other μ.
    """
    frames, place = _with_current(path.frames, current)
    replays = [each for each in (current, *replays) if len(each.mu) > 1]
    shown = Frames.joined([frames, *replays]) if replays else frames
    _, metrics, _ = shown.eigenvalues.shape
    samples, features = len(path.prepared.train), path.prepared.X.shape[1]
    panels = [
        _plane(path, shown),
        _spectrum(path, shown, range(metrics)),
        # No plane can show which of so many features matter.
        _relevances(path, shown, 0)
        if features > samples and metrics == 1
        else _path(path, frames, shown, range(metrics)),
    ]
    firsts = len(frames.mu) + np.cumsum([0, *(len(each.mu) for each in replays)])
    return scene.scene(
        _slider(path, frames, place),
        panels,
        _readouts(path, shown) + _teaching_readouts(path, shown),
        shown.sentences,
        replays=[
            scene.replay(
                int(np.searchsorted(frames.mu, each.mu[-1])), first, _snapshot_labels(path, each)
            )
            for each, first in zip(replays, firsts.tolist(), strict=False)
        ],
        terms=_terms(path),
        data=path.prepared.data.name,
    )


def training_scene(path: ModelPath, current: Frames, metric: int) -> Scene:
    """One metric's relevances, eigenvalues and path, with the model that is in use."""
    frames, place = _with_current(path.frames, current)
    one = range(metric, metric + 1)
    panels = [
        _relevances(path, frames, metric),
        _spectrum(path, frames, one),
        _path(path, frames, frames, one),
    ]
    readouts = _readouts(path, frames)
    if frames.eigenvalues.shape[1] > 1:
        own = [f"{rank:.2f}" for rank in effective_rank(frames.eigenvalues[:, metric])]
        readouts.insert(1, scene.readout("This Λ alone", own, "The shown metric's effective rank."))
    slider = _slider(path, frames, place)
    terms = [term for term in _terms(path) if term["label"] != "the ellipse"]
    name = path.prepared.data.name
    return scene.scene(
        slider, panels, readouts, frames.sentences, logarithmic=True, terms=terms, data=name
    )


def _terms(path: ModelPath) -> list[Part]:
    terms = _TERMS | ({"the matrix C": _GMLVQ_C} if path.settings.algorithm == "gmlvq" else {})
    return [scene.term(label, help) for label, help in terms.items()]


def _snapshot_labels(path: ModelPath, replayed: Frames) -> list[str]:
    """A label for each snapshot. Λ can collapse within the first epoch, so its steps count."""
    if path.settings.algorithm == "gmlvq":
        return [f"iteration {iteration:.0f}" for iteration in replayed.epochs]
    steps = path.trainer.steps_per_epoch
    return [
        f"step {epoch * steps:.0f}" if 0 < epoch < 1 else f"epoch {number(epoch)}"
        for epoch in replayed.epochs.tolist()
    ]


def _with_current(frames: Frames, current: Frames) -> tuple[Frames, int]:
    """The path, and the place of the last of `current`, which is put in if the path lacks it."""
    mu, count = current.mu[-1], len(frames.mu)
    place = int(np.searchsorted(frames.mu, mu))
    if mu in frames.mu:
        return frames, place
    order = np.insert(np.arange(count), place, count + len(current.mu) - 1)
    return Frames.joined([frames, current], order), place


def _slider(path: ModelPath, frames: Frames, place: int) -> Part:
    automatic = np.flatnonzero(frames.mu == path.trainer.automatic_mu).tolist()
    landmarks = [(at, "automatic") for at in automatic]
    if len(path.mahalanobis) == 1 and np.isfinite(path.mahalanobis[0]):
        point = scene.nearest_place(path.mahalanobis[0], frames.mu)
        if all(abs(point - at) > _LANDMARK_GAP * len(frames.mu) for at in automatic):
            landmarks.append((point, "Mahalanobis"))
    return scene.slider("μ", frames.mu, place, *landmarks)


def _percent(shares: Floats) -> list[str]:
    return ["none" if isnan(share) else f"{share:.1%}" for share in shares.tolist()]


def _readouts(path: ModelPath, frames: Frames) -> list[Part]:
    ranks = effective_rank(frames.eigenvalues)
    mean = " (mean)" if ranks.shape[1] > 1 else ""
    readouts = [
        scene.readout(
            "Effective rank",
            [f"{rank:.2f}{mean}" for rank in ranks.mean(axis=1)],
            "How many directions Λ really uses, from 1 (collapsed) to all of them (Euclidean). "
            "It is the exponential of the eigenvalues' entropy.",
        ),
        scene.readout(
            "Training accuracy",
            _percent(frames.training_accuracy),
            "The share of the training samples whose nearest prototype has their class.",
        ),
        scene.readout(
            "Held-out accuracy",
            _percent(frames.held_out_accuracy),
            "The share of samples kept out of training whose nearest prototype has their class.",
        ),
    ]
    # The theory is about LVQ1 as trained. A good GMLVQ model can lie far from it.
    if path.settings.algorithm == "lvq1" and path.postprocessing == "nothing":
        help = "How far the trained Λ is from the theory's, relative to its size. 0 is a match."
        distances = [f"{distance:.3f}" for distance in frames.distance]
        readouts.append(scene.readout("Distance to theory", distances, help))
    return readouts


def _teaching_readouts(path: ModelPath, frames: Frames) -> list[Part]:
    """One more readout: the one that best explains this kind of path."""
    if path.postprocessing == "rank-one":
        values = _percent(frames.held_out_as_trained)
        return [
            scene.readout("Before the cut", values, "Held-out accuracy of the model as trained.")
        ]
    if path.frames.on_data_as_trained.min() < 0.999:
        help = "The share of Λ's trace in directions in which the training samples vary."
        return [scene.readout("Λ on the data", _percent(frames.on_data), help)]
    if path.settings.algorithm == "gmlvq":  # its C is not a scatter matrix
        return []
    lowest = [number(value).replace("-", "−") for value in frames.lowest_c.min(axis=1)]
    return [scene.readout("Lowest eigenvalue of C", lowest, _TERMS["the matrix C"])]


def _metric_colour(path: ModelPath, metric: int) -> str:
    return colour(path.trainer.labels[metric]) if path.frames.eigenvalues.shape[1] > 1 else BLUE


def _plane(path: ModelPath, frames: Frames) -> Part:
    plane, prepared, labels = path.plane, path.prepared, path.trainer.labels
    rows = prepared.train[evenly(len(prepared.train), _MOST_POINTS)]
    points, codes = plane.coordinates(prepared.filled().X[rows]), path.target.codes[rows]
    low, high = points.min(axis=0), points.max(axis=0)
    size = float(np.max(high - low)) or 1.0
    colours, forms = [colour(label) for label in labels], framed(frames.forms)

    marks = [scene.regions(forms, colours)]
    for code in range(len(path.target.classes)):
        x, y = points[codes == code].T
        marks.append(scene.points(fixed(x), fixed(y), colour(code), symbol(code), opacity=0.75))
    # Scaled so that the Euclidean metric draws the same circle in any number of dimensions.
    radius = 0.13 * size / np.sqrt(frames.eigenvalues.shape[2])
    marks.append(scene.ellipses(framed(frames.prototypes), forms, radius, colours))
    for code in range(len(path.target.classes)):
        x, y = np.moveaxis(frames.prototypes[:, labels == code], 2, 0)
        marks.append(
            scene.points(framed(x), framed(y), colour(code), symbol(code), size=16, outline=INK)
        )

    names = path.target.classes[:_MOST_KEYS]
    legend = [scene.key(name, colour(code), symbol(code)) for code, name in enumerate(names)]
    legend.append(scene.key("prototype", GREY, "circle", outline=INK))
    legend.append(scene.key("equal distance", PAPER, "circle", outline=GREY))
    x_axis, y_axis = (
        scene.scale(
            f"{shortened(name, 30)} ({prepared.unit})",
            fixed([low[k] - 0.05 * size, high[k] + 0.05 * size]),
        )
        for k, name in enumerate(plane.names)
    )
    title = "Samples and decision regions"
    if path.postprocessing != "nothing":
        title = f"Samples, with Λ {_STATES[path.postprocessing]}"
    return scene.panel(
        "plane", title, x_axis, y_axis, marks, legend, equal=True, note=plane.description
    )


def _spectrum(path: ModelPath, frames: Frames, metrics: range) -> Part:
    rank = frames.eigenvalues.shape[2]
    count = min(rank, max(2, min(_MOST_DIRECTIONS, _MOST_BARS // len(metrics))))
    numbers, width = np.arange(1.0, count + 1), 0.8 / len(metrics)
    marks = []
    for slot, metric in enumerate(metrics):
        x = fixed(numbers - 0.4 + width * (slot + 0.5))
        trained, theory = (
            framed(v[:, metric, :count]) for v in (frames.eigenvalues, frames.theory)
        )
        marks.append(scene.bars(x, trained, _metric_colour(path, metric), 0.92 * width))
        size = 9 if count * len(metrics) < 25 else 5
        marks.append(scene.points(x, theory, PAPER, "diamond", size=size, outline=INK))
    x_axis = scene.scale(
        "Eigendirection" + ("" if count == rank else f" (first {count} of {rank})"),
        fixed([0.4, count + 0.6]),
        [(number, f"{number:.0f}") for number in numbers.tolist()],
    )
    several, state = len(metrics) > 1, _STATES[path.postprocessing]
    legend = [
        scene.key(f"{state}, each Λ", GREY)
        if several
        else scene.key(state, _metric_colour(path, metrics[0])),
        scene.key(
            "theory" if state == "trained" else "theory of the trained Λ",
            PAPER,
            "diamond",
            outline=INK,
        ),
    ]
    return scene.panel(
        "spectrum",
        "Eigenvalues of Λ",
        x_axis,
        _eigenvalue_scale(path),
        marks,
        legend,
    )


def _path(path: ModelPath, frames: Frames, shown: Frames, metrics: range) -> Part:
    """The curves of `frames`, under a cursor that follows `shown`."""
    grid = frames.mu
    x, now = scene.log_places(grid, grid), scene.log_places(shown.mu, grid)[:, None]
    count = min(frames.eigenvalues.shape[2], max(2, _MOST_CURVES // len(metrics)))
    marks, moving = [], [scene.rule(framed(now), INK)]
    for metric in metrics:
        shade, values = _metric_colour(path, metric), frames.eigenvalues[:, metric, :count].T
        gapped = np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan)
        marks.append(
            scene.line(fixed(np.tile([*x, np.nan], count)), fixed(gapped), shade, width=1.6)
        )
        dots = shown.eigenvalues[:, metric, : min(count, 6)]
        across = np.broadcast_to(now, dots.shape)
        moving.append(scene.points(framed(across), framed(dots), shade, size=8))
    legend = [scene.key("this μ", INK, "dash")]
    points = path.mahalanobis[metrics]
    for place in scene.log_places(points[np.isfinite(points)], grid):
        marks.append(scene.rule(fixed([place]), INK, dashed=True))
    if np.isfinite(points).any():
        legend.append(scene.key("Mahalanobis point", INK, "dots"))
    marks += moving
    x_axis = scene.log_scale("μ (logarithmic)", grid)
    return scene.panel(
        "path",
        f"Eigenvalues against μ, {_STATES[path.postprocessing]}",
        x_axis,
        _eigenvalue_scale(path),
        marks,
        legend,
    )


def _relevances(path: ModelPath, frames: Frames, metric: int) -> Part:
    title = f"Relevance of the {path.prepared.space} features"
    if path.postprocessing != "nothing":
        title = f"Relevances, {_STATES[path.postprocessing]}"
    # Chosen over the whole path, or the bars would change places as the slider is released.
    data, shown = legible(path.prepared.data, path.frames.relevances[:, metric].mean(axis=0))
    if len(shown) < (features := frames.relevances.shape[2]):
        title += f" (top {len(shown)} of {features:,} over all μ)"
    values = frames.relevances[:, metric, shown]
    marks = [feature_marks(data, framed(values), _metric_colour(path, metric))]
    y_axis = scene.scale("Diagonal of Λ (share)", fixed([0, 1.05 * values.max()]))
    return scene.panel("relevances", title, feature_scale(data), y_axis, marks)


def _eigenvalue_scale(path: ModelPath) -> Part:
    """The same at every μ: a linear axis, and a logarithmic one to switch to."""
    frames = path.frames
    linear = share_scale(float(max(frames.eigenvalues.max(), frames.theory.max())))
    drawn = frames.eigenvalues[..., :_MOST_DIRECTIONS]
    smallest = drawn[drawn > _ROUNDING].min()
    decades = int(np.clip(np.ceil(-np.log10(smallest / 2)), 2, _MOST_DECADES))
    powers = range(0, -decades - 1, -1 if decades < 4 else -2)
    ticks = [(10.0**power, number(10.0**power)) for power in powers]
    limits = fixed([10.0**-decades, 10 ** (0.06 * decades)])
    return linear | {"logarithmic": scene.scale(f"{_SHARE} (log)", limits, ticks)}


def share_scale(largest: float = 1.0) -> Part:
    """From 0 to 1, unless no eigenvalue comes near that at any μ."""
    top = next(top for top in (0.1, 0.2, 0.5, 1.0) if top >= min(1.1 * largest, 1.0))
    ticks = [(share, f"{share:g}") for share in (0, top / 2, top)]
    return scene.scale(_SHARE, fixed([-0.04 * top, 1.06 * top]), ticks)
