"""The scores by which attributes are ranked, each from a mapping and its training rows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats
from omegalens.errors import InputError
from omegalens.posterior.centring import centred
from omegalens.posterior.neighbourhood import MOST_SAMPLES, neighbourhood_loss
from omegalens.posterior.sensitivities import sensitivity
from omegalens.progress import Progress, silent
from omegalens.wording import quoted

SCORE_NAMES = {
    "sensitivity": "Sensitivity",
    "neighbourhood": "Neighbourhood quality lost",
    "weight": "|Coefficient| × spread",
    "relevance": "Diagonal of Λ",
    "selectivity": "Selectivity ratio",
    "vip": "VIP",
}

# Past these sizes, in features × outputs × rows², a score takes a subsample of the rows.
_SENSITIVITY_PAIRS = 4_000_000_000
_NEIGHBOURHOOD_PAIRS = 100_000_000
_MOST_SORTED_ROWS = 10_000
_FEWEST_ROWS = 50
_LEAST_RESIDUAL = 1e-12


@dataclass(frozen=True, eq=False)
class Scorer:
    """A mapping `omega` (F, u) on rows `X` (n, F), with the importances that its fit gave."""

    X: Floats
    omega: Floats
    importances: Mapping[str, Floats]
    p: float
    seed: int

    def available(self) -> list[str]:
        return [score for score in SCORE_NAMES if score != "vip" or "VIP" in self.importances]

    def row_count(self, score: str) -> int:
        """How many of the rows the score is computed from."""
        most = len(self.X)
        if score == "neighbourhood":
            most = min(MOST_SAMPLES, math.isqrt(_NEIGHBOURHOOD_PAIRS // len(self.omega)))
        elif score == "sensitivity" and self.p != 1:
            by_sorting = self.p == 0.5 and self.omega.shape[1] == 1
            affordable = math.isqrt(_SENSITIVITY_PAIRS // self.omega.size)
            most = _MOST_SORTED_ROWS if by_sorting else affordable
        return min(len(self.X), max(most, _FEWEST_ROWS))

    def scores(self, score: str, progress: Progress = silent) -> Floats:
        """One of `SCORE_NAMES`, (F,). A higher score marks a more important attribute."""
        if score not in self.available():
            raise InputError(
                f"This mapping has no score {quoted(SCORE_NAMES.get(score, score))}; VIP belongs "
                "to PLS. Choose another score, or PLS as the mapping."
            )
        X, count = self.X, self.row_count(score)
        if count < len(X):
            X = X[np.sort(np.random.default_rng(self.seed).choice(len(X), count, replace=False))]
        match score:
            case "sensitivity":
                return sensitivity(X, self.omega, self.p, progress=progress)
            case "neighbourhood":
                return neighbourhood_loss(X, self.omega, progress=progress)
            case "weight":
                return np.linalg.norm(self.omega, axis=1) * centred(X).std(axis=0)
            case "relevance":
                squares = np.sum(self.omega**2, axis=1)
                return squares / (squares.sum() or 1.0)
            case "selectivity":
                return _selectivity_ratio(X, self.omega)
        return self.importances["VIP"]


def _selectivity_ratio(X: Floats, omega: Floats) -> Floats:
    """Each attribute's variance that the mapped samples explain, over the rest.

    With one output this is the ratio of Rajalahti et al. (2009), which needs no PLS. Several
    outputs together can explain everything, so their principal axes count by their variance.
    """
    X = centred(X)
    axes, lengths, _ = np.linalg.svd(X @ omega, full_matrices=False)
    explained = lengths**2 @ (axes.T @ X) ** 2
    total = np.sum(lengths**2) * np.sum(X**2, axis=0)
    residual = np.maximum(total - explained, _LEAST_RESIDUAL * total)
    return np.divide(explained, residual, out=np.zeros_like(total), where=total > 0)
