"""Why a model gave one sample its class."""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Bools, Floats
from omegalens.axis import axis_gaps
from omegalens.dataset import Dataset, positions
from omegalens.lvq.model import PrototypeModel
from omegalens.posterior.bands import runs
from omegalens.preprocessing.fitted import Preprocessing
from omegalens.validation.baselines import relative_margins
from omegalens.wording import joined, listed, quoted

_RANGES = 20
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Decision:
    """`parts` (F,) add up to the distance to the class `rival` less that to `winner`.

    The rival is the sample's own class if it is known to be misclassified, else the runner-up.
    `filled` (F,) marks the values that were missing and have been filled in.
    """

    winner: str
    rival: str
    is_own_class: bool
    parts: Floats
    filled: Bools
    features: Dataset

    def by_name(self) -> dict[str, float]:
        """The parts of each feature or, for spectra, of about twenty ranges that cross no gap."""
        data = self.features
        if not data.looks_like_spectra:
            return dict(zip(data.feature_names, self.parts.tolist(), strict=True))
        at, form = positions(data), "channels {} to {}" if data.axis is None else "{} to {} {unit}"
        borders = axis_gaps(at) | (np.diff(np.arange(len(at)) * _RANGES // len(at)) > 0)
        bands = runs(np.ones(len(at), dtype=bool), borders)
        ends = ([f"{end:.5g}" for end in sorted(at[[a, b - 1]])] for a, b in bands)
        names = (form.format(*pair, unit=data.axis_unit).strip() for pair in ends)
        return {
            name: float(self.parts[a:b].sum()) for name, (a, b) in zip(names, bands, strict=True)
        }

    def sentence(self) -> str:
        parts, own = self.by_name(), "its own class, " if self.is_own_class else ""
        choice = f"{quoted(self.winner)} rather than {own}{quoted(self.rival)}"
        in_favour = sorted((name for name in parts if parts[name] > 0), key=lambda n: -parts[n])
        if not in_favour:
            return f"It is taken for {choice} by a tie."
        total = sum(parts[name] for name in in_favour)
        named = [f"{name} ({parts[name] / total:.0%})" for name in in_favour[:_MOST_NAMED]]
        said = f"It is taken for {choice}. The largest shares in favour: {joined(named)}."
        if not self.filled.any():
            return said
        names = [self.features.feature_names[index] for index in np.flatnonzero(self.filled)]
        favouring = self.parts.clip(0)
        return (
            f"{said} Values that were not measured but filled in ({listed(names)}) give "
            f"{favouring[self.filled].sum() / favouring.sum():.0%} of all that is in favour."
        )


def decision(
    model: PrototypeModel,
    preprocessing: Preprocessing,
    row: Floats,
    classes: tuple[str, ...],
    features: Dataset,
    own_class: int | None,
) -> Decision:
    """For one row as read (1, F_in). `features` names and places the prepared columns."""
    sample = preprocessing.apply(row)
    [winner], [rival] = model.rivals(sample)
    is_own = own_class in model.labels and own_class != model.labels[winner]
    if is_own:
        rival = np.where(model.labels == own_class, model.distances(sample)[0], np.inf).argmin()
    far, near = (model.contributions(sample - model.prototypes[k], k)[0] for k in (rival, winner))
    filled = np.isnan(row[0, preprocessing.kept]) & ~np.isnan(sample[0])
    won, lost = (classes[model.labels[k]] for k in (winner, rival))
    return Decision(won, lost, is_own, far - near, filled, features)


def class_scores(model: PrototypeModel, X: Floats, classes: int) -> Floats:
    """(n, classes) relative margins; −inf for a class without a prototype."""
    scores = np.full((len(X), classes), -np.inf)
    scores[:, np.unique(model.labels)] = relative_margins(model.class_distances(X))
    return scores
