"""The opt-in folder in which each tab's work outlasts the server, as a saved analysis."""

import hashlib
import re
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from omegalens.errors import InputError
from omegalens.io.limits import MEGABYTE
from omegalens.saving import container
from omegalens.saving.saved import Saved
from ui.session import limits

# Nothing else in the folder is ever read or removed.
_WHOLE = re.compile(r"[0-9a-f]{32}-[0-9a-f]{32}\.omegalens")
_PART = re.compile(r"\.[0-9a-f]{32}-[0-9a-f]{7}\.[0-9a-f]{8}\.part")
_OWNER_ONLY = 0o600


@dataclass(frozen=True)
class WorkFolder:
    """One thread writes and prunes; any may read."""

    path: Path

    def write(self, browser: str, tab: str, saved: Saved) -> None:
        """`InputError` is for work past a limit. After an `OSError` the earlier file stays."""
        file = self._file(browser, tab)
        try:
            container.check_size(saved)
            content = container.to_bytes(saved)
            if len(content) > limits.WORK_FOLDER_MB * MEGABYTE:
                raise InputError(f"It takes more than the folder's {limits.WORK_FOLDER_MB:,} MB.")
        except InputError:
            file.unlink(missing_ok=True)  # or earlier work would come back in place of this
            raise
        try:
            container.write_atomically(file, content, _OWNER_ONLY)
        except InputError as error:
            raise OSError(error) from error
        self.prune()

    def holds(self, browser: str, tab: str) -> bool:
        return self._file(browser, tab).exists()

    def read(self, browser: str, tab: str | None) -> Saved | None:
        """The tab's work or, for no tab, the browser's latest."""
        own = [file for file in self._files() if file.name.startswith(_digest(browser))]
        found = [file for file in own if tab is None or file == self._file(browser, tab)]
        return container.read(found[-1]) if found else None

    def prune(self) -> None:
        """Remove what is too old, and then the oldest work of whichever browser holds most."""
        sizes = self._files()
        for file in self.path.iterdir():
            if _PART.fullmatch(file.name) or (_WHOLE.fullmatch(file.name) and file not in sizes):
                file.unlink(missing_ok=True)
        held = Counter[str]()
        for file, size in sizes.items():
            held[file.name[:32]] += size
        while held.total() > limits.WORK_FOLDER_MB * MEGABYTE:
            # The newest stays: it fits, and its owner is at work.
            file = max(list(sizes)[:-1] or sizes, key=lambda each: held[each.name[:32]])
            held[file.name[:32]] -= sizes.pop(file)
            file.unlink(missing_ok=True)

    def _files(self) -> dict[Path, int]:
        """The sizes of the files that are not too old, the oldest first."""
        found, oldest = [], time.time() - 86_400 * limits.WORK_FOLDER_DAYS
        for file in self.path.glob("*.omegalens"):
            with suppress(FileNotFoundError):
                if _WHOLE.fullmatch(file.name) and (status := file.stat()).st_mtime >= oldest:
                    found.append((status.st_mtime, file, status.st_size))
        return {file: size for _, file, size in sorted(found)}

    def _file(self, browser: str, tab: str) -> Path:
        return self.path / f"{_digest(browser)}-{tab}.omegalens"


def _digest(browser: str) -> str:
    """Whoever can list the folder must not learn a browser's key."""
    return hashlib.sha256(browser.encode()).hexdigest()[:32]


FOLDER = WorkFolder(limits.WORK_FOLDER) if limits.WORK_FOLDER else None
