"""The work of one fold: train on its training rows, tuning only there, and score the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags

from omegalens.arrays import Floats, Ints
from omegalens.errors import InputError
from omegalens.lvq.base import PrototypeClassifier
from omegalens.lvq.model import PrototypeModel
from omegalens.progress import Progress, portion
from omegalens.resampling.folds import class_folds, permuted
from omegalens.validation.baselines import BASELINES, relative_margins
from omegalens.validation.candidates import own_mu
from omegalens.validation.fits import FitAtMu, fits_to
from omegalens.validation.fold_data import FoldData, ValidationData
from omegalens.validation.markers import FoldMetric, anova_f, steadied_contributions
from omegalens.validation.scoring import balanced_accuracy
from omegalens.validation.tuning import first_best

_INNER_FOLDS = 3

NextProgress = Callable[[], Progress]
"""Gives the progress callback of the next fit."""


@dataclass(frozen=True, eq=False)
class FoldResult:
    scores: dict[str, Floats]
    """Each method's class scores (m, classes); LVQ's are relative margins."""
    mu: float
    mu_scores: list[float]
    """At each of the validation's `mus`; empty if the fold is no part of the curves."""
    panel_margins: list[Floats]
    """(m, classes) for each panel size; likewise."""
    f_test_panel_margins: list[Floats]
    metric: FoldMetric
    had_gaps: bool
    had_inner_folds: bool


@dataclass(frozen=True, eq=False)
class NestedValidation:
    """A model and what to try with it. `fold` and `null_score` are the tasks that workers run.

    Each fold chooses among `mus` if the validation `searches`, and else keeps the model's μ.
    """

    data: ValidationData
    model: PrototypeClassifier
    mus: tuple[float, ...]
    searches: bool
    panel_sizes: tuple[int, ...]
    folds: int
    seed: int

    @cached_property
    def takes_gaps(self) -> bool:
        return get_tags(self.model).input_tags.allow_nan

    def fits_per_fold(self, with_curves: bool) -> int:
        for_curves = len(self.mus) + 2 * len(self.panel_sizes) if with_curves else 0
        return self._fits_to_choose + 1 + for_curves + len(BASELINES)

    @property
    def fits_per_permutation(self) -> int:
        return self.folds * (self._fits_to_choose + 1)

    def fold(self, train: Ints, test: Ints, with_curves: bool, progress: Progress) -> FoldResult:
        """The curves are those of score against μ and against panel size. A search needs them."""
        step = _steps(progress, self.fits_per_fold(with_curves))
        inner = self._inner_folds(train)
        chosen = self._chosen_mu(inner, step)
        outer = self.data.fold(train, test)
        usable, filled = self._usable(outer), outer.filled()

        fit = self._fits(self.model, usable)
        model, used = fit(chosen, False, step())
        mu_scores, at_each_mu = [], []
        for mu in self.mus if with_curves else ():
            other = model if mu == used else fit(mu, True, step()).model
            mu_scores.append(_accuracy(other, usable))
            if self.searches:
                at_each_mu.append(other.importances())
        # With few samples, a ranking by one fit is unsteady, and the choice of μ is largely luck.
        contributions = (
            np.mean(at_each_mu, axis=0) if self.searches else steadied_contributions(model, filled)
        )
        scores = {"LVQ": _margins(model, usable)}

        # Two rankings that agree on a panel share its fit.
        panels = {tuple(range(len(usable.features))): scores["LVQ"]}

        def panel_margins(merits: Floats) -> list[Floats]:
            ranking = np.argsort(-merits, kind="stable")
            sizes = self.panel_sizes if with_curves else ()
            wanted = [tuple(np.sort(ranking[:size]).tolist()) for size in sizes]
            for columns in wanted:
                if columns not in panels:
                    panel = usable.columns(np.array(columns))
                    fitted = self._fits(self._panel_model, panel)(chosen, True, step())
                    panels[columns] = _margins(fitted.model, panel)
            return [panels[columns] for columns in wanted]

        by_contribution = panel_margins(contributions)
        by_f_test = panel_margins(anova_f(filled.train, filled.train_codes))
        inner = [each.filled() for each in inner]
        for name, baseline in BASELINES.items():
            step()
            scores[name] = baseline(filled, inner)
        metric = FoldMetric(usable.features, model, contributions)
        return FoldResult(
            scores, used, mu_scores, by_contribution, by_f_test, metric, outer.has_gaps, bool(inner)
        )

    def null_score(self, permutation: int, progress: Progress) -> float:
        """What the first repeat scores when the classes are shuffled."""
        rng = np.random.default_rng([self.seed, permutation + 1])
        data = replace(self.data, codes=permuted(self.data.codes, self.data.units, rng))
        null, step = replace(self, data=data), _steps(progress, self.fits_per_permutation)
        scores = []
        for train, test in class_folds(data.codes, data.units, self.folds, 1, self.seed).splits():
            mu = null._chosen_mu(null._inner_folds(train) if self._fits_to_choose else [], step)
            usable = self._usable(data.fold(train, test))
            fitted = self._fits(self.model, usable)(mu, False, step())
            scores.append(_accuracy(fitted.model, usable))
        return float(np.mean(scores))

    def final_mu(self, progress: Progress) -> float | str:
        """What a fold would choose if it had all rows to train on."""
        inner = self._inner_folds(np.arange(len(self.data.codes)))
        return self._chosen_mu(inner, _steps(progress, self._fits_to_choose))

    @property
    def _fits_to_choose(self) -> int:
        return _INNER_FOLDS * len(self.mus) if self.searches and len(self.mus) > 1 else 0

    @cached_property
    def _panel_model(self) -> PrototypeClassifier:
        """A panel starts at the class means, since `initial_prototypes` have too many columns."""
        if getattr(self.model, "initial_prototypes", None) is None:
            return self.model
        return clone(self.model).set_params(initial_prototypes=None)

    def _inner_folds(self, rows: Ints) -> list[FoldData]:
        """Empty if a class is too small to split again."""
        units = self.data.units[rows]
        try:
            inner = class_folds(self.data.codes[rows], units, _INNER_FOLDS, 1, self.seed)
        except InputError:
            return []
        return [self.data.fold(rows[train], rows[test]) for train, test in inner.splits()]

    def _usable(self, fold: FoldData) -> FoldData:
        return fold if self.takes_gaps else fold.filled()

    def _fits(self, model: PrototypeClassifier, fold: FoldData) -> FitAtMu:
        return fits_to(model, fold.train, self.data.classes[fold.train_codes])

    def _chosen_mu(self, inner: Sequence[FoldData], step: NextProgress) -> float | str:
        if not self.searches:
            return own_mu(self.model)
        if len(self.mus) == 1:
            return self.mus[0]
        # A tie goes to the smaller μ: a larger one would flatten the relevances for no gain.
        return first_best(self.mus, [self._scorer(self.model, each, step) for each in inner])

    def _scorer(
        self, model: PrototypeClassifier, fold: FoldData, step: NextProgress
    ) -> Callable[[float], float]:
        """A function from μ to the held-out score, by a fit that is only for comparing."""
        usable = self._usable(fold)
        fit = self._fits(model, usable)
        return lambda mu: _accuracy(fit(mu, True, step()).model, usable)


def _margins(model: PrototypeModel, fold: FoldData) -> Floats:
    return relative_margins(model.class_distances(fold.test))


def _accuracy(model: PrototypeModel, fold: FoldData) -> float:
    return balanced_accuracy(fold.test_codes, model.class_distances(fold.test).argmin(axis=1))


def _steps(progress: Progress, total: int) -> NextProgress:
    started = count()

    def step() -> Progress:
        done = next(started)
        progress(done / total)
        return portion(progress, done / total, (done + 1) / total)

    return step
