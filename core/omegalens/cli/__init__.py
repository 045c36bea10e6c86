"""The `omegalens` command."""

import os
from typing import Any

import typer
from typer.core import TyperGroup

from omegalens.cli import analysing, inspecting, launcher, lessons
from omegalens.cli.output import reporting_bad_input, spell_what_cannot_be_encoded

_WITH_SETTINGS = {
    "train": (analysing.train, ("preparation", "training", "validation", "final")),
    "calibrate": (analysing.calibrate, ("preparation", "mapping", "regularization", "calibration")),
    "rank": (analysing.rank, ("preparation", "mapping", "regularization", "ranking", "bands")),
}


class _Commands(TyperGroup):
    """Builds a command's options only when it is asked for: the settings load the library."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in _WITH_SETTINGS:
            from omegalens.cli.settings import with_settings

            alone = typer.Typer(add_completion=False)
            alone.command()(reporting_bad_input(with_settings(*_WITH_SETTINGS[args[0]])))
            self.commands[args[0]] = typer.main.get_command(alone)
        return super().resolve_command(ctx, args)


app = typer.Typer(cls=_Commands, add_completion=False, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(launcher.dashboard)
app.command()(reporting_bad_input(inspecting.inspect))
for name, (command, _) in _WITH_SETTINGS.items():
    app.command(name, help=command.__doc__)(lambda: None)
for command in (analysing.predict, analysing.run):
    app.command()(reporting_bad_input(command))
app.command()(reporting_bad_input(lessons.lessons))


def main() -> None:
    """The entry point of the installed command."""
    spell_what_cannot_be_encoded()
    # The server and the folds' workers start with `python -m`, which would import a `signal.py`
    # or `random.py` of the working folder in place of Python's own.
    os.environ["PYTHONSAFEPATH"] = "1"
    app(prog_name="omegalens")
