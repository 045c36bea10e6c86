"""Tables with one row a gene or metabolite and one column a sample, turned into rows."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from omegalens.io.names import names_a_feature, names_a_label, names_an_id, peak_property
from omegalens.io.options import ReadOptions
from omegalens.io.tables.axis_column import Guess
from omegalens.io.tables.cells import is_gap, is_number, is_text, stem
from omegalens.io.tables.grid import Grid, Positions
from omegalens.io.tables.header import is_units
from omegalens.io.tables.layout import Layout, aligned, find_layout, header_row, left_out
from omegalens.io.tables.numbers import Notation
from omegalens.io.tables.questions import about_extras
from omegalens.wording import listed

_EDGE_ROWS = 20
_COLUMNS_TO_SURVEY = 60
_FEWEST_SAMPLES = 4
_GCT_VERSIONS = ("#1.2", "#1.3")
_SAMPLE = re.compile(r"(s|sample|patient|subject|gsm|run|qc|ctrl|control|case)[ _.-]?\d+", re.I)


def peak_header(grid: Grid, options: ReadOptions) -> tuple[int, set[str]]:
    """The top row that names the m/z or retention time of peaks, and which of them it names."""
    for row in range(min(len(grid.index) - 1, _EDGE_ROWS // 2)):
        cells = grid.texts(grid.index[row, np.flatnonzero(grid.filled[row])[:_COLUMNS_TO_SURVEY]])
        kinds = Counter(peak_property(cell) for cell in cells)
        if (found := {"m/z", "time"}.intersection(kinds)) and kinds[""] > 1:
            # Beside the target, they are features like any other.
            return row, found if {options.target, *options.expected}.isdisjoint(cells) else set()
    return 0, set()


def find_feature_names(grid: Grid, options: ReadOptions) -> tuple[int, Guess]:
    """Whether the first column (0) or else the last (−1) names features."""
    table = grid.take(_extent(grid, options.header))
    used = np.flatnonzero(table.filled[:_EDGE_ROWS].any(axis=0))
    if grid.row(0)[0] in _GCT_VERSIONS:
        return 0, Guess(True)
    guess = _holds_features(table, used, options)
    if not guess.in_columns and _holds_features(table, used[::-1], options) == Guess(True):
        return -1, Guess(True)
    return 0, guess


def _holds_features(table: Grid, used: Positions, options: ReadOptions) -> Guess:
    """Whether column `used[0]` names features, as a row of labels or the options may show."""
    if len(used) < 3 or len(table.index) < 3:
        return Guess(False)
    rows = np.unique(np.r_[:_EDGE_ROWS, -_EDGE_ROWS:0] % len(table.index))
    columns = used[1:][:: 1 + len(used) // _COLUMNS_TO_SURVEY]
    firsts = table.texts(table.index[rows, used[0]])
    cells = [table.texts(table.index[row, columns]) for row in rows]
    measured = [row for row in cells[1:] if 2 * sum(map(is_number, row)) > len(row)]
    # Several probes may measure one gene, but a column of classes repeats as well.
    repeats = len(set(firsts)) < 0.8 * len(firsts)
    if not measured or (repeats and all(map(is_number, firsts[2:]))):
        return Guess(False)
    samples = [not any(map(is_text, column)) for column in zip(*measured, strict=True)]
    cells = [[cell for cell, kept in zip(row, samples, strict=True) if kept] for row in cells]
    labels = [name for name, row in zip(firsts, cells, strict=True) if _are_labels(name, row)]
    # Above a column of classes, names that recur are no labels, unless most of them do.
    if repeats and (not labels or labels == firsts[:1]):
        return Guess(False, not _are_labels("", cells[0]))
    is_feature = any(map(names_a_feature, firsts[:3]))
    is_worded = is_feature or any(map(names_a_label, labels))
    roles = {name.casefold() for name in (options.target, options.group) if name}
    above = {cell.casefold() for cell in table.row(0)}
    down = table.texts(table.index[1:, used[0]]) if roles - above or options.expected else []
    if 2 * len(set(options.expected).intersection(down)) > len(options.expected):
        return Guess(True)
    # Below a title, the row that starts with the target's name may be the header.
    own = (row for row, name in enumerate(down, 1) if name.casefold() in roles - above)
    has_own_row = not all(_are_names(table.texts(table.index[row, columns])) for row in own)
    if has_own_row or roles.intersection(map(str.casefold, labels)):
        return Guess(True, is_worded or not labels)
    if not labels:
        # Classes may be coded as 0 and 1, in the only such row, right under the names.
        is_coded = [row for row, each in enumerate(cells) if _are_labels("class", each)] == [1]
        is_coded &= is_text(firsts[1]) and stem(firsts[1]) != stem(firsts[2])
        are_samples = all(map(_SAMPLE.fullmatch, cells[0])) and all(map(is_text, firsts[1:]))
        is_compound = peak_property(firsts[0]) == "name" and not names_an_id(firsts[0])
        are_samples |= is_compound and cells[0][:1] == ["1"]
        is_gct = [cell.lower() for cell in table.row(0)[:2]] == ["name", "description"]
        is_likely = is_feature or is_coded or are_samples or is_gct
        return Guess(False, not is_likely or bool(roles & above))
    if is_worded:
        return Guess(True, is_feature or all(samples))
    if roles & above or repeats:
        return Guess(False)
    # Above the names, or without a name of its own, such a row may as well group the features.
    # Names that only differ in a number are more likely those of samples.
    is_only_header = labels[0] == firsts[0] and len(measured) == len(rows) - 1
    numbered = len(set(map(stem, firsts[3:]))) == 1 < len(set(map(stem, cells[0])))
    is_own_row = labels[0] not in ("", firsts[0]) and not numbered
    return Guess(all(samples) and (is_only_header or is_own_row), False)


def _are_names(cells: list[str]) -> bool:
    numbers = [cell for cell in cells if is_number(cell)]
    return len(set(cells)) == len(cells) and (not numbers or len(numbers) < sum(map(bool, cells)))


def _are_labels(name: str, cells: list[str]) -> bool:
    """True for a few values that recur: words that are no units, or numbers called a class."""
    counts = Counter(cell for cell in cells if cell)
    if len(counts) < 2 or 2 * counts.total() <= len(cells) or name in counts:
        return False
    if names_a_label(name) and any(map(is_text, counts)):
        return len(counts) <= 0.7 * counts.total() and not is_units(list(counts))
    recur = counts.total() >= max(_FEWEST_SAMPLES, 1.5 * len(counts))
    recur &= counts.most_common(2)[1][1] > 1
    if names_a_label(name):
        return recur and all(cell.isdecimal() for cell in counts)
    words = not any(map(is_number, counts)) and sum(map(is_text, counts)) > 1
    return recur and words and not is_units(list(counts)) and not (name and is_units([name]))


def _extent(grid: Grid, header: int | None) -> slice:
    """The rows without the titles and footers, which have few cells."""
    counts = grid.filled.sum(axis=1)
    last = np.flatnonzero(grid.filled[np.argsort(counts)[len(counts) // 2]])[-1]
    reaches = grid.filled[:, last - 1 :].any(axis=1) if last > 2 else grid.filled[:, last]
    rows = np.flatnonzero(reaches & (counts > max(1, np.median(counts) / 2)))
    start = header_row(grid, header) if header else int(rows[0]) if len(rows) else 0
    named = np.flatnonzero((counts > 2) | (grid.widths >= grid.widths[start]) & (counts > 1))
    return slice(start, max(start, int(named[-1])) + 1 if len(named) else len(counts))


def transpose_features(grid: Grid, column: int, notation: Notation, options: ReadOptions) -> Layout:
    """The layout with the first `column` (0), or the last (−1), as its column names."""
    extent = _extent(grid, options.header)
    table = grid.take(extent)
    body = table.take(slice(1, None))
    if len(body.index) and aligned(table.row(0), table, 0, body) == ["", *table.row(0)[:-1]]:
        table = replace(table, index=np.vstack([np.roll(table.index[0], 1), body.index]))
    # Above the names of a peak table's runs may stand their classes.
    head, peaks = peak_header(table, ReadOptions())
    turned = table.take(np.r_[head, :head, head + 1 : len(table.index)]).transposed()
    turned = turned.take(np.flatnonzero(turned.filled.any(axis=1)))
    titles = turned.texts(turned.index[:, 0])
    kinds = [peak_property(title) if peaks else "" for title in titles]
    if peaks:  # Its runs may stand first.
        are_runs = not any(kinds[:2]) and not any(map(is_text, turned.texts(turned.index[:2, -1])))
        column = kinds.index(min(peaks)) if are_runs else 0
    order = [column, *np.delete(np.arange(len(titles)), column)]
    turned = turned.take(order)
    titles, kinds = [titles[k] for k in order], [kinds[k] for k in order]
    beside, doubtful = _annotations(turned, np.array(kinds) != "")
    if peaks:
        turned = _named_peaks(turned, [0, *beside], kinds)
    names = turned.row(0)
    has_top = 2 * sum(map(is_number, titles[1:])) < sum(map(bool, titles[1:]))
    is_named = 2 * sum(map(is_text, names)) >= len(names) or (has_top and options.header != 0)
    is_named |= bool(peaks)
    notes, questions = ["The samples lie in columns."], []
    if options.extras != "keep" and len(beside):
        unused = listed([titles[row] or turned.place(row) for row in [0] * bool(peaks) + [*beside]])
        notes.append(f"Left out {unused}, as describing the features, not samples.")
        if len(doubtful) and not options.extras:
            unlabelled = listed([titles[row] for row in doubtful])
            text = f"Is {unlabelled} a sample? It has numbers, but no label."
            questions.append(about_extras(text, False))
        turned = turned.take(np.delete(np.arange(len(turned.index)), beside))
    layout = find_layout(turned, notation, int(turned.lines[0]) if is_named else 0, "keep")
    names = list(layout.names)
    for place, name in enumerate(names[:2]):
        cells = turned.texts(turned.index[1:, place])
        is_called = names_a_label(name) or name in (options.target, options.group)
        unnamed = not name or not (place or is_called)
        if is_named and unnamed and "label" not in names and _are_labels("", cells):
            names[place] = "label"
    around = [*range(extent.start), *range(extent.stop, len(grid.index))]
    return replace(
        layout,
        names=names,
        notes=(*notes, *left_out(grid, around, "around the table"), *layout.notes),
        header=int(grid.lines[extent.start]),
        orientation="columns",
        names_are_ids=bool(peaks) or any(map(names_a_feature, layout.names[:3])),
    ).asking(*questions)


def _named_peaks(turned: Grid, described: list[int], kinds: list[str]) -> Grid:
    """With a name in the first row for each peak: its own if it has one, or else its m/z."""

    def rank(row: int) -> tuple[bool, bool, bool]:
        cells = [cell for cell in turned.row(row)[1:] if cell]
        are_words = 2 * len(set(filter(is_text, cells))) > len(cells)
        return not (are_words and kinds[row] == "name"), kinds[row] != "m/z", not are_words

    index, ranked = turned.index.copy(), sorted(described, key=rank)
    index[0] = index[ranked][turned.filled[ranked].argmax(axis=0), np.arange(index.shape[1])]
    return replace(turned, index=index)


def _annotations(turned: Grid, is_named: NDArray[np.bool_]) -> tuple[Positions, Positions]:
    """The columns, now rows, that describe the features; and those of them that may be samples."""
    height, width = turned.index.shape
    places = np.unique(np.r_[: min(_EDGE_ROWS, width), np.linspace(0, width - 1, 20).astype(int)])
    cells = np.reshape(np.array(turned.texts(turned.index[:, places]), object), (height, -1))
    number, gap = np.vectorize(is_number)(cells), np.vectorize(is_gap)(cells)
    text = ~number & ~gap
    measured = number[1:].sum(axis=0) > text[1:].sum(axis=0)
    is_described = is_named | (text[:, measured].sum(axis=1) > number[:, measured].sum(axis=1))
    # Other numbers about the features stand before the samples, and have none of their labels.
    labels = ~measured & (places > 0) & (2 * text[1:].sum(axis=0) > height)
    is_bare = (cells[:, labels] == "").all(axis=1)
    is_bare &= labels.any() | ~number[:, measured].any(axis=1)
    # But "S1" before "S2" is a sample whose label is missing.
    stems = np.array([stem(title) for title in cells[:, 0]])
    is_bare &= ~np.isin(stems, stems[1:][~(is_bare | is_described)[1:]])
    if is_named.any() and not labels.any():  # XCMS counts the runs in which it found a peak.
        is_bare |= np.isin(cells[:, measured], list(map(str, range(height)))).all(axis=1)
    is_described[0] = is_bare[0] = True
    beside = is_described | np.logical_and.accumulate(is_described | is_bare)
    beside &= not beside.all()
    return np.flatnonzero(beside)[1:], np.flatnonzero(beside & ~is_described & number.any(axis=1))
