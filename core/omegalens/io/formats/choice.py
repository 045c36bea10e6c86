"""The choice among the sheets, matrices or blocks of one file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from omegalens.dataset import Dataset, Question
from omegalens.io.options import Ambiguous
from omegalens.wording import listed, quoted


@dataclass(frozen=True)
class Choice:
    """`name` is the one taken of those `offered`. A file with a single table has neither."""

    name: str = ""
    offered: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()

    def recorded(self, dataset: Dataset, file_format: str) -> Dataset:
        """`dataset` with the format and this choice added to its notes and to `understood`."""
        sheet = {"sheet": self.name} if self.name else {}
        return replace(
            dataset,
            notes=(*self.notes, *dataset.notes),
            questions=(*self.questions, *dataset.questions),
            understood={**dataset.understood, "format": file_format, **sheet},
            sheets=self.offered if len(self.offered) > 1 else (),
        )


def choose(
    file_name: str, noun: str, offered: Sequence[str], likely: Sequence[str], wanted: str | None
) -> Choice:
    """Take what is `wanted`, else the only one offered, else the only `likely` one."""
    if wanted is not None:
        alike = [name for name in offered if name.strip().casefold() == wanted.strip().casefold()]
        taken = [wanted] if wanted in offered else alike
        problem = f"{file_name} has no {noun} {quoted(wanted)}."
    else:
        taken = list(offered if len(offered) == 1 else likely)
        problem = f"More than one {noun} of {file_name} could be meant."
    if len(taken) != 1:
        raise Ambiguous(f"{problem} Set sheet to one of {listed(offered)}.", "sheet", offered)
    others = [name for name in offered if name != taken[0]]
    notes = (f"Read the {noun} {quoted(taken[0])}, and left out {listed(others)}.",)
    return Choice(taken[0], tuple(offered), notes if others else ())


def numbered_if_repeated(names: Iterable[str]) -> list[str]:
    """The names as they are if all differ, else each after its position."""
    given = list(names)
    if len(set(given)) == len(given):
        return given
    return [f"{position}: {name}" for position, name in enumerate(given, 1)]
