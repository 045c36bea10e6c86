"""Why a model gave one sample its class."""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats
from omegalens.axis import axis_gaps
from omegalens.dataset import Dataset
from omegalens.figures.features import positions
from omegalens.lvq.model import PrototypeModel
from omegalens.posterior.bands import runs
from omegalens.validation.baselines import relative_margins
from omegalens.wording import joined, quoted

_RANGES = 20
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Decision:
    """`parts` (F,) add up to the distance to `runner_up` less that to `winner`."""

    winner: str
    runner_up: str
    parts: Floats
    features: Dataset

    def by_name(self) -> dict[str, float]:
        """The parts of each feature or, for spectra, of about twenty ranges that cross no gap."""
        data = self.features
        if not data.looks_like_spectra:
            return dict(zip(data.feature_names, self.parts.tolist(), strict=True))
        at, unit = positions(data), "(channels)" if data.axis is None else data.axis_unit
        borders = axis_gaps(at) | (np.diff(np.arange(len(at)) * _RANGES // len(at)) > 0)
        return {
            f"{min(at[a], at[b - 1]):.5g} to {max(at[a], at[b - 1]):.5g} {unit}".strip(): float(
                self.parts[a:b].sum()
            )
            for a, b in runs(np.ones(len(at), dtype=bool), borders)
        }

    def sentence(self) -> str:
        parts, choice = (
            self.by_name(),
            f"{quoted(self.winner)} rather than {quoted(self.runner_up)}",
        )
        in_favour = sorted((name for name in parts if parts[name] > 0), key=lambda n: -parts[n])
        if not in_favour:
            return f"It is taken for {choice} by a tie."
        total = sum(parts[name] for name in in_favour)
        named = [f"{name} ({parts[name] / total:.0%})" for name in in_favour[:_MOST_NAMED]]
        return (
            f"It is taken for {choice}. Of all that speaks for that, most lies in {joined(named)}."
        )


def decision(
    model: PrototypeModel, sample: Floats, classes: tuple[str, ...], features: Dataset
) -> Decision:
    """For one preprocessed sample (1, F). `features` names and places the columns."""
    winner, runner_up = (classes[model.labels[k[0]]] for k in model.rivals(sample))
    return Decision(winner, runner_up, model.explain(sample)[0], features)


def class_scores(model: PrototypeModel, X: Floats, classes: int) -> Floats:
    """(n, classes) relative margins; −inf for a class without a prototype."""
    scores = np.full((len(X), classes), -np.inf)
    scores[:, np.unique(model.labels)] = relative_margins(model.class_distances(X))
    return scores
