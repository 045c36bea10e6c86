"""What the report says, in its order: the data, then each step that has something to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import pandas as pd

from omegalens.analysis.recipe import Recipe
from omegalens.io.account import account_of
from omegalens.present.step import Chart
from omegalens.present.steps import STEPS
from omegalens.report.methods import credit
from omegalens.saving.saved import Saved
from omegalens.wording import counted

LEADING = ("validate", "bands", "calibrate", "regularize", "train", "alternatives", "prepare")
"""A report opens on the picture of the first of these steps that was run."""

_MOST_CLASSES = 30


@dataclass(frozen=True, eq=False)
class ReportSection:
    title: str
    notes: Sequence[str]
    charts: Sequence[Chart] = ()
    tables: Sequence[str] = ()
    """Names of the saved tables."""
    cautions: Sequence[str] = ()


def sections(saved: Saved, with_charts: bool = True) -> list[ReportSection]:
    analysis, found = saved.analysis(), [ReportSection("Data", _data_notes(saved))]
    for step in (step for name, step in STEPS.items() if name in saved.steps):
        cautions = saved.cautions(step.stage.name)
        said = {*cautions, *(note for section in found for note in section.notes)}
        notes = [note for note in dict.fromkeys(saved.notes(step.stage.name)) if note not in said]
        charts = (
            list(step.charts(analysis[step.stage], analysis)) if analysis and with_charts else []
        )
        tables = [name for name in step.tables if name in saved.tables]
        tables = [name for name in tables if not any(name in each.tables for each in found)]
        if notes or charts or tables:
            found.append(ReportSection(step.stage.title, notes, charts, tables, cautions))
    return found


def leading_chart(saved: Saved) -> Chart | None:
    if (analysis := saved.analysis()) is None:
        return None
    steps = (STEPS[name] for name in LEADING if name in saved.steps)
    return next(
        (chart for step in steps for chart in step.charts(analysis[step.stage], analysis)), None
    )


def conclusion(saved: Saved) -> str | None:
    """The sentence that the report opens on. Without the data, only the bands have one."""
    if (analysis := saved.analysis()) is None:
        return saved.all_facts().get("verdict")
    steps = (STEPS[name] for name in LEADING if name in saved.steps)
    return next(
        filter(None, (step.conclusion(analysis[step.stage], analysis) for step in steps)), None
    )


def headlines(saved: Saved) -> dict[str, str]:
    """The numbers to quote. Cross-validated ones come before those of a single split."""
    facts = saved.all_facts()
    steps = sorted(saved.steps, key=lambda name: (*LEADING, name).index(name))
    each = (STEPS[step].headlines(saved.recipe, facts) for step in steps)
    return {label: value for numbers in each for label, value in numbers.items()}


def settings_table(recipe: Recipe) -> pd.DataFrame:
    rows: dict[str, list[str]] = {}
    for path, declared, value in recipe.declared():
        if declared.when(recipe):
            words = f"{declared.label}: {declared.in_words(value)}"
            rows.setdefault(path.partition(".")[0], []).append(words)
    return pd.DataFrame({"section": list(rows), "settings": list(map("; ".join, rows.values()))})


def _data_notes(saved: Saved) -> list[str]:
    data, prepared = saved.data, saved.results.get("prepare")
    notes = [f"Source: {source}"] if (source := credit(saved)) else []
    if data is None:
        left_out = "This analysis was saved without its data, so the report has tables only."
        return [*notes, left_out, f"The data's SHA-256 fingerprint is {saved.fingerprint}."]
    samples, features = data.X.shape
    notes.insert(0, f"{counted(samples, 'sample')} with {counted(features, 'feature')}.")
    if data.axis is not None:
        unit = data.axis_unit or "(unit not given)"
        notes.append(f"The axis runs from {data.axis[0]:g} to {data.axis[-1]:g} {unit}.")
    if prepared and (target := prepared.target):
        counts = pd.Series(target.codes).value_counts()
        sizes = [f"{name} ({counts[k]:,})" for k, name in enumerate(target.classes)]
        more = f" and {len(sizes) - _MOST_CLASSES} more" if len(sizes) > _MOST_CLASSES else ""
        kind = "Classes" if target.values is None else "Levels"
        notes.append(f"{kind} of “{target.name}”: {', '.join(sizes[:_MOST_CLASSES])}{more}.")
    if data.groups is not None:
        notes.append(f"{counted(len(set(data.groups) - {''}), 'group')}, by “{data.group_name}”.")
    if data.understood:
        layout = takewhile(lambda pair: pair[0] != "Axis", account_of(data).facts.items())
        facts = [f"{label}: {fact}." for label, fact in layout]
        if column := data.understood.get("sample_id"):
            facts.append(f"Sample names: from “{column}”.")
        notes.append(f"How the file was read. {' '.join(facts)}")
    notes += [*data.notes, *(f"Left open: {each.text}" for each in data.questions)]
    if other := saved.held_out_data:
        notes += [f"In “{other.name}”: {note}" for note in other.notes]
    return notes
