"""Colours, symbols and layout that all figures share.

Figures are plain dictionaries in Plotly's schema, which are quicker to build than its objects.
"""

import html
from typing import Any

from omegalens.wording import shortened

Figure = dict[str, Any]
Trace = dict[str, Any]

# Okabe and Ito's colour-blind safe palette, less the black that a dark page would hide.
BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
SKY, VERMILION, YELLOW, GREY = "#56B4E9", "#D55E00", "#C9BC1F", "#8C8C8C"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, YELLOW, GREY)
SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down")
SEQUENTIAL = ("#6A55BD", "#21A585", "#E3C21A")  # from dark to light
DIVERGING = [[0, BLUE], [0.5, "#F2F2F2"], [1, VERMILION]]

_LONGEST_ENTRY = 28  # characters
_ROW, _NARROWEST, _MOST_ROWS = 19, 390, 4  # of a legend; the first two in pixels


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def symbol(index: int) -> str:
    return SYMBOLS[index % len(SYMBOLS)]


def text(words: str) -> str:
    """Users' words, such that Plotly reads neither tags nor templates in them."""
    return html.escape(words, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": text(title), "standoff": 14}, "automargin": True, **more}


def _legend_rows(names: list[str]) -> int:
    """In half a page's width. Plotly wraps entries into equal columns, and scrolls the rest."""
    widths = [44 + 5.2 * len(html.unescape(name)) for name in names]
    if sum(widths) <= _NARROWEST:
        return min(len(names), 1)
    return min(-(-len(names) // int(0.85 * _NARROWEST // max(widths))), _MOST_ROWS)


def figure(
    title: str, traces: list[Trace], x: dict[str, Any], y: dict[str, Any], **more: Any
) -> Figure:
    layout = {
        "title": {"text": text(title), "font": {"size": 15}, "x": 0, "y": 0.99, "yanchor": "top"},
        "xaxis": x,
        "yaxis": y,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "font": {"size": 11},
        },
        **more,
    }
    return with_traces({"data": [], "layout": layout}, traces or [{"type": "scatter"}])


def with_traces(drawn: Figure, more: list[Trace]) -> Figure:
    """With room in the legend for all names."""
    traces, layout = [*drawn["data"], *map(_with_short_name, more)], drawn["layout"]
    rows = _legend_rows([t["name"] for t in traces if t.get("name") and t.get("showlegend", True)])
    room = {
        "margin": {"l": 10, "r": 10, "t": 39 + _ROW * rows if rows else 32, "b": 10},
        "showlegend": rows > 0,
        "legend": layout["legend"] | {"maxheight": 11 + _ROW * max(rows, 1)},
    }
    return {"data": traces, "layout": layout | room}


def _with_short_name(trace: Trace) -> Trace:
    words = html.unescape(trace.get("name", ""))
    is_long = len(words) > _LONGEST_ENTRY
    return trace | {"name": text(shortened(words, _LONGEST_ENTRY))} if is_long else trace
