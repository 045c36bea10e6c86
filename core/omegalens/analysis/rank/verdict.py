"""How well a model on a few bands does beside one on all channels, in numbers and in a sentence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import sem

from omegalens.analysis.mapping.mapped import MappingResult
from omegalens.arrays import Bools, Floats, Ints
from omegalens.mapping import LinearMap
from omegalens.posterior.selection import USUAL_FREQUENCY
from omegalens.wording import counted, listed

# Two models predict equally well within these tolerances.
_RMSE_TOLERANCE = 1.1  # ratio of their RMSEs
_ACCURACY_TOLERANCE = 0.03  # difference of their accuracies
_STANDARD_ERRORS = 2.0  # of a paired difference
# Of n independent samples, noise rarely explains more than _CHANCE_EXPLAINED / n when left out.
_LEAST_EXPLAINED, _CHANCE_EXPLAINED = 0.1, 6.0
_FEWEST_TO_OVERRULE = 12  # independent held-out samples, to overrule the training rows
_OVERRULING_STANDARD_ERRORS = 3.0


@dataclass(frozen=True, eq=False)
class SmallModel:
    """A model on k bands, scored on the held-out rows.

    Attributes
    ----------
    measure : "RMSE", "accuracy" or, without a target, "output error" relative to their spread.
    frequency : (k,) the share of the subsamples that use each band.
    carried : (k,) each band's share of the outputs' variance.
    without : (k,) the measure when that band is dropped and the others are refitted.
    score, whole : the measure of this model, and on all channels. NaN if nothing is held out.
    verdict, is_good : the sentence on the Rank page, and whether the bands can be relied on.
    """

    mapping: LinearMap
    measure: str
    frequency: Floats
    carried: Floats
    without: Floats
    score: float
    whole: float
    verdict: str
    is_good: bool
    leading: Bools | None
    """(k,) the bands that are needed, or used by half of the subsamples. They come first."""

    def table(self) -> pd.DataFrame:
        used, name = self.mapping.omega.any(axis=1), f"held-out {self.measure}"
        row = {"verdict": self.verdict, "bands": len(self.frequency), "share kept": used.mean()}
        return pd.DataFrame([row | {name: self.score, f"{name}, all channels": self.whole}])


class BandJudge:
    """Scores a mapping and its smaller models on the held-out rows, and words the verdict."""

    def __init__(self, mapped: MappingResult) -> None:
        self._mapped, self._prepared = mapped, mapped.prepared
        target = mapped.prepared.target
        self.measure = "output error"
        if target is not None:
            self.measure = "accuracy" if target.values is None else "RMSE"

    def losses(self, mapping: LinearMap) -> Floats:
        """For each held-out row its squared error, or 1 where its class is missed."""
        prepared, target, test = self._prepared, self._prepared.target, self._prepared.test
        outputs = mapping.project(prepared.X)
        if target is None:
            given = self._mapped.mapping.project(prepared.X)
            spread = given[prepared.train].var(axis=0).sum() or 1.0
            return np.sum((outputs - given)[test] ** 2, axis=1) / spread
        predicted = self._mapped.predictions(outputs)[test]
        if target.values is None:
            return (predicted != target.codes[test]).astype(float)
        return (predicted - target.values[test]) ** 2

    def score(self, losses: Floats) -> float:
        if not len(losses):
            return np.nan
        return float(1 - losses.mean() if self.measure == "accuracy" else np.sqrt(losses.mean()))

    def verdict(
        self, bands: Ints, frequency: Floats, small: Floats, whole: Floats, explained: float
    ) -> tuple[str, bool]:
        """The sentence, and whether the bands can be relied on.

        `small` and `whole` are the `losses` of the models on the bands and on all channels.
        `explained` is the share of the target's variance that all channels predict on training
        rows left out.
        """
        prepared, target = self._prepared, self._prepared.target
        noun, unit, everything = "band", "channels", "the whole spectrum"
        if prepared.gaps is None:
            noun, unit, everything = "feature", "table", "all features"
        if prepared.order_features:
            return (
                f"No {noun} can be relied on while {listed(prepared.order_features)} predicts "
                "by following the order of the rows."
            ), False
        if prepared.coinciding:
            return (
                f"No {noun} can be relied on: this data cannot tell the target from "
                f"{listed(prepared.coinciding)}."
            ), False
        if target is not None and not self._is_predictable(small, whole, explained):
            return (
                f"No {noun} can be relied on: on rows left out, even the mapping on {everything} "
                f"is not shown to predict {target.name} better than a guess."
            ), False
        if not len(bands) or frequency.max() < USUAL_FREQUENCY:
            return f"No {noun} stands out: none is used in half of the subsamples.", False
        share = np.diff(bands).sum() / prepared.X.shape[1]
        subject = f"{counted(len(bands), noun)}, {max(share, 0.01):.0%} of the {unit},"
        s = "s" if len(bands) == 1 else ""
        if not len(small):
            return f"{subject} stand{s} out, but no rows are held out to test that.", False
        ours, theirs = self.score(small), self.score(whole)
        if target is None:
            return (
                f"{subject} reproduce{s} the mapping's held-out outputs to {ours:.1%} of their "
                "spread. Without a target, that is all that can be tested."
            ), True
        if target.values is None:
            worse, better = ours < theirs - _ACCURACY_TOLERANCE, ours > theirs + _ACCURACY_TOLERANCE
            numbers = f"held-out accuracy {ours:.1%} against {theirs:.1%}"
        else:
            worse, better = ours > _RMSE_TOLERANCE * theirs, _RMSE_TOLERANCE * ours < theirs
            numbers = f"held-out RMSE {ours:.3g} against {theirs:.3g}"
        is_clear = self._is_clear(small - whole)
        how = f"predict{s} {'better than' if better and is_clear else 'as well as'}"
        if worse:
            how = f"do{'es' if s else ''} not predict as well as"
        noise = ", a difference that so few can give by chance" if worse and not is_clear else ""
        return (
            f"{subject} {how} {everything} ({numbers} on {counted(len(small), 'row')}{noise}).",
            not worse,
        )

    def _is_predictable(self, small: Floats, whole: Floats, explained: float) -> bool:
        """Whether either model predicts the target better than a constant guess.

        A clear gain on enough held-out samples suffices. Otherwise `explained` must be above
        chance, and the held-out rows must not favour the guess.
        """
        given = self._mapped.mapping
        mean = given.project(self._prepared.X_train).mean(axis=0)
        guess = self.losses(LinearMap(0 * given.omega, mean))
        target = self._prepared.target
        if target is not None and target.values is None:
            commonest = np.bincount(target.codes[self._prepared.train]).argmax()
            guess = (target.codes[self._prepared.test] != commonest).astype(float)
        gains = [guess - losses for losses in (small, whole)]
        prepared = self._prepared
        training, held_out = (len(set(prepared.units[p])) for p in (prepared.train, prepared.test))
        is_clear = any(
            self._is_clear(gain, _OVERRULING_STANDARD_ERRORS) and gain.mean() > 0 for gain in gains
        )
        if is_clear and held_out >= _FEWEST_TO_OVERRULE:
            return True
        is_better = not len(guess) or bool(max(map(np.mean, gains)) > 0)
        return explained >= max(_LEAST_EXPLAINED, _CHANCE_EXPLAINED / training) and is_better

    def _is_clear(self, differences: Floats, errors: float = _STANDARD_ERRORS) -> bool:
        """Whether the mean over the held-out rows is beyond so many standard errors.

        The rows of one unit count as one observation.
        """
        units = self._prepared.units[self._prepared.test]
        means = pd.Series(differences).groupby(units).mean().to_numpy()
        return len(means) > 1 and bool(abs(means.mean()) > errors * sem(means))
