"""`read`, which loads all data for the library, the dashboard and the commands."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io import archive, limits
from omegalens.io.bookkeeping import bookkeeping, without_bookkeeping
from omegalens.io.collection import read_collection
from omegalens.io.dataframes import read_dataframe
from omegalens.io.file import File, FileOrPath, as_list, is_system_file, load_files
from omegalens.io.formats.detect import reader_for
from omegalens.io.grouping import group_candidates, with_guessed_group
from omegalens.io.options import ReadOptions
from omegalens.io.tables.decoding import CODE_PAGES
from omegalens.io.tabular import from_text
from omegalens.wording import listed

Readable = FileOrPath | Iterable[FileOrPath] | pd.DataFrame

# Kept beside each result of `read`, so that an edited copy cannot claim to come from its files.
_calls: WeakKeyDictionary[Dataset, tuple[tuple[str, ...], ReadOptions]] = WeakKeyDictionary()


def read(
    source: Readable,
    target: str | None = None,
    group: str | None = None,
    *,
    sample_id: str | None = None,
    ignore: Sequence[str] = (),
    drop: Sequence[str] = (),
    features: Sequence[str] = (),
    encode: Sequence[str] = (),
    merge_labels: bool = False,
    orientation: Literal["rows", "columns", "long"] | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    axis_unit: str | None = None,
    extras: Literal["keep", "drop"] | None = None,
    na: Literal["missing", "label"] | None = None,
    as_given: bool = False,
) -> Dataset:
    """Read a table or spectra from a file, several files, a folder, a ZIP or a DataFrame.

    Several spectra files are sorted by name and put on a common axis. Tables among them are joined
    by the samples' names; where two disagree, the later one holds.
    Each keyword overrides a guess, which the result's `understood` reports.

    Parameters
    ----------
    source : a path, or several; or a DataFrame, whose index names the samples.
    target : the column that becomes `y`. Without it, `y` is None.
    group : the column that says which rows must stay together in validation, or "" for no groups.
        By default, one that repeats like a patient's or specimen's id.
    sample_id : the column that names the samples.
    ignore, features : columns to leave out, and number columns to use although they look like
        counters, ids or a part of the study's design.
    drop : columns to leave out of the metadata too.
    encode : text columns to use as features, with one column of 0 and 1 for each value.
    merge_labels : take labels that differ only in case or spaces for one class.
    orientation : whether the samples lie in "rows" or in "columns", or "long": one line a point.
    header : the line of the column names, from 1, or 0 for none.
    separator, decimal, encoding : of a text file.
    sheet : the sheet, matrix or block to read, by name.
    axis_unit : such as "nm".
    extras : "keep" or "drop" what may be no sample: totals, means, dark and reference spectra.
    na : whether NA among labels is "missing" or a "label".
    as_given : keep the order of several files, and merge no tables' columns.

    Returns
    -------
    A `Dataset`, whose `notes` list what was assumed or left out, and whose `questions` are the
    guesses in doubt.

    Raises
    ------
    InputError : it cannot be read, or in more than one way. The message says what to change.
    """
    keywords = {keyword: value for keyword, value in locals().items() if keyword != "source"}
    options = ReadOptions(**{key: _checked(key, value) for key, value in keywords.items()})
    sources = [] if isinstance(source, pd.DataFrame) else as_list(source)
    data = read_with(source if isinstance(source, pd.DataFrame) else sources, options)
    names = (each.name if isinstance(each, File) else Path(each).name for each in sources)
    _calls[data] = tuple(names), options
    return data


def how_read(data: Dataset) -> tuple[tuple[str, ...], ReadOptions]:
    """The file names and options that `read` got, or else those that follow from the data.

    A DataFrame has no file names.
    """
    told = ReadOptions(target=data.target_name, group=data.stated_group)
    return _calls.get(data, ((data.name,), told))


def options_giving(data: Dataset, options: ReadOptions) -> ReadOptions:
    """`options`, with the guesses ruled out that would change `data` if it were read again."""
    features = tuple(dict.fromkeys([*options.features, *bookkeeping(data)]))
    is_declined = data.groups is None and group_candidates(data)
    return replace(options, features=features, group="" if is_declined else options.group)


def read_with(source: Readable, options: ReadOptions) -> Dataset:
    ignore = (*options.ignore, *options.drop)
    data = _read_any(source, replace(options, group=options.group or None, ignore=ignore))
    if dropped := [name for name in options.drop if name in data.metadata]:
        metadata = {name: v for name, v in data.metadata.items() if name not in dropped}
        note = f"Dropped from the metadata, as asked: {listed(dropped)}."
        data = replace(data, metadata=metadata, notes=(*data.notes, note))
    data = without_bookkeeping(data, options)
    # A second file is grouped like the first, when the two are joined.
    return with_guessed_group(data) if options.group is None and not options.expected else data


def _read_any(source: Readable, options: ReadOptions) -> Dataset:
    if isinstance(source, pd.DataFrame):
        return read_dataframe(source, options)
    given = load_files(source)
    files: list[File] = []
    size = 0
    for file in given:
        if len(given) > 1 and is_system_file(file.name) and not archive.is_zip(file):
            continue
        file = archive.gunzipped(file)
        packed = archive.is_zip(file) and reader_for(file) is None
        for each in map(archive.gunzipped, archive.unpack(file)) if packed else [file]:
            files.append(each)
            size += len(each.content)
            limits.FILES.check(len(files), "The selection")
            limits.UNPACKED_MB.check(size / limits.MEGABYTE, "The selection")
    if len(files) <= 1:
        return _read_one((files or given)[0], options)
    # Reference values name a file as it was before it was packed.
    files = [replace(file, name=file.name.removesuffix(".gz")) for file in files]
    return read_collection(files, options, _read_one)


def read_new_samples(source: Readable, first: ReadOptions, given: ReadOptions) -> Dataset:
    """Read samples for a model. `first`, its own data's options, apply as far as they fit."""
    files = source if isinstance(source, pd.DataFrame) else load_files(source)
    given = replace(given, expected=first.expected)
    kept = ("merge_labels", "extras", "na")
    given = replace(given, **{name: getattr(given, name) or getattr(first, name) for name in kept})
    named = replace(given, sample_id=given.sample_id or first.sample_id)
    # In a long table, `features` chose the column of values.
    valued = replace(named, features=given.features or first.features)
    attempts = [
        replace(options, decimal=given.decimal or decimal)
        for options in (valued, named, given)
        for decimal in (first.decimal, None)
    ]
    data, options = read_with_first_that_fits(files, attempts)
    if first.encoding in CODE_PAGES.values() and any(
        q.option == "encoding" for q in data.questions
    ):
        return read_with(files, replace(options, encoding=first.encoding))
    return data


def read_with_first_that_fits(
    source: Readable, attempts: Iterable[ReadOptions]
) -> tuple[Dataset, ReadOptions]:
    """The data and the options that read it. If none do, the error is that of the last."""
    *earlier, last = dict.fromkeys(attempts)
    for options in earlier:
        with suppress(InputError):
            return read_with(source, options), options
    return read_with(source, last), last


def _read_one(file: File, options: ReadOptions) -> Dataset:
    return (reader_for(file) or from_text)(file, options)


def _checked(keyword: str, value: Any) -> Any:
    """A keyword of `read` as `ReadOptions` holds it. A channel may be named by its number."""
    given = f"{keyword} is {value!r:.60}."
    if keyword in ("merge_labels", "as_given"):
        if not isinstance(value, int | np.bool_ | None):
            raise InputError(f"{given} Give True or False.")
        return bool(value)
    if keyword in ("ignore", "drop", "features", "encode"):
        if not isinstance(value, Iterable) or isinstance(value, bytes):
            raise InputError(f"{given} Give a list of column names.")
        return (value,) if isinstance(value, str) else tuple(map(str, value))
    if keyword not in ("target", "group", "sample_id", "sheet") or value is None:
        return value
    if not isinstance(value, str | Real):
        raise InputError(f"{given} Give one name as text, not several at once.")
    return str(value)
