"""The report: one HTML file that holds its own styles, scripts, figures and tables.

All text passes through `_tag`, which escapes it; figures travel as JSON without any "<".
"""

import base64
import html
import json
import platform
from collections.abc import Iterator
from importlib import resources
from importlib.metadata import version
from itertools import count
from typing import Any

import pandas as pd
from plotly.offline import get_plotlyjs
from plotly.utils import PlotlyJSONEncoder

from omegalens.io.csv_export import csv_bytes
from omegalens.report.citations import cited_in
from omegalens.report.illustrations import Illustration
from omegalens.report.methods import methods_paragraph
from omegalens.report.script import DATA_FILE, python_script, side_files
from omegalens.report.sections import CAPTIONS, Section, headlines, sections
from omegalens.report.settings import settings_table
from omegalens.report.wording import STEP_TITLES
from omegalens.saving.saved import Saved

_MOST_ROWS, _MOST_COLUMNS = 15, 9
# These list one method after another, so a cut would drop the baselines.
_UNCUT = ("scores", "class scores", "fold scores", "confusion", "settings")
_MOST_UNCUT_ROWS = 5000
_MOST_ENCLOSED_VALUES = 200_000
_LIBRARIES = (
    "omegalens",
    "numpy",
    "scipy",
    "scikit-learn",
    "pandas",
    "numba",
    "chemotools",
    "plotly",
)
# Whatever the file holds, the browser fetches nothing for it.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


class _Markup(str):
    """Finished HTML, as opposed to text."""


def _tag(name: str, /, *content: str, **attributes: str) -> _Markup:
    """`class_` stands for the attribute class."""
    pairs = "".join(f' {k.rstrip("_")}="{html.escape(v)}"' for k, v in attributes.items())
    inner = "".join(part if isinstance(part, _Markup) else html.escape(part) for part in content)
    return _Markup(f"<{name}{pairs}>{inner}</{name}>")


def report_html(saved: Saved) -> str:
    figures, tables, methods = count(1), count(1), methods_paragraph(saved)
    steps = ", ".join(STEP_TITLES[step].lower() for step in saved.steps) or "none"
    numbers = [_tag("div", _tag("dt", label), _tag("dd", v)) for label, v in headlines(saved)]
    body = [
        _tag("h1", f"Analysis of {saved.data_name}"),
        _tag("p", f"An omegalens report. Steps: {steps}.", class_="quiet"),
        _tag("dl", *numbers, class_="headlines"),
        _tag("section", _tag("h2", "Methods"), _tag("p", methods)),
        *(_section(section, saved, figures, tables) for section in sections(saved)),
        _repeating(saved, tables),
    ]
    if references := cited_in(methods):
        items = (_tag("li", reference) for reference in references)
        body.append(_tag("section", _tag("h2", "References"), _tag("ul", *items)))
    head = [
        _Markup('<meta charset="utf-8"><meta name="viewport" content="width=720">'),
        _Markup(f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'),
        _tag("title", f"{saved.data_name}: omegalens report"),
        _tag("style", _asset("report.css")),
    ]
    if next(figures) > 1:
        body += [_tag("script", _Markup(get_plotlyjs())), _tag("script", _asset("report.js"))]
    return "<!doctype html>\n" + _tag("html", _tag("head", *head), _tag("body", *body), lang="en")


def _asset(name: str) -> _Markup:
    return _Markup((resources.files("omegalens.report") / name).read_text(encoding="utf-8"))


def _section(
    section: Section, saved: Saved, figures: Iterator[int], tables: Iterator[int]
) -> _Markup:
    return _tag(
        "section",
        _tag("h2", section.title),
        _tag("ul", *(_tag("li", note) for note in section.notes)),
        *(_figure(illustration, next(figures)) for illustration in section.illustrations),
        *(_table(saved.tables[n].frame(), n, CAPTIONS[n], next(tables)) for n in section.tables),
    )


def _figure(illustration: Illustration, number: int) -> _Markup:
    content = json.dumps(illustration.figure, cls=PlotlyJSONEncoder).replace("<", "\\u003c")
    button = _tag("button", "SVG", class_="download", value=f"omegalens-{illustration.name}")
    return _tag(
        "figure",
        _tag("div", class_="plot"),
        _tag("script", _Markup(content), type="application/json"),
        _tag("figcaption", _tag("b", f"Figure {number}. "), f"{illustration.caption} ", button),
    )


def _table(frame: pd.DataFrame, name: str, caption: str, number: int) -> _Markup:
    shown = frame.iloc[: _MOST_UNCUT_ROWS if name in _UNCUT else _MOST_ROWS, :_MOST_COLUMNS]
    sizes = zip(shown.shape, frame.shape, ("rows", "columns"), strict=True)
    if cuts := [f"{part} of {whole:,} {noun}" for part, whole, noun in sizes if part < whole]:
        caption += f" The first {' and '.join(cuts)} are shown; the CSV has all."
    kinds = ["number" if pd.api.types.is_numeric_dtype(kind) else "text" for kind in shown.dtypes]

    def row(cell: str, values: Any) -> _Markup:
        cells = zip(values, kinds, strict=True)
        return _tag("tr", *(_tag(cell, _cell(value), class_=kind) for value, kind in cells))

    link = _link("CSV", f"omegalens-{name.replace(' ', '-')}.csv", csv_bytes(frame))
    return _tag(
        "figure",
        _tag("figcaption", _tag("b", f"Table {number}: {name}. "), f"{caption} ", link),
        _tag(
            "table",
            _tag("thead", row("th", shown.columns)),
            _tag("tbody", *(row("td", values) for values in shown.itertuples(index=False))),
        ),
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.5g}"
    return str(value)


def _link(label: str, file_name: str, content: bytes) -> _Markup:
    address = f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"
    return _tag("a", label, href=address, download=file_name, class_="download")


def _repeating(saved: Saved, tables: Iterator[int]) -> _Markup:
    script, files = python_script(saved), side_files(saved)
    is_large = saved.data is not None and saved.data.X.size > _MOST_ENCLOSED_VALUES
    if is_large:
        files.pop(DATA_FILE, None)
    words = "This script prints the tables above. Run it in the folder that holds its files. "
    if not saved.origin.files and DATA_FILE not in files:
        words += f"With the data loaded, the dashboard's Report page offers {DATA_FILE}. "
    links = [_link("Script", "omegalens-analysis.py", script.encode())]
    links += [_link(name, name, write()) for name, write in files.items()]
    versions = [f"Python {platform.python_version()}", *(f"{n} {version(n)}" for n in _LIBRARIES)]
    caption = "All of the recipe, including the settings of steps that were not run."
    return _tag(
        "section",
        _tag("h2", "Settings and software"),
        _tag("p", words, *links),
        _tag("pre", script),
        _table(settings_table(saved.recipe), "settings", caption, next(tables)),
        _tag("p", f"This report was written with {', '.join(versions)}."),
    )
