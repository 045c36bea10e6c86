"""What a caller can set in place of the reader's guesses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from omegalens.errors import InputError
from omegalens.wording import listed

_CHOICES = {
    "orientation": ("rows", "columns", "long"),
    "extras": ("keep", "drop"),
    "na": ("missing", "label"),
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The keywords of `read`, which documents them. None lets the reader guess."""

    target: str | None = None
    group: str | None = None
    """An empty name asks for no groups."""
    sample_id: str | None = None
    ignore: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    encode: tuple[str, ...] = ()
    merge_labels: bool = False
    orientation: Literal["rows", "columns", "long"] | None = None
    header: int | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: str | None = None
    axis_unit: str | None = None
    extras: Literal["keep", "drop"] | None = None
    na: Literal["missing", "label"] | None = None
    as_given: bool = False
    numbers_needed: bool = True
    """False for a table of reference values, which may hold names and labels alone."""
    expected: tuple[str, ...] = ()
    """The features of a first file. A few rows cannot show which columns these are."""

    def __post_init__(self) -> None:
        for keyword in (*_CHOICES, "separator", "decimal", "encoding", "axis_unit"):
            if not isinstance(value := getattr(self, keyword), str | None):
                raise InputError(f"{keyword} is {value!r:.60}. Give text, or None for a guess.")
            if keyword in _CHOICES and value not in (None, *_CHOICES[keyword]):
                raise InputError(
                    f"{keyword} is {value!r:.60}. Choose from {listed(_CHOICES[keyword])}."
                )
        object.__setattr__(self, "features", tuple(filter(None, self.features)))
        if str(self.header).isdecimal():  # `understood` gives it as text
            object.__setattr__(self, "header", int(str(self.header)))
        elif self.header is not None:
            raise InputError(f"The header is {self.header!r}. Give its line, or 0 for no header.")

    def for_second_file(self, expected: tuple[str, ...] = ()) -> "ReadOptions":
        """For more samples of the same kind, in a file that may be laid out otherwise."""
        return replace(
            self, orientation=None, header=None, separator=None, sheet=None, expected=expected
        )

    def leaving_out(self, names: Iterable[str]) -> "ReadOptions":
        """With these columns as metadata, unless they are wanted as features."""
        levels = (name.rpartition(" = ")[0] for name in self.expected)
        wanted = {*self.features, *self.encode, *self.expected, *levels}
        return replace(self, ignore=(*self.ignore, *(name for name in names if name not in wanted)))

    def layout(self) -> "ReadOptions":
        """The options that find the cells, without those that give the columns their roles."""
        names = ("orientation", "header", "separator", "decimal", "encoding", "sheet")
        return ReadOptions(**{name: getattr(self, name) for name in names})


class Ambiguous(InputError):
    """The file can be read in several ways: setting `option` to one of `choices` settles it."""

    def __init__(self, message: str, option: str = "", choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = tuple(choices)
