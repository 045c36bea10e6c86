"""Declaring a setting once. Its check, widget, command option and row in the manual follow."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Literal, Self, dataclass_transform

import numpy as np
import pydantic

from omegalens.errors import InputError

_WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Setting:
    """The label, help, limits and widget of one setting.

    Attributes
    ----------
    options : the label of each value. With `bounds`, they are suggestions, and others pass.
    bounds : the least and the greatest value.
    slider : start, end and step of a slider; without it a number gets a box.
    group : where its page draws it: in "front", under "more", or in a group that the page names.
        None leaves the widget to the page.
    when : whether it matters, given the recipe.
    flag : its option on the command line.
    empty : what None, or an empty list, stands for.
    wording : a value in words, where that is not its label.
    """

    label: str
    help: str
    options: Mapping[Any, str] | None = None
    bounds: tuple[float, float] | None = None
    slider: tuple[float, float, float] | None = None
    group: str | None = "more"
    when: Callable[[Any], bool] = lambda recipe: True
    flag: str | None = None
    empty: str = "automatic"
    wording: Callable[[Any], str] | None = None

    def in_words(self, value: Any) -> str:
        if value is None or value == ():
            return self.empty
        if self.wording:
            return self.wording(value)
        labels = self.options or ({True: "yes", False: "no"} if isinstance(value, bool) else {})
        return labels.get(value, str(value))


def setting(default: Any, label: str, help: str, **more: Any) -> Any:
    """A field of a `SettingsSection`. The keywords are those of `Setting`."""
    declared = Setting(label, help, **more)
    return field(default=default, metadata={"setting": declared})


@dataclass_transform(frozen_default=True, kw_only_default=True)
class SettingsSection:
    """Settings as a frozen pydantic dataclass, whose fields are settings or further sections."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        config = pydantic.ConfigDict(strict=True, allow_inf_nan=False)
        pydantic.dataclasses.dataclass(cls, frozen=True, kw_only=True, config=config)

    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _frozen_and_allowed(cls, value: Any, info: pydantic.ValidationInfo) -> Any:
        declared = cls.__dataclass_fields__[str(info.field_name)].metadata.get("setting")
        value = _frozen(value)
        options = declared and not declared.bounds and declared.options
        if options and value not in list(options):
            raise ValueError("it is none of the options")
        if declared and declared.bounds and isinstance(value, int | float):
            least, most = declared.bounds
            if not least <= value <= most:
                raise ValueError("it is out of bounds")
        return value

    def declared(self, prefix: str = "") -> Iterator[tuple[str, Setting, Any]]:
        """The dotted path, the declaration and the value of every setting."""
        for each in fields(self):
            value = getattr(self, each.name)
            if isinstance(value, SettingsSection):
                yield from value.declared(f"{prefix}{each.name}.")
            else:
                yield prefix + each.name, each.metadata["setting"], value

    def updated(self, values: object, place: str = "settings") -> Self:
        """A copy with some values, given by name and nested as the sections are."""
        if not isinstance(values, Mapping):
            raise InputError(f"{place} is {values!r:.60}. Give names with their values.")
        own, changes = vars(self), dict(values)
        for name, value in values.items():
            if name not in own:
                raise InputError(f"{place} has no setting {name!r}. Choose from {', '.join(own)}.")
            if isinstance(own[name], SettingsSection) and type(value) is not type(own[name]):
                changes[name] = own[name].updated(value, f"{place}.{name}")
        try:
            return replace(self, **changes)
        except pydantic.ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            wanted = _wanted(self.__dataclass_fields__[name])
            raise InputError(f"{place}.{name} is {changes[name]!r:.60}. Give {wanted}.") from None


def value_type(each: Any) -> type:
    """The type of a field's values, apart from None and "auto"."""
    if takes_auto(each):
        return float
    return next((kind for kind in _WANTED if each.type in (kind, kind | None)), tuple)


def takes_auto(each: Any) -> bool:
    """Whether a field holds either a number or the word "auto"."""
    return bool(each.type == float | Literal["auto"])


def _wanted(each: Any) -> str:
    declared: Setting = each.metadata["setting"]
    kind = _WANTED.get(value_type(each), f"a list. {declared.help.rstrip('.')}")
    if takes_auto(each):
        kind = f'"auto" or {kind}'
    if declared.bounds:
        return f"{kind} from {declared.bounds[0]:.10g} to {declared.bounds[1]:.10g}"
    return f"one of {', '.join(map(repr, declared.options))}" if declared.options else kind


def _frozen(value: Any) -> Any:
    """JSON gives lists and NumPy its own numbers, but settings are hashed and compared by repr."""
    if isinstance(value, np.generic):
        return value.item()
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
