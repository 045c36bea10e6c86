"""The report: one HTML file that holds its own styles, scripts, figures and tables."""

import base64
import platform
from importlib.metadata import version
from typing import Any

import pandas as pd
from plotly.offline import get_plotlyjs
from plotly.utils import PlotlyJSONEncoder

from omegalens.figures.scenes.offline import holds, templates
from omegalens.io.csv_export import csv_bytes
from omegalens.present.step import Chart, StepTable
from omegalens.present.steps import STAGES, TABLES
from omegalens.report.citations import cited_in
from omegalens.report.live import Live, live_views
from omegalens.report.methods import methods_paragraph
from omegalens.report.script import DATA_FILE, python_script, side_files
from omegalens.report.sections import (
    LEADING,
    ReportSection,
    conclusion,
    headlines,
    sections,
    settings_table,
)
from omegalens.saving.saved import Saved
from omegalens.wording import column_format

_MOST_ROWS, _MOST_WHOLE_ROWS, _MOST_COLUMNS = 15, 5000, 9
_MOST_ENCLOSED_VALUES = 200_000
_LIBRARIES = "omegalens numpy scipy scikit-learn pandas numba chemotools plotly"


def _cell(value: object, number_format: str) -> object:
    if isinstance(value, float):
        return "" if pd.isna(value) else number_format % value
    return value


_TEMPLATES = templates("omegalens.report")
_TEMPLATES.filters |= {"cell": _cell, "base64": lambda content: base64.b64encode(content).decode()}
_TEMPLATES.policies["json.dumps_kwargs"] = {"cls": PlotlyJSONEncoder}


def report_html(saved: Saved) -> str:
    methods, files = methods_paragraph(saved), side_files(saved)
    if saved.data is not None and saved.data.X.size > _MOST_ENCLOSED_VALUES:
        files.pop(DATA_FILE, None)
    libraries = (f"{name} {version(name)}" for name in _LIBRARIES.split())
    caption = "The recipe, including the settings of steps that were not run."
    analysis, parts = saved.analysis(), sections(saved)
    views = {
        STAGES[n].title: view for n, view in (live_views(analysis) if analysis else {}).items()
    }
    return _TEMPLATES.get_template("report.html").render(
        name=saved.data_name,
        steps=[STAGES[step].title for step in saved.steps],
        headlines=headlines(saved),
        conclusion=conclusion(saved),
        cautions=saved.cautions(*saved.steps),
        model=saved.model_in_use,
        methods=methods,
        sections=parts,
        views=views,
        leading=_leading(parts, views),
        holds=analysis and holds(saved.data_name),
        tables={name: _shown(table.frame(), TABLES[name]) for name, table in saved.tables.items()},
        script=python_script(saved),
        files=files,
        absent_file=not saved.origin.files and DATA_FILE not in files and DATA_FILE,
        settings=_shown(
            settings_table(saved.recipe), StepTable(caption, lambda *_: None, whole=True)
        ),
        versions=[f"Python {platform.python_version()}", *libraries],
        references=cited_in(methods),
        plotly=get_plotlyjs,
    )


def _leading(parts: list[ReportSection], views: dict[str, Live]) -> Live | Chart | None:
    charts = {section.title: section.charts for section in parts}
    for title in (STAGES[name].title for name in LEADING):
        if title in views and views[title].scene:
            return views[title]
        if charts.get(title):
            return charts[title][0]
    return None


def _shown(frame: pd.DataFrame, table: StepTable[Any]) -> dict[str, Any]:
    rows, caption = _MOST_WHOLE_ROWS if table.whole else _MOST_ROWS, table.caption
    shown = table.short(frame).iloc[:rows, : None if table.shown else _MOST_COLUMNS]
    sizes = zip(shown.shape, frame.shape, ("rows", "columns"), strict=True)
    if cuts := [f"{part} of {total:,} {noun}" for part, total, noun in sizes if part < total]:
        caption += f" {'Only' if table.shown else 'The first'} {' and '.join(cuts)} are shown"
        caption += "; the CSV has all."
    kinds = ["number" if pd.api.types.is_numeric_dtype(kind) else "text" for kind in shown.dtypes]
    formats = [column_format(v) if v.dtype.kind == "f" else "%.4g" for _, v in shown.items()]
    columns = {"kinds": kinds, "formats": formats}
    return {"frame": shown, "caption": caption, "csv": csv_bytes(frame), **columns}
