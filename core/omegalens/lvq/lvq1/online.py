"""Train one matrix LVQ1 model on arrays, with its history."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.lvq.history import History, Recorder
from omegalens.lvq.lvq1.schedule import plan_course
from omegalens.lvq.model import PrototypeModel, canonical_omega
from omegalens.lvq.span import Span
from omegalens.progress import Progress, silent

SNAPSHOTS = 40


@dataclass(frozen=True, eq=False)
class Outcome:
    """A trained model and how it came about. `matrix_time` is the sum of η over all steps."""

    model: PrototypeModel
    history: History
    span: Span
    matrix_time: float


def train_online(
    X: Floats,
    codes: Ints,
    labels: Ints,
    rng: np.random.Generator,
    *,
    mu: float = 0.0,
    progress: Progress = silent,
    **settings: Any,
) -> Outcome:
    """Train on the course that `plan_course` lays out for the same arguments."""
    course = plan_course(X, codes, labels, rng, **settings)
    recorder = Recorder(course.Z, codes, labels)
    marks = course.snapshot_steps(SNAPSHOTS)
    for state in course.run(np.array([float(mu)]), marks, progress):
        recorder.add(state.prototypes[0], state.matrices[0])
    span = course.span
    omega = canonical_omega(state.matrices[0], span.basis)
    model = PrototypeModel(span.points(state.prototypes[0]), labels, omega)
    history = recorder.history(np.array(marks) / len(X), span)
    return Outcome(model, history, span, float(state.matrix_time[0]))
