"""An analysis in a few lines, for a terminal or a notebook."""

from html import escape

from omegalens.present.steps import STAGES
from omegalens.report.sections import headlines
from omegalens.saving.saved import Saved


def _parts(saved: Saved) -> tuple[str, dict[str, str]]:
    rows = {"verdict": verdict} if (verdict := saved.all_facts().get("verdict")) else {}
    rows |= headlines(saved)
    if saved.predictor.has_model:
        rows["model"] = saved.model_in_use
    if cautions := [each for each in saved.cautions(*saved.steps) if each != verdict]:
        rows["caution"] = " ".join(cautions)
    rows["steps"] = ", ".join(STAGES[step].name for step in saved.steps)
    rows["tables"] = ", ".join(saved.tables)
    return f"Analysis of {saved.data_name}", rows


def as_text(saved: Saved) -> str:
    title, rows = _parts(saved)
    return "\n".join([title, *(f"  {label}: {value}" for label, value in rows.items())])


def as_html(saved: Saved) -> str:
    title, rows = _parts(saved)
    cell = '<td style="text-align: left">{}</td>'.format
    body = "".join(f"<tr>{cell(escape(k))}{cell(escape(v))}</tr>" for k, v in rows.items())
    return f"<p><b>{escape(title)}</b></p><table>{body}</table>"
