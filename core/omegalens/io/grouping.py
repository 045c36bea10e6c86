"""Which column says that rows come from the same patient or specimen."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from omegalens.arrays import Labels
from omegalens.dataset import Dataset, Question
from omegalens.io.names import bookkeeping_kind, names_a_label, names_a_time
from omegalens.wording import quoted

_FEWEST_NAMED, _FEWEST_UNNAMED, _MANY = 3, 6, 10  # distinct ids
_LEAST_AGREEMENT = 0.9
_CODE = re.compile(r"[^\W\d_].*\d.*")  # such as P01


def with_guessed_group(data: Dataset) -> Dataset:
    """`data` grouped by the likeliest id, with a question. The column stays in the metadata."""
    if not (names := group_candidates(data)):
        return data
    name, ids = names[0], data.ids_in(names[0])
    text = (
        f"{quoted(name)} has {len(set(ids.tolist()) - {''}):,} values in {np.sum(ids != ''):,} "
        "rows, so rows that share one are kept together in every split. Do they come from the "
        "same patient or specimen?"
    )
    answers = {f"Group by {each}": each for each in names[:2]} | {"No groups": ""}
    # Whether it is a feature is asked only once it is no group.
    others = (each for each in data.questions if name not in each.answers.values())
    questions = (Question(text, "group", answers), *others)
    return replace(data, groups=ids, group_name=name, questions=questions)


def group_candidates(data: Dataset) -> list[str]:
    """Subjects first, then ids that keep their target; among equals, the coarsest."""

    def rank(name: str) -> tuple[bool, bool, int]:
        ids = data.ids_in(name)
        units = len(set(ids.tolist()) - {""}) + int(np.sum(ids == ""))
        return bookkeeping_kind(name) != "subject", not _keeps_target(_rows(ids, data)), units

    names = dict.fromkeys([*data.metadata, data.understood.get("sample_id", "")])
    return sorted(
        (n for n in names if data.has_column(n) and repeats_like_an_id(n, data)), key=rank
    )


def repeats_like_an_id(name: str, data: Dataset) -> bool:
    """True for a column of repeated ids. The less its name suggests one, the stricter the test."""
    values, kind = data.column(name), bookkeeping_kind(name)
    is_text = values.dtype.kind == "U"
    if not (kind or is_text) and not np.array_equal(values, np.round(values), equal_nan=True):
        return False
    rows = _rows(data.ids_in(name), data)
    sizes = rows["id"].value_counts()
    count, repeated = len(sizes), sizes[sizes > 1]
    if count < _FEWEST_NAMED or repeated.empty or _restates_classes(rows, data):
        return False
    if kind == "subject":
        return True
    keeps_target, are_many = _keeps_target(rows), count**2 >= len(rows)
    if kind == "sample":
        return keeps_target or are_many
    if count < _FEWEST_UNNAMED or len(repeated) < _FEWEST_NAMED:
        return False
    if kind == "design" or names_a_time(name):
        return keeps_target and are_many and count >= _MANY and (is_text or kind == "design")
    is_code = is_text and all(map(_CODE.fullmatch, sizes.index))
    if names_a_label(name):  # also what recurring headers of spectra in columns are called
        return is_code and keeps_target and are_many
    is_even = count >= _MANY and sizes.nunique() == 1
    if keeps_target:
        is_typical = is_code or 2 * repeated.sum() >= len(rows)
        return is_typical and (are_many or is_even or (is_code and count >= _MANY))
    in_blocks = (rows["id"] != rows["id"].shift()).sum() == count
    is_id = is_code or (is_even and (in_blocks or (is_text and not kind)))
    return is_id and count >= _MANY and count**2 > len(rows)


def _rows(ids: Labels, data: Dataset) -> pd.DataFrame:
    """The rows that have an id, with their target, which is NaN if it is missing."""
    codes = np.full(len(ids), np.nan)
    if data.y is not None:
        missing = data.y == "" if data.y.dtype.kind == "U" else np.isnan(data.y)
        codes = np.where(missing, np.nan, pd.factorize(data.y)[0])
    return pd.DataFrame({"id": ids, "target": codes})[ids != ""]


def _keeps_target(rows: pd.DataFrame) -> bool:
    """True if nearly all repeats of an id have its first target, and not by chance."""
    rows = rows.dropna()
    repeats = len(rows) - rows["id"].nunique()
    if not repeats:
        return False
    changes = len(rows) - rows.value_counts().groupby("id").max().sum()
    # A class that holds nearly all rows agrees with itself under any column.
    outside = 1 - rows["target"].value_counts(normalize=True).max()
    return bool(changes / repeats < (1 - _LEAST_AGREEMENT) * min(1, 2 * outside))


def _restates_classes(rows: pd.DataFrame, data: Dataset) -> bool:
    """True if each id that repeats makes up whole classes, as "QC" does."""
    rows = rows.dropna()
    if rows.empty or not data.target_looks_like_classes:
        return False
    if data.y is not None and data.y.dtype.kind != "U" and rows["target"].nunique() >= _MANY:
        return False  # whole concentrations, each measured several times
    is_alone = rows.groupby("target")["id"].transform("nunique") == 1
    repeats = rows["id"].duplicated(keep=False)
    return bool(repeats.any() and is_alone[repeats].all())
