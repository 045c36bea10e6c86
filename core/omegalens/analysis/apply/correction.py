"""A model's correction for another instrument: a transfer, slope and bias, or both."""

import hashlib
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np

from omegalens.analysis.apply.final import FINAL_CALIBRATION, final_stages
from omegalens.analysis.apply.intervals import Interval
from omegalens.analysis.apply.limits import LIMITS, Limits
from omegalens.analysis.apply.transfer import Transfer
from omegalens.analysis.calibrate.calibration import CALIBRATED
from omegalens.analysis.engine import Analysis, Result, Stage
from omegalens.analysis.mapping.projector import Projector
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.arrays import Floats
from omegalens.errors import InputError
from omegalens.progress import Progress
from omegalens.validation.quality import rms
from omegalens.validation.regression import fit_line, half_width, line_left_out
from omegalens.wording import counted, quoted

_FEWEST_VALUES = 5


@dataclass(frozen=True, eq=False)
class Correction:
    """corrected = slope × predicted + intercept. Its limits and interval replace the model's.

    Attributes
    ----------
    source, count : the name of the references' data, and their number.
    digest : a hash of the references, to recognise them later.
    before, after : their RMSEP uncorrected, and corrected with each left out in turn.
    guessing : the RMSEP of predicting each by the mean of the others.
    half_width : 0 if there is no interval.
    transfer : comes before the line. Without references, the line changes nothing.
    """

    slope: float
    intercept: float
    source: str
    count: int
    before: float
    after: float
    guessing: float
    half_width: float
    limits: Limits | None
    digest: str
    transfer: Transfer | None = None

    @property
    def has_line(self) -> bool:
        return self.count > 0

    @property
    def title(self) -> str:
        parts = {"transfer": self.transfer, "slope and bias correction": self.has_line}
        return " and the ".join(name for name, is_there in parts.items() if is_there)

    @property
    def formula(self) -> str:
        sign = "−" if self.intercept < 0 else "+"
        return f"{self.slope:.4g} × predicted {sign} {abs(self.intercept):.4g}"

    @property
    def origin(self) -> str:
        return f"{counted(self.count, 'reference')} in {quoted(self.source)}"

    @property
    def helps(self) -> bool:
        return self.after < min(self.before, self.guessing)


def of_transfer(transfer: Transfer) -> Correction:
    """The transfer alone."""
    width = transfer.interval.half_width if transfer.interval else 0.0
    return Correction(1.0, 0.0, "", 0, 0.0, 0.0, 0.0, width, transfer.limits, "", transfer)


def fit_correction(
    projector: Projector,
    limits: Limits | None,
    interval: Interval | None,
    X: Floats,
    measured: Floats,
    source: str,
    transfer: Transfer | None,
) -> Correction:
    """Replicates share a reference value, so rows with the same value are left out together."""
    if transfer:
        projector, limits, interval = transfer.moved(projector), transfer.limits, transfer.interval
    values, units = np.unique(measured, return_inverse=True)
    if len(values) < _FEWEST_VALUES:
        raise InputError(
            f"A correction needs {_FEWEST_VALUES} different reference values, and "
            f"{quoted(source)} has {len(values)}. Measure more samples."
        )
    predicted = projector.values(X)
    errors = line_left_out(predicted, measured, units) - measured
    guesses = line_left_out(np.zeros(len(X)), measured, units)
    if limits:
        limits = replace(
            limits, domain=limits.domain.moved_to(limits.preprocessing.apply(X, fill=True), units)
        )
    return Correction(
        *fit_line(predicted, measured),
        source=source,
        count=len(X),
        before=rms(predicted - measured),
        after=rms(errors),
        guessing=rms(guesses - measured),
        # Never narrower than the model's own interval: a few references can agree by luck.
        half_width=max(half_width(errors), interval.half_width if interval else 0.0),
        limits=limits,
        digest=digest_of(X, measured),
        transfer=transfer,
    )


def digest_of(X: Floats, measured: Floats) -> str:
    """The same for the same references in any order."""
    rows = np.nan_to_num(np.column_stack([measured, X]))
    return hashlib.sha256(np.unique(rows, axis=0).tobytes()).hexdigest()


def _refuse(analysis: Analysis, progress: Progress) -> NoReturn:
    raise InputError("The correction was for an earlier model. Make it again on Apply.")


CORRECTED: Stage[Correction] = Stage(
    name="correction",
    title="Correction for another instrument",
    run=_refuse,
    needs=lambda recipe: (REGULARIZED, LIMITS),
    inputs=lambda a: FINAL_CALIBRATION in final_stages(a) and a.key(FINAL_CALIBRATION),
)
"""Never computed: `with_correction` sets its result, which goes stale with the model."""


def with_correction(
    analysis: Analysis, correction: Correction | None, *, awaits_calibration: bool = False
) -> Analysis:
    """With this correction of the present model, or of the final one that a calibration gives."""
    results = {name: each for name, each in analysis.results.items() if name != CORRECTED.name}
    pending = (
        {CALIBRATED.name: Result(analysis.key(CALIBRATED), None)} if awaits_calibration else {}
    )
    key = analysis.with_results(pending).key(CORRECTED)
    own = {CORRECTED.name: Result(key, correction)} if correction else {}
    return replace(analysis, results=results | own)
