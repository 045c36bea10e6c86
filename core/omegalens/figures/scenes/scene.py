"""Scenes: pictures with one frame for each place of a slider, which the browser draws.

A scene is plain JSON. Its arrays are either the same in every frame or have a row for each.
The slider's frames come first; any after those are the snapshots of its replays.
"""

import base64
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from omegalens.arrays import Floats
from omegalens.wording import number, shortened

Scene = dict[str, Any]
Part = dict[str, Any]

INK, PAPER = "ink", "paper"
"""Stand for the page's text and background colours."""


def fixed(values: ArrayLike) -> Part:
    return {"base64": base64.b64encode(np.asarray(values, dtype="<f4").tobytes()).decode()}


def framed(values: Floats) -> Part:
    """An array whose first axis runs over the frames."""
    return fixed(values) | {"width": values[0].size}


def points(x: Part, y: Part, colour: str, symbol: str = "circle", **style: Any) -> Part:
    mark = {"kind": "points", "x": x, "y": y, "colour": colour, "symbol": symbol}
    return mark | {"size": 6} | style


def line(x: Part, y: Part, colour: str, **style: Any) -> Part:
    return {"kind": "line", "x": x, "y": y, "colour": colour, "width": 2} | style


def bars(x: Part, y: Part, colour: str, width: float = 0.8, **style: Any) -> Part:
    return {"kind": "bars", "x": x, "y": y, "colour": colour, "width": width} | style


def spans(ends: Part, colour: str) -> Part:
    """Shaded ranges of x, each as its two ends. NaN stands for none."""
    return {"kind": "spans", "ends": ends, "colour": colour}


def rule(x: Part, colour: str, label: str = "", dashed: bool = False) -> Part:
    """A vertical line."""
    return {"kind": "rule", "x": x, "colour": colour, "label": label, "dashed": dashed}


def arrow(ends: Part, colour: str, label: str, dashed: bool = False) -> Part:
    """A line with two heads. `ends` are x and y of its start, then of its labelled end."""
    return {"kind": "arrow", "ends": ends, "colour": colour, "label": label, "dashed": dashed}


def regions(forms: Part, colours: Sequence[str]) -> Part:
    """The plane coloured by the least of K quadratics, each as its a², ab, b², a, b and 1."""
    return {"kind": "regions", "forms": forms, "colours": colours}


def ellipses(centres: Part, forms: Part, radius: float, colours: Sequence[str]) -> Part:
    """Around each centre, where the square terms of its quadratic equal radius²."""
    shape = {"centres": centres, "forms": forms, "radius": radius}
    return {"kind": "ellipses", "colours": colours} | shape


def key(label: str, colour: str, symbol: str = "square", outline: str | None = None) -> Part:
    """An entry of a legend."""
    return {"label": shortened(label, 28), "colour": colour, "symbol": symbol, "outline": outline}


def scale(
    title: str, limits: Part, ticks: Sequence[tuple[float, str]] | None = None, **more: Any
) -> Part:
    """An axis. Without `ticks` the browser picks round ones.

    A vertical one may hold another as `logarithmic`, which the visitor can switch to.
    """
    return {"title": title, "range": limits, "ticks": ticks} | more


def panel(
    name: str,
    title: str,
    x: Part,
    y: Part,
    marks: Sequence[Part],
    legend: Sequence[Part] = (),
    equal: bool = False,
    note: str = "",
) -> Part:
    """One plot. `name` goes into its file name; `equal` gives both axes the same unit length."""
    axes = {"x": x, "y": y, "equal": equal, "note": note}
    return {"name": name, "title": title, "marks": marks, "legend": legend} | axes


def slider(name: str, values: Floats, index: int, *landmarks: tuple[int, str]) -> Part:
    """Each of the `landmarks` names one of the slider's places."""
    return {
        "name": name,
        "values": values.tolist(),
        "labels": [number(value) for value in values],
        "index": index,
        "landmarks": [{"index": place, "label": label} for place, label in landmarks],
    }


def readout(label: str, values: Sequence[str], help: str) -> Part:
    return {"label": label, "values": values, "help": help}


def term(label: str, help: str) -> Part:
    """A word or symbol that explains itself when it is pressed."""
    return {"label": label, "help": help}


def replay(place: int, first: int, labels: Sequence[str]) -> Part:
    """The training at one `place` of the slider: a frame for each label, from `first` on."""
    return {"place": place, "first": first, "labels": labels}


def lead(prompt: str, answer: str = "", switch: Part | None = None) -> Part:
    """What stands above the slider. The answer is hidden until it is asked for."""
    return {"prompt": prompt, "answer": answer, "switch": switch}


def switch(label: str, options: Sequence[str], chosen: int | None) -> Part:
    """Buttons that each lead to another scene."""
    return {"label": label, "options": options, "chosen": chosen}


def scene(
    slider: Part,
    panels: Sequence[Part],
    readouts: Sequence[Part],
    sentences: Sequence[str] = (),
    *,
    replays: Sequence[Part] | None = None,
    layout: Literal["trio", "quad", "row"] = "trio",
    logarithmic: bool = False,
    terms: Sequence[Part] = (),
    data: str | None = None,
) -> Scene:
    """In the "trio" layout the first panel is large. `logarithmic` sets the starting scale.

    `replays` is None if the scene shows no training. Otherwise the browser asks the server for
    those that are missing. `data` names the user's data set, if the scene holds any of it.

    Two keys may be added afterwards. "lead" is the text above the slider. "rewound" is any text;
    whenever it changes, the view goes back to the state before training.
    """
    view = {"slider": slider, "panels": panels, "layout": layout, "logarithmic": logarithmic}
    words = {"readouts": readouts, "sentences": sentences, "terms": terms}
    return view | words | {"replays": replays, "data": data}


def log_places(values: Floats, grid: Floats) -> Floats:
    """Where `values` lie on an axis that shows `grid` (0, then rising): their decimal logarithm.

    Zero gets a place of its own, to the left of the rest.
    """
    low, high = np.log10(grid[[1, -1]]) if len(grid) > 2 else (0.0, 1.0)
    return np.log10(np.where(values > 0, values, 10 ** (low - 0.06 * (high - low))))


def log_scale(title: str, grid: Floats) -> Part:
    """The axis that goes with `log_places`."""
    zero, low, high = log_places(grid[[0, 1, -1]], grid)
    factors = (1, 3) if high - low < 3 else (1,)
    round_values = [f * 10.0**k for k in range(int(low) - 1, int(high) + 1) for f in factors]
    ticks = [(float(np.log10(value)), number(value)) for value in round_values]
    margin = 0.03 * (high - low)
    inside = [tick for tick in ticks if low <= tick[0] <= high]
    return scale(title, fixed([zero - margin, high + margin]), [(float(zero), "0"), *inside])


def nearest_place(value: float, grid: Floats) -> int:
    """The index in `grid` (0, then rising) that is nearest to `value` on a logarithmic scale."""
    if value <= 0 or len(grid) < 2:
        return 0
    return 1 + int(np.argmin(np.abs(np.log(grid[1:]) - np.log(value))))
