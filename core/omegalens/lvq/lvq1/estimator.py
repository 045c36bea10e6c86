"""The scikit-learn estimator for matrix LVQ1."""

from collections.abc import Mapping
from copy import deepcopy
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from omegalens.arrays import Labels
from omegalens.checks import check_choice, check_progress, checked_count, generator, given_mu
from omegalens.errors import InputError
from omegalens.lvq.base import PrototypeClassifier, prototype_labels
from omegalens.lvq.history import History, scored_rows
from omegalens.lvq.initialization import initialize_prototypes, typical_spread
from omegalens.lvq.lvq1.batch import ModelBatch
from omegalens.lvq.lvq1.schedule import SNAPSHOTS, UPDATES, Schedule, default_epochs, default_mu
from omegalens.lvq.metric import canonical_omega
from omegalens.lvq.model import PrototypeModel
from omegalens.lvq.probability import fit_inverse_temperature
from omegalens.lvq.size import require_memory
from omegalens.lvq.span import Span, data_span
from omegalens.lvq.stationarity import Stationarity, lvq1_stationarity
from omegalens.lvq.weights import repeated_rows
from omegalens.progress import Progress, silent, with_checkpoints

_PROTOTYPE_RATE, _MATRIX_RATE = 0.01, 0.1


class MatrixLVQ1(PrototypeClassifier):
    """Nearest-prototype classifier that learns its distance (x − w)ᵀΛ(x − w) sample by sample.

    This is the rule whose stationary Λ Biehl et al. derive (Machine Learning Reports 01/2009).
    It does not rescale its input.

    Parameters
    ----------
    mu : strength of the penalty that keeps Λ from collapsing, from 0 up, in squared units of X.
        At 0, Λ tends to rank one; a large value gives the Euclidean distance. "auto" is a
        hundredth of the features' median variance, and so follows the unit of X.
    local : one matrix for each prototype (M = K) instead of one for all (M = 1).
    prototypes_per_class : a count, or a mapping from each class to its count.
    update : "lambda" steps Λ itself and needs no inverse. "omega" and "symmetric" are the
        paper's rules for Ω; they converge to the same Λ and are slower.
    random_state : seed for the starting prototypes and the order of the samples.
    balanced : repeat the samples of small classes until all classes weigh the same. The rule has
        no cost function, and so takes no other weights. `GMLVQ` does.
    epochs : passes through the data. None chooses by the size of the data.
    prototype_rate : the prototypes' step, from 0 to 1. None means 0.01.
    matrix_rate : the matrix's step, from 0 to 1, relative to the mean squared distance from a
        sample to its prototype, and so free of units. None means 0.1. Both rates decay late
        in training.
    null_space : "drop" trains in the span of the centred data. "keep" lets Λ drift into
        directions in which the data do not vary.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_ : as everywhere in scikit-learn.
    mu_ : the μ that was used.
    prototypes_ : (K, F), with their classes in `prototype_labels_` (K,).
    omega_ : (M, F, r), where r is the dimension of the span that was trained in.
    lambda_ : (M, F, F), built on demand.
    eigenvalues_, relevances_ : (M, F), Λ's eigenvalues (descending) and its diagonal.
    feature_importances_ : (F,) shares of the distances between the classes' prototypes.
    model_ : prototypes and metrics as one object that works on plain arrays.
    history_ : about 40 snapshots of `epochs`, `eigenvalues`, `error` and `prototypes`.
    """

    def __init__(
        self,
        mu: float | str = "auto",
        local: bool = False,
        prototypes_per_class: int | Mapping[Any, int] = 1,
        update: str = "lambda",
        random_state: Any = None,
        *,
        balanced: bool = False,
        epochs: int | None = None,
        prototype_rate: float | None = None,
        matrix_rate: float | None = None,
        null_space: str = "drop",
    ) -> None:
        self.mu = mu
        self.local = local
        self.prototypes_per_class = prototypes_per_class
        self.update = update
        self.random_state = random_state
        self.balanced = balanced
        self.epochs = epochs
        self.prototype_rate = prototype_rate
        self.matrix_rate = matrix_rate
        self.null_space = null_space

    @with_checkpoints
    def fit(self, X: ArrayLike, y: ArrayLike, progress: Progress = silent) -> Self:
        """Train on samples X (n, F) of classes y (n,), telling `progress` the share done."""
        given = given_mu(self.mu)
        check_progress(progress)
        classes, schedule = schedule_of(self, X, y)
        mu = schedule.automatic_mu if given is None else given
        last, self.history_ = _train(schedule, mu, progress)
        span = schedule.span
        omega = canonical_omega(last.matrices[0], span.basis)
        self.classes_ = classes
        self.model_ = PrototypeModel(span.points(last.prototypes[0]), schedule.labels, omega)
        in_span = PrototypeModel(last.prototypes[0], schedule.labels, span.from_features(omega))
        scores = -in_span.class_distances(schedule.Z)
        self._inverse_temperature = fit_inverse_temperature(scores, schedule.codes)
        self.mu_, self._span, self._eta_sum = mu, span, float(last.eta_sum[0])
        return self

    def stationarity(self, X: ArrayLike, y: ArrayLike) -> Stationarity:
        """Compare the trained Λ with the one that the theory predicts from the training data.

        The result holds `predicted` (M, F, F), the relative `distance` from it, and the likely
        `cause` when that is large.
        """
        samples, codes = self._known_data(X, y)
        rows = repeated_rows(codes, self.balanced)
        return lvq1_stationarity(
            self.model_, samples[rows], codes[rows], self.mu_, self._span, self._eta_sum
        )


def schedule_of(estimator: MatrixLVQ1, X: ArrayLike, y: ArrayLike) -> tuple[Labels, Schedule]:
    """The sorted classes, and the schedule that `estimator.fit(X, y)` follows at any μ."""
    check_choice(estimator.local, "local", (False, True))
    check_choice(estimator.balanced, "balanced", (False, True))
    check_choice(estimator.update, "update", UPDATES)
    check_choice(estimator.null_space, "null_space", ("drop", "keep"))
    samples, classes, codes = estimator._training_data(X, y)
    rows = repeated_rows(codes, estimator.balanced)
    labels = prototype_labels(estimator.prototypes_per_class, classes)
    rng, epochs = generator(estimator.random_state), estimator.epochs
    keep = estimator.null_space == "keep"
    shape = len(rows), samples.shape[1]
    require_memory(shape, labels, local=estimator.local, keep_null_space=keep, history=4)
    samples, codes = samples[rows], codes[rows]
    span = Span(samples.mean(axis=0), None) if keep else data_span(samples)
    Z = np.ascontiguousarray(span.coordinates(samples))
    prototypes = initialize_prototypes(Z, codes, labels, rng)
    if epochs is None:
        epochs = default_epochs(len(Z), Z.shape[1], len(labels), estimator.local)
    return classes, Schedule(
        span=span,
        Z=Z,
        codes=codes,
        labels=labels,
        initial_prototypes=prototypes,
        spread=typical_spread(Z, codes, prototypes, labels),
        automatic_mu=default_mu(samples),
        local=estimator.local,
        update=estimator.update,
        epochs=checked_count(epochs, "epochs"),
        prototype_rate=_checked_rate(estimator.prototype_rate, "prototype_rate", _PROTOTYPE_RATE),
        matrix_rate=_checked_rate(estimator.matrix_rate, "matrix_rate", _MATRIX_RATE),
        shuffler=deepcopy(rng),
    )


def _train(schedule: Schedule, mu: float, progress: Progress) -> tuple[ModelBatch, History]:
    """The trained model, as a batch of one, and its history."""
    rows = scored_rows(len(schedule.Z))
    Z, codes = schedule.Z[rows], schedule.codes[rows]
    parts = []
    for model in schedule.run(np.array([mu]), schedule.snapshot_steps(SNAPSHOTS), progress):
        error = np.mean(model.predict(Z) != codes, axis=1)
        parts.append((model.epochs, model.eigenvalues, error, model.prototypes))
    epochs, eigenvalues, error, prototypes = map(np.concatenate, zip(*parts, strict=True))
    return model, History(epochs, eigenvalues, error, schedule.span.points(prototypes))


def _checked_rate(rate: object, name: str, default: float) -> float:
    if rate is None:
        return default
    if not isinstance(rate, Real) or not 0 <= float(rate) <= 1:
        raise InputError(
            f"{name} is {rate!r}, but must lie from 0 to 1: larger steps overshoot, and training "
            "diverges. Choose a small rate, or None for the default."
        )
    return float(rate)
