"""A dashboard server on a free loopback port."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Server:
    address: str
    pid: int


def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until_healthy(address, process):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(1200):
        assert process.poll() is None, "the server ended as it started"
        try:
            direct.open(f"{address}/_stcore/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.1)
    raise TimeoutError("the server did not start")


def kill(process):
    """With its children, since on Windows the server is a child of the command."""
    if sys.platform == "win32" and process.poll() is None:
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
    process.kill()
    process.wait()


@contextmanager
def serve(*options, port=None, cwd=None, **environment):
    """Leaving kills the server, which so has no chance to save anything."""
    port = port or free_port()
    command = [sys.executable, "-P", "-c", "from omegalens.cli import main; main()", *options]
    process = subprocess.Popen(
        [*command, f"--port={port}"],
        cwd=cwd,
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
    )
    try:
        address = f"http://127.0.0.1:{port}" + environment.get("OMEGALENS_BASE_PATH", "")
        wait_until_healthy(address, process)
        yield Server(address, process.pid)
    finally:
        kill(process)
