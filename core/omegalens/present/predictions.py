"""What is said of the predictions for new samples, and of a transfer or correction."""

import numpy as np
import pandas as pd
from scipy.stats import binom

from omegalens.analysis.apply.correction import Correction
from omegalens.analysis.apply.limits import BEYOND, OUTSIDE
from omegalens.analysis.apply.predictor import Predictor
from omegalens.analysis.apply.transfer import Transfer
from omegalens.validation.regression import COVERAGE
from omegalens.wording import counted, decimals_of, listed


def on_safeguards(predictor: Predictor) -> list[str]:
    """Sentences on missing limits or intervals, and on any correction."""
    said = []
    if predictor.limits_in_use is None:
        said.append(_NO_LIMITS)
    elif predictor.measurement and not predictor.interval_in_use:
        said.append("This model has no intervals stored. Run its analysis again to add them.")
    if transfer := predictor.transfer:
        doubt = "" if transfer.helps else "Do not rely on this model's transfer. "
        said.append(doubt + on_transfer(transfer))
        if predictor.classifier:
            said.append(
                "For the predicted class, only the instruments' mean difference is removed, so "
                "its probability may be too high. The mapping's columns have the whole transfer."
            )
    if (correction := predictor.correction) is None or not correction.has_line:
        if predictor.interval and predictor.interval.doubt:
            said.append(predictor.interval.doubt)
    elif correction.helps:
        said.append(
            f"The predictions are corrected to {correction.formula}, from "
            f"{correction.origin}, and hold for samples like those, within their range."
        )
    else:
        said.append(f"Do not rely on this model's correction. {on_correction(correction)}")
    return said


def on_transfer(transfer: Transfer) -> str:
    before, after, guessing = transfer.disagreements
    said = (
        f"The model is transferred to the second instrument, by {transfer.origin}. Its results on "
        f"the two differed by {before:.3g} (root mean square), and now by {after:.3g}, with "
        f"standards left out in turn. {transfer.pairing}"
    )
    if after >= guessing:
        return (
            f"{said} Guessing their mean does as well ({guessing:.3g}): check the pairs, and use "
            "standards that differ more."
        )
    return said if after < before else f"{said} The transfer is no gain."


def on_correction(correction: Correction) -> str:
    decimals = decimals_of(min(correction.before, correction.after))
    before, after, guessing = (
        round(value, decimals)
        for value in (correction.before, correction.after, correction.guessing)
    )
    said = (
        f"Correcting to {correction.formula} takes the RMSEP of the {correction.origin} from "
        f"{before:.{decimals}f}, uncorrected, to {after:.{decimals}f}, with each left out "
        "in turn."
    )
    if after >= guessing:
        return (
            f"{said} That is no better than guessing their mean ({guessing:.{decimals}f}), so "
            "the model does not carry over to these samples."
        )
    return said if after < before else f"{said} That is no gain."


def on_limits(table: pd.DataFrame) -> str | None:
    """How many of the predicted samples are outside the model."""
    if OUTSIDE not in table:
        return None
    count, rows = int(table[OUTSIDE].sum()), len(table)
    verb, own = ("is", "its prediction") if count == 1 else ("are", "their predictions")
    said = f"{count:,} of {counted(rows, 'sample')} {verb} outside the model: do not rely on {own}."
    if not count:
        said = f"{'The sample is' if rows == 1 else f'All {rows:,} samples are'} inside the model."
    if BEYOND in table and (near := int((table[BEYOND] & ~table[OUTSIDE]).sum())):
        which = counted(near, "other prediction" if count else "prediction")
        said += f" {which} {'lies' if near == 1 else 'lie'} a little beyond the calibrated range."
    return said


_SIGNIFICANCE_LEVEL = 0.01  # of the binomial test for too few references inside their intervals


def in_words(scores: pd.DataFrame) -> str:
    """A summary of the table that `measured_scores` or `confusion` gave."""
    if "RMSEP" in scores:
        own, decimals = scores.iloc[0], decimals_of(scores["RMSEP"].iloc[0])
        slope = "" if np.isnan(own["slope"]) else f", slope {own['slope']:.3f}"
        count, covered = int(own["references"]), own.get("share in interval", 1.0)
        is_poor = binom.cdf(round(covered * count), count, COVERAGE) < _SIGNIFICANCE_LEVEL
        few = f"Only {covered:.0%}" if covered else "None"
        poor = f" {few} lie in their {COVERAGE:.0%} intervals." if is_poor else ""
        return (
            f"Against {counted(count, 'reference value')}: RMSEP "
            f"{own['RMSEP']:.{decimals}f}, bias {own['bias']:z.{decimals}f}{slope}.{poor}"
        )
    counts = scores.set_index("true class")
    is_known = np.array([f"predicted {name}" in counts for name in counts.index], dtype=bool)
    scored, others = counts[is_known], counts[~is_known]
    right = sum(row[f"predicted {name}"] for name, row in scored.iterrows())
    sentences = [f"Against the reference classes, {right:,} of {scored.sum().sum():,} are right."]
    if len(others):
        sentences.append(
            f"Not scored, as the model has no such class: {counted(others.sum().sum(), 'sample')} "
            f"labelled {listed(list(others.index))}."
        )
    return " ".join(sentences[not len(scored) :])


_NO_LIMITS = (
    "This model has no limits stored, so nothing marks a sample that is unlike its training data. "
    "It is from an earlier release, or had too few samples. Run its analysis again to add them."
)
