"""What the matrix LVQ estimators share: input checks, prediction and the fitted attributes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from omegalens import memory
from omegalens.arrays import Floats, Ints, Labels
from omegalens.checks import SMALLEST, as_input_error, checked_count, finite_matrix
from omegalens.errors import InputError
from omegalens.lvq.model import PrototypeModel
from omegalens.lvq.probability import probabilities
from omegalens.lvq.weights import by_class

_MOST_PROTOTYPES = 1000  # of one class


class PrototypeClassifier(
    ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator
):
    """Base of the estimators whose `fit` sets `classes_`, `model_` and the softmax's factor."""

    classes_: Labels
    model_: PrototypeModel
    mu_: float
    _inverse_temperature: float

    @property
    def prototypes_(self) -> Floats:
        """(K, F) the prototypes, in the units of X."""
        return self._model.prototypes

    @property
    def prototype_labels_(self) -> Labels:
        """(K,) the class of each prototype."""
        labels = self._model.labels
        return self.classes_[labels]

    @property
    def omega_(self) -> Floats:
        """(M, F, r) Ω: Λ's eigendirections, leading first, scaled by their eigenvalues' roots."""
        return self._model.omega

    @property
    def lambda_(self) -> Floats:
        """(M, F, F) Λ = ΩΩᵀ with trace 1, built on demand."""
        return self._model.matrices()

    @property
    def eigenvalues_(self) -> Floats:
        """(M, F) the eigenvalues of Λ, descending."""
        return self._model.eigenvalues

    @property
    def relevances_(self) -> Floats:
        """(M, F) the diagonal of Λ."""
        return self._model.relevances

    @property
    def feature_importances_(self) -> Floats:
        """(F,) each feature's share of the distances between prototypes of different classes."""
        return self._model.importances()

    def predict(self, X: ArrayLike) -> Labels:
        """(n,) the class of each sample's nearest prototype."""
        codes = self._model.predict(self._samples(X))
        return self.classes_[codes]

    def decision_function(self, X: ArrayLike) -> Floats:
        """(n, classes) minus the squared distance to each class's nearest prototype.

        With two classes it is (n,), their difference, and positive for `classes_[1]`.
        """
        scores = -self._model.class_distances(self._samples(X))
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> Floats:
        """(n, classes) the softmax of minus the distances to the classes, times one factor.

        The factor is fitted to the training scores, so the probabilities are too confident where
        the model overfits. `sklearn.calibration.CalibratedClassifierCV` uses held-out scores.
        """
        scores = -self._model.class_distances(self._samples(X))
        return probabilities(scores, self._inverse_temperature)

    def explain(self, X: ArrayLike) -> Floats:
        """(n, F) each feature's part in the runner-up class's distance less the predicted one's.

        A row adds up to that difference, and a positive entry speaks for the predicted class.
        """
        return self._model.explain(self._samples(X))

    def transform(self, X: ArrayLike) -> Floats:
        """XΩ (n, r), in which the learned distance is Euclidean; leading direction first.

        Local metrics give their K projections side by side, (n, K·r): columns k·r to (k + 1)·r
        are the view from prototype k. A missing value takes that of the prototype (under a global
        metric, the nearest), which keeps the sample's distance to it.
        """
        model, samples = self._model, self._samples(X)
        memory.require_for_data((len(samples), self._n_features_out), 2, "Projecting onto")
        missing = np.isnan(samples)
        if missing.any():
            local = model.n_metrics > 1
            fill = model.prototypes[:, None] if local else model.prototypes[model.winners(samples)]
            samples = np.where(missing, fill, samples)
        views = np.broadcast_to(samples, (model.n_metrics, *missing.shape))
        return np.hstack([model.project(view, metric) for metric, view in enumerate(views)])

    def relevance_table(self) -> pd.DataFrame:
        """`relevances_` with a row for each feature, under its name if X had names.

        A global metric gives the column "relevance". Local ones give a column for each prototype,
        labelled with its class and its number within the class.
        """
        relevances = self.relevances_
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(relevances.shape[1])])
        columns = pd.Index(["relevance"])
        if len(relevances) > 1:
            labels = self.model_.labels
            numbers = 1 + np.arange(len(labels)) - np.searchsorted(labels, labels)
            columns = pd.MultiIndex.from_arrays(
                [self.prototype_labels_, numbers], names=["class", "prototype"]
            )
        return pd.DataFrame(relevances.T, index=pd.Index(names, name="feature"), columns=columns)

    @property
    def _model(self) -> PrototypeModel:
        check_is_fitted(self, "model_")
        return self.model_

    @property
    def _n_features_out(self) -> int:
        return self._model.n_metrics * self._model.rank

    def _samples(self, X: ArrayLike) -> Floats:
        with as_input_error():
            samples = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite=False)
        return self._usable(samples)

    def _usable(self, samples: Floats) -> Floats:
        present = samples
        if get_tags(self).input_tags.allow_nan:
            present = np.where(np.isnan(samples), 0.0, samples)
        finite_matrix(present)
        return samples

    def _labelled(self, X: ArrayLike, y: ArrayLike, *, reset: bool) -> tuple[Floats, Labels]:
        with as_input_error():
            samples, targets = validate_data(
                self, X, y, reset=reset, dtype=np.float64, ensure_all_finite=False
            )
        try:
            with as_input_error():
                check_classification_targets(targets)
        except TypeError as error:
            raise InputError(
                f"y mixes kinds of label, or lacks some ({error}). Give every sample a class, "
                "all as text or all as whole numbers."
            ) from error
        return self._usable(samples), targets

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Labels, Ints]:
        """The checked samples, the sorted classes, and each sample's index among those."""
        return self._classified(*self._labelled(X, y, reset=True))

    @staticmethod
    def _classified(samples: Floats, targets: Labels) -> tuple[Floats, Labels, Ints]:
        classes, codes = np.unique(targets, return_inverse=True)
        if len(classes) < 2:
            raise InputError(
                f"y holds only one class, {classes.tolist()[0]!r}. "
                "Give samples of at least two classes."
            )
        widest = np.nan_to_num(np.fmax.reduce(samples) - np.fmin.reduce(samples)).max()
        if widest < SMALLEST:
            raise InputError(
                f"The samples do not differ: no feature varies by more than {widest:g}. "
                "Give features that vary, or rescale them."
            )
        return samples, classes, codes

    def _known_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Ints]:
        """The checked samples, and each one's index in `classes_`."""
        check_is_fitted(self, "model_")
        samples, targets = self._labelled(X, y, reset=False)
        code_of = {name: code for code, name in enumerate(self.classes_.tolist())}
        try:
            return samples, np.array([code_of[name] for name in targets.tolist()])
        except KeyError as error:
            raise InputError(
                f"y holds the class {error}, but the model was trained on {list(code_of)}. "
                "Give the samples that it was trained on."
            ) from error


def prototype_labels(per_class: int | Mapping[Any, int], classes: Labels) -> Ints:
    """(K,) the prototypes' class codes, from one count for all classes or one for each."""
    counts = [per_class] * len(classes)
    if isinstance(per_class, Mapping):
        counts = by_class(per_class, classes, "prototypes_per_class")
    repeats = [
        checked_count(count, "prototypes_per_class", most=_MOST_PROTOTYPES) for count in counts
    ]
    return np.repeat(np.arange(len(classes)), repeats)
