"""From the data as read to the rows that methods see, with an account of every change."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.prepare import cohort
from omegalens.analysis.prepare.confounders import (
    Confounder,
    check_adjustable,
    design,
    find_confounders,
    unexplained_restatements,
    values_of,
)
from omegalens.analysis.prepare.held_out import joined
from omegalens.analysis.prepare.units import units_of
from omegalens.analysis.recipe import PreparationSettings
from omegalens.analysis.target import (
    Target,
    check_class_count,
    class_target,
    known,
    measured_target,
    require_variation,
)
from omegalens.arrays import Bools, Floats, Ints, Labels
from omegalens.axis import axis_gaps
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.preprocessing.adjustment import fit_adjustment
from omegalens.preprocessing.fitted import (
    Preprocessing,
    Preprocessor,
    check_logarithm,
    fit_preprocessing,
    numbered,
)
from omegalens.preprocessing.gross import far_rows, far_targets
from omegalens.preprocessing.ranges import format_ranges
from omegalens.preprocessing.steps import kept_channels
from omegalens.progress import Progress
from omegalens.resampling.folds import Folds, class_folds, hold_out, measured_folds
from omegalens.resampling.row_order import order_features
from omegalens.resampling.units import Units
from omegalens.wording import counted, listed, quoted

_MOST_LISTED = 10
_ABSENT = "Classes absent from training, and so never predicted:"


@dataclass(frozen=True, eq=False)
class Prepared:
    """`X` holds the usable `rows` of `data`, preprocessed; `train` and `test` index into it.

    `source` is the data as read. `whole` adds the rows of `held_out_data` below it, and `data` is
    `whole` without the channels that were cut.
    """

    data: Dataset
    settings: PreparationSettings
    seed: int
    rows: Ints
    X: Floats
    target: Target | None
    train: Ints
    test: Ints
    preprocessing: Preprocessing
    notes: tuple[str, ...]
    source: Dataset
    held_out_data: Dataset | None
    whole: Dataset

    @property
    def origin(self) -> object:
        """Equal for two preparations of the same data in the same way."""
        other = self.held_out_data
        return self.source.fingerprint, self.settings, self.seed, other and other.fingerprint

    @property
    def X_train(self) -> Floats:
        return self.X[self.train]

    @cached_property
    def in_folds(self) -> Bools:
        """(n,) the rows that validation divides: not those that a file or a column holds out."""
        return np.isin(self.rows, np.flatnonzero(~cohort.set_apart(self.source, self.settings)))

    @cached_property
    def units(self) -> Ints:
        """(n,) numbers the independent unit of each row. Nothing that resamples divides one."""
        own = units_of(self.source, self.settings).labels
        second = len(own) + np.arange(len(self.whole.X) - len(own))
        return np.unique(np.append(own, second)[self.rows], return_inverse=True)[1]

    def folds(self, count: int, repeats: int = 1, *, by_class: bool = False) -> Folds:
        """Of the training rows. `by_class` puts every class of the target into every fold."""
        units, target = self.units[self.train], self.target
        if by_class and target is not None:
            labels = np.array(target.classes)[target.codes[self.train]]
            return class_folds(labels, units, count, repeats, self.seed)
        return measured_folds(len(units), units, count, repeats, self.seed)

    @cached_property
    def order_features(self) -> tuple[str, ...]:
        """The features that predict the target by following the order of the rows."""
        target, own = self.target, self.in_folds
        if target is None:
            return ()
        y = target.codes if target.values is None else target.values
        found = order_features(self.data.X[self.rows[own]], y[own], target.values is not None)
        return tuple(self.data.feature_names[column] for column in found)

    @cached_property
    def _target_in_folds(self) -> Target | None:
        return _target(self.data, self.rows[self.in_folds], self.settings)

    @cached_property
    def confounders(self) -> tuple[Confounder, ...]:
        """The other columns that go with the target, on the rows that validation uses."""
        own = self.in_folds
        if (target := self._target_in_folds) is None:
            return ()
        units = np.unique(self.units[own], return_inverse=True)[1]
        adjusted = self.settings.confounders
        return find_confounders(self.source, self.rows[own], target, units, adjusted)

    @property
    def coinciding(self) -> tuple[str, ...]:
        """The columns that this data cannot tell from the target."""
        return tuple(each.column for each in self.confounders if each.coincides)

    @cached_property
    def restatements(self) -> list[str]:
        """The columns of unknown meaning that equal the classes, on the rows of validation."""
        rows, target = self.rows[self.in_folds], self._target_in_folds
        return [] if target is None else unexplained_restatements(self.source, rows, target)

    @cached_property
    def gross_outliers(self) -> tuple[Bools, Bools]:
        """Two masks (n,): the rows with gross errors in their features, and in their target."""
        Z, target, own = self.filled().X, self.target, self.in_folds
        trains = np.isin(np.arange(len(Z)), self.train)
        far = own & far_rows(Z, trains, rescale=self.settings.scaling == "z-score")
        if target is not None and target.values is not None:
            return far, own & ~far & far_targets(Z, target.values, trains & ~far)
        for code in () if target is None else np.unique(target.codes[far]):
            members = target.codes == code  # type: ignore[union-attr]
            if np.sum(far & members & trains) > np.sum(~far & members & trains):
                # A class may lie far from the others, so it is judged by itself.
                far[members] = own[members] & far_rows(Z[members], trains[members], rescale=False)
        return far, np.zeros_like(far)

    @property
    def sample_names(self) -> Labels:
        """(n,) their ids, or else their rows counted from 1."""
        ids = self.data.sample_ids
        return self.rows + 1 if ids is None else ids[self.rows]

    @property
    def unprocessed(self) -> Floats:
        """(n, F_in) the rows of `X` as read, with all features: what `preprocessor` takes."""
        return self.whole.X[self.rows]

    @property
    def gaps(self) -> Bools | None:
        """(F − 1,) the steps that no band crosses; None for a table that holds no spectra."""
        # Judged on the first file alone, so that held-out rows cannot change it.
        if self.data.axis is None and not self.source.looks_like_spectra:
            return None
        return axis_gaps(self.preprocessing.axis, self.preprocessing.kept)

    @property
    def mean_spectrum(self) -> Floats:
        """(F,) the mean of the training rows as read, in the data's own unit."""
        rows = self.data.X[self.rows[self.train]]
        return self.preprocessing.without_gaps(rows).mean(axis=0)

    @property
    def space(self) -> str:
        """What the columns of `X` are, for axis titles."""
        return self.settings.space

    @property
    def split_in_words(self) -> str:
        verb = "trains" if len(self.train) == 1 else "train"
        return f"{counted(len(self.train), 'sample')} {verb}, {len(self.test):,} held out"

    @property
    def in_words(self) -> str:
        """A sentence on the size of the data and on its target."""
        target, left = self.target, len(self.data.X) - len(self.X)
        size = f"{counted(len(self.X), 'sample')} with {counted(self.X.shape[1], 'feature')}"
        size += f" ({counted(left, 'more row')} left out)" if left else ""
        if target is None:
            return f"{size}, and no target."
        if target.values is None:
            return f"{size}, to tell apart {len(target.classes):,} classes of “{target.name}”."
        low, high = target.values.min(), target.values.max()
        return f"{size}, to predict “{target.name}”, which runs from {low:.5g} to {high:.5g}."

    @property
    def unit(self) -> str:
        steps = self.settings
        if steps.scaling == "z-score":
            return "standard deviations"
        if steps.scaling == "pareto":
            return "Pareto units"
        unit = "log units" if steps.log != "none" else self.data.value_unit or "data units"
        unit = "SNV units" if steps.scatter == "snv" else unit
        step = self.data.axis_unit or ("channel" if self.data.axis is None else "axis unit")
        squared = f"({step})²" if step.endswith("¹") else f"{step}²"
        return (unit, f"{unit} per {step}", f"{unit} per {squared}")[steps.derivative]

    def preprocessor(self) -> Preprocessor:
        """The steps without the adjustment, unfitted, for use inside a fold."""
        return Preprocessor(self.settings, self.source.axis)

    def filled(self) -> "Prepared":
        """The same rows without gaps, for methods that cannot work around them."""
        if self.settings.gaps != "keep" or not np.isnan(self.X).any():
            return self
        return self.with_settings(replace(self.settings, gaps="median"))

    def raw(self) -> "Prepared":
        """The same rows, split and cuts, with the gaps filled and no other step."""
        steps = replace(
            self.settings,
            normalization="none",
            log="none",
            baseline="none",
            scatter="none",
            filter="none",
            scaling="none",
            confounders=(),
        )
        return self.with_settings(steps).filled()

    def for_cross_validation(self) -> "Prepared":
        """The rows that folds divide: they replace a random split."""
        own = self.in_folds
        rows, train = self.rows[own], np.arange(own.sum())
        target = _target(self.data, rows, self.settings)
        notes = tuple(note for note in self.notes if not note.startswith(_ABSENT))
        pooled = replace(self, rows=rows, X=self.X[own], train=train, test=train[:0])
        return replace(pooled, target=target, notes=notes)

    def trained_on(self, train: Ints) -> "Prepared":
        """With the preprocessing fitted on these rows alone."""
        fitted = fit_steps(self.source, self.rows[train], self.settings)
        return replace(self, train=train, X=fitted.apply(self.unprocessed), preprocessing=fitted)

    def with_settings(self, settings: PreparationSettings) -> "Prepared":
        if settings == self.settings:
            return self
        rows, gaps = self.unprocessed, int(np.isnan(self.data.X[self.rows]).sum())
        fitted = fit_steps(self.source, self.rows[self.train], settings)
        others = [note for note in self.notes if note not in _step_notes(self.settings, gaps)]
        notes = (*others, *_step_notes(settings, gaps))
        X = fitted.apply(rows)
        return replace(self, settings=settings, X=X, preprocessing=fitted, notes=notes)


def prepare(
    data: Dataset,
    settings: PreparationSettings,
    seed: int,
    held_out_data: Dataset | None = None,
    *,
    is_fold: bool = False,
) -> Prepared:
    """Split the rows, and fit the preprocessing on the training rows alone.

    The rows of `held_out_data` and of `settings.test_rows` are held out in place of a share.
    A fold's few rows cannot show whether the target suits its kind, so that is not checked.
    """
    whole = data if held_out_data is None else joined(data, held_out_data)
    if unknown := [row for row in settings.excluded if not 0 <= row < len(whole.X)]:
        raise InputError(
            f"Row {unknown[0]} is to be excluded, but the rows run from 0 to {len(whole.X) - 1}. "
            "Exclude only rows that exist."
        )
    cohort.check_cohort(data, settings, whole.y)
    cut, notes = _cut(whole, settings)
    rows = _usable_rows(unusable_rows(cut, data, held_out_data, settings), settings, notes)
    notes += cohort.merges(settings)
    if cut.y is not None and settings.target_kind == "classes" and not is_fold:
        check_class_count(cut.target_name or "target", cohort.merged(cut.y[rows], settings))
    units = units_of(data, settings)
    pooled = np.flatnonzero(~cohort.set_apart(data, settings))
    if is_random := held_out_data is None and not settings.test_rows:
        target = _target(cut, rows, settings)
        strata = np.zeros(len(rows), dtype=np.intp) if target is None else target.codes
        held = hold_out(strata, settings.held_out, seed, units.labels[rows])
    else:
        held = ~np.isin(rows, pooled)
    if held_out_data is not None:
        notes += whole.notes
        if lacking := [n for n in dict(settings.kept_rows) if not held_out_data.has_column(n)]:
            notes.append(f"The held-out rows are not selected by {listed(lacking)}: they lack it.")
        notes.append(
            f"Held out: {quoted(held_out_data.name)}, as rows {len(data.X) + 1} to {len(whole.X)}."
        )
    # Rows are excluded after the split, so that all others stay on their side of it.
    if (excluded := np.isin(rows, settings.excluded)).any():
        kept = {hash(whole.X[row].tobytes()) for row in rows[~excluded]}
        are_copies = all(hash(whole.X[row].tobytes()) in kept for row in rows[excluded])
        why = " that repeat others" if are_copies else ""
        notes.append(f"Rows excluded{why}: {row_numbers(rows[excluded])}.")
        rows, held = rows[~excluded], held[~excluded]
    if settings.test_rows:
        shared = _sharing_a_unit(rows, held, units, settings, notes)
        rows, held = rows[~shared], held[~shared]
    train, test = np.flatnonzero(~held), np.flatnonzero(held)
    if not len(train):
        raise InputError(f"No row is left to train on. {' '.join(notes)} Exclude fewer rows.")
    notes += _unit_notes(data, units, rows[rows < len(data.X)])
    target = _target(cut, rows, settings, train)
    if unseen := _untrained_classes(target, train):
        if not is_random:
            raise InputError(
                f"The class {quoted(unseen[0])} is among the held-out rows, but in no training "
                "row. Give it training rows, or exclude its held-out rows too."
            )
        notes.append(f"{_ABSENT} {listed(unseen)}.")

    usable = cut.X[rows]
    check_logarithm(usable, settings.log, cut.feature_names)
    notes += _step_notes(settings, gaps=int(np.isnan(usable).sum()))
    if settings.confounders and not is_fold:
        own = np.intersect1d(rows, pooled)
        known_target = require_variation(_target(data, own, settings))
        check_adjustable(data, settings.confounders, own, known_target)
        notes += _confounder_notes(data, settings.confounders, own)
    fitted = fit_steps(data, rows[train], settings)
    if settings.normalization != "none":  # it can move a negative value below −1
        check_logarithm(fitted.normalized(usable), settings.log, cut.feature_names)
    return Prepared(
        data=cut,
        settings=settings,
        seed=seed,
        rows=rows,
        X=fitted.apply(whole.X[rows]),
        target=target,
        train=train,
        test=test,
        preprocessing=fitted,
        notes=tuple(notes),
        source=data,
        held_out_data=held_out_data,
        whole=whole,
    )


def fit_steps(data: Dataset, rows: Ints, settings: PreparationSettings) -> Preprocessing:
    """The preprocessing, with its adjustment for confounders, learned from these rows alone."""
    X = data.X[rows]
    fitted = fit_preprocessing(X, settings, data.axis)
    if not settings.confounders or (target := _target(data, rows, settings)) is None:
        return fitted
    confounders = design(data, settings.confounders, rows)
    adjustment = fit_adjustment(fitted.apply(X), target.columns(), confounders)
    return replace(fitted, adjustment=adjustment)


def _confounder_notes(data: Dataset, names: tuple[str, ...], rows: Ints) -> list[str]:
    notes = []
    for name in names:
        values = values_of(data, name)[rows]
        fate = "at the mean" if values.dtype.kind == "f" else "as one more category"
        if lacking := int(np.sum(~known(values))):
            notes.append(f"Rows without a {quoted(name)}, taken {fate}: {lacking:,}.")
    return notes


def _cut(data: Dataset, settings: PreparationSettings) -> tuple[Dataset, list[str]]:
    if not settings.keep and not settings.cut:
        return data, []
    # Numbered channels keep their numbers, as an axis.
    axis = numbered(data.X.shape[1]) if data.axis is None else data.axis
    unit = "channel" if data.axis is None else data.axis_unit
    kept = kept_channels(axis, settings)
    names = tuple(data.feature_names[i] for i in kept)
    ranges = (("kept", settings.keep), ("cut", settings.cut))
    said = "; ".join(f"{verb} {format_ranges(these)}" for verb, these in ranges if these)
    left = replace(data, X=data.X[:, kept], feature_names=names, axis=axis[kept], axis_unit=unit)
    return left, [f"{len(kept)} of {len(axis)} channels: {said} {data.axis_unit}".strip() + "."]


def unusable_rows(
    cut: Dataset, data: Dataset, second: Dataset | None, settings: PreparationSettings
) -> dict[str, Bools]:
    """Masks by reason for `cut`, which joins `data` and `second`. A row has its first reason."""
    files = (each for each in (data, second) if each is not None)
    reasons = {
        "no target": np.zeros(len(cut.X), dtype=bool) if cut.y is None else ~known(cut.y),
        "class left out": cohort.of_left_out_class(cut, settings),
        "not selected": ~np.concatenate([cohort.matching(f, settings.kept_rows) for f in files]),
        "missing values": np.isnan(cut.X).any(axis=1) & (settings.gaps == "drop"),
    }
    is_first = np.cumsum(list(reasons.values()), axis=0) == 1
    return {name: reasons[name] & first for name, first in zip(reasons, is_first, strict=True)}


def _usable_rows(
    unusable: dict[str, Bools], settings: PreparationSettings, notes: list[str]
) -> Ints:
    said = {
        "no target": "for lack of a target",
        "class left out": f"for their class ({listed(settings.left_out_classes)})",
        "not selected": f"to keep those where {cohort.condition(settings.kept_rows)}",
        "missing values": "for their missing values",
    }
    notes += [f"Rows left out {said[why]}: {m.sum()}." for why, m in unusable.items() if m.any()]
    if not len(rows := np.flatnonzero(~np.any(list(unusable.values()), axis=0))):
        is_chosen = settings.left_out_classes or settings.kept_rows
        cure = "Keep more rows." if is_chosen else "Choose another target, or fill the gaps."
        raise InputError(f"No row is left. {' '.join(notes)} {cure}")
    return rows


def _sharing_a_unit(
    rows: Ints, held: Bools, units: Units, settings: PreparationSettings, notes: list[str]
) -> Bools:
    """The training rows that would give away a row that a column holds out."""
    own, where = rows < len(units.labels), cohort.condition(settings.test_rows)
    if not len(tested := rows[held & own]):
        raise InputError(f"No usable row is left where {where}. Hold out other rows.")
    shared = np.isin(rows, np.flatnonzero(np.isin(units.labels, units.labels[tested])))
    if shared[own].all():
        raise InputError(
            f"No row is left to train on: all are among those where {where}, or share a group with "
            "one of them. Hold out other rows, so that some groups stay whole."
        )
    notes.append(f"Held out: the {counted(len(tested), 'row')} where {where}.")
    if count := np.sum(shared & ~held):
        notes.append(f"Rows left out for sharing a group with a held-out row: {count}.")
    return shared & ~held


def _target(
    data: Dataset, rows: Ints, settings: PreparationSettings, train: Ints | None = None
) -> Target | None:
    if data.y is None:
        return None
    name, y = data.target_name or "target", data.y[rows]
    if settings.target_kind == "classes":
        return class_target(name, cohort.merged(y, settings))
    return measured_target(name, y, train)


def _untrained_classes(target: Target | None, train: Ints) -> list[str]:
    if target is None:
        return []
    return [target.classes[code] for code in np.setdiff1d(target.codes, target.codes[train])]


def _unit_notes(data: Dataset, units: Units, rows: Ints) -> list[str]:
    notes = [units.note(rows)]
    if data.groups is not None and (lacking := int(np.sum(data.groups[rows] == ""))):
        notes.append(f"Rows without a {quoted(data.group_name)}, each taken alone: {lacking:,}.")
    return [note for note in notes if note]


def row_numbers(rows: Ints) -> str:
    shown = ", ".join(str(row + 1) for row in rows[:_MOST_LISTED])
    return f"{shown} and {len(rows) - _MOST_LISTED} more" if len(rows) > _MOST_LISTED else shown


def _step_notes(steps: PreparationSettings, gaps: int) -> list[str]:
    """Notes on the details of the preprocessing that `steps.space` does not name."""
    notes = []
    if gaps and steps.keeps_gaps:
        notes.append(f"Missing values kept, and skipped in distances: {gaps}.")
    elif gaps and steps.gaps == "neighbours":
        notes.append(f"Missing values filled from their neighbouring channels: {gaps}.")
    elif gaps and steps.gaps == "half-minimum":
        notes.append(f"Missing values filled with half the training rows' least value: {gaps}.")
    elif gaps:
        notes.append(f"Missing values filled with the training rows' medians: {gaps}.")
    if steps.confounders:
        notes.append(f"Adjusted for {listed(steps.confounders)}.")
    if steps.baseline == "polynomial":
        notes.append(f"Baseline: polynomial of degree {steps.baseline_degree}.")
    if steps.baseline == "asls":
        notes.append(f"Baseline: asymmetric least squares, penalty {steps.baseline_penalty:.0e}.")
    if steps.filter != "none":
        notes.append(f"Savitzky-Golay: {steps.window} channels, degree {steps.filter_degree}.")
    return notes


def _run(analysis: Analysis, progress: Progress) -> Prepared:
    recipe = analysis.recipe
    return prepare(analysis.data, recipe.preparation, recipe.seed, analysis.held_out_data)


PREPARED = Stage(
    name="prepare",
    title="Preparation",
    run=_run,
    sections=("preparation",),
    inputs=lambda a: (a.recipe.seed, *(d and d.fingerprint for d in (a.data, a.held_out_data))),
    effort=0.1,
)
