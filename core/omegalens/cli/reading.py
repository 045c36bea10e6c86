"""The options with which every command reads its files."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from omegalens.errors import InputError
from omegalens.io.options import ReadOptions
from omegalens.wording import listed

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="A table, spectra files, a folder or a ZIP archive."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]

_OPTIONS: dict[str, tuple[Any, str]] = {
    "target": (list[str], "The column to predict."),
    "group": (
        str,
        "The column that names the patient or specimen; its rows stay together. "
        'Guessed by default; "" for none.',
    ),
    "sample_id": (str, "The column that names the samples."),
    "ignore": (list[str], "A column to leave out. May be repeated."),
    "drop": (list[str], "A column to leave out of the metadata too. May be repeated."),
    "features": (list[str], "A column to use although it looks like bookkeeping. May be repeated."),
    "encode": (list[str], "A text column to use as features. May be repeated."),
    "merge_labels": (bool, "Merge labels that differ only in case or spaces."),
    "orientation": (
        Literal["rows", "columns", "long"],
        "Where the samples lie; long: one line a point.",
    ),
    "header": (int, "The line of the column names; 0 for none."),
    "separator": (str, "Between the cells of a text file; 'tab' for a tab."),
    "decimal": (Literal[".", ","], "The decimal mark."),
    "encoding": (str, "Of a text file, such as cp1252."),
    "sheet": (str, "The sheet, matrix or block."),
    "axis_unit": (str, "Such as nm."),
    "extras": (Literal["keep", "drop"], "What may be no sample: totals, dark, reference."),
    "na": (Literal["missing", "label"], "What NA is among labels."),
    "as_given": (bool, "Keep the order of several files, and merge no tables' columns."),
}


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command all the reader's options, which it receives together as `options`."""
    added = [_parameter(name, *described) for name, described in _OPTIONS.items()]
    return with_parameters(command, "options", added, _read_options)


def _read_options(target: tuple[str, ...] = (), **others: Any) -> ReadOptions:
    """Typer would silently take the last of several targets."""
    if len(set(target)) > 1:
        raise InputError(
            f"There are several targets: {listed(target)}. Give one, and run again for each other."
        )
    return ReadOptions(target=target[0] if target else None, **others)


def with_parameters(
    command: Callable[..., None],
    name: str,
    added: list[inspect.Parameter],
    join: Callable[..., Any],
) -> Callable[..., None]:
    """Replace the parameter `name` by several, of which `join` gets those that were given."""

    @wraps(command)
    def run(**given: Any) -> None:
        chosen = {p.name: value for p in added if (value := given.pop(p.name)) is not None}
        chosen = {key: tuple(v) if isinstance(v, list) else v for key, v in chosen.items()}
        command(**{name: join(**chosen)}, **given)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
    run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in (*own, *added)}
    return run


def _parameter(name: str, kind: Any, help: str) -> inspect.Parameter:
    panel = None if name in ("target", "group") else "Reading"
    flag, shown = "--" + name.replace("_", "-"), "<str>" if name == "target" else None
    option = typer.Option(flag, help=help, metavar=shown, rich_help_panel=panel)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
