"""Make a single long call into compiled code cancellable."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_info

from omegalens.arrays import Floats
from omegalens.progress import checkpoint, is_cancellable

T = TypeVar("T")

_WORK_LIMIT = 2e9  # about 1 s of LAPACK
_EXTRA_WIDTH = 200  # memory limits the speed on thin matrices, as if they had so many more columns
_CHILD_SCRIPT = """
import pickle, sys, warnings
warnings.simplefilter("ignore")
sys.path = pickle.load(sys.stdin.buffer)
try:
    outcome = True, pickle.load(sys.stdin.buffer)()
except Exception as error:
    outcome = False, error
pickle.dump(outcome, sys.stdout.buffer, 5)
"""


def decomposed(function: Callable[..., T], matrices: Floats, **options: Any) -> T:
    """Call a function of `numpy.linalg` on a matrix, or a stack of them, cancellably."""
    work = matrices.size * (min(matrices.shape[-2:]) + _EXTRA_WIDTH)
    return interruptible(partial(function, matrices, **options), work)


def interruptible(call: Callable[[], T], work: float) -> T:
    """Run the picklable `call`. `work` is its cost, where decomposing an n × n matrix costs n³.

    No thread can be stopped inside compiled code, so a long call gets a process of its own.
    """
    checkpoint()
    if work < _WORK_LIMIT or not is_cancellable():
        return call()
    # BLAS rounds differently with the number of threads.
    pools = (pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")
    names = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS")
    environment = os.environ | dict.fromkeys(names, str(min(pools, default=1)))
    command, pipe = [sys.executable, "-P", "-c", _CHILD_SCRIPT], subprocess.PIPE
    child = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)

    def exchange() -> tuple[bool, Any]:
        assert child.stdin
        assert child.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError), child.stdin, child.stdout:
            pickle.dump(sys.path, child.stdin)
            pickle.dump(call, child.stdin, 5)
            child.stdin.close()
            return pickle.load(child.stdout)
        return False, MemoryError()  # the likely reason for the system to kill it

    with ThreadPoolExecutor(1) as thread:
        try:
            answer = thread.submit(exchange)
            while wait([answer], 0.1).not_done:
                checkpoint()
        finally:
            child.kill()
            child.wait()
    succeeded, outcome = answer.result()
    if not succeeded:
        raise outcome
    return outcome
