"""Where the table lies in a grid with one row a sample: title, header, body and footer."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from omegalens.arrays import Floats
from omegalens.dataset import Question
from omegalens.errors import InputError
from omegalens.io.names import summary_named
from omegalens.io.tables.cells import is_gap, is_number, is_text
from omegalens.io.tables.grid import Grid
from omegalens.io.tables.header import (
    ROWS_TO_SURVEY,
    Header,
    Survey,
    find_header,
    is_setting,
    is_units,
)
from omegalens.io.tables.numbers import Notation
from omegalens.wording import counted, quoted

_ORANGE_NON_FEATURES = ("class", "meta", "ignore", "weight", "discrete")
_NAME = re.compile(r"(?!end|eof|notes?|total)\w[\w.-]*", re.I)


@dataclass(frozen=True, eq=False)
class Layout:
    """The column names, "" where there is none, above the rows of samples.

    `header` is the line of the names, or 0. `remarks` is text nearby, which may name units.
    `has_skipped_rows` says that rows among or below the samples were left out. `parsed` holds the
    columns at `parsed_places` among the names as numbers already, and `body` lacks those.
    `parsed_marks` counts the spellings of their gaps, by place. `names_are_ids` says that
    numbers among the names are no positions. The header calls the `unmeasured` columns no features.
    """

    names: Sequence[str]
    body: Grid
    header: int
    notes: tuple[str, ...] = ()
    remarks: str = ""
    orientation: str = "rows"
    questions: tuple[Question, ...] = ()
    has_skipped_rows: bool = False
    names_are_ids: bool = False
    unmeasured: tuple[str, ...] = ()
    parsed_places: tuple[int, ...] = ()
    parsed: Floats = field(default_factory=lambda: np.empty((0, 0)))
    parsed_marks: Mapping[int, Mapping[str, int]] = field(default_factory=dict)

    def asking(self, *questions: Question) -> "Layout":
        return replace(self, questions=(*self.questions, *questions))


def header_row(grid: Grid, line: int) -> int:
    """The row that starts on this line."""
    rows = np.flatnonzero(grid.lines == line)
    if not len(rows):
        raise InputError(
            f"{grid.name} has nothing on line {line} to use as the header. Give a line from "
            f"{grid.lines[0]} to {grid.lines[-1]} that is not empty, or 0 for no header."
        )
    return int(rows[0])


def line_naming(grid: Grid, names: Sequence[str]) -> int | None:
    """The first line that holds most of `names`."""
    top = grid.index[:ROWS_TO_SURVEY]
    wanted = pa.array(list(names), pa.large_string())
    held = np.asarray(pc.is_in(grid.cells.take(top.ravel()), wanted)).reshape(top.shape)
    rows = np.flatnonzero(2 * held.sum(axis=1) > len(names))
    return int(grid.lines[rows[0]]) if len(rows) else None


def left_out(grid: Grid, rows: Sequence[int], where: str) -> list[str]:
    """A note on rows that are no part of the table, if there are any."""
    if not rows:
        return []
    first = quoted(" ".join(grid.row(rows[0])))
    return [f"Left out {counted(len(rows), 'line')} {where}, from {grid.place(rows[0])}: {first}."]


def find_layout(grid: Grid, notation: Notation, header: int | None, extras: str | None) -> Layout:
    """Find the header unless its line is given, and leave out what surrounds the table."""
    survey = Survey(grid)
    if header is None:
        found = find_header(survey, notation)
    elif header:
        found = Header(row := header_row(grid, header), row + 1)
    else:
        found = Header(None, _first_row(survey))
    head, start = found.row, found.start
    names, remarks, top = [""] * grid.index.shape[1], [], start
    notes, unmeasured = [], []
    if head is None:
        notes.append(f"No header: {grid.place(start)} is taken for the first sample.")
    else:
        names, top = grid.row(head), head
        names[0] = re.sub(r"^#+\s*(?=\w)", "", names[0])
        while start < len(grid.index) - 1 and _continues_header(survey, names, start, head):
            notes += left_out(grid, [start], "of units, types or names below the header")
            remarks += grid.row(start)
            pairs = list(zip(names, grid.row(start), strict=True))
            unmeasured += [name for name, below in pairs if below in _ORANGE_NON_FEATURES]
            names = [name or below * (below != "-") for name, below in pairs]
            start += 1
        is_adjacent = head and grid.lines[head - 1] + 1 == grid.lines[head]
        if is_adjacent and grid.filled[head - 1].sum() > 1:
            above = grid.row(head - 1)
            if grid.filled[head - 1, 2:].any() or not any(names[:2]):
                names = [name or upper for name, upper in zip(names, above, strict=True)]
            names = _under_groups(names, above)
            remarks += above
    if start >= len(grid.index):
        raise InputError(f"{grid.name} has a header but no data rows. Add one row a sample.")
    notes += left_out(grid, range(top), "above the table")
    end = _find_end(survey, start, extras)
    notes += left_out(grid, range(end, len(grid.index)), "below the table")
    skipped = _comments_and_repeated_headers(grid, head, start, end)
    notes += left_out(grid, skipped, "of comments or repeated headers")
    body = grid.take(np.setdiff1d(np.arange(start, end), skipped) if skipped else slice(start, end))
    has_skipped_rows = bool(skipped) or end < len(grid.index)
    remark = " ".join(dict.fromkeys(remarks))
    layout = Layout(names, body, 0, tuple(notes), remark, has_skipped_rows=has_skipped_rows)
    layout = layout.asking(*found.questions)
    if head is None:
        check_widths(body, body, 0)
        return layout
    names = aligned(names, grid, head, body)
    return replace(layout, names=names, header=int(grid.lines[head]), unmeasured=tuple(unmeasured))


def _under_groups(names: list[str], above: list[str]) -> list[str]:
    """Names that recur under headings such as "Before" and "After" take those in front."""
    counts = Counter(names)
    joined = [
        f"{upper} {name}" if counts[name] > 1 and is_text(name) and upper else name
        for name, upper in zip(names, above, strict=True)
    ]
    named = [name for name in joined if name]
    return joined if len(set(named)) == len(named) else names


def _first_row(survey: Survey) -> int:
    """Without a header, every row as long as the first sample is one. Shorter ones are titles."""
    grid, first = survey.grid, survey.first_sample() or 0
    alike = (grid.widths[:first] == grid.widths[first]) & (grid.filled[:first].sum(axis=1) > 1)
    return int(np.append(alike, True).argmax())


def _continues_header(survey: Survey, names: Sequence[str], row: int, head: int) -> bool:
    """True for text where numbers belong, in a row that is otherwise unlike the samples."""
    cells = survey.grid.row(row)
    numbers = sum(map(is_number, cells[:ROWS_TO_SURVEY]))
    if not numbers and (
        not any(name and cell for name, cell in zip(names, cells, strict=True))
        or (is_units(cells) and any(cell.strip("-") for cell in cells[1:]))
        or set(cells) <= {"", "-"}
        # Orange's third line gives roles, and ends with the last column that has one.
        or (row == head + 2 and set(cells) <= {"", *"cmiw", *_ORANGE_NON_FEATURES})
    ):
        return True
    if row >= len(survey.filled) or survey.is_sample(row):
        return False
    first = next(filter(survey.is_sample, range(row, len(survey.filled))), None)
    if first is None or survey.resembles(row, slice(first, None)):
        return False
    pairs = zip(cells, survey.grid.row(first), strict=True)
    unitless = cells.count("1") if not cells[0] or is_units(cells) else 0
    return sum(is_text(cell) and is_number(below) for cell, below in pairs) > numbers - unitless


def _find_end(survey: Survey, start: int, extras: str | None) -> int:
    """The first row of the footer, searched from the bottom up to the last evident sample."""
    grid, width, end = survey.grid, survey.used.sum(), len(survey.grid.index)
    for row in range(end - 1, max(start, end - ROWS_TO_SURVEY), -1):
        cells = grid.row(row)
        first, *rest = filter(None, cells)
        numbers = sum(is_number(cells[column]) for column in survey.columns[survey.numeric])
        is_apart = grid.lines[row] - grid.lines[row - 1] != 1
        is_complete = grid.widths[row] >= grid.widths[start] or len(rest) + 1 >= width
        is_name_alone = (
            not (rest or is_apart) and grid.widths[row] >= width and _NAME.fullmatch(first)
        )
        is_sample = is_number(first) or is_name_alone or survey.resembles(row, slice(start, row))
        if is_sample or (is_complete and extras == "keep"):
            break
        is_text_alone = not numbers and (not rest or not all(map(is_gap, rest)))
        is_remark = is_text_alone and len(rest) + 1 < max(2, width)
        # A summary that could be a sample is judged later, by its numbers.
        is_summary = summary_named(first) and (is_text_alone or not is_complete)
        if is_remark or is_summary or is_setting(grid, row):
            end = row if end == row + 1 else end  # unless a row below it stays
        elif 2 * numbers > survey.numeric.sum() and not summary_named(first):
            break
        if is_apart and len(rest) < 2 < width:  # a heading, and all below it is footer too
            end = row
    return end


def _comments_and_repeated_headers(grid: Grid, head: int | None, start: int, end: int) -> list[int]:
    """Comments among the samples, and the headers of files that were pasted together."""
    rows = np.arange(start, end)
    column = 0 if head is None else int(grid.filled[head].argmax())
    firsts = grid.cells.take(grid.index[start:end, column])
    lone = (grid.filled[start:end].sum(axis=1) == 1) & np.asarray(pc.starts_with(firsts, "#"))
    skipped = rows[lone].tolist() if grid.index.shape[1] > 1 else []
    if head is not None:
        names = grid.row(head)
        if not all(is_number(name) for name in names if name):
            alike = rows[np.asarray(pc.equal(firsts, names[column]))]
            skipped += [int(row) for row in alike if grid.row(row) == names]
    return sorted(set(skipped)) if len(set(skipped)) < len(rows) else []


def aligned(names: list[str], grid: Grid, head: int, body: Grid) -> list[str]:
    """The names over their columns. R writes none over the row names, and NumPy an extra "#"."""
    width = int(grid.widths[head])
    if np.all(body.widths == width + 1) and body.filled[:, width].any() and len(body.index) > 1:
        firsts = body.texts(body.index[:, 0])
        counting = firsts == [str(number + 1) for number in range(len(firsts))]
        if counting or (len(set(firsts)) == len(firsts) and not all(map(is_number, firsts))):
            return ["", *names[:-1]]
    if names[0] == "#" and np.all(body.widths == width - 1):
        return [*names[1:], ""]
    check_widths(body, grid, head)
    return names


def check_widths(body: Grid, grid: Grid, template: int) -> None:
    """Refuse rows with more or fewer cells than row `template` of `grid`, empty ones aside."""
    width, extent = grid.widths[template], np.flatnonzero(grid.filled[template])[-1] + 1
    ragged = (body.widths < extent) | body.filled[:, width:].any(axis=1)
    if ragged.any():
        row = int(ragged.argmax())
        raise InputError(
            f"{grid.name} is ragged: {body.place(row)} has {counted(body.widths[row], 'cell')}, "
            f"but {grid.place(template)} has {width}. Give every row the same number of cells, "
            "and put quotes around a cell that contains the separator."
        )
