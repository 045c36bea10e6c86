"""What is shown and said of the bands, or of a table's best features."""

from collections.abc import Iterator

import numpy as np

from omegalens.analysis.attribute_scores import SCORES
from omegalens.analysis.engine import Analysis
from omegalens.analysis.rank.best_bands import BANDED, DEFAULT_PEAKS, BandResult
from omegalens.analysis.rank.meaning import DRAWS
from omegalens.analysis.rank.sensitivity_ranks import scorer_of
from omegalens.analysis.recipe import Recipe
from omegalens.figures.charts import ranking as charts
from omegalens.posterior.selection import SUBSAMPLES
from omegalens.present.exports import coefficient_export
from omegalens.present.regularization import search_in_words
from omegalens.present.sensitivity import subsample, which_mapping
from omegalens.present.step import Chart, Facts, Step, StepTable


def on_raw_channels(banded: BandResult) -> str | None:
    """Steps that mix channels make a model need more of the raw spectrum than its bands."""
    fitted, total = banded.prepared.preprocessing, banded.prepared.X.shape[1]
    if not banded.small or banded.gaps is None or not len(banded.bands):
        return None
    steps, used = fitted.steps, int(np.diff(banded.bands).sum())
    if {steps.normalization, steps.baseline, steps.scatter} != {"none"}:
        return f"The bands have {used:,} channels, but the preprocessing needs all {total:,}."
    if steps.filter == "none":
        return None
    omega = steps.step("filter").transposed(banded.small.mapping.omega, fitted)  # type: ignore[misc]
    return (
        f"The bands have {used:,} channels after the filter. Of the raw spectra they need "
        f"{np.count_nonzero(omega.any(axis=1)):,} of {total:,}, since the filter reaches beyond "
        "them."
    )


def _facts(banded: BandResult, analysis: Analysis) -> Facts:
    rows = subsample(banded.row_count, banded.prepared)
    facts = {"listed": banded.noun, "band score": banded.score, "banded on": rows}
    if banded.small:
        return facts | {"verdict": banded.small.verdict, "rivals": list(banded.small.rivals)}
    return facts | ({"p": scorer_of(analysis)[0].p} if banded.score == "sensitivity" else {})


def _methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    settings, key = recipe.bands, facts["band score"]
    if not settings.by_peaks:
        noun = facts["listed"]
        yield (
            f"The {noun}s that carry the mapping were found by {search_in_words(noun)}. The "
            f"frequency of a {noun} is the share of {SUBSAMPLES} subsamples, each with three "
            "quarters of the training rows or groups, that used it to reproduce this one mapping."
        )
        if rivals := facts.get("rivals"):
            drawn = f", and on {DRAWS} sets of random bands of the same widths (the median counts)"
            yield (
                f"On the held-out rows they were compared with ridge fits on the {rivals[0]}"
                f"{drawn * (len(rivals) > 1)}."
            )
        return
    most = settings.most or DEFAULT_PEAKS
    # VIP belongs to the PLS fit, whatever became of its coefficients.
    score = f"{SCORES[key].sentence} of {'the PLS fit' if key == 'vip' else which_mapping(recipe)}"
    if key == "sensitivity" and "rank" not in facts["steps"]:
        score += f", with p = {facts['p']:g}"
    score += facts.get("banded on", "")
    if facts["listed"] == "feature":
        yield f"The best features, at most {most}, were chosen by the {score}."
        return
    if settings.smoothing:
        score += f", smoothed by a Gaussian window (SD {settings.smoothing:g}% of the channels)"
    yield f"Bands, at most {most}, were formed around the highest peaks of the {score}."


STEP = Step(
    stage=BANDED,
    tables={
        "bands": StepTable(
            "The bands or features that matter most. One that is needed, and not replaceable, is "
            "missed on the held-out rows when the others are refitted without it.",
            lambda banded, _: banded.table(),
            printed=True,
        ),
        "verdict": StepTable(
            "The model on those alone, beside the best of your models on all channels, and models "
            "on others.",
            lambda banded, _: banded.small.table() if banded.small else None,
        ),
        "band coefficients": StepTable(
            "The model on those alone. Each title names the data that it applies to.",
            lambda b, _: coefficient_export(b.mapped, b.small.mapping).table if b.small else None,
        ),
    },
    charts=lambda banded, _: [
        Chart("bands", charts.bands(banded), f"The chosen {banded.noun}s are orange.")
    ],
    notes=lambda banded: [on_raw_channels(banded)],
    facts=_facts,
    conclusion=lambda banded, _: banded.small.verdict if banded.small else None,
    methods=_methods,
)


def stand_in(recipe: Recipe) -> Iterator[str]:
    if recipe.source.is_given:
        yield "In every refit, PLS stood in for the given coefficients."


def whole_groups(facts: Facts) -> str:
    return ", with groups kept whole" if facts["group"] else ""
