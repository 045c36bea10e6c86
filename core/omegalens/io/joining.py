"""Joining a table of reference values to samples by their names."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from unicodedata import normalize

import numpy as np

from omegalens.arrays import Ints, Labels
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.stacking import as_text
from omegalens.wording import counted, listed, quoted

_ENDING = re.compile(r"\.[^.]*$")


def join(data: Dataset, name: str, table: Mapping[str, Labels], merges: bool) -> Dataset | None:
    """`data` with the table's columns as metadata; None if no column names any of its samples."""
    if data.sample_ids is None or not table:
        return None
    ids = data.sample_ids.tolist()
    matches = {title: _rows(ids, as_text(column).tolist()) for title, column in table.items()}
    key = max(matches, key=lambda title: np.sum(matches[title] >= 0))
    rows, keys = matches[key], as_text(table[key]).tolist()
    found, times = rows >= 0, Counter(keys)
    if not found.any():
        return None
    if repeated := sorted({keys[row] for row in rows[found] if times[keys[row]] > 1}):
        raise InputError(
            f"{name} has several rows for {listed(repeated)}. Give each sample one row."
        )
    notes = [
        f"{quoted(name)} is joined by its column {quoted(key)}: "
        f"{found.sum()} of {counted(len(ids), 'sample')} matched."
    ]
    if unmatched := [sample for sample, known in zip(ids, found, strict=True) if not known]:
        notes.append(f"Without a row in {quoted(name)}: {', '.join(map(quoted, unmatched))}.")
    if unused := [keys[row] for row in sorted(set(range(len(keys))) - set(rows.tolist()))]:
        notes.append(f"In {quoted(name)}, but without a sample: {', '.join(map(quoted, unused))}.")
    added, held = {}, dict(data.metadata)
    for title in (title for title in table if title != key):
        column = np.where(
            found, table[title][rows], "" if table[title].dtype.kind == "U" else np.nan
        )
        if title not in held:
            added[title] = column
        elif merges:
            held[title], change = _merged(held[title], column)
            notes.append(f"In the column {quoted(title)}, {quoted(name)} {change}.")
        else:
            added[apart := f"{title} ({name})"] = column
            notes.append(f"{quoted(title)} keeps its values; the new ones are in {quoted(apart)}.")
    return replace(data, metadata=added | held, notes=(*notes, *data.notes))


def _merged(old: Labels, new: Labels) -> tuple[Labels, str]:
    """The new values, with the old in their gaps; and what that changes, in words."""
    before, given = as_text(old), as_text(new)
    after = np.where(given != "", given, before)
    filled, changed = np.sum((before == "") & (after != "")), np.sum(before != after)
    change = (
        f"fills {counted(filled, 'gap')} and replaces {counted(changed - filled, 'value')}; "
        f"{np.sum(after != '')} of {counted(len(after), 'sample')} now have one"
    )
    if "U" not in (old.dtype.kind, new.dtype.kind):
        return np.where(given != "", new, old), change
    if old.dtype.kind != new.dtype.kind:
        with suppress(ValueError):  # a mistyped number may have made the old column text
            after = np.where(after == "", "nan", after).astype(float)
    return after, change


def _normalised(name: str) -> str:
    """Without folders, case and stray spaces; "007" is 7, as a spreadsheet would have it."""
    name = PurePosixPath(normalize("NFC", name).strip().replace("\\", "/")).name.casefold()
    return name.lstrip("0") or "0" if name.isdecimal() else name


def _rows(ids: list[str], keys: list[str]) -> Ints:
    """Each sample's row, or −1. A whole name goes before one that lacks its file ending."""
    exact = {key: row for row, key in enumerate(keys) if key}
    loose = {_normalised(key): row for key, row in exact.items()}
    # Only an ending of letters is cut from the table's names: in "10.5" the rest is no name.
    cut = {_normalised(re.sub(r"\.[a-zA-Z]{2,4}$", "", key)): row for key, row in exact.items()}
    rows = []
    for name in ids:
        stem = _ENDING.sub("", name)
        tries = (
            exact.get(name),
            exact.get(stem),
            loose.get(_normalised(name)),
            cut.get(_normalised(stem)),
        )
        rows.append(next((row for row in tries if row is not None), -1))
    return np.array(rows, dtype=np.intp)
