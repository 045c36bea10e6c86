"""Many files as one data set: spectra, and tables of reference values to join to them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from omegalens.arrays import Labels
from omegalens.dataset import Dataset, Question
from omegalens.errors import InputError
from omegalens.io import limits
from omegalens.io.file import File, by_name
from omegalens.io.formats.detect import Reader
from omegalens.io.joining import join
from omegalens.io.options import Ambiguous, ReadOptions
from omegalens.io.stacking import as_text, stack
from omegalens.wording import listed, quoted

_LEAST_RELATIVE_LENGTH = 0.2  # of the typical spectrum. A shorter one may be a numbered table


def read_collection(files: Sequence[File], options: ReadOptions, read_one: Reader) -> Dataset:
    """Files that cannot be read, or that match nothing, are left out with a note."""
    each = replace(
        options, target=None, group=None, sample_id=None, ignore=(), features=(), encode=()
    )
    parts: dict[File, Dataset] = {}
    failures: dict[File, InputError] = {}
    cells = 0
    # Predictions come in the order in which they were asked for.
    for file in files if options.as_given or options.expected else by_name(files):
        try:
            parts[file] = _part(read_one(file, each), file.name, options.sample_id)
        except InputError as error:
            failures[file] = error
        else:
            limits.CELLS.check(cells := cells + parts[file].X.size, "The selection")
    if not parts:
        raise next(iter(failures.values()))

    samples = _samples(parts)
    data, *more = samples.values()
    if more or len(data.X) == 1:  # a lone sample is named after its file
        data = stack([data, *more])
    for file in [file for file in files if file not in samples]:
        columns, questions = _columns(file, read_one, options.encoding)
        if joined := join(data, file.name, columns, not options.as_given):
            data = replace(joined, questions=(*questions, *joined.questions))
            failures.pop(file, None)  # a table of labels holds no samples, and need not
        elif isinstance(failures.get(file), Ambiguous):
            raise failures[file]
        else:
            reason = failures.get(file) or "None of its columns holds the names of the samples."
            data = replace(data, notes=(f"{quoted(file.name)} is left out. {reason}", *data.notes))
    if len(failures) > len(files) / 2:
        raise next(iter(failures.values()))
    return with_roles(data, options)


def _part(data: Dataset, name: str, sample_id: str | None) -> Dataset:
    """The chosen names stay a column, also where the file's reader took them for its own."""
    if sample_id and data.sample_ids is not None and data.understood.get("sample_id") == sample_id:
        data = replace(data, metadata={**data.metadata, sample_id: data.sample_ids})
    return replace(data, name=name)


def _samples(parts: dict[File, Dataset]) -> dict[File, Dataset]:
    """The files that hold samples: the spectra or, if there are none, the widest tables."""
    if spectra := {file: part for file, part in parts.items() if part.axis is not None}:
        typical = np.quantile([part.X.shape[1] for part in spectra.values()], 0.75)
        return {
            f: part
            for f, part in spectra.items()
            if part.X.shape[1] > _LEAST_RELATIVE_LENGTH * typical
        }
    widest = set(max(parts.values(), key=lambda part: part.X.shape[1]).feature_names)
    return {file: part for file, part in parts.items() if widest & set(part.feature_names)}


def _columns(
    file: File, read_one: Reader, encoding: str | None
) -> tuple[dict[str, Labels], list[Question]]:
    """All columns of a table, whatever their role, or none; and any doubt about their spelling."""
    options = ReadOptions(orientation="rows", numbers_needed=False, encoding=encoding)
    try:
        table = read_one(file, options)
    except InputError:
        return {}, []
    id_name = table.understood.get("sample_id") or ""
    ids = {} if table.sample_ids is None else {id_name: table.sample_ids}
    columns = {**ids, **table.metadata, **dict(zip(table.feature_names, table.X.T, strict=True))}
    return columns, [each for each in table.questions if each.option == "encoding"]


def with_roles(data: Dataset, options: ReadOptions) -> Dataset:
    """`data` with the target, group and sample names of `options`, taken from its columns."""
    former = (
        (data.target_name, data.y),
        (data.group_name, data.groups),
        (options.group == data.understood.get("sample_id") and options.group, data.sample_ids),
    )
    columns = {name: v for name, v in former if name and v is not None} | dict(data.metadata)
    if data.axis is None:
        columns |= dict(zip(data.feature_names, data.X.T, strict=True))
    roles = {"target": options.target, "group": options.group, "sample name": options.sample_id}
    for role, name in [*roles.items(), *(("column to leave out", n) for n in options.ignore)]:
        if name is not None and name not in columns:
            cure = f"Choose from {listed(list(columns))}." if columns else _ADD_TABLE
            raise InputError(f"The files have no column {quoted(name)} to be the {role}. {cure}")
    if options.encode or not set(options.features) <= set(data.feature_names):
        raise InputError("Columns can be made features only in a single table. Merge the files.")
    groups = None if options.group is None else as_text(columns[options.group])
    taken = set(roles.values())
    kept = [name not in {*taken, *options.ignore} for name in data.feature_names]
    if not any(kept):
        raise InputError("No column is left as a feature. Leave fewer out.")
    names = tuple(name for name, keep in zip(data.feature_names, kept, strict=True) if keep)
    return replace(
        data,
        X=data.X if all(kept) else data.X[:, kept],
        feature_names=names,
        y=None if options.target is None else columns[options.target],
        groups=groups,
        sample_ids=as_text(columns[options.sample_id]) if options.sample_id else data.sample_ids,
        metadata={name: v for name, v in columns.items() if name not in {*taken, *names}},
        target_name=options.target,
        group_name=options.group,
        questions=tuple(each for each in data.questions if each.option != "group"),
    )


_ADD_TABLE = "Add a table of reference values, with the files' names in one column."
