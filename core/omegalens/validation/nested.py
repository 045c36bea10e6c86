"""The work of one fold: choose μ on its training rows, then score its held-out rows."""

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
from omegalens.validation.fits import fits_to
from omegalens.validation.markers import FoldMetric, anova_f
from omegalens.validation.scoring import balanced_accuracy
from omegalens.validation.study import Part, Study
from omegalens.validation.tuning import Trial, first_best

_INNER_FOLDS = 3

Steps = Callable[[], Progress]
"""Gives the progress callback of the next fit."""


@dataclass(frozen=True, eq=False)
class FoldOutcome:
    scores: dict[str, Floats]
    """Each method's class scores (m, classes); LVQ's are relative margins."""
    mu: float
    mu_scores: list[float]
    panel_scores: list[float]
    f_test_panel_scores: list[float]
    metric: FoldMetric
    had_gaps: bool
    could_choose: bool


@dataclass(frozen=True, eq=False)
class _Split:
    """Rows of the study, and their preprocessed values."""

    train: Ints
    test: Ints
    part: Part


@dataclass(frozen=True, eq=False)
class Procedure:
    """All that is done to a study. Its methods are the tasks that workers run."""

    study: Study
    model: PrototypeClassifier
    mus: tuple[float, ...]
    panel_sizes: tuple[int, ...]
    folds: int
    seed: int

    @cached_property
    def takes_gaps(self) -> bool:
        return get_tags(self.model).input_tags.allow_nan

    @property
    def fits_a_fold(self) -> int:
        return self._fits_to_choose + len(self.mus) + 2 * len(self.panel_sizes) + len(BASELINES)

    @property
    def fits_a_permutation(self) -> int:
        return self.folds * (self._fits_to_choose + 1)

    def fold(self, train: Ints, test: Ints, progress: Progress) -> FoldOutcome:
        step = _steps(progress, self.fits_a_fold)
        inner = self._inner_splits(train)
        chosen = self._chosen_mu(inner, step)
        outer = self._split(train, test)
        part, whole = self._usable(outer), self._trial(outer)

        fit = fits_to(self.model, part.train, self.study.labels(train))
        mu_scores, contributions = [], []
        for mu in self.mus:
            candidate = fit(mu, mu != chosen, step())
            mu_scores.append(_accuracy(candidate, part.test, whole.truth))
            contributions.append(candidate.importances())
            if mu == chosen:
                model = candidate
        scores = {"LVQ": relative_margins(model.class_distances(part.test))}
        # Few samples choose μ largely by luck, so the ranking does not rest on that choice.
        metric = FoldMetric(part.features, model, np.mean(contributions, axis=0))

        # Two rankings that agree on a panel share its fit.
        panels = {tuple(range(len(part.features))): mu_scores[self.mus.index(chosen)]}

        def panel_scores(merits: Floats) -> list[float]:
            ranking = np.argsort(-merits, kind="stable")
            wanted = [tuple(np.sort(ranking[:size]).tolist()) for size in self.panel_sizes]
            for columns in wanted:
                if columns not in panels:
                    panel = replace(outer, part=part.columns(np.array(columns)))
                    panels[columns] = self._scorer(self._panel_model, panel, step)(chosen)
            return [panels[columns] for columns in wanted]

        ours = panel_scores(metric.contributions)
        by_f_test = panel_scores(anova_f(whole.train, whole.codes))
        trials = [self._trial(split) for split in inner]
        for name, baseline in BASELINES.items():
            step()
            scores[name] = baseline(whole.train, whole.codes, whole.test, trials)
        return FoldOutcome(
            scores, chosen, mu_scores, ours, by_f_test, metric, outer.part.has_gaps, bool(inner)
        )

    def null_score(self, permutation: int, progress: Progress) -> float:
        """What the first repeat scores when the classes are shuffled."""
        rng = np.random.default_rng([self.seed, permutation + 1])
        study = replace(self.study, codes=permuted(self.study.codes, self.study.units, rng))
        null, step = replace(self, study=study), _steps(progress, self.fits_a_permutation)
        scores = []
        for train, test in class_folds(study.codes, study.units, self.folds, 1, self.seed).splits():
            mu = null._chosen_mu(null._inner_splits(train) if len(self.mus) > 1 else [], step)
            part = null._usable(null._split(train, test))
            model = fits_to(self.model, part.train, study.labels(train))(mu, False, step())
            scores.append(_accuracy(model, part.test, study.codes[test]))
        return float(np.mean(scores))

    @property
    def _fits_to_choose(self) -> int:
        return _INNER_FOLDS * len(self.mus) if len(self.mus) > 1 else 0

    @cached_property
    def _panel_model(self) -> PrototypeClassifier:
        """Given starting positions do not fit a panel, which starts at the class means instead."""
        if getattr(self.model, "initial_prototypes", None) is None:
            return self.model
        return clone(self.model).set_params(initial_prototypes=None)

    def _split(self, train: Ints, test: Ints) -> _Split:
        return _Split(train, test, self.study.part(train, test))

    def _inner_splits(self, rows: Ints) -> list[_Split]:
        """Empty if a class is too small to split again."""
        units = self.study.units[rows]
        try:
            inner = class_folds(self.study.codes[rows], units, _INNER_FOLDS, 1, self.seed)
        except InputError:
            return []
        return [self._split(rows[train], rows[test]) for train, test in inner.splits()]

    def _usable(self, split: _Split) -> Part:
        return split.part if self.takes_gaps else split.part.filled()

    def _trial(self, split: _Split) -> Trial:
        part, codes = split.part.filled(), self.study.codes
        return Trial(part.train, codes[split.train], part.test, codes[split.test])

    def _chosen_mu(self, splits: Sequence[_Split], step: Steps) -> float:
        if len(self.mus) == 1:
            return self.mus[0]
        # A tie goes to the smaller μ: a larger one would flatten the relevances for no gain.
        return first_best(self.mus, [self._scorer(self.model, split, step) for split in splits])

    def _scorer(
        self, model: PrototypeClassifier, split: _Split, step: Steps
    ) -> Callable[[float], float]:
        """From μ to the held-out score of a fit that only serves a comparison."""
        part, truth = self._usable(split), self.study.codes[split.test]
        fit = fits_to(model, part.train, self.study.labels(split.train))
        return lambda mu: _accuracy(fit(mu, True, step()), part.test, truth)


def _accuracy(model: PrototypeModel, X: Floats, truth: Ints) -> float:
    return balanced_accuracy(truth, model.class_distances(X).argmin(axis=1))


def _steps(progress: Progress, total: int) -> Steps:
    started = count()

    def step() -> Progress:
        done = next(started)
        progress(done / total)
        return portion(progress, done / total, (done + 1) / total)

    return step
