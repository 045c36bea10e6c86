"""The opt-in folder in which each tab's work outlasts the server, as a saved analysis.

Its archive has up to two more members: a summary, and any analysis that was opened without data.
"""

import hashlib
import io
import json
import re
import time
import zipfile
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from omegalens.errors import InputError
from omegalens.io import archive
from omegalens.io.file import File
from omegalens.io.limits import MEGABYTE
from omegalens.saving import container
from ui.session import limits
from ui.session.sources import ExampleSource
from ui.session.summary import Summary
from ui.session.workspace import Workspace, on_example

# Nothing else in the folder is ever read or removed.
_FINISHED_FILE = re.compile(r"[0-9a-f]{32}-[0-9a-f]{32}\.omegalens")
_PARTIAL_FILE = re.compile(r"\.[0-9a-f]{32}-[0-9a-f]{7}\.[0-9a-f]{8}\.part")
_OWNER_ONLY = 0o600
_SUMMARY, _MODEL = "summary.json", "model.omegalens"


@dataclass(frozen=True)
class WorkFolder:
    """One thread writes and prunes; any may read and delete."""

    path: Path

    def write(self, browser: str, tab: str, work: Workspace, summary: Summary) -> None:
        """Work that is too large raises `InputError`. After an `OSError` the earlier file stays."""
        file = self._file(browser, tab)
        try:
            content = _packed(work, summary)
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

    def delete(self, browser: str, tab: str) -> None:
        self._file(browser, tab).unlink(missing_ok=True)

    def summaries(self, browser: str) -> dict[str, tuple[float, Summary]]:
        """The age in seconds and the summary of each of the browser's files, by its tab."""
        found = {}
        for file in self._files_of(browser):
            with suppress(FileNotFoundError):
                found[file.stem[-32:]] = time.time() - file.stat().st_mtime, _summary(file)
        return found

    def read(self, browser: str, tab: str | None) -> Workspace | None:
        """The tab's work or, for no tab, the browser's latest. None if it cannot be read."""
        found = [file for file in self._files_of(browser) if tab in (None, file.stem[-32:])]
        try:
            return _unpacked(found[-1]) if found else None
        except (InputError, OSError):
            return None

    def prune(self) -> None:
        """Remove what is too old, and then the oldest work of whichever browser holds most."""
        sizes = self._files()
        for file in self.path.iterdir():
            if _PARTIAL_FILE.fullmatch(file.name) or (
                _FINISHED_FILE.fullmatch(file.name) and file not in sizes
            ):
                file.unlink(missing_ok=True)
        held = Counter[str]()
        for file, size in sizes.items():
            held[file.name[:32]] += size
        while held.total() > limits.WORK_FOLDER_MB * MEGABYTE:
            # The newest file stays: it fits by itself, and its owner is still working.
            file = max(list(sizes)[:-1] or sizes, key=lambda each: held[each.name[:32]])
            held[file.name[:32]] -= sizes.pop(file)
            file.unlink(missing_ok=True)

    def _files(self) -> dict[Path, int]:
        """The sizes of the files that are not too old, the oldest first."""
        found, oldest = [], time.time() - 86_400 * limits.WORK_FOLDER_DAYS
        for file in self.path.glob("*.omegalens"):
            with suppress(FileNotFoundError):
                if (
                    _FINISHED_FILE.fullmatch(file.name)
                    and (status := file.stat()).st_mtime >= oldest
                ):
                    found.append((status.st_mtime, file, status.st_size))
        return {file: size for _, file, size in sorted(found)}

    def _files_of(self, browser: str) -> list[Path]:
        return [file for file in self._files() if file.name.startswith(_digest(browser))]

    def _file(self, browser: str, tab: str) -> Path:
        return self.path / f"{_digest(browser)}-{tab}.omegalens"


def _packed(work: Workspace, summary: Summary) -> bytes:
    container.check_size(saved := work.saved())
    buffer = io.BytesIO(container.to_bytes(saved))
    with zipfile.ZipFile(buffer, "a") as packed:
        packed.writestr(_SUMMARY, json.dumps(asdict(summary)))
        if model := work.opened or work.awaited:
            packed.writestr(_MODEL, container.to_bytes(model))
    content = buffer.getvalue()
    archive.open_zip(File("The analysis", content))  # which checks the limits on the whole
    return content


def _unpacked(path: Path) -> Workspace:
    file, summary, work = File(path.name, path.read_bytes()), _summary(path), on_example("wine")
    work.open(container.from_bytes(file))
    if _MODEL in (packed := archive.open_zip(file)).namelist():
        content = archive.member(packed, packed.getinfo(_MODEL), file)
        model = container.from_bytes(File(_MODEL, content))
        work.opened, work.awaited = (model, None) if summary.is_open else (None, model)
    if summary.example:
        work.source = ExampleSource(summary.example, work.data.target_name)
    work.notices = summary.notices
    return work


def _summary(path: Path) -> Summary:
    try:
        with zipfile.ZipFile(path) as packed:
            return Summary(**json.loads(packed.read(_SUMMARY)))
    except (zipfile.BadZipFile, OSError, KeyError):  # it can be deleted all the same
        return Summary("data whose name was not recorded", path.name)


def _digest(browser: str) -> str:
    """Whoever can list the folder must not learn a browser's key."""
    return hashlib.sha256(browser.encode()).hexdigest()[:32]


FOLDER = WorkFolder(limits.WORK_FOLDER) if limits.WORK_FOLDER else None
