import os
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from unittest.mock import Mock

import psutil
import pytest

from omegalens import memory
from omegalens.errors import InputError
from omegalens.validation import cluster
from omegalens.validation.parallel import run_tasks
from tests.browser.server import free_port


def endless(folder):
    """A task that leaves a file when it begins, and another when it ends. Pickled by value."""

    def task(progress):
        (folder / "began").touch()
        try:
            for _ in range(6000):
                progress(0.5)
                time.sleep(0.01)
        except Exception:
            (folder / "cancelled").touch()
            raise

    return task


def once_begun(folder, act):
    def progress(done):
        if (folder / "began").exists():
            (folder / "began").unlink()
            act()

    return progress


def cancel():
    raise InterruptedError


def test_cancelling_ends_the_tasks_in_other_processes(tmp_path):
    with pytest.raises(InterruptedError):
        run_tasks([endless(tmp_path)] * 50, n_jobs=2, progress=once_begun(tmp_path, cancel))
    assert (tmp_path / "cancelled").exists()


def test_processes_share_the_memory_budget():
    most = memory.budget() / 8
    assert run_tasks([lambda _: memory.require(0.4 * most, "", "")] * 2, n_jobs=2) == [None] * 2
    with pytest.raises(InputError, match="Use fewer processes"):
        run_tasks([lambda _: memory.require(0.6 * most, "", "")] * 2, n_jobs=2)


def test_a_failing_task_spares_the_tasks_of_other_callers(tmp_path):
    def patient(progress):
        (tmp_path / "began").touch()
        while not (tmp_path / "failed").exists():
            time.sleep(0.01)
        return "spared"

    def fail_beside_it():
        try:
            with pytest.raises(ZeroDivisionError):
                run_tasks([lambda _: 1 / 0] * 9, n_jobs=2)
        finally:
            (tmp_path / "failed").touch()

    assert run_tasks([patient], n_jobs=2, progress=once_begun(tmp_path, fail_beside_it)) == [
        "spared"
    ]


def test_a_scheduler_without_omegalens_is_named(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("distributed"), "Client", Mock())
    refusal = RuntimeError("Error during deserialization of the task graph.")
    monkeypatch.setattr(cluster, "_results", Mock(side_effect=refusal))
    with pytest.raises(InputError, match="Install this version of omegalens"):
        run_tasks([print], scheduler="tcp://127.0.0.1:8739")


def test_a_killed_process_is_named():
    with pytest.raises(InputError, match="was killed"):
        run_tasks([lambda _: psutil.Process().kill()] * 2, n_jobs=2)


@pytest.mark.skipif(sys.platform == "win32", reason="a venv's python.exe hides the worker's id")
def test_a_cluster_of_one_thread_is_used_cancelled_and_missed(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    address = f"tcp://127.0.0.1:{free_port()}"
    run = partial(run_tasks, scheduler=address)
    with ExitStack() as stack:

        def start(role, *options):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options]
            command += ["--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        def start_worker():
            worker = start("worker", address, "--host=127.0.0.1", "--nthreads=1", "--no-nanny")
            with distributed.Client(address, timeout=60, set_as_default=False) as client:
                client.wait_for_workers(1, timeout=60)
            return worker

        scheduler, worker = start("scheduler", f"--host={address}"), start_worker()
        tasks = [lambda _, k=k: (k, os.getpid()) for k in range(7)]
        assert run(tasks) == [(k, worker.pid) for k in range(7)]

        with pytest.raises(InterruptedError):
            run([endless(tmp_path)], progress=once_begun(tmp_path, cancel))
        assert run(tasks[:1]) == [(0, worker.pid)]  # its only thread is free again
        assert (tmp_path / "cancelled").exists()

        monkeypatch.setattr(cluster, "_TIMEOUT_SECONDS", 2)
        with pytest.raises(InputError, match="has no workers left"):
            run([endless(tmp_path)] * 3, progress=once_begun(tmp_path, worker.kill))

        start_worker()
        with pytest.raises(InputError, match=r"connection to the Dask scheduler .* was lost"):
            run([endless(tmp_path)] * 3, progress=once_begun(tmp_path, scheduler.kill))
