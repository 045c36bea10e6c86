"""What one server allows, each adjustable by an environment variable."""

import os
from pathlib import Path

from joblib import cpu_count


def _setting(name: str, default: int) -> int:
    value = os.environ.get(f"OMEGALENS_{name}", str(default))
    if not value.isdecimal() or int(value) < 1:
        raise SystemExit(f"OMEGALENS_{name} is {value!r}. Set it to a whole number from 1 up.")
    return int(value)


# Unlike os.cpu_count, joblib's counts only the cores that a container may use.
LONG_JOBS = _setting("LONG_JOBS", max(1, cpu_count() - 1))
JOBS = _setting("JOBS", 64)
JOBS_PER_USER = _setting("JOBS_PER_USER", 3)
ABANDONED_SECONDS = _setting("ABANDONED_SECONDS", 120)
KEPT_BROWSERS = _setting("KEPT_BROWSERS", 50)
KEPT_MINUTES = _setting("KEPT_MINUTES", 60)

_folder = os.environ.get("OMEGALENS_WORK_FOLDER")
WORK_FOLDER = Path(_folder).expanduser().absolute() if _folder else None
WORK_FOLDER_MB = _setting("WORK_FOLDER_MB", 2000)
WORK_FOLDER_DAYS = _setting("WORK_FOLDER_DAYS", 14)

FOLD_PROCESSES = _setting("FOLD_PROCESSES", 1)
# Only the server's owner sets this: a visitor must not make the server call other hosts.
SCHEDULER = os.environ.get("OMEGALENS_SCHEDULER") or None
