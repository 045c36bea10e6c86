"""The work of one fold: choose μ on its training rows, then score its held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags

from omegalens.arrays import Floats, Ints, Labels
from omegalens.errors import InputError
from omegalens.lvq.base import PrototypeClassifier
from omegalens.lvq.model import PrototypeModel
from omegalens.progress import Progress, portion
from omegalens.validation.baselines import BASELINES, relative_margins
from omegalens.validation.folds import class_folds, permuted
from omegalens.validation.scoring import balanced_accuracy
from omegalens.validation.study import Part, Study

_INNER_FOLDS = 3
_TIE = 1e-12
_COMPARING_TOL = 1e-4

Steps = Callable[[], Progress]
"""Gives the progress callback of the next fit."""


@dataclass(frozen=True, eq=False)
class FoldOutcome:
    scores: dict[str, Floats]
    """Each method's class scores (m, classes); LVQ's are relative margins."""
    mu: float
    mu_scores: list[float]
    panel_scores: list[float]
    features: tuple[str, ...]
    omega: Floats
    """(F, r) such that ΩΩᵀ is Λ, or the mean of the local ones."""
    had_gaps: bool
    could_choose: bool


@dataclass(frozen=True, eq=False)
class Procedure:
    """All that is done to a study. Its methods are the tasks that workers run."""

    study: Study
    model: PrototypeClassifier
    mus: tuple[float, ...]
    panel_sizes: tuple[int, ...]
    folds: int
    seed: int
    comparing: bool = False
    """Fits that only rank settings need not bring GMLVQ fully to rest, which is slow."""

    @property
    def takes_gaps(self) -> bool:
        return get_tags(self.model).input_tags.allow_nan

    @property
    def fits_a_fold(self) -> int:
        return self._fits_to_choose + len(self.mus) + len(self.panel_sizes) + len(BASELINES)

    @property
    def fits_a_permutation(self) -> int:
        return self.folds * (self._fits_to_choose + 1)

    def fold(self, train: Ints, test: Ints, progress: Progress) -> FoldOutcome:
        step = _steps(progress, self.fits_a_fold)
        inner = self._inner_splits(train)
        chosen = self._chosen_mu(inner, step)
        given = self.study.part(train, test)
        filled = given.filled()
        part = given if self.takes_gaps else filled
        labels, truth = self.study.labels(train), self.study.codes[test]

        mu_scores = []
        for mu in self.mus:
            candidate, margins = replace(self, comparing=mu != chosen)._fit(part, labels, mu, step)
            mu_scores.append(balanced_accuracy(truth, margins.argmax(axis=1)))
            if mu == chosen:
                model, scores = candidate, {"LVQ": margins}

        ranking = np.argsort(-model.relevances.mean(axis=0), kind="stable")
        panel = replace(self, model=_for_any_columns(self.model), comparing=True)
        panel_scores = [
            panel._score(part.columns(np.sort(ranking[:size])), train, test, chosen, step)
            if size < len(ranking)
            else mu_scores[self.mus.index(chosen)]
            for size in self.panel_sizes
        ]
        for name, baseline in BASELINES.items():
            step()
            scores[name] = baseline(filled.train, self.study.codes[train], filled.test)
        omega = np.concatenate(model.omega, axis=1) / np.sqrt(len(model.omega))
        could_choose = bool(inner) or len(self.mus) == 1
        return FoldOutcome(
            scores,
            chosen,
            mu_scores,
            panel_scores,
            part.features,
            omega,
            given.has_gaps,
            could_choose,
        )

    def null_score(self, permutation: int, progress: Progress) -> float:
        """What the first repeat scores when the classes are shuffled."""
        rng = np.random.default_rng([self.seed, permutation + 1])
        study = replace(self.study, codes=permuted(self.study.codes, self.study.groups, rng))
        null, step = replace(self, study=study), _steps(progress, self.fits_a_permutation)
        scores = []
        for train, test in class_folds(
            study.codes, study.groups, self.folds, 1, self.seed
        ).splits():
            mu = null._chosen_mu(null._inner_splits(train), step)
            scores.append(null._score(null._part(train, test), train, test, mu, step))
        return float(np.mean(scores))

    @property
    def _fits_to_choose(self) -> int:
        return _INNER_FOLDS * len(self.mus) if len(self.mus) > 1 else 0

    def _inner_splits(self, rows: Ints) -> list[tuple[Ints, Ints]]:
        """Empty if there is nothing to choose, or a class is too small to split again."""
        if len(self.mus) == 1:
            return []
        groups = None if self.study.groups is None else self.study.groups[rows]
        try:
            inner = class_folds(self.study.codes[rows], groups, _INNER_FOLDS, 1, self.seed)
        except InputError:
            return []
        return [(rows[train], rows[test]) for train, test in inner.splits()]

    def _chosen_mu(self, splits: list[tuple[Ints, Ints]], step: Steps) -> float:
        totals = np.zeros(len(self.mus))
        trial = replace(self, comparing=True)
        for train, test in splits:
            part = self._part(train, test)
            totals += [trial._score(part, train, test, mu, step) for mu in self.mus]
        # A tie goes to the smaller μ: a larger one would flatten the relevances for no gain.
        return self.mus[np.argmax(totals >= totals.max() - _TIE)]

    def _part(self, train: Ints, test: Ints) -> Part:
        part = self.study.part(train, test)
        return part if self.takes_gaps else part.filled()

    def _score(self, part: Part, train: Ints, test: Ints, mu: float, step: Steps) -> float:
        _, margins = self._fit(part, self.study.labels(train), mu, step)
        return balanced_accuracy(self.study.codes[test], margins.argmax(axis=1))

    def _fit(
        self, part: Part, labels: Labels, mu: float, step: Steps
    ) -> tuple[PrototypeModel, Floats]:
        """The trained model, and its relative margins (m, classes) on the held-out rows."""
        estimator = clone(self.model).set_params(mu=mu)
        if self.comparing and mu > 0 and getattr(estimator, "tol", 0) is None:
            estimator.set_params(tol=_COMPARING_TOL)
        if isinstance(rank := getattr(estimator, "rank", None), int):
            estimator.set_params(rank=min(rank, len(part.features)))
        model = estimator.fit(part.train, labels, progress=step()).model_
        return model, relative_margins(model.class_distances(part.test))


def _for_any_columns(model: PrototypeClassifier) -> PrototypeClassifier:
    """Given starting positions do not fit a panel, which therefore starts at the class means."""
    if "initial_prototypes" in model.get_params():
        return clone(model).set_params(initial_prototypes=None)
    return model


def _steps(progress: Progress, total: int) -> Steps:
    started = count()

    def step() -> Progress:
        done = next(started)
        progress(done / total)
        return portion(progress, done / total, (done + 1) / total)

    return step
