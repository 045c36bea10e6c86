"""The target as the methods need it: class codes for LVQ, columns for a regression."""

from dataclasses import dataclass

import numpy as np

from omegalens import memory
from omegalens.arrays import Bools, Floats, Ints, Labels
from omegalens.errors import InputError
from omegalens.wording import quoted

_LEVELS = 3
_COPIES = 8  # of the indicators, as fits, residuals and their decompositions


@dataclass(frozen=True, eq=False)
class Target:
    """`values` is None for classes. A measurement's `classes` are its equally large levels."""

    name: str
    classes: tuple[str, ...]
    codes: Ints
    values: Floats | None = None

    def subset(self, rows: Ints) -> "Target":
        """The target of some rows. A measurement's levels are cut from those alone."""
        if self.values is not None:
            return measured_target(self.name, self.values[rows])
        return Target(self.name, self.classes, self.codes[rows])

    def columns(self) -> Floats:
        """What a regression aims at, (n, u): the values, or indicators of the classes."""
        if self.values is not None:
            return self.values[:, None]
        count = len(self.classes)
        memory.require(
            _COPIES * len(self.codes) * count,
            f"A regression on the {count:,} classes of {quoted(self.name)}",
            "On the Data page, choose a target with fewer classes, or treat it as a measurement.",
        )
        indicators = (self.codes[:, None] == np.arange(count)).astype(float)
        return indicators[:, 1:] if len(self.classes) == 2 else indicators

    def column_names(self) -> tuple[str, ...]:
        if self.values is not None:
            return (self.name,)
        return self.classes[1:] if len(self.classes) == 2 else self.classes


def known(y: Labels) -> Bools:
    """Which rows have a target."""
    return np.isfinite(y) if y.dtype.kind in "fiu" else y != ""


def class_names(labels: Labels) -> tuple[str, ...]:
    return tuple(f"{label:.15g}" if labels.dtype.kind == "f" else str(label) for label in labels)


def as_labels(values: Labels) -> Labels:
    """As text, the way that classes are named, with "" for a gap."""
    return np.where(known(values), class_names(values), "")


def class_target(name: str, y: Labels) -> Target:
    labels, codes = np.unique(y, return_inverse=True)
    return Target(name, class_names(labels), codes)


def check_class_count(name: str, y: Labels) -> None:
    if (count := len(np.unique(y))) > max(len(y) / 2, 2):
        raise InputError(
            f"{quoted(name)} has {count} different values in {len(y)} rows, too many to be "
            "classes. On the Data page, treat it as a measurement or choose another target."
        )


def measured_target(name: str, y: Labels, train: Ints | None = None) -> Target:
    """The levels are those of the rows `train`, by default all."""
    if y.dtype.kind not in "fiu":
        raise InputError(
            f"{quoted(name)} holds text such as {quoted(y[0])}, so it is no measurement. "
            "On the Data page, treat it as classes or choose another target."
        )
    values = y.astype(np.float64)
    seen = slice(None) if train is None else train
    cuts = np.unique(np.quantile(values[seen], np.arange(1, _LEVELS) / _LEVELS))
    sides = "left" if cuts[0] < values[seen].max() else "right"
    levels = np.searchsorted(cuts, values, side=sides)  # type: ignore[call-overload]
    present = np.unique(levels[seen])
    codes = np.searchsorted(present, levels).clip(max=len(present) - 1)
    members = [values[seen][codes[seen] == code] for code in range(len(present))]
    return Target(name, tuple(f"{v.min():.4g} to {v.max():.4g}" for v in members), codes, values)


def require_variation(target: Target | None) -> Target:
    """The target, if there is something to learn from it."""
    if target is None:
        raise InputError(
            "No target is chosen. Choose the column to predict: on the Data page, or as `target` "
            "when reading."
        )
    if np.ptp(target.codes) == 0:
        only = quoted(target.classes[target.codes[0]])
        found = "one value" if target.values is not None else f"one class, {only},"
        raise InputError(
            f"{quoted(target.name)} has only {found} in the training rows, so there is nothing to "
            "tell apart. Choose another target, or add samples that differ in it."
        )
    return target
