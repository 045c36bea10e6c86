"""What the commands print."""

import codecs
import io
import json
import re
import shlex
import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec

import typer

from omegalens.errors import InputError
from omegalens.memory import OUT_OF_MEMORY

if TYPE_CHECKING:
    from omegalens.dataset import Question

P = ParamSpec("P")

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_SPELLINGS = {"μ": "mu", "γ": "gamma", "Λ": "Lambda", "Ω": "Omega", "⁻": "-", "−": "-"}
_SPELLINGS |= {"¹": "1", "²": "2", "×": "x", "…": "...", "±": "+-", "≥": ">=", "≤": "<="}


def say(text: str = "", err: bool = False) -> None:
    """Print text with its control characters replaced, since it may come from a file."""
    typer.echo(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", text), err=err)


def as_line(question: "Question") -> str:
    """The question, the answer that was taken, and the options that answer it."""
    taken, settings = (
        next(iter(question.answers)),
        map(question.settling, question.answers.values()),
    )
    options = " or ".join(f"--{option} {_typed(value)}" for option, value in settings)
    return f"{question.text} Taken: {taken}. Answer with {options}."


def _typed(value: str) -> str:
    """Quoted for a shell. Double quotes also work on Windows, but protect fewer signs."""
    quoted = shlex.quote(value)
    return quoted if quoted == value or re.search(r'["$`\\!]', value) else f'"{value}"'


def spell_what_cannot_be_encoded() -> None:
    """A Windows pipe writes cp1252, which has neither μ nor ⁻."""
    codecs.register_error("omegalens", _spelt_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="omegalens")


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    characters = error.object[error.start : error.end]
    return "".join(_SPELLINGS.get(c) or ascii(c)[1:-1] for c in characters), error.end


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
