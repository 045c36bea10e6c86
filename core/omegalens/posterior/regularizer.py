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
from omegalens.posterior.fitted_models import is_model
from omegalens.posterior.regularization import regularize


class PosteriorRegularizer(MetaEstimatorMixin, BaseEstimator):
    """Fit a linear regressor or classifier, and then regularize it as `regularize` does.

    Parameters
    ----------
    estimator : any linear scikit-learn model; a copy is fitted. None is least squares.
    method, strength, keep, center, random_state : as for `regularize`. What is automatic is
        chosen to predict y.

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
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.strength = strength
        self.keep = keep
        self.center = center
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        axis: ArrayLike | None = None,
    ) -> Self:
        """Fit samples X (n, F) to y. `groups` and `axis` are those of `regularize`."""
        if not is_model(self._given) or isinstance(self._given, type):
            raise InputError(f"estimator is {self._given!r:.60}. Give a model, such as Ridge().")
        classifies, several = is_classifier(self), get_tags(self).target_tags.multi_output
        with as_input_error():
            data, target = validate_data(
                self, X, y, dtype=np.float64, multi_output=several, ensure_min_samples=2
            )
            self.estimator_ = clone(self._given).fit(data, target)
        result = regularize(
            data,
            self.estimator_,
            self.strength,
            self.center,
            self.method,
            keep=self.keep,
            y=target.astype(str) if classifies else target,
            groups=groups,
            axis=axis,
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
        if not is_classifier(self):
            return outputs
        binary = outputs.shape[1] == 1
        return self.classes_[(outputs[:, 0] > 0).astype(int) if binary else outputs.argmax(axis=1)]

    @available_if(is_classifier)
    def decision_function(self, X: ArrayLike) -> Floats:
        """(n, classes) scores; with two classes (n,), positive for `classes_[1]`."""
        outputs = self._outputs(X)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """R² for measurements, and the accuracy for classes."""
        return float((accuracy_score if is_classifier(self) else r2_score)(y, self.predict(X)))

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
