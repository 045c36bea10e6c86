"""Posterior regularization as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.linear_model import LinearRegression
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from omegalens.arrays import Floats, Labels
from omegalens.checks import as_input_error
from omegalens.errors import InputError
from omegalens.posterior.fitted_models import axis_for, is_model
from omegalens.posterior.regularization import regularize


class PosteriorRegularizer(MetaEstimatorMixin, BaseEstimator):
    """Fit a linear regressor or classifier, and then regularize it as `regularize` does.

    Parameters
    ----------
    estimator : any linear scikit-learn model; a copy is fitted. None is least squares.
    method, strength, keep, center, random_state, axis : as for `regularize`. What is automatic
        is chosen to predict y.

    Attributes
    ----------
    estimator_ : the model before regularizing.
    coef_, intercept_ : (F,) and a float for one measurement; otherwise (u, F) and (u,).
    strength_ : the γ that was used.
    bands_ : (k, 2) the columns [first, stop) that are kept, the best first.
    """

    def __init__(
        self,
        estimator: Any = None,
        method: str = "svd",
        *,
        strength: float | str = "auto",
        keep: float | None = None,
        center: bool = True,
        random_state: Any = 0,
        axis: ArrayLike | None = None,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.strength = strength
        self.keep = keep
        self.center = center
        self.random_state = random_state
        self.axis = axis

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        axis: ArrayLike | None = None,
    ) -> Self:
        """Fit samples X (n, F) to y. `groups` is as for `regularize`; `axis` overrides its own."""
        if not is_model(self._given) or isinstance(self._given, type):
            raise InputError(f"estimator is {self._given!r:.60}. Give a model, such as Ridge().")
        classifies, several = is_classifier(self), get_tags(self).target_tags.multi_output
        with as_input_error():
            data, target = validate_data(
                self, X, y, dtype=np.float64, multi_output=several, ensure_min_samples=2
            )
            self.estimator_ = clone(self._given).fit(data, target)
        if classifies:
            _check_highest_score_wins(self.estimator_, data)
        result = regularize(
            data,
            self.estimator_,
            self.strength,
            self.center,
            self.method,
            keep=self.keep,
            y=target.astype(str) if classifies else target,
            groups=groups,
            axis=axis_for(self.axis, axis, data),
            random_state=self.random_state,
        )
        self.coef_, self.intercept_ = result.mapping.omega.T, result.mapping.offset
        if classifies:
            self.classes_ = self.estimator_.classes_
        elif target.ndim == 1:
            self.coef_, self.intercept_ = result.omega, result.offset  # type: ignore[assignment]
        self.strength_, self.bands_ = result.strength, result.bands
        return self

    def predict(self, X: ArrayLike) -> Labels:
        """The measurements, or the classes, of samples X (n, F)."""
        outputs = self._outputs(X)
        return self.classes_[_winners(outputs)] if is_classifier(self) else outputs

    @available_if(is_classifier)
    def decision_function(self, X: ArrayLike) -> Floats:
        """(n, classes) scores; with two classes (n,), positive for `classes_[1]`."""
        outputs = self._outputs(X)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R² for measurements, and the accuracy for classes."""
        measure = accuracy_score if is_classifier(self) else r2_score
        return float(measure(y, self.predict(X), sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self._given, BaseEstimator):
            own = get_tags(self._given)
            tags.estimator_type, tags.regressor_tags = own.estimator_type, own.regressor_tags
            if own.classifier_tags:
                tags.classifier_tags = own.classifier_tags
                tags.classifier_tags.multi_label = False
            tags.target_tags.multi_output = own.target_tags.multi_output and not own.classifier_tags
        tags.target_tags.required = True
        return tags

    @property
    def _given(self) -> Any:
        return LinearRegression() if self.estimator is None else self.estimator

    def _outputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "coef_")
        with as_input_error():
            data = validate_data(self, X, reset=False, dtype=np.float64)
        return data @ self.coef_.T + self.intercept_


def _winners(scores: Floats) -> Labels:
    return (scores[:, 0] > 0).astype(int) if scores.shape[1] == 1 else scores.argmax(axis=1)


def _check_highest_score_wins(model: Any, X: Floats) -> None:
    """Three classes make three pairs, so the number of scores does not show a vote of pairs."""
    if not hasattr(model, "decision_function"):
        return
    scores, classes = model.decision_function(X).reshape(len(X), -1), model.classes_
    if scores.shape[1] > len(classes) or np.any(classes[_winners(scores)] != model.predict(X)):
        raise InputError(
            f"This {type(model).__name__} does not predict the class with the highest score, as "
            "when pairs of classes vote. Give a model with one score for each class, such as "
            'LinearSVC() or OneVsRestClassifier(SVC(kernel="linear")).'
        )
