"""Between objects and JSON with arrays beside it. Only the kinds of the schema can be built."""

import hashlib
import math
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from omegalens.arrays import Labels
from omegalens.saving.schema import KINDS
from omegalens.saving.typed import built

_NAMES = {kind: name for name, kind in KINDS.items()}


class Encoder:
    """Lists objects after those that they refer to. What is shared is stored once."""

    def __init__(self) -> None:
        self.objects: list[dict[str, Any]] = []
        self.arrays: list[Labels] = []
        self._places: dict[object, int] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list | tuple):
            return [self.encode(each) for each in value]
        if isinstance(value, Mapping):
            return {"map": {key: self.encode(each) for key, each in value.items()}}
        if isinstance(value, np.ndarray):
            return {"array": self._array(value.astype(str) if value.dtype.kind == "O" else value)}
        if id(value) not in self._places:
            content = {f.name: self.encode(getattr(value, f.name)) for f in fields(value)}
            self._places[id(value)] = len(self.objects)
            self.objects.append({"kind": _NAMES[type(value)], "fields": content})
        return {"object": self._places[id(value)]}

    def _array(self, array: Labels) -> int:
        key = (array.dtype.str, array.shape, hashlib.sha256(array.tobytes()).digest())
        if key not in self._places:
            self._places[key] = len(self.arrays)
            self.arrays.append(array)
        return self._places[key]


def decode(objects: list[dict[str, Any]], array: Callable[[int], Labels]) -> list[object]:
    """All of `objects`, of which the last is the whole."""
    done: list[object] = []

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
        values = {name: value_of(content) for name, content in entry["fields"].items()}
        done.append(built(KINDS[entry["kind"]], values, entry["kind"]))
    return done
