"""The scikit-learn estimator for generalized matrix LVQ."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from omegalens.arrays import Floats, Ints, Labels
from omegalens.checks import (
    check_choice,
    check_magnitude,
    check_progress,
    checked_count,
    finite_array,
    generator,
    given_mu,
    positive_number,
)
from omegalens.errors import InputError
from omegalens.lvq.base import PrototypeClassifier, prototype_labels
from omegalens.lvq.gmlvq.solver import Iterate, Solver, make_solver, merge_duplicates
from omegalens.lvq.gmlvq.stationary import gmlvq_stationarity, spectra_of
from omegalens.lvq.history import History, scored_rows
from omegalens.lvq.probability import fit_inverse_temperature
from omegalens.lvq.stationarity import Stationarity
from omegalens.lvq.weights import checked_weights, class_weights
from omegalens.progress import Progress, silent, with_checkpoints


class GMLVQ(PrototypeClassifier):
    """Nearest-prototype classifier that learns its distance (x − w)ᵀΛ(x − w) from a cost function.

    With d⁺ and d⁻ the distances to the nearest right and wrong prototype, it minimises the mean of
    sigmoid(slope · (d⁺ − d⁻)/(d⁺ + d⁻)) − μ Σ ln det Λ (Schneider, Biehl and Hammer 2009).
    A common scale or offset of X changes nothing, but features are not rescaled one by one.
    A missing value (NaN) adds nothing to any distance; a sample without any value is a tie,
    which goes to the first class.

    Parameters
    ----------
    mu : strength of the penalty that spreads Λ, from 0 up and free of units. With r
        directions in Λ, it acts from about 0.001/r, and from about 1/r on the distance is nearly
        Euclidean. "auto" is 0.03/(M·r).
    local : one matrix for each prototype (M = K) instead of one for all (M = 1). With fewer than
        K·r distinct samples, in r dimensions, the matrices are first trained as one, for at most
        half of `max_iter`, and then each on its own from there.
    prototypes_per_class : a count, or a mapping from classes to counts.
    rank : the most directions that Λ may use. None sets no limit.
    class_weight : None, "balanced" (all classes weigh the same), or a mapping to weights.
    random_state : seed for the start of a class with several prototypes.
    diagonal : learn one weight for each feature, and none for pairs. Only those are stored.
    initial_prototypes : (K, F) in the order of the sorted classes. None starts at the class
        means, or at k-means centres.
    slope : the larger, the more the cost depends on samples near a class boundary.
    max_iter : the most L-BFGS iterations.
    tol : stop when five iterations lower the cost by less. None stops at 1e-3 if μ = 0, where
        going on only overfits. With μ, it goes on until Λ is within 1% of the theory's; on large
        data it stops sooner, once the cost is flat and Λ approaches the theory's only slowly.
    null_space : "drop" trains in the span of the centred data. "keep" lets Λ keep weight in
        directions in which the data do not vary.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_ : as everywhere in scikit-learn.
    mu_ : the μ that was used.
    prototypes_ : (K, F), with their classes in `prototype_labels_` (K,).
    omega_ : (M, F, r), where r is `rank` or the dimension of the span that was trained in.
    lambda_ : (M, F, F), built on demand.
    eigenvalues_, relevances_ : (M, F), Λ's eigenvalues (descending) and its diagonal.
    feature_importances_ : (F,) shares of the distances between the classes' prototypes.
    model_ : prototypes and metrics as one object that works on plain arrays.
    n_iter_ : the number of iterations.
    stop_reason_ : why training stopped, in plain words, and whether a class is never predicted.
    history_ : `eigenvalues`, `error` and `prototypes` after `epochs` = 0, 1, 2, 4, … iterations.
    """

    def __init__(
        self,
        mu: float | str = "auto",
        local: bool = False,
        prototypes_per_class: int | Mapping[Any, int] = 1,
        rank: int | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        random_state: Any = None,
        *,
        diagonal: bool = False,
        initial_prototypes: ArrayLike | None = None,
        slope: float = 5.0,
        max_iter: int = 300,
        tol: float | None = None,
        null_space: str = "drop",
    ) -> None:
        self.mu = mu
        self.local = local
        self.prototypes_per_class = prototypes_per_class
        self.rank = rank
        self.class_weight = class_weight
        self.random_state = random_state
        self.diagonal = diagonal
        self.initial_prototypes = initial_prototypes
        self.slope = slope
        self.max_iter = max_iter
        self.tol = tol
        self.null_space = null_space

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @with_checkpoints
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Train on samples X (n, F) of classes y (n,), telling `progress` the share done.

        A `sample_weight` (n,) of 2 counts a sample twice, and one of 0 leaves it out.
        """
        given = given_mu(self.mu)
        check_progress(progress)
        classes, solver, counts = _set_up(self, X, y, sample_weight)
        mu = solver.automatic_mu if given is None else given
        states = []
        for state in solver.run(mu):
            if state.stop_reason or state.iteration.bit_count() <= 1:
                states.append(state)
            progress(1.0 if state.stop_reason else state.iteration / solver.max_iter)
        last, cost = states[-1], solver.cost
        self.classes_ = classes
        self.model_ = solver.model(last)
        self.n_iter_ = last.iteration
        firsts = np.searchsorted(cost.labels, np.arange(len(classes)))
        scores = -np.minimum.reduceat(cost.distances(last.prototypes, last.omega), firsts, axis=1)
        self.stop_reason_ = f"{last.stop_reason}{_unpredicted_classes(scores)}"
        factor = fit_inverse_temperature(np.asfortranarray(scores), cost.codes, counts)
        self._inverse_temperature = factor / solver.unit**2
        self.history_ = _history(solver, states)
        self.mu_, self._state = mu, last
        # A fitted model must not carry the training samples around.
        self._solver = replace(solver, cost=cost.on_rows(np.arange(0)))
        return self

    def stationarity(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Stationarity:
        """Compare the trained Λ with the one that the theory predicts from the training data.

        The result holds `predicted` (M, F, F), the relative `distance` from it, and the likely
        `cause` when that is large.
        """
        samples, codes = self._known_data(X, y)
        weights = checked_weights(sample_weight, len(codes))
        weights = weights * class_weights(self.class_weight, self.classes_, codes, weights)[codes]
        cost = self._solver.cost_on(samples, codes, weights)
        return gmlvq_stationarity(self._solver, cost, self._state, self.mu_)


def solver_of(
    estimator: GMLVQ, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> tuple[Labels, Solver]:
    """The sorted classes, and the solver that `estimator.fit(X, y)` runs at any μ."""
    return _set_up(estimator, X, y, sample_weight)[:2]


def _set_up(
    estimator: GMLVQ, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[Labels, Solver, Floats]:
    """As `solver_of`, and how often each of the solver's samples counts."""
    check_choice(estimator.local, "local", (False, True))
    check_choice(estimator.diagonal, "diagonal", (False, True))
    check_choice(estimator.null_space, "null_space", ("drop", "keep"))
    rank, tol = estimator.rank, estimator.tol
    if estimator.diagonal and rank is not None:
        raise InputError(f"rank is {rank!r} and diagonal is True. Choose one of the two.")
    slope = positive_number(estimator.slope, "slope", "The default is 5.")
    if tol is not None and not (isinstance(tol, Real) and float(tol) >= 0):
        raise InputError(f"tol is {tol!r}. Give a number from 0 up, or None.")
    samples, classes, codes = estimator._training_data(X, y)
    weights = checked_weights(sample_weight, len(codes))
    if not (kept := weights > 0).all():
        samples, classes, codes = estimator._classified(samples[kept], classes[codes[kept]])
    samples, codes, weights = merge_duplicates(samples, codes, weights[kept])
    labels = prototype_labels(estimator.prototypes_per_class, classes)
    solver = make_solver(
        samples,
        codes,
        weights * class_weights(estimator.class_weight, classes, codes, weights)[codes],
        labels,
        generator(estimator.random_state),
        local=estimator.local,
        rank=None if rank is None else checked_count(rank, "rank"),
        diagonal=estimator.diagonal,
        initial_prototypes=_checked_prototypes(
            estimator.initial_prototypes, labels, samples.shape[1]
        ),
        slope=slope,
        max_iter=checked_count(estimator.max_iter, "max_iter"),
        tol=tol,
        keep_null_space=estimator.null_space == "keep",
    )
    return classes, solver, weights


def _checked_prototypes(given: ArrayLike | None, labels: Ints, n_features: int) -> Floats | None:
    if given is None:
        return None
    prototypes = finite_array(given, "initial_prototypes")
    if prototypes.shape != (len(labels), n_features):
        raise InputError(
            f"initial_prototypes has shape {prototypes.shape}, but the model has {len(labels)} "
            f"prototypes of {n_features} features. Give one row for each prototype."
        )
    check_magnitude(prototypes, "initial_prototypes")
    return prototypes


def _unpredicted_classes(scores: Floats) -> str:
    """A warning if some class wins no training sample."""
    n_classes = scores.shape[1]
    missed = n_classes - len(np.unique(scores.argmax(axis=1)))
    if missed == 0:
        return ""
    return f" It never predicts {missed} of the {n_classes} classes: balance the class weights."


def _history(solver: Solver, states: list[Iterate]) -> History:
    cost = solver.cost.on_rows(scored_rows(len(solver.cost.Z)))
    as_trained = replace(cost, Z=cost.Z.astype(states[0].omega.dtype))
    return History(
        epochs=np.array([state.iteration for state in states], dtype=float),
        eigenvalues=np.array([spectra_of(state.omega, cost.diagonal) for state in states]),
        error=np.array(
            [np.mean(as_trained.predict(s.prototypes, s.omega) != cost.codes) for s in states]
        ),
        prototypes=solver.span.points(np.array([s.prototypes for s in states]) * solver.unit),
    )
