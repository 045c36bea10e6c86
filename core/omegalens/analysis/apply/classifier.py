"""A trained LVQ model with its preprocessing, for new samples."""

from dataclasses import dataclass, replace
from typing import Any
import numpy as np
import pandas as pd
from omegalens.analysis.apply.correction import CORRECTED, Correction, digest_of, fit_correction
from omegalens.analysis.apply.intervals import INTERVALS, Interval
from omegalens.analysis.apply.limits import LIMITS, Limits, verdicts
from omegalens.analysis.apply.references import confusion, measured_scores, reference_column, reference_values
from omegalens.analysis.classify.decision import Decision, class_scores, decision
from omegalens.analysis.classify.out_of_fold import OUT_OF_FOLD
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.projector import Projector, projector_of
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.matching import Gathered, Mark, gather, spelt_as
from omegalens.analysis.target import class_names, known
from omegalens.arrays import Floats, Labels
from omegalens.checks import check_magnitude
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.lvq.model import PrototypeModel
from omegalens.lvq.probability import probabilities
from omegalens.preprocessing.fitted import Preprocessing
from omegalens.progress import checkpoint
from omegalens.validation.quality import rms
from omegalens.wording import listed, quoted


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
