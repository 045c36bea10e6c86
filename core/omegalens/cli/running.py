"""From files and settings to printed results, through the same stages that the pages run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd
from rich import progress as rich_progress
from rich.console import Console

from omegalens.analysis.engine import Analysis
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.analysis.sources import GIVEN
from omegalens.cli.destinations import Outputs, check_destinations
from omegalens.cli.output import as_line, say, say_json
from omegalens.errors import InputError
from omegalens.io import archive
from omegalens.io.coefficients import read_coefficients
from omegalens.io.csv_export import csv_bytes
from omegalens.io.file import load_files
from omegalens.io.limits import UNPACKED_MB
from omegalens.io.options import ReadOptions
from omegalens.io.reader import read_new_samples, read_with
from omegalens.present.predictions import in_words, on_correction, on_limits
from omegalens.present.steps import STAGES, TABLES
from omegalens.progress import Progress
from omegalens.record import (
    Record,
    checked_workers,
    load_saved,
    options_for,
    with_safeguards,
    with_steps,
)
from omegalens.saving import container, recipes
from omegalens.saving.recipes import Instructions
from omegalens.saving.saved import Origin, Saved, saved_of

_MOST_ROWS = 12


def from_files(
    instructions: Instructions, files: Sequence[Path], coefficient_file: Path | None = None
) -> tuple[Analysis, Origin]:
    data = read_with(files, instructions.read)
    held_out, second = None, instructions.held_out_file
    if second is not None:
        held_out = read_with(second, instructions.read.for_second_file(data.feature_names))
    recipe = recipes.recipe_for(data, instructions.settings)
    given = recipes.linear_map(instructions.coefficients, instructions.intercept)
    analysis = Analysis(data, recipe, given, held_out_data=held_out)
    if coefficient_file is not None:
        analysis = analysis.computed(PREPARED)
        [file, *_], kept = load_files(coefficient_file), analysis[PREPARED].data
        given = read_coefficients(file, kept, recipe.mapping.file_intercept)
    if given is not None:
        analysis = replace(
            analysis, coefficients=given, recipe=recipe.changed("mapping.source", GIVEN)
        )
    names = tuple(Path(file).name for file in files)
    return analysis, Origin(names, instructions.read, second and Path(second).name)


def from_recipe(
    path: Path, files: Sequence[Path], outputs: Outputs
) -> tuple[Analysis, Origin, Sequence[str]]:
    """A recipe or a saved analysis, on `files`, or else on the data that it holds or names."""
    [file, *_] = load_files(path, UNPACKED_MB)
    saved = container.from_bytes(file) if archive.is_zip(file) else None
    instructions = recipes.instructions_of(saved) if saved else recipes.from_json(file)
    names = (*instructions.files, instructions.held_out_file)
    named = [path.parent / name for name in names if name is not None]
    check_destinations(outputs.files, [path, *files, *named])
    if saved:
        if correction := saved.predictor.correction:
            say(f"The new model lacks the saved {correction.title}: make it again.", err=True)
        if not files and (analysis := saved.analysis()):
            return replace(analysis, results={}), saved.origin, saved.steps
    if not files and not instructions.files:
        raise InputError(f"{path.name} names no data. Give the data's files after it.")
    second = instructions.held_out_file and str(path.parent / instructions.held_out_file)
    files = files or [path.parent / name for name in instructions.files]
    analysis, origin = from_files(replace(instructions, held_out_file=second), files)
    return analysis, origin, recipes.checked_steps(instructions.steps)


def run_steps(
    analysis: Analysis, steps: Sequence[str], jobs: int, scheduler: str | None
) -> Analysis:
    analysis = replace(analysis, workers=checked_workers(jobs, scheduler))
    for step in steps:
        with _bar(STAGES[step].title) as progress:
            analysis = with_steps(analysis, [step], progress)
    with _bar("Limits and intervals") as progress:
        return with_safeguards(analysis, progress)


@contextmanager
def _bar(label: str) -> Iterator[Progress]:
    console = Console(stderr=True)
    with rich_progress.Progress(
        console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, total=1.0)
        yield lambda done: bar.update(task, completed=done)


def finish(analysis: Analysis, origin: Origin, outputs: Outputs) -> None:
    """Save what was asked for, and print the results."""
    saved = saved_of(analysis, origin)
    if outputs.out is not None:
        Record(saved).save(outputs.out, with_data=outputs.with_data)
    if outputs.report is not None:
        Record(saved).report(outputs.report)
    cautions, tables = saved.cautions(*saved.steps), Record(saved).tables
    notes = [note for note in _notes(saved) if note not in cautions]
    if outputs.as_json:
        records = {name: table.to_dict("records") for name, table in tables.items()}
        say_json(
            {
                "data": saved.data_name,
                "verdict": saved.all_facts().get("verdict"),
                "notes": [*cautions, *notes],
                "settings": Record(saved).settings,
                "tables": records,
            }
        )
        return
    printed = [name for name in tables if TABLES[name].printed]
    if verdict := saved.all_facts().get("verdict"):
        printed.remove("bands")
        say(f"{verdict}\n\nBands\n{_as_text(tables['bands'])}\n")
    marked = [f"Caution: {caution}" for caution in cautions if caution != verdict]
    say("\n".join([_headline(analysis, saved), *notes, saved.model_in_use, *marked]).strip())
    for name in printed:
        count = len(tables[name])
        more = f" (first {_MOST_ROWS} of {count})" if count > _MOST_ROWS else ""
        say(f"\n{name.capitalize()}{more}\n{_as_text(tables[name].head(_MOST_ROWS))}")


def load_model(
    path: Path, standards: tuple[Path, Path] | None, by_order: bool, options: ReadOptions
) -> Saved:
    """The saved model, transferred if there are standards."""
    model = load_saved(path)
    if not standards:
        return model
    own = options_for(model.predictor, model.origin)
    first, second = (read_new_samples([each], own, options) for each in standards)
    return model.transferred(first, second, by_order)


def predict(
    model: Saved,
    files: Sequence[Path],
    options: ReadOptions,
    out: Path | None,
    corrected: Path | None,
    transferred: Path | None,
    as_json: bool,
) -> None:
    """The table goes to standard output alone, so that it can be piped."""
    predictor = model.predictor
    data = read_new_samples(files, options_for(predictor, model.origin), options)
    table = predictor.predict(data)
    remarks = [
        model.model_in_use,
        *model.cautions_on_predictions(),
        predictor.gathered(data).note,
        on_limits(table),
    ]
    if (scores := predictor.scores(data, table)) is not None:
        remarks.append(f"Against the file's reference values:\n{_as_text(scores)}")
        remarks.append(None if predictor.measurement else in_words(scores))
    if corrected is not None:
        predictor = predictor.corrected_by(data)
        Record(model.with_correction(predictor.correction)).save(corrected)
        assert predictor.correction
        remarks.append(
            f"{on_correction(predictor.correction)} The corrected model is in {corrected}."
        )
    if transferred is not None:
        Record(model).save(transferred)
        remarks.append(f"The transferred model is in {transferred}.")
    if out is not None:
        container.write_atomically(out, csv_bytes(table))
    if as_json:
        say_json(table.to_dict("records"))
    else:
        say(_as_text(table, 6) if out is None else f"Wrote {len(table):,} predictions to {out}.")
    for remark in filter(None, remarks):
        say(remark, err=True)


def _headline(analysis: Analysis, saved: Saved) -> str:
    prepared = analysis[PREPARED]
    return (
        f"{saved.data_name}: {prepared.X.shape[1]:,} features, {prepared.space}; "
        f"{prepared.split_in_words}."
    )


def _notes(saved: Saved) -> list[str]:
    assert saved.data is not None
    notes = (note for step in saved.steps for note in saved.notes(step))
    return list(dict.fromkeys([*saved.data.notes, *map(as_line, saved.data.questions), *notes]))


def _as_text(table: pd.DataFrame, digits: int = 4) -> str:
    return table.to_string(index=False, na_rep="", float_format=lambda v: f"{v:.{digits}g}")
