"""A regularized mapping, with what turns its outputs into a measurement or a class."""

from dataclasses import dataclass

import numpy as np

from omegalens.analysis.mapping.mapped import MappingResult
from omegalens.arrays import Floats, Labels
from omegalens.linear.least_squares import pseudoinverse
from omegalens.mapping import LinearMap
from omegalens.preprocessing.fitted import Preprocessing
from omegalens.validation.quality import nearest_mean_rule

_SHOWN_OUTPUTS = 3


@dataclass(frozen=True, eq=False)
class Projector:
    """`readout` turns the mapping's outputs into the target, or into class scores."""

    preprocessing: Preprocessing
    mapping: LinearMap
    target_name: str | None
    readout: LinearMap | None
    classes: tuple[str, ...]
    shown_outputs: int | None = None
    """How many of the leading outputs a table of predictions has; None for all."""

    @property
    def measurement(self) -> str | None:
        """The title of the column of predicted values, if it predicts a measurement."""
        is_measured = self.target_name is not None and not self.classes
        return f"predicted {self.target_name}" if is_measured else None

    @property
    def export_space(self) -> str:
        """The data that its exported coefficients apply to."""
        steps = self.preprocessing.steps
        return "raw" if steps.is_linear else steps.space

    def values(self, X: Floats) -> Floats:
        """(n,) the predicted measurement."""
        return self.columns(X)[self.measurement or ""]

    def columns(self, X: Floats) -> dict[str, Labels]:
        outputs = self.mapping.project(self.preprocessing.apply(X, fill=True))
        shown = outputs.T[: self.shown_outputs]
        projected = {f"output {k + 1}": column for k, column in enumerate(shown)}
        if self.target_name is None:
            return projected
        scores = outputs if self.readout is None else self.readout.project(outputs)
        if self.measurement is None:
            found = np.array(self.classes)[scores.argmax(axis=1)]
            return {"class by the mapping": found} | projected
        return {self.measurement: scores[:, 0]} | ({} if self.readout is None else projected)


def projector_of(mapped: MappingResult, mapping: LinearMap) -> Projector:
    prepared, target = mapped.prepared, mapped.prepared.target
    outputs, readout, classes = mapping.project(prepared.X_train), None, []
    if target is not None and target.values is None:
        present, readout = nearest_mean_rule(outputs, target.codes[prepared.train])
        classes = [target.classes[code] for code in present]
    elif target is not None and target.values is not None and not mapped.predicts_target:
        readout = pseudoinverse(outputs, target.values[prepared.train, None])
    name = None if target is None else target.name
    shown = None if target is None else _SHOWN_OUTPUTS  # without a target they are the result
    return Projector(prepared.preprocessing, mapping, name, readout, tuple(classes), shown)
