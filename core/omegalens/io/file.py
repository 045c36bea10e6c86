"""A file's name and bytes, whether it comes from an upload or from a path."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from omegalens.errors import InputError
from omegalens.io import limits


@dataclass(frozen=True)
class File:
    """A file held in memory. The name, which may hold folders, is shown but never opened."""

    name: str
    content: bytes = field(repr=False)


FileOrPath = File | str | os.PathLike[str]


def as_list(sources: FileOrPath | Iterable[FileOrPath]) -> list[FileOrPath]:
    several = isinstance(sources, Iterable) and not isinstance(sources, str | bytes)
    return list(sources) if several else [sources]  # type: ignore[arg-type, list-item]


def load_files(
    sources: FileOrPath | Iterable[FileOrPath], most: limits.Limit = limits.FILE_MB
) -> list[File]:
    """The files given, with each folder replaced by all that it holds. `most` is for each."""
    found: list[File | tuple[Path, str]] = []
    try:
        for source in as_list(sources):
            found += [source] if isinstance(source, File) else _paths(source)
        if not found:
            raise InputError("There is no file to read. Give a file, or a folder that holds some.")
        limits.FILES.check(len(found), "The selection")
        sizes = [len(f.content) if isinstance(f, File) else f[0].stat().st_size for f in found]
        for each, size in zip(found, sizes, strict=True):
            name = each.name if isinstance(each, File) else each[1]
            most.check(size / limits.MEGABYTE, name)
        limits.UNPACKED_MB.check(sum(sizes) / limits.MEGABYTE, "The selection")
        return [each if isinstance(each, File) else _read(*each, most) for each in found]
    except OSError as error:
        raise InputError(
            f"Cannot open {error.filename!s:.200}: {error.strerror}. "
            "Give the path of a readable file."
        ) from error


def by_name(files: Iterable[File]) -> list[File]:
    """Sorted by name, so that results do not depend on the order in which files came."""
    return sorted(files, key=lambda file: (file.name.lower().split("/"), file.name, file.content))


def checked_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file, but got a {type(path).__name__}.")
    try:
        usable = b"\0" not in os.fsencode(path)
    except UnicodeError:
        usable = False
    if not usable:
        raise InputError(f"The path {path!r:.200} holds a character that no name can. Remove it.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)


def is_system_file(name: str) -> bool:
    """True for what operating systems and editors leave in folders."""
    parts = PurePosixPath(name).parts
    hidden = any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in parts)
    return hidden or parts[-1].lower() in ("thumbs.db", "desktop.ini")


def _paths(source: object) -> list[tuple[Path, str]]:
    path = checked_path(source)
    if not path.is_dir():
        return [(path, path.name)]
    inside = []
    for each in path.rglob("*"):
        if each.is_file() and not is_system_file(name := each.relative_to(path).as_posix()):
            inside.append((each, name))
            limits.FILES.check(len(inside), str(path))
    return sorted(inside)


def _read(path: Path, name: str, most: limits.Limit) -> File:
    if path.is_file():
        return File(name, path.read_bytes())
    with path.open("rb") as stream:  # a pipe or a device has no size to check beforehand
        content = stream.read(most.value * limits.MEGABYTE + 1)
    most.check(len(content) / limits.MEGABYTE, name)
    return File(name, content)
