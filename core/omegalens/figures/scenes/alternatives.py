"""The live pictures of the slider that removes Λ's leading directions."""

import numpy as np

from omegalens.analysis.alternatives import Alternatives
from omegalens.analysis.target import require_variation
from omegalens.figures.features import evenly
from omegalens.figures.scenes import scene
from omegalens.figures.scenes.feature_axis import feature_marks, feature_scale, legible
from omegalens.figures.scenes.scene import INK, Part, Scene, fixed, framed
from omegalens.figures.theme import BLUE, GREY, ORANGE, colour, symbol

_MOST_POINTS = 600  # of each side of the split
_MOST_KEYS = 10


def alternatives_scene(found: Alternatives) -> Scene:
    scores = [
        f"{score:.3f}" + ("" if step < found.useful else " (within reach of guessing)")
        for step, score in enumerate(found.scores)
    ]
    help = "The mean share of each class that is right, by models that never saw the sample."
    return scene.scene(
        scene.slider("Directions removed", found.removed[:-1].astype(float), 0),
        [_relevances(found), _scores(found), _projection(found)],
        [scene.readout("Balanced accuracy", scores, help)],
        data=found.prepared.data.name,
    )


def _relevances(found: Alternatives) -> Part:
    overall, title = found.overall_relevances, "Relevance in the leading directions"
    data, shown = legible(found.prepared.data, found.relevances[0] if overall is None else overall)
    if len(shown) < (features := found.relevances.shape[1]):
        title += f" (top {len(shown)} of {features:,})"
    values, slots = found.relevances[:, shown], 1 + (overall is not None)
    marks = [feature_marks(data, framed(values), BLUE, 0, slots)]
    legend = [scene.key("this step", BLUE)]
    if overall is not None:
        marks.append(feature_marks(data, fixed(overall[shown]), ORANGE, 1, slots))
        legend.append(scene.key("all useful steps", ORANGE))
    y_axis = scene.scale("Relevance (share)", fixed([0, 1.05 * values.max()]))
    return scene.panel("step-relevances", title, feature_scale(data), y_axis, marks, legend)


def _scores(found: Alternatives) -> Part:
    x, y = found.removed[:-1].astype(float), found.scores
    ends = fixed([-0.5, x[-1] + 0.5])
    marks = [
        scene.line(ends, fixed([found.chance_limit] * 2), GREY, dashed=True),
        scene.line(fixed(x), fixed(y), BLUE),
        scene.points(framed(x[:, None]), framed(y[:, None]), BLUE, size=11, outline=INK),
    ]
    x_axis = scene.scale("Directions removed", ends, [(k, f"{k:.0f}") for k in x.tolist()])
    y_axis = scene.scale("Balanced accuracy", fixed([min(*y, found.chance_limit) - 0.1, 1.04]))
    legend = [scene.key("reach of guessing", GREY, "dots")]
    return scene.panel("alternatives", "Score out of fold", x_axis, y_axis, marks, legend)


def _projection(found: Alternatives) -> Part:
    prepared, marks = found.prepared, []
    target, is_split = require_variation(prepared.target), len(prepared.test) > 0
    # Even meaningless classes separate on the rows that trained, so held-out ones stand out.
    for side, opacity in ((prepared.train, 0.2 if is_split else 0.75), (prepared.test, 0.9)):
        rows = side[evenly(len(side), _MOST_POINTS)]
        for code in np.unique(target.codes[rows]):
            x, y = np.moveaxis(found.points[:, rows[target.codes[rows] == code]], 2, 0)
            marks.append(
                scene.points(framed(x), framed(y), colour(code), symbol(code), opacity=opacity)
            )
    low, high = found.points.min(axis=1), found.points.max(axis=1)
    margin = np.where(high > low, 0.05 * (high - low), 1.0)
    ends = np.stack([low - margin, high + margin], axis=2)
    x_axis = scene.scale(f"Direction 1 ({prepared.unit})", framed(ends[:, 0]))
    y_axis = scene.scale("Direction 2", framed(ends[:, 1]))
    names = target.classes[:_MOST_KEYS]
    legend = [scene.key(name, colour(code), symbol(code)) for code, name in enumerate(names)]
    title = "Held-out samples (training ones faint)" if is_split else "Training samples"
    return scene.panel("step-projection", title, x_axis, y_axis, marks, legend)
