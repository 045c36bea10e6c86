"""Quotient normalization and Pareto scaling, against literal versions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import omegalens as ol
from omegalens.preprocessing.fitted import fit_preprocessing
from omegalens.preprocessing.steps import Steps

RANDOM = np.random.default_rng(0)
X = RANDOM.lognormal(0, 0.3, (40, 9)) * RANDOM.lognormal(size=(40, 1)) * np.arange(1, 10)
STEPS = {"normalization": "pqn", "log": "log10", "scaling": "pareto"}


def test_new_rows_are_normalized_then_logged_then_scaled_by_the_training_rows():
    reference = np.median(X[:30], axis=0)
    logs = np.log10([row / np.median(row / reference) for row in X])
    expected = (logs - logs[:30].mean(axis=0)) / np.sqrt(logs[:30].std(axis=0))
    assert_allclose(fit_preprocessing(X[:30], Steps(**STEPS)).apply(X), expected)


@pytest.mark.parametrize("gaps", ["median", "half-minimum", "neighbours", "keep"])
def test_dilution_is_removed_even_from_rows_with_gaps_and_zeros(gaps):
    rows = X.copy()
    rows[0, :5], rows[1, :5] = np.nan, 0
    fitted = fit_preprocessing(rows, Steps(normalization="pqn", gaps=gaps))
    assert np.isfinite(fitted.apply(rows)).all()
    assert_allclose(fitted.apply(rows / 50), fitted.apply(rows))


def test_data_without_positive_values_is_refused():
    with pytest.raises(ol.InputError, match="needs positive values"):
        fit_preprocessing(-X, Steps(normalization="pqn"))


def test_a_saved_model_ignores_dilution_and_its_report_tells_the_steps(tmp_path):
    data = ol.Dataset(X, y=np.where(X[:, 0] > X[:, 1] / 2, "a", "b"))
    record = ol.analyze(data, "train", {"preparation": STEPS})
    record.save(tmp_path / "a", with_data=False)
    new = np.where(np.eye(40, 9), np.nan, X)
    before, after = record.predict(new), ol.load(tmp_path / "a").predict(new / 7)
    assert_allclose(after["margin"], before["margin"])
    assert after["reason"].tolist() == before["reason"].tolist()
    record.report(tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert all(words in page for words in ("F. Dieterle", "and Pareto scaling", "pqn", "pareto"))
