"""Moving a mapping to another instrument, by standards that were measured on both."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from omegalens.analysis.apply.classifier import Classifier
from omegalens.analysis.apply.intervals import Interval
from omegalens.analysis.apply.limits import Limits
from omegalens.analysis.mapping.projector import Projector
from omegalens.arrays import Bools, Floats
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.posterior.ignoring import transferred
from omegalens.validation.quality import rms
from omegalens.validation.regression import half_width
from omegalens.wording import counted, listed, quoted

_FEWEST_STANDARDS = 3
_MOST_FOLDS = 10
_MOST_ROWS = 300  # they only have to show how samples vary


@dataclass(frozen=True, eq=False)
class Transfer:
    """The mapping, limits and interval that take the place of the model's own.

    Attributes
    ----------
    sources, pairing : the names of the two sets of standards, and how they were paired.
    means : (2, F_in) the mean standard on each instrument.
    differences : (k, F) second less first, after the preprocessing.
    expected : (k, u) what the model gives for the standards on the first instrument.
    before, after : (k, u) the same on the second: unchanged, and transferred without that standard.
    """

    mapping: LinearMap
    limits: Limits | None
    interval: Interval | None
    sources: tuple[str, ...]
    pairing: str
    means: Floats
    differences: Floats
    expected: Floats
    before: Floats
    after: Floats

    @property
    def origin(self) -> str:
        first, second = map(quoted, self.sources)
        return f"{counted(len(self.expected), 'standard')} in {first} and {second}"

    @property
    def disagreements(self) -> tuple[float, float, float]:
        """Root mean squares: before, after, and of guessing each by the mean of the others."""
        expected, count = self.expected, len(self.expected)
        guessing = rms(expected - expected.mean(axis=0)) * count / (count - 1)
        return rms(self.before - expected), rms(self.after - expected), guessing

    @property
    def helps(self) -> bool:
        before, after, guessing = self.disagreements
        return after < min(before, guessing)

    def moved(self, model: Projector) -> Projector:
        return replace(model, mapping=self.mapping)

    def shifted(self, model: Classifier) -> Classifier:
        """A classifier keeps its metric, and only has the mean difference removed."""
        fitted = model.preprocessing
        first, second = fitted.apply(self.means, fill=True)
        shift = fitted.shift + (second - first) * fitted.scale
        return replace(model, preprocessing=replace(fitted, shift=shift))


def share_names(first: Dataset, second: Dataset) -> bool:
    if first.sample_ids is None or second.sample_ids is None:
        return False
    return bool(np.intersect1d(first.sample_ids, second.sample_ids).size)


def paired(first: Dataset, second: Dataset, by_order: bool) -> tuple[Floats, Floats, str]:
    """The rows of both in the same order, and a sentence on how they were paired."""
    both = f"{quoted(first.name)} and {quoted(second.name)}"
    if by_order or first.sample_ids is None or second.sample_ids is None:
        if len(first.X) != len(second.X):
            raise InputError(
                f"{both} have {len(first.X)} and {len(second.X)} rows, so they cannot be paired by "
                "order. Give the same standards in both, or name them in a column."
            )
        return first.X, second.X, "The standards were paired by their order."
    if not share_names(first, second):
        raise InputError(
            f"{both} share no sample name. Give the standards the same names, or pair them by "
            "order: by_order=True, or --by-order."
        )
    a, b = (pd.DataFrame(each.X).groupby(each.sample_ids).mean() for each in (first, second))
    shared, said = a.index.intersection(b.index), "The standards were paired by name."
    if len(a) < len(first.X) or len(b) < len(second.X):
        said += " Rows of the same name were averaged."
    if alone := a.index.symmetric_difference(b.index).tolist():
        said += f" Left out for lack of a partner: {listed(alone)}."
    return a.loc[shared].to_numpy(), b.loc[shared].to_numpy(), said


def fit_transfer(
    projector: Projector,
    limits: Limits | None,
    interval: Interval | None,
    training: Floats,
    standards: tuple[Dataset, Dataset],
    by_order: bool,
) -> Transfer:
    """`training` and the `standards` have the model's features, before its preprocessing."""
    first, second, pairing = paired(*standards, by_order)
    sources, fitted = tuple(each.name for each in standards), projector.preprocessing
    _check(first, second, projector, limits, sources)
    if limits and (inside := limits.holds(training)).any():  # a gross outlier would decide the fit
        training = training[inside]
    own, other = fitted.apply(first, fill=True), fitted.apply(second, fill=True)
    rows = fitted.apply(training[:: -(-len(training) // _MOST_ROWS)], fill=True)
    # A standard that is left out must not stay behind as a training row.
    rows = rows[~np.any([np.isclose(rows, each).all(axis=1) for each in own], axis=0)]
    given, differences = projector.mapping, other - own
    readout = LinearMap(np.eye(len(given.offset)), np.zeros(len(given.offset)))
    if projector.measurement and projector.readout:
        readout = projector.readout

    def outputs(mapping: LinearMap, Z: Floats) -> Floats:
        return readout.project(mapping.project(Z))

    def fit(used: Bools) -> tuple[LinearMap, Floats]:
        return transferred(np.vstack([rows, own[used]]), given, differences[used], readout.omega)

    expected, folds = outputs(given, own), np.arange(len(own)) % _MOST_FOLDS
    after = np.empty_like(expected)
    for fold in np.unique(folds):
        after[folds == fold] = outputs(fit(folds != fold)[0], other[folds == fold])
    mapping, changes = fit(folds >= 0)
    if interval:  # a few standards alone understate how much other samples' outputs change
        added = (half_width(errors[:, 0]) for errors in (after - expected, changes))
        interval = replace(interval, half_width=math.hypot(interval.half_width, *added))
    if limits:
        was, now = (limits.preprocessing.apply(each, fill=True) for each in (first, second))
        limits = replace(limits, domain=limits.domain.moved_by(now - was))
    return Transfer(
        mapping,
        limits,
        interval,
        sources,
        pairing,
        means=np.array([first.mean(axis=0), second.mean(axis=0)]),
        differences=differences,
        expected=expected,
        before=outputs(given, other),
        after=after,
    )


def _check(
    first: Floats,
    second: Floats,
    projector: Projector,
    limits: Limits | None,
    sources: tuple[str, ...],
) -> None:
    (own, other), kept = map(quoted, sources), projector.preprocessing.kept
    for name, X in ((own, first), (other, second)):
        if np.isnan(X[:, kept]).any():
            raise InputError(
                f"A standard in {name} has missing values, which would pass for a difference "
                "between the instruments. Leave it out, or measure it again."
            )
    if (count := len(np.unique(first[:, kept], axis=0))) < _FEWEST_STANDARDS:
        raise InputError(
            f"A transfer needs {_FEWEST_STANDARDS} different standards that are in both {own} and "
            f"{other}, and found {count}. Measure more, and better ten."
        )
    if np.array_equal(first[:, kept], second[:, kept]):
        raise InputError(f"{own} and {other} hold the same values. Give those of two instruments.")
    if limits and not limits.holds(first).any() and limits.holds(second).mean() > 0.5:
        raise InputError(
            f"{other} looks like the model's own instrument, and {own} does not. Swap them."
        )
