"""Runs a compiled parser in a process of its own.

On damaged files the parsers of workbooks, MATLAB and Parquet may abort, loop or take all memory,
which no `except` can catch, and which would end the dashboard for every user.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.limits import CELLS, MEGABYTE
from omegalens.wording import quoted

_WORKER = Path(__file__).with_name("native_worker.py")
_BASE_BYTES, _BYTES_PER_CELL = 256 * MEGABYTE, 100
# Thread pools and memory pools reserve space that would count against the cap.
_NO_POOLS = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
_BASE_SECONDS, _SECONDS_PER_MB = 60, 3


def parse_in_subprocess(task: str, file: File, suffix: str, *arguments: object) -> Any:
    """The result of the function `task` of native_worker on a copy of `file`."""
    memory = _BASE_BYTES + _BYTES_PER_CELL * CELLS.value
    seconds = _BASE_SECONDS + _SECONDS_PER_MB * len(file.content) / MEGABYTE
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file" + suffix)
        path.write_bytes(file.content)
        done = subprocess.run(
            [sys.executable, "-P", str(_WORKER)],
            input=pickle.dumps((task, memory, str(path), CELLS.value, *arguments)),
            capture_output=True,
            timeout=seconds,
            env={**os.environ, **_NO_POOLS},
            check=False,
        )
    if done.returncode:
        raise InputError(
            f"{file.name} is damaged, or needs more memory than the limit of {CELLS.value:,} "
            f"cells allows. Save only the data in a new file, or have {CELLS.name} raised."
        )
    outcome, result = pickle.loads(done.stdout)  # Written by our worker, not by the user.
    if outcome == "too large":
        CELLS.check(result, file.name)
    if outcome == "failed":
        raise InputError(
            f"{file.name} is damaged, locked or of an unsupported kind: {quoted(result)}. "
            "Save it again without a password, or export it as CSV."
        )
    return result
