"""The marker table of a validation, the picture of one marker, and how both came about."""

import numpy as np
import pandas as pd

from omegalens.analysis.classify.markers import own_scale, own_values
from omegalens.analysis.classify.validation import ValidationResult
from omegalens.analysis.engine import Analysis
from omegalens.analysis.target import require_variation
from omegalens.figures.charts.validation import marker_by_class
from omegalens.present.step import Chart
from omegalens.validation.marker_tests import counted_once
from omegalens.validation.positive import positive_index
from omegalens.wording import joined

_TESTS = ("direction", "fold change", "effect size", "p-value", "FDR", "samples", "difference")
SHOWN = {name: name for name in ("feature", "contribution", *_TESTS, "top frequency")}
SHOWN |= {"mean": "relevance mean", "sd": "relevance sd"}
SHOWN |= {name: name for name in ("stand-in", "correlation")}
CAPTION = (
    "The best features first: by contribution, their share of the distances between the classes' "
    "prototypes, if that is listed. The relevance is Λ's diagonal over the folds, and does not "
    "order them; the CSV calls it mean, sd, low and high. Top frequency is the share of folds in "
    "which a feature is among the best five. Its stand-in correlates with it most."
)


def table(validated: ValidationResult, analysis: Analysis) -> pd.DataFrame:
    result = validated.validation
    if validated.markers is None:
        return result.relevance_table()
    positive = positive_index(result.classes, analysis.recipe.validation.positive_class)
    tests = validated.markers.table(result.classes, positive)
    tests.index = pd.Index(validated.prepared.data.feature_names)
    found = result.relevance_table().join(tests, on="feature")
    return found.fillna({"direction": ""})  # of a channel that was cut


def method(validated: ValidationResult) -> str | None:
    """What the table's columns on single features are. None for an older result."""
    if validated.markers is None:
        return None
    prepared, is_two = validated.prepared, len(validated.validation.classes) == 2
    codes, units = require_variation(prepared.target).codes, prepared.units
    cells, is_paired = counted_once(prepared.X[:, :1], codes, units)
    test = "the Mann–Whitney test" if is_two else "the Kruskal–Wallis test"
    once = ", with each group counted once by its median" * (len(cells) < len(units))
    if is_paired:
        test = "Wilcoxon's signed-rank test" if is_two else "a test of aligned ranks"
        once = f", within the {len(cells.index.unique(0)):,} groups that hold several classes"
    elif len(set(zip(units, codes, strict=True))) > len(cells):
        once += " (in one of its classes, if it holds several)"
    if names := prepared.settings.confounders:
        once += f", adjusted for {joined([f'“{name}”' for name in names])} by regression"
    tested = (
        f"Each feature was tested alone by {test} (asymptotic, two-sided){once}; missing values "
        "were left out. The false discovery rate (FDR) is over all features (Benjamini and "
        "Hochberg 1995)."
    )
    if prepared.coinciding:
        tested = "No p-value is given, since another column coincides with the classes."
    named = "the class named" if is_two else "the class that differs most"
    return (
        f"{tested} The effect size is the rank-biserial correlation, and the fold change the ratio "
        f"of the geometric means of the {own_scale(prepared.settings).space} values; both set "
        f"{named} against the rest. A feature with a value of zero or less has no "
        "fold change, only the difference of the means."
    )


def chart(validated: ValidationResult, feature: str) -> Chart:
    prepared, target = validated.prepared, require_variation(validated.prepared.target)
    column = own_values(prepared)[:, [prepared.data.feature_names.index(feature)]]
    cells = counted_once(column, target.codes, prepared.units)[0][0]
    steps, caption = own_scale(prepared.settings), "A point is one sample."
    if len(cells) < len(column):
        caption = "A point is one group's median in that class."
    if gaps := int(np.isnan(column).sum()):
        caption += f" Missing values left out: {gaps:,}."
    if prepared.settings.confounders:
        caption += " The points are not adjusted."
    unit = f"{prepared.data.value_unit or 'data units'}, {steps.space}"
    is_log = prepared.settings.log != steps.log and cells.min() > 0
    figure = marker_by_class(cells.dropna(), target.classes, feature, unit, is_log)
    return Chart("marker", figure, f"{caption} The box holds the middle half.")


def features(validated: ValidationResult) -> list[str]:
    """Those that can be shown, the best first."""
    kept = set(validated.prepared.data.feature_names)
    return [name for name in validated.validation.relevance_table()["feature"] if name in kept]
