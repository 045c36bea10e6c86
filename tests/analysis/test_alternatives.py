from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

import omegalens as ol
from omegalens.analysis.alternatives import ALTERNATIVES, MOST_STEPS
from omegalens.examples import load_example
from omegalens.figures.scenes.alternatives import alternatives_scene
from omegalens.present.alternatives import verdict
from tests.analyses import analysis_of, changed


def table_of(X, y, **more):
    return ol.Dataset(X, tuple(f"f{k}" for k in range(X.shape[1])), y.astype(str), **more)


def planted(seed=0, rows=200, features=10, copy=True):
    X, y = np.random.default_rng(seed).normal(size=(rows, features)), np.arange(rows) % 2
    X[:, 0] += 3 * y
    if copy:
        X[:, 1] += X[:, 0]
    return table_of(X, y)


def test_the_scores_are_those_of_a_literal_version():
    found = analysis_of(load_example("iris"))[ALTERNATIVES]
    prepared = found.prepared
    X, y = prepared.unprocessed[prepared.train], prepared.target.codes[prepared.train]
    predicted = np.empty((2, 3, len(y)))
    for k, (train, test) in enumerate(prepared.folds(5, 3, by_class=True).splits()):
        Z = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        for step in range(2):
            model = ol.GMLVQ(class_weight="balanced").fit(Z[train], y[train])
            predicted[step, k // 5, test] = model.predict(Z[test])
            leading = np.linalg.eigh(model.lambda_[0]).eigenvectors[:, -2:]
            Z = Z - Z @ leading @ leading.T
    first, second = ([balanced_accuracy_score(y, each) for each in step] for step in predicted)
    np.testing.assert_allclose(found.scores, [np.mean(first), second[0]], atol=1e-9)
    assert found.table()["removed"].tolist() == [0, 2]
    assert "in 4 directions, taken 2 at a time, and the data has no more" in verdict(found)


def test_breast_cancer_reaches_the_limit_with_the_known_scores():
    found = analysis_of(load_example("breast_cancer"), training__mu=0.0)[ALTERNATIVES]
    np.testing.assert_allclose(found.scores[:5], [0.95, 0.97, 0.96, 0.94, 0.93], atol=0.03)
    assert len(found.scores) == MOST_STEPS
    assert "in at least 10 directions" in verdict(found)
    assert "limit of 10 steps" in verdict(found)


@pytest.mark.parametrize("seed", range(5))
def test_a_marker_and_its_noisy_copy_stand_out_and_noise_does_not(seed):
    overall = analysis_of(planted(seed))[ALTERNATIVES].overall_relevances
    assert overall[:2].min() > 1 / len(overall) > overall[2:].max()
    assert overall.sum() == pytest.approx(1)


def test_a_lone_marker_is_one_direction():
    found = analysis_of(planted(copy=False))[ALTERNATIVES]
    assert "in 1 direction: with 1 removed" in verdict(found)


@pytest.mark.parametrize(("seed", "features"), [(0, 5), (1, 30), (2, 300)])
def test_meaningless_classes_of_repeated_patients_have_no_direction(seed, features):
    random, patients = np.random.default_rng(seed), np.arange(90) // 3
    X = random.normal(size=(30, features))[patients] + 0.1 * random.normal(size=(90, features))
    found = analysis_of(table_of(X, patients % 2, groups=patients.astype(str)))[ALTERNATIVES]
    assert verdict(found).startswith("No direction")
    assert found.relevance_table() is None
    assert alternatives_scene(found)["slider"]["labels"] == ["0"]


def test_the_folds_adjust_for_a_batch():
    random, y = np.random.default_rng(0), np.arange(200) % 2
    batch = np.where(random.random(200) < 0.85, y, 1 - y)
    X = random.normal(size=(200, 5)) + 3 * batch[:, None]
    analysis = analysis_of(table_of(X, y, metadata={"batch": np.array(["a", "b"])[batch]}))
    adjusted = changed(analysis, preparation__confounders=("batch",))
    assert adjusted[ALTERNATIVES].scores[0] < 0.65 < 0.75 < analysis[ALTERNATIVES].scores[0]


@pytest.mark.parametrize("other", [{"algorithm": "lvq1"}, {"local": True}, {"diagonal": True}])
def test_other_metrics_get_the_search_with_one_full_gmlvq(other):
    analysis = analysis_of(planted())
    recipe = analysis.recipe.updated({"training": other | {"mu": 0.5}})
    assert replace(analysis, recipe=recipe).key(ALTERNATIVES) == analysis.key(ALTERNATIVES)
    assert changed(analysis, training__mu=0.5).key(ALTERNATIVES) != analysis.key(ALTERNATIVES)


def test_one_feature_with_a_gap_that_is_kept():
    data = planted(features=1, copy=False)
    data.X[5] = np.nan
    found = analysis_of(data, preparation__gaps="keep")[ALTERNATIVES]
    assert "in 1 direction, and the data has no more" in verdict(found)
    assert np.isfinite(found.points).all()


def test_it_is_saved_and_reported_also_without_the_data(tmp_path):
    record = ol.analyze(planted(), "alternatives")
    for with_data in (True, False):
        record.save(tmp_path / "a.omegalens", with_data=with_data)
        opened = ol.load(tmp_path / "a.omegalens")
        pd.testing.assert_frame_equal(opened.tables["alternatives"], record.tables["alternatives"])
        opened.report(tmp_path / "a.html")
        page = (tmp_path / "a.html").read_text("utf-8")
        assert "told apart in 2 directions" in page
        assert "arXiv:2401.12842" in page
        assert ("Drag to remove directions" in page) == with_data
