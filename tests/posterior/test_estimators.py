import numpy as np
import pytest
import sklearn
from sklearn.datasets import load_iris
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_validate
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from omegalens import BandRegressor, InputError, PosteriorRegularizer

X = np.random.default_rng(0).normal(size=(24, 24)).cumsum(axis=1)
Y, AXIS = X[:, 11] + X[:, 12], np.r_[0:12, 100:112].astype(float)
KINDS = [BandRegressor, lambda **more: PosteriorRegularizer(method="bands", **more)]


@pytest.mark.parametrize("shape", ["ovo", "ovr"])
def test_a_vote_of_pairs_is_refused_and_the_cure_works(shape):
    data, classes = load_iris(return_X_y=True)
    svc = SVC(kernel="linear", decision_function_shape=shape)
    with pytest.raises(InputError, match="LinearSVC"):
        PosteriorRegularizer(svc).fit(data, classes)
    for model, rows in ((OneVsRestClassifier(svc), slice(None)), (svc, slice(50, None))):
        same = PosteriorRegularizer(model, strength=0).fit(data[rows], classes[rows])
        assert same.predict(data).tolist() == same.estimator_.predict(data).tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_score_works_under_metadata_routing(kind):
    weights = np.arange(24.0)
    with sklearn.config_context(enable_metadata_routing=True):
        model = kind().set_score_request(sample_weight=True)
        chain = make_pipeline(StandardScaler(), model).fit(X, Y)
        for each in (None, weights):
            expected = r2_score(X[:, 3], chain.predict(X), sample_weight=each)
            assert chain.score(X, X[:, 3], sample_weight=each) == pytest.approx(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_the_axis_stays_whole_when_samples_equal_channels(kind):
    folds = [(np.arange(18), np.arange(18, 24))]
    [model] = cross_validate(kind(axis=AXIS), X, Y, cv=folds, return_estimator=True)["estimator"]
    assert model.bands_.tolist() == kind().fit(X[:18], Y[:18], axis=AXIS).bands_.tolist()
    assert model.bands_.tolist() != kind().fit(X[:18], Y[:18]).bands_.tolist()
    with pytest.raises(InputError, match="constructor"):
        cross_validate(kind(), X, Y, cv=folds, params={"axis": AXIS}, error_score="raise")
