"""The samples of several files as one data set, on a common axis."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from omegalens.arrays import Floats, Labels
from omegalens.axis import interpolated
from omegalens.dataset import Dataset, Question
from omegalens.errors import InputError
from omegalens.io import limits
from omegalens.wording import counted, listed, quoted

_LEAST_OVERLAP = 0.5  # of the commonest axis's points
_MOST_NOTES = 8


def stack(parts: Sequence[Dataset]) -> Dataset:
    """Each part's `name` is its file's. A file with one sample gives that sample its name."""
    axes = {part: part.axis for part in parts if part.axis is not None}
    axis_unit = _unit(parts, "axis_unit")
    if len(axes) == len(parts):
        template, kept, notes = _common_axis(axes)
        axis = axes[template][kept]
        limits.CELLS.check(sum(len(part.X) for part in parts) * len(axis), "The selection")
        X = np.vstack([interpolated(part.X, axes[part], axis) for part in parts])
        names = tuple(np.array(template.feature_names)[kept].tolist())
    else:
        template, axis, notes = parts[0], None, []
        X, names = np.vstack([_by_name(part, template) for part in parts]), template.feature_names
    formats = sorted({part.understood.get("format", "text") for part in parts})
    return Dataset(
        X=X,
        feature_names=names,
        axis=axis,
        sample_ids=np.concatenate([_ids(part) for part in parts]),
        notes=(*notes, *_gathered_notes(parts)),
        metadata=_metadata(parts),
        name=counted(len(parts), "file"),
        axis_unit=axis_unit,
        value_unit=_unit(parts, "value_unit"),
        understood={"format": f"{counted(len(parts), 'file')}: {', '.join(formats)}"},
        questions=_gathered_questions(parts),
    )


def _unit(parts: Sequence[Dataset], kind: str) -> str:
    units = {getattr(part, kind): part.name for part in parts if getattr(part, kind)}
    if len({unit.casefold() for unit in units}) > 1:
        (one, first), (other, second), *_ = units.items()
        raise InputError(
            f"{first} is in {one}, but {second} in {other}. Export all spectra in the same units."
        )
    return next(iter(units), "")


def _common_axis(axes: dict[Dataset, Floats]) -> tuple[Dataset, slice, list[str]]:
    """The part with the commonest axis, the stretch of it that all cover, and a note."""
    kinds = Counter(axis.tobytes() for axis in axes.values())
    commonest, count = kinds.most_common(1)[0]
    template = next(part for part in axes if axes[part].tobytes() == commonest)
    if len(kinds) == 1:
        return template, slice(None), []
    axis = axes[template]
    low, high = max(map(np.min, axes.values())), min(map(np.max, axes.values()))
    inside = np.flatnonzero((axis >= low) & (axis <= high))
    if len(inside) < _LEAST_OVERLAP * len(axis):
        odd = min(axes, key=lambda p: np.sum((axis >= axes[p].min()) & (axis <= axes[p].max())))
        raise InputError(
            f"{odd.name} covers {axes[odd].min():g} to {axes[odd].max():g}, but {template.name} "
            f"{axis.min():g} to {axis.max():g}. Give spectra that cover the same range."
        )
    note = (
        f"The files have {len(kinds)} different axes. {counted(len(axes) - count, 'file')} "
        f"interpolated linearly to the axis of {quoted(template.name)}, from "
        f"{axis[inside[0]]:g} to {axis[inside[-1]]:g}, which all cover; "
        f"{counted(len(axis) - len(inside), 'point')} of that axis left out."
    )
    return template, slice(inside[0], inside[-1] + 1), [note]


def _by_name(part: Dataset, template: Dataset) -> Floats:
    if odd := sorted(set(part.feature_names) ^ set(template.feature_names)):
        raise InputError(
            f"{template.name} and {part.name} differ in the columns {listed(odd)}. "
            "Read one file at a time, or give all the same columns."
        )
    places = {name: place for place, name in enumerate(part.feature_names)}
    return part.X[:, [places[name] for name in template.feature_names]]


def _ids(part: Dataset) -> Labels:
    name = PurePosixPath(part.name).name
    if len(part.X) == 1:
        return np.array([name])
    numbered = [f"{name} {row + 1}" for row in range(len(part.X))]
    return np.array(numbered) if part.sample_ids is None else part.sample_ids


def _metadata(parts: Sequence[Dataset]) -> dict[str, Labels]:
    sizes = [len(part.X) for part in parts]
    columns: dict[str, Labels] = {}
    for name in dict.fromkeys(name for part in parts for name in part.metadata):
        pieces = [part.metadata.get(name) for part in parts]
        is_text = any(piece is not None and piece.dtype.kind == "U" for piece in pieces)
        whole = [
            np.full(size, "" if is_text else np.nan) if piece is None else piece
            for piece, size in zip(pieces, sizes, strict=True)
        ]
        columns[name] = np.concatenate([as_text(piece) if is_text else piece for piece in whole])
    folders = [posixpath.dirname(part.name) for part in parts]
    if len(set(folders)) > 1:
        root = posixpath.commonpath([folder.lstrip("/") for folder in folders])
        inner = [folder.lstrip("/").removeprefix(root).strip("/") for folder in folders]
        columns.setdefault("folder", np.repeat(inner, sizes))
    if max(sizes) > 1:
        columns.setdefault("file", np.repeat([part.name for part in parts], sizes))
    return columns


def as_text(column: Labels) -> Labels:
    """A column as text, with "" for its gaps."""
    if column.dtype.kind == "U":
        return column
    return np.array(["" if np.isnan(value) else f"{value:.15g}" for value in column])


def _gathered_questions(parts: Sequence[Dataset]) -> tuple[Question, ...]:
    """The first about each option, since an answer holds for all files."""
    first: dict[str, Question] = {}
    for part in parts:
        for question in part.questions:
            text = f"In {quoted(part.name)}: {question.text}"
            first.setdefault(question.option, replace(question, text=text))
    return tuple(first.values())


def _gathered_notes(parts: Sequence[Dataset]) -> list[str]:
    """Each different note once, with the files that it is about."""
    files: dict[str, list[str]] = {}
    for part in parts:
        for note in part.notes:
            files.setdefault(note.replace(part.name, "the file"), []).append(part.name)
    notes = [
        f"In {quoted(names[0]) if len(names) == 1 else counted(len(names), 'file')}: {note}"
        for note, names in files.items()
    ]
    if (more := len(notes) - _MOST_NOTES) > 0:
        notes[_MOST_NOTES:] = [f"There are {more} more such notes; inspect a file to see its own."]
    return notes
