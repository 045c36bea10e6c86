"""The options of the commands that analyse and predict. The library loads only once one runs."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from omegalens.cli.destinations import Outputs, check_destinations, with_output_options
from omegalens.cli.reading import AsJson, Files, with_reading_options
from omegalens.errors import InputError
from omegalens.io.options import ReadOptions

Jobs = Annotated[int, Option(help="Processes for the folds of a validation; -1 for all cores.")]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler for the folds.")]
Coefficients = Annotated[
    Path | None, Option(help="Coefficients for the raw data, in place of a fit.")
]
TestFile = Annotated[Path | None, Option(help="Held-out rows, in place of a split.")]


def _analyse(
    files: list[Path],
    options: ReadOptions,
    steps: list[str],
    settings: dict[str, Any],
    test_file: Path | None,
    outputs: Outputs,
    coefficients: Path | None = None,
    workers: tuple[int, str | None] = (1, None),
) -> None:
    from omegalens.cli import running
    from omegalens.saving.recipes import Instructions

    if options.target is None and coefficients is None:
        raise InputError("No target is chosen. Name its column with --target; inspect lists them.")
    check_destinations(outputs.files, [*files, test_file, coefficients])
    second = None if test_file is None else str(test_file)
    instructions = Instructions(read=options, held_out_file=second, settings=settings)
    analysis, origin = running.from_files(instructions, files, coefficients)
    running.finish(running.run_steps(analysis, steps, *workers), origin, outputs)


@with_reading_options
@with_output_options
def train(
    files: Files,
    options: ReadOptions,
    settings: dict[str, Any],
    outputs: Outputs,
    validate: Annotated[
        bool, Option("--validate", help="Add repeated folds, with μ chosen inside them.")
    ] = False,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Calibrate them out of fold, for `predict` to give.")
    ] = False,
    alternatives: Annotated[
        bool, Option("--alternatives", help="Remove Λ's leading directions, and train again.")
    ] = False,
    test_file: TestFile = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Train matrix LVQ, and print its accuracy and what its metric uses.

    Example: omegalens train wine.csv --target cultivar --validate --out wine.omegalens
    """
    given = settings.get("validation", {})
    # These options only make sense with a validation, so they imply one.
    validate = validate or bool(scheduler or given.get("permutations")) or "positive_class" in given
    validate = validate or "final" in settings
    steps = ["train", *["probabilities"] * probabilities, *["validate"] * validate]
    steps += ["alternatives"] * alternatives
    _analyse(files, options, steps, settings, test_file, outputs, workers=(jobs, scheduler))


@with_reading_options
@with_output_options
def calibrate(
    files: Files,
    options: ReadOptions,
    settings: dict[str, Any],
    outputs: Outputs,
    compare: Annotated[
        bool, Option("--compare-preprocessing", help="Add the usual chains, and a nested score.")
    ] = False,
    coefficients: Coefficients = None,
    test_file: TestFile = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Cross-validate the prediction of a measurement, beside PLS, ridge and a few bands.

    Example: omegalens calibrate spectra.csv --target fat --out fat.omegalens
    """
    settings.setdefault("preparation", {})["target_kind"] = "values"
    steps = ["calibrate", *["compare preprocessing"] * compare]
    _analyse(files, options, steps, settings, test_file, outputs, coefficients, (jobs, scheduler))


@with_reading_options
@with_output_options
def rank(
    files: Files,
    options: ReadOptions,
    settings: dict[str, Any],
    outputs: Outputs,
    coefficients: Coefficients = None,
    refit: Annotated[
        bool, Option("--refit", help="Add the bands' stability, and a refit on them.")
    ] = False,
    test_file: TestFile = None,
) -> None:
    """Find the few bands that carry a linear mapping, and rank its attributes.

    Example: omegalens rank spectra.csv --target fat --mapping pls --report fat.html
    """
    steps = ["rank", "bands", *(["stability", "refit"] if refit else [])]
    _analyse(files, options, steps, settings, test_file, outputs, coefficients)


@with_reading_options
def predict(
    saved: Annotated[Path, Argument(metavar="SAVED", help="A .omegalens file.")],
    files: Files,
    options: ReadOptions,
    out: Annotated[Path | None, Option(help="Write the predictions to this CSV file.")] = None,
    correct: Annotated[
        Path | None,
        Option(help="Save the model here, corrected for slope and bias by the file's references."),
    ] = None,
    standards: Annotated[
        tuple[Path, Path] | None,
        Option(
            metavar="FIRST SECOND",
            help="Transfer the model first, by the same samples on its instrument and the other.",
        ),
    ] = None,
    by_order: Annotated[
        bool, Option("--by-order", help="Pair the standards by order, whatever their names.")
    ] = False,
    transfer: Annotated[Path | None, Option(help="Save the transferred model here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Predict new samples with a saved model, and mark those outside it.

    Columns are matched by name or axis value. Example: omegalens predict wine.omegalens new.csv
    """
    from omegalens.cli import running

    if not standards and (transfer or by_order):
        raise InputError("A transfer needs standards. Give --standards FIRST SECOND.")
    outputs = {"--out": out, "--correct": correct, "--transfer": transfer}
    check_destinations(outputs, [saved, *files, *(standards or ())])
    model = running.load_model(saved, standards, by_order, options)
    running.predict(model, files, options, out, correct, transfer, as_json)


@with_output_options
def run(
    recipe: Annotated[Path, Argument(metavar="RECIPE", help="A JSON recipe or a .omegalens file.")],
    outputs: Outputs,
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="Data in place of the recipe's.")
    ] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Run a recipe or a saved analysis again, with every setting of the dashboard.

    Example: omegalens run wine.omegalens --report wine.html
    """
    from omegalens.cli import running

    analysis, origin, steps = running.from_recipe(recipe, files or [], outputs)
    running.finish(running.run_steps(analysis, steps, jobs, scheduler), origin, outputs)
