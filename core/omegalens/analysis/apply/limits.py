"""Whether a new sample is like those that the models were fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.mapped import prepared_for
from omegalens.analysis.matching import Mark
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.arrays import Bools, Floats, Labels
from omegalens.errors import InputError
from omegalens.preprocessing.fitted import Preprocessing
from omegalens.progress import Progress
from omegalens.validation.domain import FEWEST_UNITS, Domain, fit_domain

OUTSIDE, DISTANCES = "outside model", ("T² / limit", "Q / limit")
BEYOND = "beyond calibrated range"
_FOLDS = 5
_SHARE_MISSING = 0.05
_PROBES = 30
_MARGIN = 1.5  # × range / √n, since new samples often lie a little beyond the range of n others


@dataclass(frozen=True, eq=False)
class Limits:
    """What the training rows were like, apart from their gross outliers.

    Attributes
    ----------
    most_missing : how many values a sample may lack, if `probes` cannot judge their effect.
    probes : (m, F) random rows with the training rows' mean and covariance, after the logarithm.
    calibrated : (2,) the least and the largest measured target.
    margin : how far a prediction may lie beyond that range before it is outside the model.
    """

    preprocessing: Preprocessing
    domain: Domain
    most_missing: int
    unit: str
    probes: Floats | None = None
    calibrated: Floats | None = None
    margin: float = 0.0

    def distances(self, X: Floats) -> tuple[dict[str, Labels], list[Mark]]:
        """The columns of T² and Q, and the rows that pass their limits."""
        t2, q = self.domain.distances(self.preprocessing.apply(X, fill=True)).T
        return dict(zip(DISTANCES, (t2, q), strict=True)), [
            (~(t2 <= 1), "more extreme than the training samples (T²)"),
            (~(q <= 1), "a pattern that the training samples lack (Q)"),
        ]

    def holds(self, X: Floats) -> Bools:
        """(n,) whether a row is within both limits."""
        return np.all(self.domain.distances(self.preprocessing.apply(X, fill=True)) <= 1, axis=1)

    def probe_rows(self) -> Floats:
        """(m, F_in) the probes as samples."""
        assert self.probes is not None
        fitted = self.preprocessing
        rows = np.full((len(self.probes), len(fitted.axis)), np.nan)
        rows[:, fitted.kept] = (fitted.steps.step("log").inverse or np.asarray)(self.probes)
        return rows

    def beyond(self, values: Floats) -> tuple[dict[str, Labels], list[Mark]]:
        """The column of predictions beyond the calibrated range, and those far beyond it."""
        if self.calibrated is None:
            return {}, []
        low, high = self.calibrated
        excess = np.maximum(low - values, values - high)
        words = f"far beyond the calibrated range, {low:.5g} to {high:.5g}"
        return {BEYOND: excess > 0}, [(excess > self.margin, words)]

    def completions(self, row: Floats) -> Floats:
        """(m, F_in) plausible complete versions of a row with gaps.

        Each is the filled row, plus the error that filling the same gaps makes on one probe.
        """
        assert self.probes is not None
        fitted, log = self.preprocessing, self.preprocessing.steps.step("log")
        own, undo = fitted.normalized(row[None, fitted.kept]), log.inverse or np.asarray
        gaps, filled = np.isnan(own), fitted.without_gaps(own)
        if fitted.steps.gaps == "half-minimum":  # known to lie below the least value
            guesses = filled * np.linspace(0.5, 2, len(self.probes))[:, None] ** (filled > 0)
        else:
            refilled = fitted.without_gaps(np.where(gaps, np.nan, undo(self.probes)))
            errors = self.probes - log.function(refilled, fitted)
            guesses = undo(log.function(filled, fitted) + errors)
        rows = np.tile(row, (len(guesses), 1))
        rows[:, fitted.kept] = np.where(gaps, guesses, own)
        return rows


def verdicts(marks: Sequence[Mark]) -> dict[str, Labels]:
    """The columns that say whether a row is outside the model, and why."""
    passed = np.column_stack([rows for rows, _ in marks])
    kinds, kind = np.unique(passed, axis=0, return_inverse=True)
    words = np.array([words for _, words in marks])
    reasons = np.array(["; ".join(words[each]) for each in kinds])
    return {OUTSIDE: np.asarray(passed.any(axis=1)), "reason": reasons[kind.ravel()]}


def _run(analysis: Analysis, progress: Progress) -> Limits:
    prepared = prepared_for(analysis)
    if (count := len(np.unique(prepared.units[prepared.train]))) < FEWEST_UNITS:
        raise InputError(
            f"The limits need {FEWEST_UNITS} distinct training samples or "
            f"groups, and there are {count}. Add samples, or hold fewer out."
        )
    far, mistyped = analysis[PREPARED].gross_outliers
    if far[prepared.train].any():
        prepared = prepared.trained_on(prepared.train[~far[prepared.train]])
    Z, fitted, target = prepared.X_train, prepared.preprocessing, prepared.target
    splits = prepared.folds(_FOLDS).splits()
    domain = fit_domain(Z, splits, prepared.settings.scaling == "z-score", progress)
    rows = prepared.data.X[prepared.rows[prepared.train]]
    usual = int(np.quantile(np.isnan(rows).sum(axis=1), 0.99, method="higher"))
    most_missing = max(usual, int(_SHARE_MISSING * Z.shape[1]))
    limits = Limits(fitted, domain, most_missing, prepared.unit, _probes(rows, fitted))
    if target is None or target.values is None:
        return limits
    y = target.values[prepared.train[~mistyped[prepared.train]]]
    margin = float(_MARGIN * np.ptp(y) / np.sqrt(count))
    return replace(limits, calibrated=np.array([y.min(), y.max()]), margin=margin)


def _probes(rows: Floats, fitted: Preprocessing) -> Floats:
    """Random mixtures of all rows, since a model that is saved without data holds no sample."""
    rows = fitted.steps.step("log").function(fitted.without_gaps(fitted.normalized(rows)), fitted)
    weights = np.random.default_rng(0).normal(size=(_PROBES, len(rows))) / np.sqrt(len(rows) - 1)
    return rows.mean(axis=0) + weights @ (rows - rows.mean(axis=0))


LIMITS = Stage(
    name="limits",
    title="Limits of the model",
    run=_run,
    inputs=lambda a: a.recipe.maps_raw_data,
    needs=lambda recipe: (PREPARED,),
    effort=0.3,
)
