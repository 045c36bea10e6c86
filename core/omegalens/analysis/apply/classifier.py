"""A trained LVQ model with its preprocessing, for new samples."""

from dataclasses import dataclass

import numpy as np

from omegalens.analysis.classify.decision import class_scores
from omegalens.arrays import Floats, Labels
from omegalens.lvq.model import PrototypeModel
from omegalens.lvq.probability import probabilities
from omegalens.preprocessing.fitted import Preprocessing

_MOST_DIRECTIONS = 3


@dataclass(frozen=True, eq=False)
class Classifier:
    preprocessing: Preprocessing
    model: PrototypeModel
    classes: tuple[str, ...]
    warning: str | None = None
    inverse_temperature: float | None = None
    """Of the probabilities, if they have been calibrated out of fold."""
    is_panel: bool = False
    """Whether the features that it keeps are single markers, and not ranges of an axis."""

    def columns(self, X: Floats) -> dict[str, Labels]:
        """The class, how clearly it wins, and a global metric's leading directions."""
        model, Z = self.model, self.preprocessing.apply(X)
        scores = class_scores(model, Z, len(self.classes))
        found = {
            "predicted class": np.array(self.classes)[scores.argmax(axis=1)],
            "margin": scores.max(axis=1),
        }
        if model.n_metrics == 1:
            filled = np.where(np.isnan(Z), model.prototypes.mean(axis=0), Z)
            projected = filled @ model.directions(0, _MOST_DIRECTIONS)
            found |= {f"direction {k + 1}": column for k, column in enumerate(projected.T)}
        if self.inverse_temperature is not None:
            found["probability"] = probabilities(scores, self.inverse_temperature).max(axis=1)
        return found | ({"warning": np.full(len(X), self.warning)} if self.warning else {})
