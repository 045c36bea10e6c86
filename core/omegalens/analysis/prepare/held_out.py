"""Held-out rows from a second file: matched to the features of the first, and put below it."""

from dataclasses import replace

import numpy as np

from omegalens.analysis.matching import Gathered, gather, spelt_as
from omegalens.arrays import Labels
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.wording import listed, quoted


def joined(data: Dataset, other: Dataset) -> Dataset:
    """The rows of `data`, then those of `other`, with the features in the order of `data`."""
    gathered = _gathered(data, other)
    has_ids = data.sample_ids is not None or other.sample_ids is not None
    groups = None
    if data.groups is not None:
        groups = np.concatenate([data.groups, _or_numbered(_groups_like(data, other), other)])
    ids = [_or_numbered(part.sample_ids, part) for part in (data, other)]
    return replace(
        data,
        X=np.vstack([data.X, gathered.X]),
        notes=tuple(filter(None, [gathered.note])),
        y=None if data.y is None else np.concatenate([data.y, _target_like(data.y, data, other)]),
        sample_ids=np.concatenate(ids) if has_ids else None,
        groups=groups,
        metadata={},
    )


def _groups_like(data: Dataset, other: Dataset) -> Labels | None:
    """The groups that were chosen for `other`, or else its column that groups `data`."""
    if not other.stated_group and data.group_name and other.has_column(data.group_name):
        return other.ids_in(data.group_name)
    return other.groups if other.stated_group else None


def _gathered(data: Dataset, other: Dataset) -> Gathered:
    found = gather(data.feature_names, data.axis, data.axis_unit, quoted(data.name), other)
    # A small second file may read the first file's metadata or ids as features.
    known = {*data.metadata, data.understood.get("sample_id")}
    lacking, extra = found.lacking, [name for name in found.unused if name not in known]
    if lacking or extra:
        faults = [
            f"{verb} {len(names)} ({listed(names)})"
            for verb, names in (("lacks", lacking), ("adds", extra))
            if names
        ]
        raise InputError(
            f"Against the {data.X.shape[1]} features of {quoted(data.name)}, {quoted(other.name)} "
            f"{' and '.join(faults)}. Give both files the same features."
        )
    return found


def _target_like(y: Labels, data: Dataset, other: Dataset) -> Labels:
    if other.y is None:
        raise InputError(
            f"{quoted(other.name)} lacks the target {quoted(data.target_name)}. Add that column."
        )
    if y.dtype.kind == "U" and other.y.dtype.kind == "f":
        # Of classes such as 1, 2 and 2a, a small file may hold only those that read as numbers.
        text = np.array(["" if np.isnan(value) else f"{value:.15g}" for value in other.y])
        if np.isin(text[text != ""], y).all():
            return text
    if (y.dtype.kind in "fiu") != (other.y.dtype.kind in "fiu"):
        raise InputError(
            f"{quoted(data.target_name)} holds values such as {quoted(y[0])} in "
            f"{quoted(data.name)}, but {quoted(other.y[0])} in {quoted(other.name)}. "
            "Use numbers in both files, or text in both."
        )
    return spelt_as(other.y, np.unique(y).tolist()) if y.dtype.kind == "U" else other.y


def _or_numbered(labels: Labels | None, data: Dataset) -> Labels:
    if labels is not None:
        return labels
    return np.array([f"{data.name} {row + 1}" for row in range(len(data.X))])
