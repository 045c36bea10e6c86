"""What the commands print."""

import json
import re
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

import typer

from omegalens.errors import InputError
from omegalens.memory import OUT_OF_MEMORY

P = ParamSpec("P")

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "", err: bool = False) -> None:
    """Print text, in which a name from a file cannot steer the terminal."""
    typer.echo(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", text), err=err)


def say_json(content: object) -> None:
    # JSON has no NaN or infinity, so these become null.
    strict = json.loads(json.dumps(content), parse_constant=lambda _: None)
    typer.echo(json.dumps(strict, indent=2))


def reporting_bad_input(command: Callable[P, None]) -> Callable[P, None]:
    """Turn an `InputError` into one line and the exit status 2."""

    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            command(*args, **kwargs)
        except InputError as error:
            option = getattr(error, "option", "").replace("_", "-")
            hint = f" The option for this is --{option}." if option else ""
            say(f"Error: {' '.join(str(error).split())}{hint}", err=True)
            raise typer.Exit(2) from None
        except MemoryError:
            say(f"Error: {OUT_OF_MEMORY}", err=True)
            raise typer.Exit(2) from None

    return run
