"""Work in the background, which outlives reruns. Nothing here calls Streamlit."""

import logging
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from omegalens.errors import InputError
from omegalens.progress import Progress
from ui.session import limits

# Quick work never queues. Work that has run this long must take one of the few long slots.
_QUICK_SECONDS = 3.0
_long_slots = threading.BoundedSemaphore(limits.LONG_JOBS)
_all_slots = threading.BoundedSemaphore(limits.JOBS)


class _Cancelled(Exception):
    pass


@dataclass
class Status:
    """The worker's side of a job. It must not hold the `Job`, which would then never be let go."""

    done: float = 0.0
    queued: bool = False
    value: Any = None
    error: str | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    _started: float = field(default_factory=time.monotonic)
    _has_long_slot: bool = False

    def run(self, work: Callable[[Progress], object]) -> None:
        try:
            self.value = work(self.report)
        except _Cancelled:
            pass
        except InputError as error:
            self.error = str(error)
        except MemoryError:
            self.error = "The server ran out of memory. Use fewer samples or features."
        except Exception:
            logging.getLogger("omegalens").exception("A job failed")
            self.error = (
                "This ran into a fault in omegalens; the server's log has the details. "
                "Your data is kept. Try other settings."
            )
        finally:
            if self._has_long_slot:
                _long_slots.release()
            _all_slots.release()
            self.ended.set()

    def report(self, done: float) -> None:
        self.done = min(max(done, 0.0), 1.0)
        is_long = time.monotonic() - self._started > _QUICK_SECONDS
        while is_long and not self._has_long_slot and not self.cancelled.is_set():
            self._has_long_slot = _long_slots.acquire(timeout=0.2)
            self.queued = not self._has_long_slot
            if self._has_long_slot:
                _give_way()
        if self.cancelled.is_set():
            raise _Cancelled


class Job:
    """Starts `work` at once. A job that nobody holds any more is cancelled."""

    def __init__(self, key: str, work: Callable[[Progress], object]) -> None:
        if not _all_slots.acquire(blocking=False):
            raise InputError("The server has as many jobs as it can take. Try again in a minute.")
        self.key = key
        self.status = Status()
        weakref.finalize(self, self.status.cancelled.set)
        threading.Thread(target=self.status.run, args=(work,), daemon=True).start()

    @property
    def running(self) -> bool:
        return not (self.status.ended.is_set() or self.status.cancelled.is_set())

    def cancel(self) -> None:
        self.status.cancelled.set()


def _give_way() -> None:
    """Let other visitors' reruns go first. Only on Linux has each thread a priority of its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)
