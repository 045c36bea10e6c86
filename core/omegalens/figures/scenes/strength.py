"""The live pictures of the strength slider."""

import numpy as np

from omegalens.analysis.mapping.slider import Candidates, RegularizationPath
from omegalens.arrays import Floats
from omegalens.figures.scenes import scene
from omegalens.figures.scenes.feature_axis import feature_marks, feature_scale
from omegalens.figures.scenes.scene import INK, Part, Scene, fixed, framed
from omegalens.figures.theme import BLUE, GREEN, GREY, ORANGE, VERMILION, colour, symbol
from omegalens.validation.quality import SplitScore
from omegalens.wording import number, shortened

_OUTPUT_TOLERANCE = 1e-6  # outputs that move by less, relative to their spread, are unchanged
_NORM_TOLERANCE = 1e-3  # a change of ‖ω‖² that would print as none
_MOST_KEYS = 6


def strength_scene(path: RegularizationPath) -> Scene:
    shown = path.searched or path.candidates
    given = path.mapped.mapping.omega[None, :, : shown.coefficients.shape[2]]
    if path.searched:
        slider = scene.slider("γ", np.zeros(1), 0) | {"labels": ["search"]}
    else:
        name = "Strength" if path.result.priors else "γ"
        slider = scene.slider(name, path.values, path.place, (path.automatic_place, "automatic"))
    panels = [
        coefficient_panel(path, given, "before", f"Before: {path.mapped.fit.description}"),
        _path(path),
        coefficient_panel(path, shown.coefficients, "after", "After regularizing"),
        sample_panel(path, shown),
    ]
    words = _readouts(path, shown), _sentences(path, shown)
    return scene.scene(slider, panels, *words, layout="quad", data=path.mapped.prepared.data.name)


def limits_of(low: Floats, high: Floats) -> Floats:
    margin = np.where(high > low, 0.06 * (high - low), 1.0)
    return np.stack([low - margin, high + margin], axis=-1)


def coefficient_panel(path: RegularizationPath, values: Floats, name: str, title: str) -> Part:
    """`values` (T, F, u). They shrink by orders of magnitude, so each frame has its own scale."""
    mapped = path.mapped
    data, names, outputs = mapped.prepared.data, mapped.column_names, values.shape[2]
    array = fixed if name == "before" else framed
    marks = [
        feature_marks(data, array(values[:, :, k]), colour(k), k, outputs) for k in range(outputs)
    ]
    legend = [scene.key(names[k], colour(k), "dash") for k in range(outputs) if outputs > 1]
    if len(names) > outputs:
        legend.append(scene.key(f"{len(names) - outputs} more, not shown", scene.PAPER))
    limits = limits_of(
        np.minimum(values.min(axis=(1, 2)), 0), np.maximum(values.max(axis=(1, 2)), 0)
    )
    y_axis = scene.scale("Coefficient", array(limits))
    note = f"For the {mapped.prepared.space} data"
    return scene.panel(name, title, feature_scale(data), y_axis, marks, legend, note=note)


def _path(path: RegularizationPath) -> Part:
    mapped, found = path.mapped, path.candidates
    target, x = mapped.prepared.target, scene.log_places(path.values, path.values)
    curves = {
        "norm": (np.sqrt(found.squared_norm / (mapped.mapping.squared_norm or 1.0)), BLUE),
        "reconstruction error": (found.reconstruction, GREEN),
    }
    if target is not None and np.isfinite(found.held_out).all():
        error = (
            1 - found.held_out if target.values is None else found.held_out / target.values.std()
        )
        curves["held-out error"] = (error, VERMILION)
    marks = [
        scene.line(fixed(x), fixed(values), shade, dashed=shade == GREEN)
        for values, shade in curves.values()
    ]
    if not path.searched:
        marks.append(scene.rule(framed(x[:, None]), INK))
    legend = [
        scene.key(name, shade, "dots" if shade == GREEN else "dash")
        for name, (_, shade) in curves.items()
    ]
    top = min(max(1.0, *(values.max() for values, _ in curves.values())), 2.0)
    y_axis = scene.scale("Relative size", fixed([-0.04, 1.05 * top]))
    name = "Strength over the automatic one" if path.result.priors else "Strength γ"
    x_axis = scene.log_scale(f"{name} (logarithmic)", path.values)
    return scene.panel("strength-path", "The cost of a smaller norm", x_axis, y_axis, marks, legend)


def sample_panel(path: RegularizationPath, shown: Candidates) -> Part:
    mapped = path.mapped
    prepared, target, points = mapped.prepared, mapped.prepared.target, shown.shown
    limits = limits_of(points.min(axis=(0, 1)), points.max(axis=(0, 1)))
    marks, title = [], "Mapped samples"
    names, codes = ("training", "held out"), np.isin(path.rows, prepared.test).astype(int)
    shades = [BLUE, ORANGE]
    titles = mapped.column_names[:2] if len(mapped.column_names) > 1 else ("Row", "Output")
    if target is not None and target.values is not None:
        low, high = limits[0] + np.ptp(limits[0]) * np.array([-0.1, 0.1])
        limits[1] = low, high  # so that one extreme prediction does not set the scale
        marks.append(scene.line(fixed([low, high]), fixed([low, high]), GREY, width=1))
        title = "Predicted against measured"
        titles = (f"Measured {shortened(target.name, 24)}", "Predicted")
    elif target is not None:
        names, codes = target.classes, target.codes[path.rows]  # type: ignore[assignment]
        shades = [colour(code) for code in range(len(names))]
    legend = []
    for code in np.unique(codes):
        x, y = np.moveaxis(points[:, codes == code], 2, 0)
        marks.append(
            scene.points(framed(x), framed(y), shades[code], symbol(code), size=5, opacity=0.8)
        )
        legend.append(scene.key(names[code], shades[code], symbol(code)))
    x_axis, y_axis = (scene.scale(titles[k], fixed(limits[k])) for k in (0, 1))
    return scene.panel("predictions", title, x_axis, y_axis, marks, legend[:_MOST_KEYS])


def _format(score: SplitScore, value: float) -> str:
    if score.name == "Accuracy":
        return f"{value:.1%}"
    return number(value if value > 1e-6 * (score.held_out or 0) else 0)


def _readouts(path: RegularizationPath, shown: Candidates) -> list[Part]:
    given = number(path.mapped.mapping.squared_norm)
    norms = [f"{given} → {number(norm)}" for norm in shown.squared_norm]
    changes = [f"{change:.1%}" for change in shown.distance_change]
    help = "How much the distances between mapped training samples have changed."
    return [
        scene.readout(
            "‖ω‖²",
            norms,
            "The sum of the squared coefficients ω, before and after. A larger strength γ damps "
            "more of what the data barely determine.",
        ),
        *quality_readouts(path, shown),
        scene.readout("Distances moved", changes, help),
    ]


def quality_readouts(path: RegularizationPath, shown: Candidates) -> list[Part]:
    scores, readouts = path.mapped.scores(path.mapped.mapping), []
    for score in scores[:1]:
        name = score.name if score.name == "RMSE" else score.name.lower()
        help = "Before and after regularizing."
        if score.name == "Accuracy":
            help += " Each sample gets the class whose mapped mean is nearest."
        for label, before, after in (
            ("Training", score.training, shown.training),
            ("Held-out", score.held_out, shown.held_out),
        ):
            if before is not None:
                values = [f"{_format(score, before)} → {_format(score, v)}" for v in after]
                readouts.append(scene.readout(f"{label} {name}", values, help))
    for r in scores[1:]:
        label, before = ("Training", r.training) if r.held_out is None else ("Held-out", r.held_out)
        values = [
            f"{before:.3f} → {after:.3f}".replace("nan", "none") for after in shown.correlation
        ]
        help = "The correlation of predicted with measured values, before and after regularizing."
        readouts.append(scene.readout(f"{label} r", values, help))
    return readouts


def _sentences(path: RegularizationPath, shown: Candidates) -> list[str]:
    if path.searched:
        return [path.result.searches[0].message]
    given = path.mapped.mapping.squared_norm or 1.0
    before = next(iter(path.mapped.scores(path.mapped.mapping)), None)
    sentences = []
    for value, norm, moved, held_out in zip(
        path.values, shown.squared_norm, shown.reconstruction, shown.held_out, strict=True
    ):
        if path.result.priors and value == 0:
            sentences.append("At strength 0 the mapping is left as it is.")
            continue
        if abs(norm / given - 1) < _NORM_TOLERANCE and not path.result.priors:
            sentences.append(
                "Before and after look the same: this mapping already has the least norm that "
                "gives its training outputs, to within 0.1%. Raise γ to smooth it."
            )
            continue
        outputs = (
            "stay as they were"
            if moved < _OUTPUT_TOLERANCE
            else f"move by {moved:.1%} of their spread"
        )
        sentences.append(
            f"The norm {'falls' if norm < given else 'rises'} to {np.sqrt(norm / given):.1%}, and "
            f"the training outputs {outputs}." + _held_out(before, held_out)
        )
    return sentences


def _held_out(before: SplitScore | None, after: float) -> str:
    if before is None or before.held_out is None:
        return " Nothing is held out to test it."
    change = after - before.held_out
    if abs(change) <= 0.005 * before.held_out:
        return " Held-out samples fare the same."
    better = (change > 0) == (before.name == "Accuracy")
    return f" Held-out samples are predicted {'better' if better else 'worse'}."
