"""Reporting progress, and cancelling through the same callback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

Progress = Callable[[float], None]
"""Called with the share of the work done, from 0 to 1. It cancels the work by raising."""

preliminary: ContextVar[Callable[[Any], None] | None] = ContextVar("preliminary", default=None)
"""Whoever waits for long work may set this, to be handed a first result while the rest runs."""

_repeat: ContextVar[Callable[[], None] | None] = ContextVar("repeat", default=None)


def silent(done: float) -> None:
    """The default callback, which does nothing."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a step that makes up `start` to `end` of the whole."""
    if progress is silent:
        return silent
    return lambda done: progress(start + (end - start) * done)


@contextmanager
def cancellable(progress: Progress) -> Iterator[Progress]:
    """Yield a wrapper of `progress`. Within the block, `checkpoint` repeats its last report."""
    if progress is silent:  # an enclosing block's callback stays in force
        yield silent
        return
    last = 0.0

    def report(done: float) -> None:
        nonlocal last
        last = done
        progress(done)

    token = _repeat.set(lambda: progress(last))
    try:
        yield report
    finally:
        _repeat.reset(token)


def checkpoint() -> None:
    """A chance to cancel, for code that no callback reaches, such as a scikit-learn transformer."""
    if repeat := _repeat.get():
        repeat()


def is_cancellable() -> bool:
    return _repeat.get() is not None


def with_checkpoints(function: Callable[P, T]) -> Callable[P, T]:
    """Run a public function as `cancellable` by its argument `progress`."""
    bind = signature(function).bind

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        given = bind(*args, **kwargs)
        progress = given.arguments.get("progress", silent)
        if not callable(progress):  # the function raises its own error for that
            return function(*args, **kwargs)
        with cancellable(progress) as given.arguments["progress"]:
            return function(*given.args, **given.kwargs)

    return run
