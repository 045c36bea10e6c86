"""Whether the samples of a grid lie in rows or in columns."""

from omegalens.dataset import Question
from omegalens.io.options import ReadOptions
from omegalens.io.tables.axis_column import Guess, find_axis
from omegalens.io.tables.features_in_rows import find_feature_names, peak_header, transpose_features
from omegalens.io.tables.grid import Grid
from omegalens.io.tables.layout import Layout
from omegalens.io.tables.numbers import Notation
from omegalens.io.tables.questions import about_orientation
from omegalens.io.tables.spectra_in_columns import transpose_spectra


def find_transposed_layout(
    grid: Grid, notation: Notation, options: ReadOptions
) -> tuple[Layout | None, list[Question]]:
    """The layout with rows and columns swapped, or None if the samples lie in rows; and doubts."""
    if options.orientation in ("rows", "long"):
        return None, []
    forced, peaks = options.orientation == "columns", peak_header(grid, options)[1]
    # Either of m/z and time alone may be the axis of a mass spectrum or a chromatogram.
    run, guess = find_axis(grid, notation, options) if len(peaks) < 2 else (None, Guess(False))
    if run is None or not (forced or guess.in_columns):
        column, named = find_feature_names(grid, options)
        if run is None or named.in_columns:
            run, guess = None, named
    if run is not None:
        reason = (
            f"Column {run.column + 1} runs from {run.values[0]:g} to {run.values[-1]:g}, and may "
            "be the axis of spectra or a sorted feature."
        )
    elif peaks and guess != Guess(True):
        guess = Guess("m/z" in peaks, False)
        reason = "A column of m/z or retention times suggests a peak table, one row a feature."
    else:
        reason = "The first column may name features, as in a table of genes, or samples."
    if not (forced or guess.in_columns):
        return None, [] if guess.is_sure else [about_orientation(reason, "rows", "columns")]
    if run is None:
        layout = transpose_features(grid, column, notation, options)
    else:
        layout = transpose_spectra(grid, run, notation, options.extras)
    return layout, [] if forced or guess.is_sure else [about_orientation(reason, "columns", "rows")]
