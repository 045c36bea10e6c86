"""The held-out split, folds, subsamples and shuffles. None of them divides a group.

Callers give the independent units as `groups`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold

from omegalens import memory
from omegalens.arrays import Bools, Floats, Ints, Labels
from omegalens.errors import InputError
from omegalens.progress import checkpoint

_MOST_ATTEMPTS = 10  # to get every class into every fold
_MOST_DRAWS = 300  # to find a split that differs from the earlier ones
_CANDIDATES_PER_DRAW = 40

Draw = Callable[[int], list[Ints]]
"""A function from a seed to candidate splits (n,), the best first."""


@dataclass(frozen=True, eq=False)
class Folds:
    """`assignment` (repeats, n) gives the fold in which each row is held out.

    No two repeats are the same split, and none depends on how many follow it.
    """

    assignment: Ints
    notes: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return int(self.assignment.max()) + 1

    def splits(self) -> list[tuple[Ints, Ints]]:
        """The training and held-out rows of every fold, repeat by repeat."""
        repeats, n = self.assignment.shape
        subject = f"Splitting {n:,} samples into {repeats:,} × {self.count:,} folds"
        memory.require(repeats * self.count * n, subject, "Use fewer folds or repeats.")
        return [
            (np.flatnonzero(row != fold), np.flatnonzero(row == fold))
            for row in self.assignment
            for fold in range(self.count)
        ]


def hold_out(strata: Ints, share: float, seed: int, groups: Labels | None = None) -> Bools:
    """Mark about `share` of each stratum as held out.

    Unlike scikit-learn's splitters this takes any share and any stratum, however small:
    each keeps at least one group for training.
    """
    units = _units(len(strata), groups)
    unit_strata = strata[np.unique(units, return_index=True)[1]]
    random = np.random.default_rng(seed)
    held = np.zeros(len(unit_strata), dtype=bool)
    for stratum in np.unique(unit_strata):
        members = random.permutation(np.flatnonzero(unit_strata == stratum))
        held[members[: min(round(share * len(members)), len(members) - 1)]] = True
    return held[units]


def subsample(groups: Labels, share: float, random: np.random.Generator) -> Ints:
    """The rows of about `share` of the groups, and of two at least, in random order."""
    units = _units(len(groups), groups)
    count = int(units.max()) + 1
    chosen = random.permutation(count)[: max(round(share * count), 2)]
    return random.permutation(np.flatnonzero(np.isin(units, chosen)))


def tuning_folds(groups: Labels, folds: int, seed: int) -> Folds:
    """One round of folds, for a choice that must be made even among very few groups."""
    units = _units(len(groups), groups)
    return Folds((np.random.default_rng(seed).permutation(units.max() + 1) % folds)[units][None])


def class_folds(y: Labels, groups: Labels | None, folds: int, repeats: int, seed: int) -> Folds:
    """Stratified folds for classes y (n,): fewer than `folds` if a class is too small."""
    classes, codes = np.unique(y, return_inverse=True)
    units = _units(len(y), groups)
    memberships = np.unique(units * len(classes) + codes)
    sizes = np.bincount(memberships % len(classes))
    rarest, least = classes.tolist()[sizes.argmin()], int(sizes.min())
    unit = _noun(units)
    if unit == "group" and len(classes) > 1 and sizes.max() == 1:
        same = units.max() + 1 == len(classes)
        raise InputError(
            f"{'The group equals the class' if same else 'Each class lies in one group'}, so "
            "holding out a group leaves none of its class to train on. If the groups are batches "
            "or centres, this data cannot tell them from the classes. Group by the patient or "
            "specimen instead, or use no groups."
        )
    is_rarest = codes == sizes.argmin()
    is_one_group = least == 1 and is_rarest.sum() > 1 and len(classes) > 1
    if is_one_group and not np.isin(units[~is_rarest], units[is_rarest]).any():
        raise InputError(
            f"The class {rarest!r} has only one group, which holds no other class, so this data "
            "cannot tell the class from the group. Add samples of it from another group."
        )
    if least < 2:
        raise InputError(
            f"The class {rarest!r} has only one {unit}, but needs two: one to train on and one "
            "to hold out. Remove the class, or merge it with another."
        )
    is_mixed = len(memberships) > units.max() + 1
    split = _by_mixed_group if is_mixed else _by_unit
    for count in range(min(folds, least), 1, -1):
        first = split(codes, units, count, _seeds(seed, 1)[0])
        if _has_every_class(first, codes, count):
            note = (
                f"There are {count} folds instead of {folds}, so that each holds every class: "
                f"{rarest!r} has only {least} {unit}s."
            )
            draw = partial(_draws, is_mixed, codes, units, count)
            return _with_repeats(
                first, draw, units, repeats, seed, (note,) if count < folds else ()
            )
    raise InputError(
        "No split of the groups was found that puts every class on both sides. "
        f"Remove rare classes such as {rarest!r}, or merge them with others."
    )


def measured_folds(n: int, groups: Labels | None, folds: int, repeats: int, seed: int) -> Folds:
    """Unstratified folds of n rows, for a measured target."""
    units = _units(n, groups)
    available = len(np.unique(units))
    unit = _noun(units)
    if available < 2:
        raise InputError(f"There is only one {unit}, so none can be held out. Give at least two.")
    count = min(folds, available)

    def draw(start: int) -> list[Ints]:
        return [_shuffled_folds(available, count, start)[units]]

    note = f"There are {count} folds instead of {folds}: there are only {available} {unit}s."
    [first] = draw(_seeds(seed, 1)[0])
    return _with_repeats(first, draw, units, repeats, seed, (note,) if count < folds else ())


def permuted(codes: Ints, groups: Labels | None, rng: np.random.Generator) -> Ints:
    """Shuffled classes (n,). Groups of one class swap theirs; mixed ones shuffle within."""
    units = _units(len(codes), groups)
    unit_codes = codes[np.unique(units, return_index=True)[1]]
    mixed = np.bincount(units, weights=codes != unit_codes[units]) > 0
    unit_codes[~mixed] = rng.permutation(unit_codes[~mixed])
    within = np.empty_like(codes)
    within[np.argsort(units, kind="stable")] = codes[np.lexsort((rng.random(len(codes)), units))]
    return np.where(mixed[units], within, unit_codes[units])


def permuted_values(values: Floats, units: Ints, random: np.random.Generator) -> Floats:
    """The units swap their means, and each shuffles its rows' deviations from its mean.

    Replicates thus keep a common value, as they would if the target meant nothing.
    """
    means = np.bincount(units, weights=values) / np.bincount(units)
    within, shuffled = np.empty_like(values), np.lexsort((random.random(len(values)), units))
    within[np.argsort(units, kind="stable")] = (values - means[units])[shuffled]
    return random.permutation(means)[units] + within


def _units(n: int, groups: Labels | None) -> Ints:
    return np.arange(n) if groups is None else np.unique(groups, return_inverse=True)[1]


def _noun(units: Ints) -> str:
    return "sample" if units.max() + 1 == len(units) else "group"


def _seeds(seed: int, count: int) -> list[int]:
    """The first seeds do not depend on `count`."""
    return np.random.SeedSequence(seed).generate_state(count).tolist()


def _with_repeats(
    first: Ints, draw: Draw, units: Ints, repeats: int, seed: int, notes: tuple[str, ...]
) -> Folds:
    """`first`, and further splits until there are enough or no new one is found."""
    found = {_partition(first): first}
    is_only_split = first.max() == units.max()
    for start in [] if is_only_split else _seeds(seed, repeats)[1:]:
        drawn = (row for each in (start, *_seeds(start, _MOST_DRAWS)) for row in draw(each))
        new = next((row for row in drawn if _partition(row) not in found), None)
        if new is None:
            break
        found[_partition(new)] = new
    if (count := len(found)) < repeats:
        notes += (
            f"There {'is 1 repeat' if count == 1 else f'are {count} repeats'} instead of "
            f"{repeats}: no more distinct splits into {first.max() + 1} even folds were found, "
            "and the same split again would add nothing.",
        )
    return Folds(np.array(list(found.values()), dtype=np.intp), notes)


def _partition(assignment: Ints) -> bytes:
    """Equal for splits that differ only in how their folds are numbered."""
    first_rows = np.unique(assignment, return_index=True)[1]
    return first_rows[assignment].tobytes()


def _draws(is_mixed: bool, codes: Ints, units: Ints, count: int, seed: int) -> list[Ints]:
    checkpoint()
    if not is_mixed:
        return [_by_unit(codes, units, count, seed)]
    # StratifiedGroupKFold sorts the groups after shuffling them, and so repeats itself.
    shares = np.zeros((units.max() + 1, codes.max() + 1))
    np.add.at(shares, (units, codes), 1 / np.bincount(codes)[codes])
    rng = np.random.default_rng(seed)
    tries = _CANDIDATES_PER_DRAW if len(shares) < 100 else 2  # many groups even out by themselves
    splits = [_filled_evenly(shares, count, rng) for _ in range(tries)]
    splits.append(
        _shuffled_folds(len(shares), count, seed)
    )  # reaches splits that filling never gives
    splits.sort(key=lambda split: np.sum((np.eye(count)[split].T @ shares) ** 2))
    return [split[units] for split in splits if _has_every_class(split[units], codes, count)]


def _filled_evenly(shares: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Put each group in the fold that has least of its classes. `shares` is (groups, classes)."""
    loads, folds = np.zeros((count, shares.shape[1])), np.empty(len(shares), dtype=np.intp)
    for group in rng.permutation(len(shares)):
        folds[group] = np.argmin(loads @ shares[group])
        loads[folds[group]] += shares[group]
    return folds


def _shuffled_folds(n: int, count: int, seed: int) -> Ints:
    return _assigned(KFold(count, shuffle=True, random_state=seed), np.zeros(n))


def _by_unit(codes: Ints, units: Ints, count: int, seed: int) -> Ints:
    # Unlike StratifiedGroupKFold, stratifying whole groups never leaves a fold without a class.
    unit_codes = codes[np.unique(units, return_index=True)[1]]
    return _assigned(StratifiedKFold(count, shuffle=True, random_state=seed), unit_codes)[units]


def _by_mixed_group(codes: Ints, units: Ints, count: int, seed: int) -> Ints:
    for start in _seeds(seed, _MOST_ATTEMPTS):
        row = _assigned(StratifiedGroupKFold(count, shuffle=True, random_state=start), codes, units)
        if _has_every_class(row, codes, count):
            break
    return row


def _assigned(splitter: KFold, y: Labels, groups: Ints | None = None) -> Ints:
    assignment = np.empty(len(y), dtype=np.intp)
    for fold, (_, test) in enumerate(splitter.split(y, y, groups)):
        assignment[test] = fold
    return assignment


def _has_every_class(assignment: Ints, codes: Ints, count: int) -> bool:
    return len(np.unique(codes * count + assignment)) == (codes.max() + 1) * count
