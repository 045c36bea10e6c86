"""A command's options for the settings that are declared with a flag."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

import typer

from omegalens.analysis.recipe import Recipe
from omegalens.cli.reading import with_parameters
from omegalens.settings import takes_auto, value_type


def with_settings(command: Callable[..., None], sections: Sequence[str]) -> Callable[..., None]:
    """Add the sections' options. The command gets the given ones in `settings`, by section."""
    recipe, parameters = Recipe(), []
    for path, declared, default in recipe.declared():
        section, _, name = path.rpartition(".")
        if declared.flag and (not section or section in sections):
            owner = recipe.setting(section) if section else recipe
            each = owner.__dataclass_fields__[name]
            kind: Any = value_type(each)
            kind = Literal[tuple(declared.options)] if kind is str and declared.options else kind
            kind = list[str] if kind is tuple else kind  # the option may be repeated
            shown = declared.empty if default in (None, ()) else kind is not bool and str(default)
            option = typer.Option(declared.flag, help=declared.help, show_default=shown)
            if takes_auto(each):
                option.parser, option.metavar = _number_or_auto, "NUMBER|auto"
            parameters.append(
                inspect.Parameter(
                    path.replace(".", "__"),
                    inspect.Parameter.KEYWORD_ONLY,
                    default=None,
                    annotation=Annotated[kind | None, option],
                )
            )
    return with_parameters(command, "settings", parameters, _nested)


def _number_or_auto(text: str) -> float | str:
    try:
        return text if text == "auto" else float(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a number. Give a number, or auto.") from None


def _nested(**given: Any) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for key, value in given.items():
        section, _, name = key.rpartition("__")
        (settings.setdefault(section, {}) if section else settings)[name] = value
    return settings
