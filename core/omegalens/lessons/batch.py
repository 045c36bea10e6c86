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
from omegalens.synthetic import BATCHES

_HELD_OUT = "Held-out accuracy"
_SWAPPED = {
    "label": "Batches swapped",
    "help": "Accuracy on new samples, in which each class has its shares of the two batches "
    "swapped. It falls if the model goes by the batch.",
}


def projection(prepared: Prepared) -> Floats:
    """(F, F) removes the batch's direction, unless no class has samples in both batches."""
    batch, identity = _in_second(prepared), np.eye(prepared.X.shape[1])
    assert prepared.target
    classes = np.eye(len(prepared.target.classes))[prepared.target.codes[prepared.train]]
    # Without the classes in the regression, their own difference would be removed too.
    design = np.column_stack([batch, classes])
    slopes, _, rank, _ = np.linalg.lstsq(design, prepared.X_train)
    if rank == np.linalg.matrix_rank(classes):
        return identity
    return identity - np.outer(slopes[0], slopes[0]) / (slopes[0] @ slopes[0])


def adjusted_path(train: Callable[..., ModelPath], prepared: Prepared, plane: Plane) -> ModelPath:
    """Trained without the batch's direction, and drawn over the samples as they were measured."""
    P = projection(prepared)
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
    if removed and np.array_equal(projection(prepared), np.eye(prepared.X.shape[1])):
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
