"""The steps that can be asked for, in the order in which they are reported."""

from typing import Any

import pandas as pd

from omegalens.analysis.apply.final import FINAL_CALIBRATION, FINAL_CLASSIFIER
from omegalens.analysis.engine import Analysis, Stage
from omegalens.present import (
    alternatives,
    bands,
    calibration,
    chains,
    final,
    intervals,
    limits,
    mapping,
    other_scores,
    permutation,
    preparation,
    probabilities,
    refit,
    regularization,
    sensitivity,
    stability,
    training,
    validation,
)
from omegalens.present.permutation import SHUFFLE_SETTINGS
from omegalens.present.step import Facts, Step, StepTable

_IN_ORDER: tuple[Step[Any], ...] = (
    preparation.STEP,
    training.STEP,
    probabilities.STEP,
    alternatives.STEP,
    validation.STEP,
    permutation.OF_VALIDATION,
    mapping.STEP,
    regularization.STEP,
    calibration.STEP,
    permutation.OF_CALIBRATION,
    chains.STEP,
    bands.STEP,
    stability.STEP,
    refit.STEP,
    sensitivity.STEP,
    other_scores.STEP,
    limits.STEP,
    intervals.STEP,
    final.OF_CLASSIFIER,
    final.OF_CALIBRATION,
)
STEPS = {step.stage.name: step for step in _IN_ORDER}
"""The names are those of recipes and saved files, and so can never change."""
STAGES = {name: step.stage for name, step in STEPS.items()}
FOR_MEASUREMENTS = (
    "calibrate",
    "calibration permutation test",
    "compare preprocessing",
    "intervals",
    "final calibration",
)

TABLES: dict[str, StepTable[Any]] = {n: t for step in _IN_ORDER for n, t in step.tables.items()}


def fresh_steps(analysis: Analysis) -> tuple[str, ...]:
    return tuple(name for name, stage in STAGES.items() if analysis.is_fresh(stage))


def tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """The tables of all fresh results. None has a row for each sample."""
    return {
        name: frame.reset_index(drop=True)
        for step in map(STEPS.__getitem__, fresh_steps(analysis))
        for name, table in step.tables.items()
        if (frame := table.build(analysis[step.stage], analysis)) is not None
    }


def facts(analysis: Analysis) -> Facts:
    steps = map(STEPS.__getitem__, fresh_steps(analysis))
    each = (step.facts(analysis[step.stage], analysis) for step in steps)
    return {name: fact for found in each for name, fact in found.items()}


FOLLOWING: dict[Stage[Any], str] = {
    **SHUFFLE_SETTINGS,
    FINAL_CLASSIFIER: "final.all_rows",
    FINAL_CALIBRATION: "final.all_rows",
}
"""These are not asked for by name. Each follows the step that it needs, if its setting is on."""
