"""Whether a new sample is like those that the models were fitted on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omegalens.analysis.engine import Analysis
from omegalens.analysis.mapping.mapped import prepared_for
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.step import Facts, Step
from omegalens.arrays import Floats, Labels
from omegalens.errors import InputError
from omegalens.preprocessing.fitted import Preprocessing
from omegalens.progress import Progress
from omegalens.validation.domain import FEWEST_UNITS, Domain, fit_domain
from omegalens.wording import counted

OUTSIDE, DISTANCES = "outside model", ("T² / limit", "Q / limit")
_FOLDS = 5
_SHARE_MISSING = 0.05
_REASONS = (
    "more extreme than the training samples (T²)",
    "a pattern that the training samples lack (Q)",
    "too many missing values",
)


@dataclass(frozen=True, eq=False)
class Limits:
    """`most_missing` counts the gaps that a sample may have: filling makes any look ordinary."""

    preprocessing: Preprocessing
    domain: Domain
    most_missing: int
    unit: str

    def columns(self, X: Floats) -> dict[str, Labels]:
        distances = self.domain.distances(self.preprocessing.apply(X))
        gaps = np.isnan(X[:, self.preprocessing.kept]).sum(axis=1)
        passed = np.column_stack([~(distances <= 1), gaps > self.most_missing])
        kinds, kind = np.unique(passed, axis=0, return_inverse=True)
        reasons = np.array(["; ".join(np.array(_REASONS)[each]) for each in kinds])
        found = {OUTSIDE: np.asarray(passed.any(axis=1)), "reason": reasons[kind.ravel()]}
        return found | dict(zip(DISTANCES, distances.T, strict=True))


def on_limits(table: pd.DataFrame) -> str | None:
    """How many of the predicted samples are outside the model."""
    if OUTSIDE not in table:
        return None
    count, rows = int(table[OUTSIDE].sum()), len(table)
    if not count:
        return f"{'The sample is' if rows == 1 else f'All {rows:,} samples are'} inside the model."
    verb, own = ("is", "its prediction") if count == 1 else ("are", "their predictions")
    return f"{count:,} of {counted(rows, 'sample')} {verb} outside the model: do not rely on {own}."


def _run(analysis: Analysis, progress: Progress) -> Limits:
    prepared = prepared_for(analysis)
    Z, fitted = prepared.X_train, prepared.preprocessing
    if (count := len(np.unique(prepared.units[prepared.train]))) < FEWEST_UNITS:
        raise InputError(
            f"They need {FEWEST_UNITS} distinct training samples or "
            f"groups, and there are {count}. Add samples, or hold fewer out."
        )
    splits = prepared.folds(_FOLDS).splits()
    domain = fit_domain(Z, splits, prepared.settings.scaling == "z-score", progress)
    gaps = np.isnan(prepared.data.X[prepared.rows[prepared.train]]).sum(axis=1)
    usual = int(np.quantile(gaps, 0.99, method="higher"))
    return Limits(fitted, domain, max(usual, int(_SHARE_MISSING * Z.shape[1])), prepared.unit)


def _methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    yield (
        "A new sample counts as outside the model if its distance within (T²) or off (Q) a PCA of "
        f"the training rows with {counted(facts['limit components'], 'component')} exceeds a "
        "limit set by cross-validation."
    )


LIMITS = Step(
    name="limits",
    title="Limits of the model",
    place=70,
    run=_run,
    needs=lambda recipe: (PREPARED,),
    inputs=lambda a: (a.recipe.mapping.source, a.recipe.mapping.file_space) == ("file", "raw"),
    effort=0.3,
    facts=lambda limits, _: {"limit components": len(limits.domain.variances)},
    methods=_methods,
)
