"""Clusters that were measured in two batches, and what the playground shows of those."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from omegalens.analysis.mu_path.path import ModelPath
from omegalens.analysis.mu_path.plane import Plane
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.arrays import Bools, Floats
from omegalens.figures.scenes import scene
from omegalens.figures.scenes.scene import Scene, fixed
from omegalens.figures.theme import GREY
from omegalens.preprocessing.adjustment import fit_adjustment
from omegalens.synthetic import BATCHES

_HELD_OUT = "Held-out accuracy"
_SWAPPED = {
    "label": "Batches swapped",
    "help": "Accuracy on new samples, in which each class has its shares of the two batches "
    "swapped. It falls if the model goes by the batch.",
}


def _directions(prepared: Prepared) -> Floats:
    """(F, 1) the batch's direction; (F, 0) if no class has samples in both batches."""
    assert prepared.target
    classes = np.eye(len(prepared.target.classes))[prepared.target.codes[prepared.train]]
    batch = _in_second(prepared)[:, None].astype(float)
    return fit_adjustment(prepared.X_train, classes, batch).directions


def adjusted_path(train: Callable[..., ModelPath], prepared: Prepared, plane: Plane) -> ModelPath:
    """Trained without the batch's direction, and drawn over the samples as they were measured."""
    directions = _directions(prepared)
    P = np.eye(len(directions)) - directions @ directions.T
    projected = replace(plane, origin=P @ plane.origin, basis=P @ plane.basis)
    path = train(replace(prepared, X=prepared.X @ P), plane=projected)
    return replace(path, prepared=prepared, plane=plane)


def with_batches(shown: Scene, path: ModelPath, *, removed: bool) -> Scene:
    """With the second batch on grey discs, and the held-out score named for its samples."""
    prepared, (plane, *rest) = path.prepared, shown["panels"]
    x, y = path.plane.coordinates(prepared.X_train[_in_second(prepared)]).T
    regions, *marks = plane["marks"]
    discs = scene.points(fixed(x), fixed(y), GREY, size=13, opacity=0.4)
    note, sentences = "", shown["sentences"]
    if removed and not _directions(prepared).size:
        note = "No class is in both batches, so the batch's direction cannot be found."
    elif removed:
        note = "Drawn as measured. Λ sees them without the batch."
        sentences = [f"The batch is projected out. {sentence}" for sentence in sentences]
    plane = plane | {
        "marks": [regions, discs, *marks],
        "legend": [*plane["legend"], scene.key("second batch", GREY, "circle")],
        "note": f"{plane['note']} {note}".strip(),
    }
    readouts = [
        each | _SWAPPED if each["label"] == _HELD_OUT else each for each in shown["readouts"]
    ]
    return shown | {"panels": [plane, *rest], "readouts": readouts, "sentences": sentences}


def _in_second(prepared: Prepared) -> Bools:
    """For each training row."""
    return prepared.source.metadata["batch"][prepared.rows[prepared.train]] == BATCHES[1]
