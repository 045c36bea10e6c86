"""Converting objects to and from JSON and arrays, with the fields that `format.toml` lists."""

import hashlib
import math
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import asdict
from importlib import resources
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import Any

import numpy as np

from omegalens.analysis.recipe import Recipe
from omegalens.arrays import Labels

KINDS = tomllib.loads((resources.files(__package__) / "format.toml").read_text("utf-8"))
VERSION: int = KINDS.pop("version")
CLASSES = {kind: resolve_name(fields.pop("class")) for kind, fields in KINDS.items()}

_KIND_OF = {class_: kind for kind, class_ in CLASSES.items()}
_PLAIN = {"text": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}


class Stored(SimpleNamespace):
    """An object as a file of any version holds it: its `kind` and fields, with no class."""


class Encoder:
    """Lists objects after those that they refer to. What is shared is stored once."""

    def __init__(self) -> None:
        self.objects: list[dict[str, Any]] = []
        self.arrays: list[Labels] = []
        self._places: dict[object, int] = {}

    def encode(self, value: Any, type_: str = "") -> Any:
        if type_.startswith("settings"):
            value = asdict(value)
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list | tuple):
            return [self.encode(each, type_.partition(" of ")[2]) for each in value]
        if isinstance(value, Mapping):
            return {"map": {key: self.encode(each) for key, each in value.items()}}
        if isinstance(value, np.ndarray):
            return {"array": self._array(value.astype(str) if value.dtype.kind == "O" else value)}
        if id(value) not in self._places:
            kind = _KIND_OF[type(value)]
            fields = {name: self.encode(getattr(value, name), t) for name, t in KINDS[kind].items()}
            self._places[id(value)] = len(self.objects)
            self.objects.append({"kind": kind, "fields": fields})
        return {"object": self._places[id(value)]}

    def _array(self, array: Labels) -> int:
        key = self._identity(array)
        if key not in self._places:
            self._places[key] = len(self.arrays)
            self.arrays.append(array)
        return self._places[key]

    def _identity(self, array: Labels) -> object:
        return array.dtype.str, array.shape, hashlib.sha256(array.tobytes()).digest()


def parsed(objects: list[dict[str, Any]], array: Callable[[int], Labels]) -> list[Stored]:
    """A manifest's objects with their references resolved. The last is the analysis."""
    done: list[Stored] = []

    def value_of(content: Any) -> Any:
        match content:
            case list():
                return tuple(map(value_of, content))
            case {"float": str(word)}:
                return float(word)
            case {"map": dict(pairs)}:
                return {key: value_of(each) for key, each in pairs.items()}
            case {"array": int(place)}:
                return array(place)
            case {"object": int(place)}:
                return done[place]
        return content

    for entry in objects:
        fields = {name: value_of(content) for name, content in entry["fields"].items()}
        done.append(Stored(kind=entry["kind"], **fields))
    return done


def decoded(value: Any, type_: str, done: dict[int, object]) -> Any:
    """What a value of the present version stands for. `done` keeps shared objects shared."""
    if value is None and type_.endswith(" or null"):
        return None
    type_ = type_.removesuffix(" or null")
    container, _, item = type_.partition(" of ")
    if container == "list" and isinstance(value, tuple):
        return tuple(decoded(each, item, done) for each in value)
    if container == "map" and isinstance(value, dict):
        return {key: decoded(each, item, done) for key, each in value.items()}
    if type_.startswith("settings"):
        section = type_.partition(".")[2]
        recipe = Recipe().updated({section: value} if section else value)
        return recipe.setting(section) if section else recipe
    if type_.startswith("array") and isinstance(value, np.ndarray):
        return value
    if type_ == "anything" or type(value) in _PLAIN.get(type_, ()):
        return value
    if not isinstance(value, Stored) or type_ not in (value.kind, "result"):
        raise ValueError(f"{type(value).__name__} stands where {type_} belongs")
    if id(value) not in done:
        fields = {n: decoded(getattr(value, n), t, done) for n, t in KINDS[value.kind].items()}
        done[id(value)] = CLASSES[value.kind](**fields)
    return done[id(value)]
