"""What is shown and said of the columns that go with the target."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from omegalens.analysis.calibrate.calibration import CALIBRATED
from omegalens.analysis.classify.validation import VALIDATED
from omegalens.analysis.engine import Analysis
from omegalens.analysis.prepare.confounders import LEVEL, Confounder
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.wording import listed, measured, quoted

_FOLLOWS = "p, scores follow it"


def table(prepared: Prepared, analysis: Analysis) -> pd.DataFrame | None:
    if not prepared.source.metadata and not prepared.confounders:
        return None
    rows = [
        {
            "column": each.column,
            "correlation": each.strength,
            "p": each.p_value,
            "coincides": each.coincides,
            "adjusted": each.column in prepared.settings.confounders,
            **out_of_fold(each, prepared, analysis),
        }
        for each in prepared.confounders
    ]
    return pd.DataFrame(rows, columns=None if rows else ["column", "correlation", "p"])


def out_of_fold(found: Confounder, prepared: Prepared, analysis: Analysis) -> dict[str, float]:
    """The usual score, that over the cells, and the test of the scores. Empty before validation."""
    if found.coincides:
        return {}
    if calibrated := analysis.if_fresh(CALIBRATED):
        pooled, predicted = calibrated.prepared, calibrated.scores.predicted[0]
        assert pooled.target
        squares = np.mean((predicted - calibrated.scores.measured) ** 2, axis=0)
        name, scores = "RMSECV", predicted.mean(axis=0)[:, None]
        usual, cells = np.sqrt([squares.mean(), found.cell_mean(pooled.target.codes, squares)])
    elif (done := analysis.if_fresh(VALIDATED)) and done.validation.margins is not None:
        pooled, margins = done.prepared, done.validation.margins
        assert pooled.target
        hits = np.mean(margins.argmax(axis=2) == pooled.target.codes, axis=0)
        name, scores = "balanced accuracy", margins.mean(axis=0)
        usual = done.validation.methods[0].balanced_accuracy.mean()
        cells = found.cell_mean(pooled.target.codes, hits)
    else:
        return {}
    p_value = found.p_of_following(scores, pooled.target, pooled.units) * len(prepared.confounders)
    return {name: usual, f"{name} over cells": cells, _FOLLOWS: min(1.0, p_value)}


def to_adjust(prepared: Prepared) -> list[str]:
    """The columns that a caution names, and that an adjustment can remove."""
    left_out = (*prepared.settings.confounders, *prepared.coinciding)
    return [each.column for each in named(prepared) if each.column not in left_out]


def named(prepared: Prepared) -> list[Confounder]:
    return [each for each in prepared.confounders if not each.is_second_target]


def cautions(prepared: Prepared, analysis: Analysis) -> Iterator[str]:
    if prepared.target is None:
        return
    target = quoted(prepared.target.name)
    if prepared.coinciding:
        yield (
            f"This data cannot tell {target} from {listed(prepared.coinciding)}: they coincide. "
            "Any score may come from that alone, so no marker can be claimed."
        )
    for name in prepared.restatements:
        yield (
            f"{quoted(name)} has one value for each class. If it says how or where the samples "
            f"were measured, this data cannot tell it from {target}, and no marker can be "
            "claimed. If it only restates the classes, leave it out on the Data page."
        )
    for found in named(prepared):
        if found.coincides:
            continue
        said = f"{quoted(found.column)} goes with {target} (correlation {found.strength:.2f})"
        if found.column in prepared.settings.confounders:
            said += (
                ", and is adjusted for. The usual score may get worse, rightly: it no longer "
                "gains from that shortcut. Some of its effect can remain."
            )
        else:
            said += ", so a model may learn it in place of the target."
        yield said + _on_scores(out_of_fold(found, prepared, analysis))


def _on_scores(scores: dict[str, float]) -> str:
    if not scores:
        return ""
    (name, usual), (_, cells), (_, p_value) = scores.items()
    ours, theirs = (measured(name, v) if name == "RMSECV" else f"{v:.3f}" for v in (cells, usual))
    follows = " At equal target, the model's scores follow it." if p_value <= LEVEL else ""
    return (
        f" With every combination of the two counting the same, the {name} is {ours}, against "
        f"the usual {theirs}.{follows}"
    )
