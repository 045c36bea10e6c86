"""What is shown and said of the samples, their split and their preprocessing."""

from collections.abc import Iterator

import numpy as np

from omegalens.analysis.engine import Analysis
from omegalens.analysis.prepare import cohort
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.recipe import PreparationSettings, Recipe
from omegalens.figures.charts.samples import overview
from omegalens.preprocessing.ranges import format_ranges
from omegalens.preprocessing.table import CHOICES
from omegalens.present import confounders
from omegalens.present.sample_counts import sample_table
from omegalens.present.step import Chart, Facts, Step, StepTable
from omegalens.resampling.units import KEPT_TOGETHER
from omegalens.wording import counted, joined


def methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    samples, settings = facts.get("samples", ()), recipe.preparation
    if samples:
        yield f"{_use(samples[0], settings)}."
    elif settings.excluded:
        yield "The analyst marked some samples for exclusion."
    for second in samples[1:]:
        size = counted(second["samples"], "sample")
        yield f"The held-out file holds {size}; {_use(second, settings)}."
    yield from cohort.merges(settings)
    if settings.test_rows or set(facts["steps"]) - {"prepare", "validate", "compare preprocessing"}:
        yield _split(recipe, facts)
    if together := facts.get("kept together"):
        yield together
    yield from _preprocessing(recipe, facts)


def validated_samples(recipe: Recipe, facts: Facts) -> str:
    if recipe.preparation.test_rows:
        return "the samples that were not held out"
    return "the first file's samples" if facts["held-out file"] else "all usable samples"


def _use(counts: dict[str, int], settings: PreparationSettings) -> str:
    classes = " or ".join(f"“{name}”" for name in settings.left_out_classes)
    reasons = {
        "no target": "left out for lack of a target",
        "class left out": f"left out for being of class {classes}",
        "not selected": f"left out to keep those where {cohort.condition(settings.kept_rows)}",
        "missing values": "left out for missing values",
        "excluded": "excluded by the analyst",
        "group held out": "left out for sharing a group with a held-out sample",
    }
    used = f"{_were(counts['used'])} used"
    left = [f"{_were(counts[key])} {why}" for key, why in reasons.items() if counts.get(key)]
    return f"{used}, after {joined(left)}" if left else f"{used}, and none was left out"


def _were(count: int) -> str:
    return f"{counted(count, 'sample')} {'was' if count == 1 else 'were'}"


def _split(recipe: Recipe, facts: Facts) -> str:
    samples, settings, group = facts.get("samples", ()), recipe.preparation, facts["group"]
    training, held = (sum(file[part] for file in samples) for part in ("training", "held out"))
    sizes = f" ({training:,} for training, {held:,} held out)" if samples else ""
    other = facts["held-out file"]
    if settings.test_rows:
        also = f", and those of a second file, “{other}”," if other else ""
        return (
            f"The samples where {cohort.condition(settings.test_rows)}{also} were held out for "
            f"testing{sizes}, and took no part in any cross-validation."
        )
    if other:
        return f"The samples of a second file, “{other}”, were held out for testing{sizes}."
    if settings.held_out == 0 or (samples and not held):
        return "No samples were held out, so a single fit is scored on its training rows alone."
    units = f"groups (by “{group}”, each kept whole)" if group else "samples"
    strata = "class" if settings.target_kind == "classes" else "tertile of the target"
    within = f" in each {strata}" if facts["target"] else ""
    return f"About {settings.held_out:.0%} of the {units}{within} were held out at random{sizes}."


def _preprocessing(recipe: Recipe, facts: Facts) -> Iterator[str]:
    steps, done = recipe.preparation, set(facts["steps"])
    for ranges, fate in ((steps.keep, "selected"), (steps.cut, "removed")):
        if ranges:
            where = f"{format_ranges(ranges)} {facts['axis unit']}".strip()
            yield f"The channels at {where} were {fate}."
    if steps.gaps == "drop":
        if "samples" not in facts:  # otherwise they have been counted
            yield "Any samples with missing values were left out."
    elif facts.get("has gaps", True):
        subject = "Missing values" if "has gaps" in facts else "Any missing values"
        fate = "median" if steps.gaps == "keep" and not steps.keeps_gaps else steps.gaps
        yield f"{subject} were {CHOICES['gaps'][fate].sentence}."
    takes_raw = "map" in done and recipe.maps_raw_data
    is_unused = takes_raw and not {"train", "validate"} & done
    if not steps.chosen or is_unused:
        yield "The features were neither transformed nor scaled."
    else:
        words = [step.sentence.format(s=steps) for step in steps.chosen]
        order = ", in this order," if len(words) > 1 else ""
        yield f"Preprocessing consisted{order} of {joined(words)}."
    if steps.confounders and not is_unused:
        yield (
            f"To adjust for {joined([f'“{name}”' for name in steps.confounders])}, the features "
            "were then regressed on the target and the confounders together, on the training rows "
            "of each fit, and the confounders' directions were projected out."
        )


def _facts(prepared: Prepared, analysis: Analysis) -> Facts:
    counts = sample_table(prepared).drop(columns="source").to_dict("records")
    return {
        "samples": counts,
        "has gaps": bool(np.isnan(prepared.whole.X).any()),
        "kept together": next((n for n in prepared.notes if KEPT_TOGETHER in n), None),
    }


STEP = Step(
    stage=PREPARED,
    tables={
        "samples": StepTable(
            "The samples used and left out. Each counts once, under its first reason.",
            lambda prepared, _: sample_table(prepared),
        ),
        "confounders": StepTable(
            "The other columns that go with the target; p is corrected for their number. Over "
            "cells, every combination of the target and the column counts the same.",
            confounders.table,
        ),
    },
    charts=lambda prepared, _: [
        Chart("samples", overview(prepared), "After preprocessing, the held-out samples included.")
    ],
    notes=lambda prepared: prepared.notes,
    facts=_facts,
    conclusion=lambda prepared, _: prepared.in_words,
    methods=methods,
)
