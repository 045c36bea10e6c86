"""Work in the background, which outlives reruns. Nothing here calls Streamlit."""

import math
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from omegalens import memory
from omegalens.analysis.engine import Stage
from omegalens.errors import InputError, TransientError
from omegalens.progress import Progress, preliminary
from ui.session import limits
from ui.session.problems import problem_of

PAUSE_SECONDS = 60.0
# Quick work never queues. Work that has run this long takes turns at the few long slots.
_QUICK_SECONDS = 3.0
_TURN_SECONDS = 0.5
_TURNS_A_ROUND = 4
_UNNOTICED_WAIT_SECONDS = 2.0
_SET_UP_SECONDS = 1.0  # in which progress leaps, and tells nothing of the pace
_TIMING_SECONDS = 3.0  # for which progress is watched before the time left is told
_UNRESERVED_SHARE = 0.01  # of the memory budget, up to which a job never waits for others

_changed = threading.Condition()
_active: list["Status"] = []
_queue: list["Status"] = []
_turns = 0


class _Cancelled(Exception):
    pass


@dataclass(eq=False)
class Status:
    """The worker's side of a job. It must not refer to the `Job`, or that would never be freed."""

    browser: str = ""
    title: str = ""
    done: float = 0.0
    waiting: str | None = None
    """What it is waiting for, once the wait is long enough to notice."""
    preliminary: Any = None
    """A first result, if the work gives one."""
    value: Any = None
    error: str | None = None
    is_final: bool = False
    """Whether starting again would give the same error."""
    paused_at: float | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    _has_begun: bool = False
    _has_turn: bool = False
    _turn_began: float = 0.0
    _turn_ends: float = 0.0
    _used: float = _QUICK_SECONDS
    _reserved: float = 0.0
    _timed_from: tuple[float, float] = (math.inf, 0.0)
    """A time, and the share done by then."""

    @property
    def seconds_left(self) -> float | None:
        """At the pace so far; None until that is known."""
        since, done_then = self._timed_from
        seconds, gained = time.monotonic() - since, self.done - done_then
        if seconds < _TIMING_SECONDS or gained <= 0:
            return None
        return seconds * (1 - self.done) / gained

    def run(self, work: Callable[[Progress], object], most: int) -> None:
        """Begin once fewer than `most` of the browser's jobs are at work, cancelled ones too."""
        try:
            with _changed:
                self._wait(
                    lambda: sum(each._has_begun for each in _of(self.browser)) < most,
                    "your earlier jobs to end",
                )
                self._has_begun = True
            self._turn_ends = time.monotonic() + _QUICK_SECONDS
            self._timed_from = (time.monotonic() + _SET_UP_SECONDS, 0.0)
            memory.reserve.set(self._reserve)
            preliminary.set(partial(setattr, self, "preliminary"))
            self.value = work(self.report)
        except _Cancelled:
            pass
        except Exception as error:
            problem = problem_of(error, "Your data is kept. Try other settings.")
            self.error, self.is_final = str(problem), not isinstance(problem, TransientError)
        finally:
            with _changed:
                _active.remove(self)
                _changed.notify_all()
            self.ended.set()

    def report(self, done: float) -> None:
        self.done = min(max(done, 0.0), 1.0)
        if time.monotonic() < self._timed_from[0]:
            self._timed_from = (self._timed_from[0], self.done)
        if self.paused_at is not None:
            with _changed:
                self._wait(lambda: self.paused_at is None, None)
            self._timed_from = (time.monotonic(), self.done)
        if time.monotonic() >= self._turn_ends:
            self._take_turn()
        if self.cancelled.is_set():
            raise _Cancelled

    def _take_turn(self) -> None:
        global _turns

        def is_next() -> bool:
            is_free = sum(each._has_turn for each in _active) < limits.LONG_JOBS
            return is_free and min(_queue, key=Status._queue_order) is self

        with _changed:
            _queue.append(self)
            try:
                self._wait(is_next, "its turn: the server is busy with other long jobs")
            finally:
                _queue.remove(self)
                _changed.notify_all()
            _turns += 1
            self._has_turn, self._turn_began = True, time.monotonic()
            self._turn_ends = self._turn_began + _TURN_SECONDS
        _lower_priority()

    def _queue_order(self) -> tuple[float, float]:
        """The job with the least time left goes first, since with equal shares all would end late.

        One turn of each round goes to the browser that has waited longest, so that none starves.
        """
        left = self._used * (1 / self.done - 1) if self.done else math.inf
        last_turn = max(each._turn_began for each in _of(self.browser))
        return left if _turns % _TURNS_A_ROUND else 0, last_turn

    def _reserve(self, size: float) -> None:
        """All jobs together stay within the budget. Each holds the most that it has asked for."""
        budget = memory.budget()
        if size <= max(self._reserved, _UNRESERVED_SHARE * budget):
            return

        def has_room() -> bool:
            return size + sum(each._reserved for each in _active) <= budget

        with _changed:
            self._reserved = 0.0  # or two jobs could wait for each other
            if not has_room():
                _cancel_paused(self.browser)
                self._wait(has_room, "memory that other jobs are using")
            self._reserved = size

    def _wait(self, is_over: Callable[[], bool], cause: str | None) -> None:
        """Give up any turn, and wait. The caller holds `_changed`."""
        began = time.monotonic()
        if self._has_turn:
            self._has_turn, self._turn_ends = False, began
            self._used += began - self._turn_began
            _changed.notify_all()
        while not self.cancelled.is_set():
            if is_over():
                self.waiting = None
                return
            now, paused_at = time.monotonic(), self.paused_at
            if paused_at is not None and now - paused_at > PAUSE_SECONDS:
                self.cancelled.set()
            if now - began >= _UNNOTICED_WAIT_SECONDS:
                self.waiting = cause
            _changed.wait(0.1)  # a job is also cancelled by the collector, which must take no lock
        raise _Cancelled


class Job:
    """Starts `work` at once. A job that nobody holds any more is cancelled.

    An `essential` job may exceed the limits on jobs, so that everyone can see their data.
    """

    def __init__(
        self,
        key: str,
        work: Callable[[Progress], object],
        browser: str = "",
        stage: Stage[Any] | None = None,
        *,
        essential: bool = False,
    ) -> None:
        self.key, self.stage = key, stage
        self.status = Status(browser, stage.title if stage else key)
        most = limits.JOBS_PER_USER + essential
        with _changed:
            if len(titles_of(browser)) >= most:
                raise InputError(
                    f"This browser's tabs have these jobs running: {', '.join(titles_of(browser))}."
                    " Wait for one, or cancel it on its page."
                )
            if len(_of(browser)) >= most:
                _cancel_paused(browser)
            if len(_active) >= limits.JOBS * (1 + essential):
                raise InputError(
                    "The server has as many jobs as it can take. Try again in a minute."
                )
            _active.append(self.status)
        weakref.finalize(self, self.status.cancelled.set)
        threading.Thread(target=self.status.run, args=(work, most), daemon=True).start()

    @property
    def running(self) -> bool:
        """Whether a result is to come. A cancelled job may still take a moment to end."""
        return not (self.status.ended.is_set() or self.status.cancelled.is_set())

    def cancel(self) -> None:
        self.status.cancelled.set()

    def pause(self) -> None:
        """A paused job is cancelled after `PAUSE_SECONDS`, or sooner if another needs its place."""
        self.status.paused_at = self.status.paused_at or time.monotonic()

    def resume(self) -> None:
        self.status.paused_at = None


def titles_of(browser: str) -> list[str]:
    """The titles of the browser's jobs that are neither cancelled nor paused."""
    return [s.title for s in _of(browser) if not s.cancelled.is_set() and s.paused_at is None]


def _of(browser: str) -> list[Status]:
    with _changed:
        return [status for status in _active if status.browser == browser]


def _cancel_paused(browser: str) -> None:
    for status in _of(browser):
        if status.paused_at is not None:
            status.cancelled.set()


def _lower_priority() -> None:
    """Let other visitors' reruns go first. Only on Linux has each thread a priority of its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)
