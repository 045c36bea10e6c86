from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression

from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.analysis.rank.best_bands import BANDED
from omegalens.examples import load_example
from omegalens.figures.charts import ranking
from omegalens.mapping import LinearMap
from tests.analyses import analysis_of, changed

MEAT = load_example("tecator")


def given(model, intercept, factor=1.0, data=MEAT, **settings):
    mapping = LinearMap(factor * model.coef_.T, np.ravel(intercept))
    return replace(analysis_of(data, mapping__source="file", **settings), coefficients=mapping)


def pls(X):
    model = PLSRegression(12).fit(X, MEAT.y)
    return model, model.predict(np.zeros((1, X.shape[1])))


def training_rmse(analysis):
    return analysis[MAPPED].scores(analysis[MAPPED].mapping)[0].training


def assert_warned_and_corrected(wrong, right, cause, correction, rel):
    assert right[MAPPED].fit.notes == ()
    [warning] = wrong[MAPPED].fit.notes
    assert cause in warning
    assert f"training RMSE is {training_rmse(wrong):.3g}," in warning
    assert wrong[MAPPED].fit.correction == correction
    mended = changed(wrong, mapping__file_correction=correction)
    assert training_rmse(mended) == pytest.approx(training_rmse(right), rel=rel)
    assert mended[MAPPED].fit.correction is None
    # A factor may be followed by a new intercept, which has a note of its own.
    assert {note[:8] for note in mended[MAPPED].fit.notes} == {"As asked"}
    assert f" {training_rmse(mended):.3g} if " in warning


def test_the_intercept_of_centred_data():
    model, intercept = pls(MEAT.X)
    wrong, right = given(model, model.intercept_), given(model, intercept)
    assert_warned_and_corrected(wrong, right, "centred data", "offset", 0.01)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize(("order", "name"), [(1, "first"), (2, "second")])
def test_derivatives_per_channel(order, name, descending):
    data = replace(MEAT, axis=np.linspace(850, 1048, 100)[:: -1 if descending else 1])
    model, intercept = pls(savgol_filter(MEAT.X, 11, 2, deriv=order))
    settings = {"data": data, "preparation__filter": name, "mapping__file_space": "prepared"}
    step = -2.0 if descending else 2.0
    wrong, right = (given(model, intercept, factor, **settings) for factor in (1, step**order))
    assert_warned_and_corrected(wrong, right, "savgol_filter", "factor", 1e-9)


@pytest.mark.parametrize("factor", [0.01, 1.3, -1])
def test_any_other_factor(factor):
    model, intercept = pls(MEAT.X)
    wrong, right = given(model, factor * intercept, factor), given(model, intercept)
    assert_warned_and_corrected(wrong, right, "multiplied by", "factor", 0.02)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("components", [5, 14])
def test_a_right_model_of_other_rows_raises_no_doubt(seed, components):
    rows = np.random.default_rng(seed).permutation(215)[:130]
    model = PLSRegression(components).fit(MEAT.X[rows], MEAT.y[rows])
    assert given(model, model.predict(np.zeros((1, 100))))[MAPPED].fit.notes == ()


def test_the_mean_spectrum_is_that_of_the_data_as_read():
    analysis = analysis_of(MEAT, preparation__filter="second")
    prepared = analysis[PREPARED]
    drawn = ranking.bands(analysis[BANDED], np.zeros(100, dtype=bool))["data"][1]
    assert drawn["name"] == "Mean spectrum"
    np.testing.assert_allclose(drawn["y"], MEAT.X[prepared.train].mean(axis=0))
