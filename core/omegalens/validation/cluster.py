"""Running calls on a Dask cluster, which may lose its workers or its scheduler meanwhile."""

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from threading import Event
from typing import Any, TypeVar

from omegalens.errors import InputError, TransientError

T = TypeVar("T")
Call = Callable[[Callable[[], bool]], T]
"""Work for a worker. Its argument is a function that returns False once the work is cancelled."""

_TIMEOUT_SECONDS = 5
_POLL_SECONDS = 0.2


def on_cluster(calls: Sequence[Call[T]], scheduler: str, stop: Event) -> Iterator[T]:
    """Yield the results in order, until `stop` is set."""
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            "A scheduler needs Dask, which is not installed. "
            "Install omegalens[dask], or leave the scheduler out."
        ) from error
    try:
        client = distributed.Client(scheduler, timeout=_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise TransientError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). "
            "Check the address and that the scheduler runs, or leave it out."
        ) from error
    try:
        yield from _results(calls, client, scheduler, stop)
    except distributed.KilledWorker as error:
        raise TransientError(
            f"The Dask workers at {scheduler!r} keep dying on one fold. Give them more memory, "
            "or leave the scheduler out."
        ) from error
    except Exception as error:
        if isinstance(error, RuntimeError) and "deserialization" in str(error):
            raise TransientError(
                f"The Dask scheduler at {scheduler!r} cannot read the folds. Install this "
                "version of omegalens for it, or leave it out."
            ) from error
        # A client that has lost its scheduler raises errors of many classes.
        if client.status == "running" and not isinstance(error, OSError | CancelledError):
            raise
        raise TransientError(
            f"The connection to the Dask scheduler at {scheduler!r} was lost. "
            "Start it again, or leave it out."
        ) from error
    finally:
        # Closing can collide with Dask's attempt to reconnect, which must not hide the cause.
        with suppress(RuntimeError, OSError):
            client.close()


def _results(calls: Sequence[Call[T]], client: Any, scheduler: str, stop: Event) -> Iterator[T]:
    import distributed

    # Dask cannot end a task that runs, so each task polls this flag.
    wanted = distributed.Event(f"omegalens-{secrets.token_hex(8)}", client)
    wanted.set()
    futures: list[Any] = []
    yielded, workers_seen_at, finished = 0, time.monotonic(), Event()
    try:
        while yielded < len(calls) and not stop.is_set():
            if threads := sum(client.nthreads().values()):
                workers_seen_at = time.monotonic()
            elif time.monotonic() - workers_seen_at > _TIMEOUT_SECONDS:
                raise TransientError(
                    f"The Dask scheduler at {scheduler!r} has no workers"
                    f"{' left' if futures else ''}. Start some that have this version of "
                    "omegalens, or leave it out."
                )
            # Each call carries the data, so only a few wait at the scheduler.
            running = sum(not future.done() for future in futures[yielded:])
            for call in calls[len(futures) :][: max(0, 2 * threads - running)]:
                futures.append(client.submit(call, partial(_is_set, wanted.name), pure=False))
                futures[-1].add_done_callback(lambda _: finished.set())
            finished.wait(_POLL_SECONDS)
            finished.clear()
            while yielded < len(futures) and futures[yielded].done():
                try:
                    yield futures[yielded].result(_TIMEOUT_SECONDS)
                except TimeoutError:  # its worker has died since, and it is computed again
                    break
                yielded += 1
    finally:
        if client.status == "running":
            wanted.clear()


def _is_set(name: str) -> bool:
    import distributed

    return bool(distributed.Event(name, distributed.get_client()).is_set())
