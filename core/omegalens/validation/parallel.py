"""Run independent tasks here, in worker processes or on a Dask cluster, with the same results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import accumulate
from numbers import Integral
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from omegalens.errors import InputError
from omegalens.progress import Progress, portion, silent

T = TypeVar("T")
Task = Callable[[Progress], T]
"""Picklable work that depends on no other task and on no global random state."""

_CONNECT_SECONDS = 5
_MOST_JOBS = 1024
# A task runs between two reports, so it is never batched with others.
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
) -> list[T]:
    """The tasks' results, in order. `efforts` are their weights in `progress`.

    Run serially, each task reports its own progress; otherwise there is one report a task.
    """
    check_workers(n_jobs, scheduler)
    ends = list(accumulate([1.0] * len(tasks) if efforts is None else efforts))
    marks = [0.0, *(end / ends[-1] for end in ends)]
    results: list[T] = []
    progress(0.0)
    if scheduler is None and n_jobs == 1:
        for i, task in enumerate(tasks):
            results.append(_on_one_thread(task, portion(progress, marks[i], marks[i + 1])))
            progress(marks[i + 1])
        return results
    with _runner(n_jobs, scheduler) as parallel:
        stream = parallel(delayed(_on_one_thread)(task, silent) for task in tasks)
        for result in stream:
            results.append(result)
            try:
                progress(marks[len(results)])
            except BaseException as cancellation:
                stream.throw(cancellation)  # joblib drops the waiting tasks, and raises it again
    return results


def _on_one_thread(task: Task[T], progress: Progress) -> T:
    # BLAS rounds differently with the number of threads, which differs from worker to worker.
    with threadpool_limits(1):
        return task(progress)


@contextmanager
def _runner(n_jobs: int, scheduler: str | None) -> Iterator[Parallel]:
    if scheduler is None:
        yield Parallel(n_jobs, **_STREAMING)
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "A scheduler needs Dask, which is not installed. "
            "Install omegalens[dask], or leave the scheduler out."
        ) from error
    try:
        # Neither the client nor joblib's configuration, which is thread-local, reaches others.
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). "
            "Check the address and that the scheduler runs, or leave it out."
        ) from error
    with closing(client):
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(
                f"The Dask scheduler at {scheduler!r} has no workers. Start some, or leave it out."
            ) from error
        with parallel_config(backend="dask", client=client):
            parallel = Parallel(-1, pre_dispatch="all", **_STREAMING)
        yield parallel
