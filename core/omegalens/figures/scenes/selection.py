"""The live pictures of the slider that keeps more or fewer channels."""

import numpy as np

from omegalens.analysis.mapping.slider import RegularizationPath
from omegalens.dataset import positions
from omegalens.figures.scenes import scene
from omegalens.figures.scenes.feature_axis import feature_marks, feature_scale
from omegalens.figures.scenes.scene import INK, Part, Scene, fixed, framed
from omegalens.figures.scenes.strength import (
    coefficient_panel,
    limits_of,
    quality_readouts,
    sample_panel,
)
from omegalens.figures.theme import BLUE, GREY, ORANGE, VERMILION
from omegalens.wording import counted


def selection_scene(path: RegularizationPath) -> Scene:
    shown, features = path.candidates, path.mapped.prepared.X.shape[1]
    counts = [int(np.diff(bands).sum()) for bands in path.bands]
    slider = scene.slider("Keep", path.values, path.place, (path.automatic_place, "automatic"))
    slider["labels"] = [f"{count / features:.{int(10 * count < features)}%}" for count in counts]
    panels = [
        _kept(path),
        _error(path),
        coefficient_panel(path, shown.coefficients, "after", "Coefficients of the small model"),
        sample_panel(path, shown),
    ]
    label = "Features" if path.noun == "feature" else "Channels"
    kept = scene.readout(label, [f"{n} of {features}" for n in counts], "Those that it uses.")
    readouts = [kept, *quality_readouts(path, shown)]
    name = path.mapped.prepared.data.name
    return scene.scene(slider, panels, readouts, _sentences(path), layout="quad", data=name)


def _kept(path: RegularizationPath) -> Part:
    """The channels in use, shaded over the mean spectrum or over each feature's frequency."""
    prepared, at = path.mapped.prepared, positions(path.mapped.prepared.data)
    values, name = path.frequency, "Share of fits"
    if prepared.gaps is not None:
        values = prepared.mean_spectrum
        name = f"Mean ({prepared.data.value_unit or 'data units'})"
    half = np.median(np.diff(at)) / 2 if len(at) > 1 else 0.5
    ends = np.full((len(path.bands), max(*map(len, path.bands), 1), 2), np.nan)
    for frame, bands in zip(ends, path.bands, strict=True):
        frame[: len(bands)] = at[bands - np.array([0, 1], dtype=np.intp)] + [-half, half]
    curve = feature_marks(prepared.data, fixed(values), INK if prepared.gaps is not None else BLUE)
    low = values.min() if prepared.gaps is not None else 0.0
    y_axis = scene.scale(name, fixed(limits_of(np.array(low), np.array(values.max()))))
    marks = [scene.spans(framed(ends), ORANGE), curve]
    title = f"The {path.noun}s that are kept"
    return scene.panel("kept", title, feature_scale(prepared.data), y_axis, marks)


def _error(path: RegularizationPath) -> Part:
    found, x, whole = path.candidates, 100 * path.values, path.whole
    name, values, reference = "Output error (share of spread)", found.reconstruction, 0.0
    if whole is not None:
        is_tested = whole.held_out is not None
        name = f"{'Held-out' if is_tested else 'Training'} {_measure(whole.name)}"
        values = found.held_out if is_tested else found.training
        reference = whole.training if whole.held_out is None else whole.held_out
    ends = np.array([0.0, x[-1]])
    marks = [
        scene.line(fixed(ends), fixed([reference] * 2), GREY, dashed=True),
        scene.line(fixed(x), fixed(values), VERMILION),
        scene.rule(framed(x[:, None]), INK),
    ]
    legend = [scene.key("small model", VERMILION, "dash"), scene.key("all kept", GREY, "dots")]
    top = min(values.max(), 3 * max(reference, values[path.automatic_place]))
    y_axis = scene.scale(name, fixed([0, 1.08 * max(top, reference) or 1]))
    x_axis = scene.scale("Kept (%)", fixed(ends * 1.02))
    return scene.panel("error-path", "The cost of keeping fewer", x_axis, y_axis, marks, legend)


def _measure(name: str) -> str:
    return name if name == "RMSE" else name.lower()


def _sentences(path: RegularizationPath) -> list[str]:
    found, whole, sentences = path.candidates, path.whole, []
    for frame, bands in enumerate(path.bands):
        outputs = f"the training outputs move by {found.reconstruction[frame]:.1%} of their spread"
        sentence = f"On {counted(len(bands), path.noun)}, {outputs}."
        if whole is not None and whole.held_out is not None:
            form = ".1%" if whole.name == "Accuracy" else ".3g"
            sentence += (
                f" Held-out {_measure(whole.name)} is {found.held_out[frame]:{form}}, against "
                f"{whole.held_out:{form}} for the regularized mapping with all kept."
            )
        elif whole is not None:
            sentence += " Nothing is held out to test it."
        sentences.append(sentence)
    return sentences
