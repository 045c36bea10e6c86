"""Where a command's results go, and whether it may write there."""

import inspect
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from omegalens.cli.reading import AsJson, with_parameters
from omegalens.errors import InputError
from omegalens.io.file import checked_path


@dataclass(frozen=True, kw_only=True)
class Outputs:
    out: Annotated[Path | None, Option(help="Save the analysis to this .omegalens file.")] = None
    with_data: Annotated[
        bool, Option("--data/--no-data", help="Whether --out includes the data.")
    ] = True
    report: Annotated[Path | None, Option(help="Write the report to this HTML file.")] = None
    as_json: AsJson = False

    @property
    def files(self) -> dict[str, Path | None]:
        return {"--out": self.out, "--report": self.report}


def with_output_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an option for each field of `Outputs`, which it receives as `outputs`."""
    added = list(inspect.signature(Outputs).parameters.values())
    return with_parameters(command, "outputs", added, Outputs)


def check_destinations(outputs: Mapping[str, Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse an output that cannot be written, or that would destroy an input or another output."""
    sources = [checked_path(each) for each in inputs if each is not None]
    taken: dict[str, str] = {}
    for option, given in outputs.items():
        if given is None:
            continue
        path = checked_path(given)
        if obstacle := _obstacle(path):
            raise InputError(
                f"Cannot write {path!s:.200}: {obstacle}. Give {option} another name or place."
            )
        if path.exists() and any(_holds(source, path) for source in sources):
            raise InputError(f"{option} would overwrite the input {path}. Give it another name.")
        # Many file systems take names that differ only in case for one.
        if (other := taken.setdefault(str(path.resolve()).casefold(), option)) != option:
            raise InputError(f"{other} and {option} both name {path}. Give each its own file.")


def _obstacle(path: Path) -> str | None:
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
        path.stat()
    except FileNotFoundError:
        return None if path.parent.is_dir() else "its folder does not exist"
    except OSError as error:
        return error.strerror
    if not path.is_file():
        return "it is a folder or a device"
    return None if os.access(path, os.W_OK) else "it is read-only"


def _holds(source: Path, file: Path) -> bool:
    """Whether the source is this file, or a folder with it, under any name."""
    # Unlike Path's methods, these do not raise for a name that cannot be looked up.
    inside = source.rglob("*") if os.path.isdir(source) else [source]  # noqa: PTH112
    return any(os.path.exists(each) and file.samefile(each) for each in inside)  # noqa: PTH110
