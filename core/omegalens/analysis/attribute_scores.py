"""The scores by which attributes are ranked, each from a mapping and its training rows."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.errors import InputError
from omegalens.interruptible import decomposed
from omegalens.posterior.centring import centred
from omegalens.posterior.neighbourhood import MOST_SAMPLES, neighbourhood_loss
from omegalens.posterior.sensitivities import band_sensitivity, sensitivity
from omegalens.progress import Progress, silent
from omegalens.wording import quoted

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
        return [score for score in SCORES if score != "vip" or "VIP" in self.importances]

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
        """One of `SCORES`, (F,). A higher score marks a more important attribute."""
        if score not in self.available():
            raise InputError(
                f"This mapping has no score {quoted(SCORES[score].label)}; VIP belongs "
                "to PLS. Choose another score, or PLS as the mapping."
            )
        return SCORES[score].compute(replace(self, X=self._rows(score)), progress)

    def band_sensitivities(self, bands: Ints) -> Floats:
        return band_sensitivity(self._rows("sensitivity"), self.omega, bands, self.p)

    def _rows(self, score: str) -> Floats:
        X, count = self.X, self.row_count(score)
        if count == len(X):
            return X
        return X[np.sort(np.random.default_rng(self.seed).choice(len(X), count, replace=False))]


@dataclass(frozen=True)
class AttributeScore:
    """`sentence` names it in the methods paragraph."""

    label: str
    sentence: str
    compute: Callable[[Scorer, Progress], Floats]


SCORES = {
    "sensitivity": AttributeScore(
        "Sensitivity",
        "sensitivity (Strickert and Seifert)",
        lambda s, progress: sensitivity(s.X, s.omega, s.p, progress=progress),
    ),
    "neighbourhood": AttributeScore(
        "Neighbourhood quality lost",
        "loss of neighbourhood quality (Lee and Verleysen 2010)",
        lambda s, progress: neighbourhood_loss(s.X, s.omega, progress=progress),
    ),
    "weight": AttributeScore(
        "|Coefficient| × spread",
        "coefficient's size times the feature's spread",
        lambda s, _: np.linalg.norm(s.omega, axis=1) * centred(s.X).std(axis=0),
    ),
    "relevance": AttributeScore(
        "Diagonal of Λ",
        "diagonal of Λ",
        lambda s, _: np.sum(s.omega**2, axis=1) / (np.sum(s.omega**2) or 1.0),
    ),
    "selectivity": AttributeScore(
        "Selectivity ratio",
        "selectivity ratio (Rajalahti et al. 2009)",
        lambda s, _: _selectivity_ratio(s.X, s.omega),
    ),
    "vip": AttributeScore(
        "VIP", "variable importance in projection (VIP)", lambda s, _: s.importances["VIP"]
    ),
}


def _selectivity_ratio(X: Floats, omega: Floats) -> Floats:
    """Each attribute's variance that the mapped samples explain, divided by what is left.

    With one output this is the ratio of Rajalahti et al. (2009), which needs no PLS. Several
    outputs together can explain everything, so their principal axes count by their variance.
    """
    X = centred(X)
    axes, lengths, _ = decomposed(np.linalg.svd, X @ omega, full_matrices=False)
    explained = lengths**2 @ (axes.T @ X) ** 2
    total = np.sum(lengths**2) * np.sum(X**2, axis=0)
    residual = np.maximum(total - explained, _LEAST_RESIDUAL * total)
    return np.divide(explained, residual, out=np.zeros_like(total), where=total > 0)
