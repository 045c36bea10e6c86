"""The memory that one step may take. Large work checks its estimated size here first."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import psutil

from omegalens.errors import InputError

_VARIABLE = "OMEGALENS_MEMORY_MB"
_MEGABYTE = 2**20
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")

OUT_OF_MEMORY = "There is not enough memory for this. Use fewer samples, features or classes."

reserve: ContextVar[Callable[[float], None]] = ContextVar("reserve", default=lambda size: None)
"""Called with each size that is granted, in bytes. A server's version waits until there is room."""


def require(numbers: float, subject: str, cure: str) -> None:
    """Raise if so many float64 exceed the budget. The message names `subject` and `cure`."""
    size = 8 * numbers
    if size < _MEGABYTE:
        return
    if size > (most := budget()):
        raise InputError(
            f"{subject} needs about {_in_words(size)} of memory, and the budget is "
            f"{_in_words(most)}. {cure} {_VARIABLE} sets the budget."
        )
    reserve.get()(size)


def require_for_data(shape: tuple[int, ...], copies: float, doing: str) -> None:
    """`require` for work that holds `copies` of the data, whatever its settings are."""
    n, F = shape
    require(copies * n * F, f"{doing} {n:,} × {F:,} values", "Use fewer samples or features.")


@contextmanager
def shared_by(processes: int) -> Iterator[None]:
    """Within this block, `require` allows one process only its share of the budget."""

    def check(size: float) -> None:
        if processes * size > budget():
            raise InputError(
                f"{processes} processes need about {_in_words(size)} of memory each, and the budget"
                f" is {_in_words(budget())}. Use fewer processes. {_VARIABLE} sets the budget."
            )

    token = reserve.set(check)
    try:
        yield
    finally:
        reserve.reset(token)


def budget() -> float:
    """In bytes. By default half of what the process may have; data and results need the rest."""
    if (given := os.environ.get(_VARIABLE)) is None:
        return min(_installed(), _address_space()) / 2
    if not given.isdecimal() or int(given) < 1:
        raise InputError(f"{_VARIABLE} is {given!r}. Set it to a whole number from 1 up.")
    return int(given) * _MEGABYTE


@cache
def _installed() -> int:
    """The machine's memory, or the lowest limit of the control groups that hold this process."""
    limits = [psutil.virtual_memory().total]
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        name = "memory.limit_in_bytes" if controllers else "memory.max"  # cgroup v1, or v2
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError, ValueError):  # there is no such file, or it says "max"
                limits.append(int((_CGROUPS / controllers / folder / name).read_text()))
    return min(limits)


def _address_space() -> float:
    """The limit of `ulimit -v` or `-d`, which batch systems set."""
    if sys.platform == "win32":
        return float("inf")
    import resource

    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((each for each in limits if each != resource.RLIM_INFINITY), default=float("inf"))


def _in_words(size: float) -> str:
    megabytes = size / _MEGABYTE
    return f"{megabytes:,.0f} MB" if megabytes < 10_000 else f"{megabytes / 1024:,.0f} GB"
