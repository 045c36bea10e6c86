"""Which colour each sample gets: that of its class, or of its value in a metadata column."""

from dataclasses import dataclass

import numpy as np

from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.target import measured_target
from omegalens.arrays import Ints, Labels
from omegalens.dataset import Dataset
from omegalens.figures.theme import GREY, PALETTE, SEQUENTIAL, colour
from omegalens.wording import shortened

_MOST_CLASSES = 100  # each is a trace, and thousands hold up the server
_COLOURS = tuple(each for each in PALETTE if each != GREY)  # grey is for missing values
_DASHES = ("solid", "dash", "dashdot")
_MOST_CATEGORIES = len(_COLOURS) * len(_DASHES)


@dataclass(frozen=True, eq=False)
class Colouring:
    """`codes` (n,) index `names` and `colours`. `column` is "" for the target."""

    names: tuple[str, ...]
    codes: Ints
    colours: tuple[str, ...]
    column: str = ""

    @property
    def in_title(self) -> str:
        return f", by {shortened(self.column, 20)}" if self.column else ""

    def dash(self, code: int) -> str:
        """Tells apart the curves of categories that share a colour."""
        return _DASHES[self.colours[:code].count(self.colours[code]) % len(_DASHES)]


def columns(data: Dataset) -> list[str]:
    """The names of the columns that can colour its samples."""
    names = dict.fromkeys([*data.metadata, data.group_name])
    return [name for name in names if name and name != data.target_name and data.has_column(name)]


def colouring(prepared: Prepared, by: str | None = None) -> Colouring:
    """By the column `by` if the data has it, and else by the target."""
    if by is not None and by in columns(prepared.source):
        return _by_column(by, _values(prepared, by))
    target = prepared.target
    if target is None or len(target.classes) > _MOST_CLASSES:
        return Colouring(("samples",), np.zeros(len(prepared.X), dtype=np.intp), (colour(0),))
    prefix = "" if target.values is None else f"{target.name} "
    names = tuple(prefix + name for name in target.classes)
    return Colouring(names, target.codes, tuple(map(colour, range(len(names)))))


def _values(prepared: Prepared, name: str) -> Labels:
    """For the rows of `prepared`. A second file may lack the column."""
    own, other = prepared.source.column(name), prepared.held_out_data
    if other is not None:
        more = np.full(len(other.X), "" if own.dtype.kind == "U" else np.nan)
        if other.has_column(name) and other.column(name).dtype.kind == own.dtype.kind:
            more = other.column(name)
        own = np.concatenate([own, more])
    return own[prepared.rows]


def _by_column(name: str, values: Labels) -> Colouring:
    """Categories, or for measurements a few ranges from dark to light."""
    known = np.isfinite(values) if values.dtype.kind in "fiu" else values != ""
    present = values[known]
    if not known.any() or Dataset(np.zeros((len(present), 1)), y=present).target_looks_like_classes:
        names, found = _categories(present)
        colours = [_COLOURS[k % len(_COLOURS)] for k in range(len(names))]
    else:
        levels = measured_target(name, present)
        names, found = list(levels.classes), levels.codes
        steps = np.linspace(0, len(SEQUENTIAL) - 1, len(names)).round().astype(int)
        colours = [SEQUENTIAL[step] for step in steps]
    codes = np.full(len(values), len(names))
    codes[known] = found
    if not known.all():
        names, colours = [*names, "missing"], [*colours, GREY]
    return Colouring(tuple(names), codes, tuple(colours), name)


def _categories(values: Labels) -> tuple[list[str], Ints]:
    """If there are too many to tell apart, the rarest go together."""
    distinct, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    names = [f"{each:.15g}" if isinstance(each, float) else str(each) for each in distinct.tolist()]
    if len(names) <= _MOST_CATEGORIES:
        return names, codes
    kept = np.sort(np.argsort(-counts, kind="stable")[: len(_COLOURS) - 1])
    codes = np.where(np.isin(codes, kept), np.searchsorted(kept, codes), len(kept))
    return [*(names[k] for k in kept), f"{len(names) - len(kept):,} others"], codes
