"""Which other columns go with the target, and whether a model's scores follow them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import gammaincc

from omegalens.analysis.target import Target
from omegalens.arrays import Floats, Ints, Labels
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.preprocessing.adjustment import centred_basis
from omegalens.progress import checkpoint
from omegalens.resampling.folds import permuted, permuted_values
from omegalens.wording import listed, quoted

LEVEL = 0.02
"""The chance of naming any column when none goes with the target."""
_SHUFFLES = 200
_MOST_CATEGORIES, _MOST_CODES = 200, 6
_WHOLLY, _RESTATED = 1 - 1e-6, 0.95  # squared correlations

# Values cannot tell a second name for the classes from a batch that equals them. Names can.
_BATCHES = (
    "batch|site|cent(er|re)|hospital|clinic|lab|laboratory|plate|chip|slide|lot|instrument|scanner"
    "|device|machine|spectrometer|platform|operator|technician|session|study|cohort|tray|rack|kit"
)
_CIRCUMSTANCES = (
    f"{_BATCHES}|run|order|injection|date|day|month|year|age|sex|gender|bmi|temperature|humidity"
)
_DIAGNOSES = (
    "class|label|target|group|(sub)?type|diagnosis|disease|outcome|status|stage|grade|condition"
    "|histology|species|variety|category"
)


@dataclass(frozen=True, eq=False)
class Confounder:
    """A column that goes with the target.

    Attributes
    ----------
    values : (n,) text for categories, and else numbers.
    strength : its largest correlation with the target, or with a contrast of the classes.
    p_value : corrected for the number of columns tested.
    coincides : whether it alone tells the target, or some classes from the others.
    is_second_target : whether it is another measured property, such as water beside fat.
    """

    column: str
    values: Labels
    strength: float
    p_value: float
    coincides: bool
    is_second_target: bool

    def cell_mean(self, codes: Ints, scores: Floats) -> float:
        """The mean of `scores` (n,) in which each class counts the same, and each cell in a class.

        A cell is a class in one category, or in one third of the numbers.
        """
        parts = self.values
        if parts.dtype.kind == "f":
            parts = np.searchsorted(np.quantile(parts, [1 / 3, 2 / 3]), parts)
        cells = pd.Series(scores).groupby([codes, parts]).mean()
        return float(cells.groupby(level=0).mean().mean())

    def p_of_following(self, scores: Floats, target: Target, units: Ints) -> float:
        """For the hypothesis that, at a given target, `scores` (n, u) do not depend on it."""
        explained = centred_basis(target.columns())

        def left(columns: Floats) -> Floats:
            rest = columns - columns.mean(axis=0) - explained @ (explained.T @ columns)
            return centred_basis(rest.round(12))

        # Each unit's sum keeps its size and gets a random sign, so classes may differ in spread.
        products = np.einsum("ni,nj->nij", left(scores), left(_encoded(self.values)))
        sums = pd.DataFrame(products.reshape(len(units), -1)).groupby(units).sum().to_numpy()
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (_SHUFFLES, len(sums)))
        return _p_value(np.sum(sums.sum(axis=0) ** 2), np.sum((signs @ sums) ** 2, axis=1))


def values_of(data: Dataset, name: str) -> Labels:
    """A column as text if it holds categories, numbered batches included, and else as numbers."""
    if not data.has_column(name) or name == data.target_name:
        others = [each for each in data.metadata if each != data.target_name]
        raise InputError(
            f"{quoted(name)} is no column beside the target, so the model cannot be adjusted for "
            f"it. On the Prepare page, take it out of the confounders. The metadata has "
            f"{listed(others) or 'no column'}."
        )
    values = np.asarray(data.column(name))
    if values.dtype.kind not in "fiu":
        return values.astype(str)
    distinct = np.unique(values[np.isfinite(values)])
    is_few = len(distinct) <= (_MOST_CATEGORIES if _is_named(name, _BATCHES) else _MOST_CODES)
    return data.ids_in(name) if is_few and np.all(distinct % 1 == 0) else values.astype(float)


def design(data: Dataset, names: Sequence[str], rows: Ints) -> Floats:
    """(len(rows), k) the named columns as numbers, with an indicator for each category."""
    return np.hstack([_encoded(_filled(values_of(data, name)[rows])) for name in names])


def check_adjustable(data: Dataset, names: Sequence[str], rows: Ints, target: Target) -> None:
    for name in names:
        values = _filled(values_of(data, name)[rows])
        if _has_too_many_categories(values, len(rows)):
            raise InputError(
                f"{quoted(name)} has {len(set(values)):,} categories in {len(rows):,} rows, too "
                "many to adjust for. Group by it, and take it out of the confounders on Prepare."
            )
    if _squared_correlation(target, centred_basis(design(data, names, rows))) > _WHOLLY:
        raise InputError(
            f"This data cannot tell {quoted(target.name)} from {listed(names)}: they coincide, so "
            "removing one would remove the other. Add samples that separate the two, or take it "
            "out of the confounders on the Prepare page."
        )


def find_confounders(
    data: Dataset, rows: Ints, target: Target, units: Ints, also: Sequence[str] = ()
) -> tuple[Confounder, ...]:
    """Among the metadata and the columns `also`, the strongest first.

    `target` and `units` are those of the `rows`. Ids and restatements of the target are skipped.
    """
    group = data.group_name if data.groups is not None else None
    names = dict.fromkeys([*data.metadata, *also, *filter(None, [group])])
    columns = {n: _filled(values_of(data, n)[rows]) for n in names if n != data.target_name}
    tested = []
    for name, values in columns.items():
        if name == group:  # with several groups a class, holding out whole ones is a fair test
            is_few = len(set(values)) < 2 * len(target.classes)
            is_skipped = not (is_few and _is_named(name, _CIRCUMSTANCES))
        else:
            is_skipped = name not in also and _is_id(name, values, len(np.unique(units)))
        if is_skipped or not np.ptp(target.codes) or len(set(values)) < 2:
            continue
        basis = centred_basis(_encoded(values))
        share = _squared_correlation(target, basis)
        coincides = share > _WHOLLY or _separates(values, target)
        if name in also or not _restates(name, values, target, share, coincides):
            tested.append((name, basis, share, coincides))
    found = []
    for name, basis, share, coincides in tested:
        own = np.arange(len(rows)) if name == group else units
        p_value = min(1.0, len(tested) * _p_of_association(basis, target, own))
        is_circumstance = name in also or _is_named(name, _CIRCUMSTANCES)
        is_measured = target.values is not None and columns[name].dtype.kind == "f"
        if p_value <= LEVEL or (share > _WHOLLY and is_circumstance):
            is_second = is_measured and not is_circumstance
            found.append(Confounder(name, columns[name], share**0.5, p_value, coincides, is_second))
    return tuple(sorted(found, key=lambda each: -each.strength))


def unexplained_restatements(data: Dataset, rows: Ints, target: Target) -> list[str]:
    """Columns with one value for each class, whose names tell neither a batch nor a label."""
    words = (
        _CIRCUMSTANCES,
        _DIAGNOSES,
        "code|name|is|y",
        *re.findall("[a-z]+", target.name.lower()),
    )
    found = []
    for name in data.metadata if target.values is None else ():
        pairs = pd.DataFrame({"value": data.column(name)[rows], "code": target.codes})
        pairs = pairs.drop_duplicates()
        is_one_to_one = len(pairs) > 1 and pairs["value"].is_unique and pairs["code"].is_unique
        if is_one_to_one and name != target.name and not _is_named(name, "|".join(words)):
            found.append(name)
    return found


def _is_named(name: str, words: str) -> bool:
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return any(re.fullmatch(f"({words})(e?s|id|no)?", part.lower()) for part in parts)


def _filled(values: Labels) -> Labels:
    """A missing number counts as the mean. Missing text is a category of its own."""
    if values.dtype.kind != "f":
        return values
    known = np.isfinite(values)
    return np.where(known, values, values[known].mean() if known.any() else 0.0)


def _encoded(values: Labels) -> Floats:
    if values.dtype.kind == "f":
        return values[:, None]
    return np.asarray(values[:, None] == np.unique(values), dtype=float)


def _has_too_many_categories(values: Labels, samples: int) -> bool:
    return values.dtype.kind != "f" and len(set(values)) > min(samples / 2, _MOST_CATEGORIES)


def _is_id(name: str, values: Labels, samples: int) -> bool:
    if values.dtype.kind != "f":
        return _has_too_many_categories(values, samples)
    is_counter = np.all(values % 1 == 0) and len(set(values)) >= samples
    is_id = is_counter or _is_named(name, "id|idx|index|row|number|no")
    return bool(is_id) and not _is_named(name, _CIRCUMSTANCES)


def _squared_correlation(target: Target, basis: Floats) -> float:
    overlap = centred_basis(target.columns()).T @ basis
    return min(1.0, float(np.linalg.norm(overlap, 2)) ** 2) if overlap.size else 0.0


def _separates(values: Labels, target: Target) -> bool:
    """Whether a threshold on these numbers splits the classes without dividing any."""
    if values.dtype.kind != "f" or target.values is not None:
        return False
    ranges = pd.Series(values).groupby(target.codes).agg(["min", "max"]).sort_values("min")
    return bool((ranges["min"] > ranges["max"].cummax().shift()).any())


def _restates(name: str, values: Labels, target: Target, share: float, coincides: bool) -> bool:
    if _is_named(name, _CIRCUMSTANCES):
        return False
    if values.dtype.kind == "f":
        return coincides or share > _RESTATED
    if target.values is not None:  # as "high" and "low" do
        return _separates(target.values, Target(name, (), pd.factorize(values)[0]))
    follows_from_class = pd.Series(values).groupby(target.codes).nunique().max() == 1
    return bool(follows_from_class or (coincides and _is_named(name, _DIAGNOSES)))


def _p_of_association(basis: Floats, target: Target, units: Ints) -> float:
    """By shuffling the target among the units. The statistic is Pillai's trace."""
    random = np.random.default_rng(0)
    y: Labels = target.codes if target.values is None else target.values - target.values.mean()
    shuffle: Callable[..., Labels] = permuted if target.values is None else permuted_values

    def trace(y: Labels) -> float:
        checkpoint()
        if target.values is not None:
            return float(np.sum((y @ basis) ** 2) / (y @ y))
        sums = np.array([np.bincount(y, column) for column in basis.T])
        return float(np.sum(sums**2 / np.bincount(y).clip(1)))

    return _p_value(
        trace(y), np.array([trace(shuffle(y, units, random)) for _ in range(_SHUFFLES)])
    )


def _p_value(observed: float, null: Floats) -> float:
    """From the gamma distribution with the shuffles' mean and variance, which reaches small p."""
    if null.std() <= 1e-9 * null.mean() or null.mean() < 1e-20:
        return 1.0
    scale = null.var() / null.mean()
    return float(gammaincc(null.mean() / scale, observed / scale))
