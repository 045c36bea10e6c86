"""Run independent tasks here, in worker processes or on a Dask cluster, with the same results."""

import math
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from itertools import accumulate, takewhile
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import threadpool_limits

from omegalens import memory
from omegalens.errors import InputError, TransientError
from omegalens.progress import Progress, cancellable, portion, silent
from omegalens.validation.cluster import on_cluster

T = TypeVar("T")
Task = Callable[[Progress], T]
"""Picklable work that depends on no other task and on no global random state."""

_POLL_SECONDS = 0.2
_MOST_JOBS = 1024
# Progress counts tasks, so none is batched with others.
_STREAMING = {"return_as": "generator", "batch_size": 1}


def check_workers(n_jobs: object, scheduler: object) -> None:
    if not isinstance(n_jobs, Integral) or not 0 < abs(int(n_jobs)) <= _MOST_JOBS:
        raise InputError(
            f"n_jobs is {n_jobs!r:.60}. Give from 1 to {_MOST_JOBS} processes, or -1 for all cores."
        )
    if not isinstance(scheduler, str | None):
        raise InputError(f"scheduler is {scheduler!r:.60}. Give its address as text, or None.")


def run_tasks(
    tasks: Sequence[Task[T]],
    *,
    efforts: Sequence[float] | None = None,
    n_jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
    on_results: Callable[[Sequence[T]], None] = lambda results: None,
) -> list[T]:
    """The tasks' results, in order. `efforts` are their weights in `progress`.

    Run serially, each task reports its own progress; otherwise the finished tasks are reported
    five times a second. `on_results` gets the first result, then the first two, and so on, while
    tasks remain.
    """
    check_workers(n_jobs, scheduler)
    ends = list(accumulate([1.0] * len(tasks) if efforts is None else efforts))
    marks = [0.0, *(end / ends[-1] for end in ends)]
    results: list[T] = []
    progress(0.0)
    if scheduler is None and n_jobs == 1:
        for i, task in enumerate(tasks):
            results.append(_on_one_thread(task, portion(progress, marks[i], marks[i + 1])))
            on_results(results)
            progress(marks[i + 1])
        return results

    stop, collector = Event(), ThreadPoolExecutor(1)
    if scheduler is None:
        sharing = min(effective_n_jobs(n_jobs), len(tasks))
        stream = _in_processes(tasks, Parallel(n_jobs, **_STREAMING), sharing, stop)
    else:
        stream = on_cluster([partial(_in_worker, task, 1) for task in tasks], scheduler, stop)
    try:
        collecting, told = collector.submit(results.extend, stream), 0
        while wait([collecting], _POLL_SECONDS).not_done:
            while told < len(results):
                told += 1
                on_results(results[:told])
            progress(marks[told])
    finally:
        stop.set()
        # Wait for local processes, which still use this machine. A scheduler may never answer.
        collector.shutdown(wait=scheduler is None)
    collecting.result()
    progress(marks[-1])
    return results


def _on_one_thread(task: Task[T], progress: Progress) -> T:
    # BLAS rounds differently with the number of threads, which differs from worker to worker.
    with threadpool_limits(1), cancellable(progress) as report:
        return task(report)


class _TaskCancelled(Exception):
    pass


def _in_worker(task: Task[T], sharing: int, is_wanted: Callable[[], bool]) -> Any:
    """The result, or None if cancelled. `sharing` is the number of processes on one budget."""
    polled_at = -math.inf

    def poll(done: float) -> None:
        nonlocal polled_at
        if time.monotonic() - polled_at > _POLL_SECONDS:
            if not is_wanted():
                raise _TaskCancelled
            polled_at = time.monotonic()

    with suppress(_TaskCancelled), memory.shared_by(sharing):
        poll(0.0)
        return _on_one_thread(task, poll)
    return None


def _caught(
    task: Task[T], sharing: int, is_wanted: Callable[[], bool]
) -> tuple[Any, Exception | None]:
    """Return an error instead of raising it, or joblib would kill other callers' tasks too."""
    try:
        return _in_worker(task, sharing, is_wanted), None
    except Exception as error:
        if not isinstance(error, InputError):
            error.add_note(traceback.format_exc())
        return None, error


def _in_processes(
    tasks: Sequence[Task[T]], parallel: Parallel, sharing: int, stop: Event
) -> Iterator[T]:
    # All callers share the processes, so cancelling must not kill them. It deletes a file instead,
    # which each task polls.
    with TemporaryDirectory(prefix="omegalens-") as folder:
        wanted = Path(folder, "wanted")
        wanted.touch()

        def delete_on_stop() -> None:
            stop.wait()
            wanted.unlink(missing_ok=True)

        Thread(target=delete_on_stop, daemon=True).start()
        due = takewhile(lambda _: not stop.is_set(), tasks)
        calls = (delayed(_caught)(task, sharing, wanted.exists) for task in due)
        try:
            for result, failure in (stream := parallel(calls)):
                if failure:
                    stop.set()
                    list(stream)  # leaving it unfinished would kill the processes too
                    raise failure
                yield result
        except BrokenProcessPool as error:
            raise TransientError(
                "A process for the folds was killed, most likely for lack of memory. "
                "Use fewer processes."
            ) from error
