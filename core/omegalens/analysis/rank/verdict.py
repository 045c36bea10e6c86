"""How well a model on a few bands does beside one on all channels, in numbers and in a sentence."""

from collections.abc import Mapping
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
    rivals: Mapping[str, float]
    """The measure of models on other channels, by name. Empty if none were compared."""
    marks: tuple[str, ...]
    """For each band the class that it marks, as in "higher in A". Empty without classes."""

    def table(self) -> pd.DataFrame:
        used, name = self.mapping.omega.any(axis=1), f"held-out {self.measure}"
        row = {"verdict": self.verdict, "bands": len(self.frequency), "share kept": used.mean()}
        row |= {name: self.score, f"{name}, all channels": self.whole}
        return pd.DataFrame([row | {f"{name}, {k}": score for k, score in self.rivals.items()}])


class BandJudge:
    """Scores a mapping and its smaller models on the held-out rows, and words the verdict."""

    def __init__(self, mapped: MappingResult) -> None:
        self._mapped, self._prepared = mapped, mapped.prepared
        target = mapped.prepared.target
        self._words = ("band", "channels", "the whole spectrum")
        if mapped.prepared.gaps is None:
            self._words = ("feature", "table", "all features")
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

    def objection(self, small: Floats, whole: Floats, explained: float) -> str | None:
        """Why no band can be relied on, whichever is chosen.

        `small` and `whole` are the `losses` of the models on the bands and on all channels.
        `explained` is the share of the target's variance that all channels predict on training
        rows left out.
        """
        prepared, target, (noun, _, everything) = self._prepared, self._prepared.target, self._words
        if prepared.order_features:
            return (
                f"No {noun} can be relied on while {listed(prepared.order_features)} predicts "
                "by following the order of the rows."
            )
        if prepared.coinciding:
            return (
                f"No {noun} can be relied on: this data cannot tell the target from "
                f"{listed(prepared.coinciding)}."
            )
        if target is not None and not self._is_predictable(small, whole, explained):
            return (
                f"No {noun} can be relied on: on rows left out, even the mapping on {everything} "
                f"is not shown to predict {target.name} better than a guess."
            )
        return None

    def verdict(
        self,
        bands: Ints,
        frequency: Floats,
        small: Floats,
        whole: Floats,
        rivals: dict[str, Floats],
    ) -> tuple[str, bool]:
        """The sentences, and whether the bands can be relied on. `rivals` holds `losses` too."""
        prepared, target = self._prepared, self._prepared.target
        noun, unit, everything = self._words
        worse, better = self._is_worse(small, whole), self._is_worse(whole, small)
        beside = self._beside(rivals, small, is_one=len(bands) == 1, suffices=not worse)
        if not len(bands) or frequency.max() < USUAL_FREQUENCY:
            words = f"No {noun} stands out: none is used in half of the subsamples."
            if not all(self._is_worse(losses, small) for losses in rivals.values()):
                found = "The one found gives" if len(bands) == 1 else "Those found give"
                words += f" {found} a held-out {self.measure} of {self._quoted(small)}.{beside}"
            return words, False
        share = np.diff(bands).sum() / prepared.X.shape[1]
        subject = f"{counted(len(bands), noun)}, {max(share, 0.01):.0%} of the {unit},"
        s = "s" if len(bands) == 1 else ""
        if not len(small):
            return f"{subject} stand{s} out, but no rows are held out to test that.", False
        if target is None:
            return (
                f"{subject} reproduce{s} the mapping's held-out outputs to {self.score(small):.1%} "
                "of their spread. Without a target, that is all that can be tested."
            ), True
        numbers = f"held-out {self.measure} {self._quoted(small)} against {self._quoted(whole)}"
        if share == 1:
            return f"Every {noun} is kept, so none is singled out ({numbers}).", not worse
        is_clear = self._is_clear(small - whole)
        how = f"predict{s} {'better than' if better and is_clear else 'as well as'}"
        if worse:
            how = f"do{'es' if s else ''} not predict as well as"
        noise = ", a difference that so few can give by chance" if worse and not is_clear else ""
        return (
            f"{subject} {how} {everything} ({numbers} on {counted(len(small), 'row')}{noise})."
            + beside,
            not worse,
        )

    def _beside(
        self, rivals: dict[str, Floats], small: Floats, is_one: bool, suffices: bool
    ) -> str:
        """Whether the bands are needed, or others would do as well."""
        if not rivals:
            return ""
        they, are = ("It", "is") if is_one else ("They", "are")
        equal = [name for name, losses in rivals.items() if not self._is_worse(losses, small)]
        # Absolute errors, since one large squared error would hide a clear difference.
        if (
            all(self._is_clear(losses**0.5 - small**0.5) for losses in rivals.values())
            and not equal
        ):
            finding = f"{they} {are} needed"
        elif not equal:
            finding = "Others do worse, but so few rows cannot rule out chance"
        elif suffices:
            finding = f"{they} suffice{'s' * is_one}, but so would others"
        else:
            finding = "Others would do as well"
        scores = [f"{name} give {self._quoted(losses)}" for name, losses in rivals.items()]
        return f" {finding}: the {', and '.join(scores)}."

    def _is_worse(self, losses: Floats, others: Floats) -> bool:
        if self.measure == "accuracy":
            return self.score(losses) < self.score(others) - _ACCURACY_TOLERANCE
        return self.score(losses) > _RMSE_TOLERANCE * self.score(others)

    def _quoted(self, losses: Floats) -> str:
        return format(self.score(losses), ".1%" if self.measure == "accuracy" else ".3g")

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
