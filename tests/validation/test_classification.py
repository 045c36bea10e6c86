import sys
from contextvars import copy_context
from dataclasses import fields, is_dataclass

import numpy as np
import pytest
from joblib.parallel import get_active_backend
from sklearn import metrics
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.model_selection import PredefinedSplit, cross_validate
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import omegalens as ol
from omegalens import InputError, MatrixLVQ1, validate
from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.lvq.probability import fit_inverse_temperature
from omegalens.progress import preliminary
from omegalens.resampling.folds import class_folds, measured_folds, permuted
from omegalens.validation import cluster
from omegalens.validation.baselines import relative_margins
from tests.browser.server import free_port

X, y = load_wine(return_X_y=True)
MODEL = GMLVQ(max_iter=10, random_state=0)


def quick(X=X, y=y, model=MODEL, **settings):
    base = {"mus": None, "folds": 3, "repeats": 1, "panel_sizes": None}
    return validate(model, X, y, **{**base, "preprocessing": StandardScaler(), **settings})


def leaves(value):
    if is_dataclass(value):
        return [leaves(getattr(value, field.name)) for field in fields(value)]
    return [leaves(item) for item in value] if isinstance(value, tuple) else value


def test_scores_equal_a_scikit_learn_loop():
    result = quick()
    split = PredefinedSplit(result.assignment[0])
    for found, peer in zip(result.methods, [MODEL, NearestCentroid()], strict=False):
        pipeline = make_pipeline(StandardScaler(), peer)
        loop = cross_validate(pipeline, X, y, cv=split, scoring=["accuracy", "balanced_accuracy"])
        np.testing.assert_allclose(found.accuracy, loop["test_accuracy"])
        np.testing.assert_allclose(found.balanced_accuracy, loop["test_balanced_accuracy"])
    train, test = next(split.split())
    predicted = pipeline.fit(X[train], y[train]).predict(X[test])
    specificity = metrics.recall_score(y[test] != 1, predicted != 1)
    assert found.specificity[0, 1] == pytest.approx(specificity)
    np.testing.assert_allclose(result.relevances.anova_f, f_classif(X, y)[0])
    assert np.trace(result.lambda_table()) == pytest.approx(1)


@pytest.mark.parametrize("model", [GMLVQ(), GMLVQ(mu=0), MatrixLVQ1(epochs=2, random_state=0)])
def test_by_default_the_scores_and_probabilities_are_those_of_the_models_own_mu(model):
    Z = StandardScaler().fit_transform(X)
    result = validate(model, Z, y, folds=2, repeats=2, panel_sizes=[2, 13])
    splits = [split for row in result.assignment for split in PredefinedSplit(row).split()]
    fits = [(clone(model).fit(Z[train], y[train]), test) for train, test in splits]
    np.testing.assert_allclose(result.mu.chosen, [fit.mu_ for fit, _ in fits])
    scores = [metrics.balanced_accuracy_score(y[test], fit.predict(Z[test])) for fit, test in fits]
    np.testing.assert_allclose(result.methods[0].balanced_accuracy, scores)

    table = result.mu_table()
    assert len(table) >= 4
    assert table["mu"].is_monotonic_increasing
    assert table["mu"].is_unique
    assert table["mean"] @ table["chosen"] == pytest.approx(np.mean(scores[2:]))  # the last repeat
    np.testing.assert_allclose(result.panels.scores[:, -1], scores[2:])

    margins = np.vstack([relative_margins(f.model_.class_distances(Z[test])) for f, test in fits])
    codes = np.concatenate([y[test] for _, test in fits])
    wanted = fit_inverse_temperature(margins, codes, np.full(len(codes), 0.5))
    assert result.inverse_temperature == pytest.approx(wanted)
    of_two, of_all = result.panels.inverse_temperatures
    assert of_all == pytest.approx(fit_inverse_temperature(margins[len(y) :], codes[len(y) :]))
    assert of_two < of_all


def test_few_rows_have_their_curves_from_every_repeat():
    result = quick(X[::3], y[::3], folds=2, repeats=3, panel_sizes=[2])
    assert len(result.mu.scores) == len(result.panels.scores) == 6


def test_the_first_repeat_is_handed_over_while_the_others_run():
    seen, shares = [], []

    def run():
        preliminary.set(lambda methods: seen.append((methods, shares[-1])))
        return quick(repeats=2, progress=shares.append)

    result = copy_context().run(run)
    [(methods, share)] = seen
    assert share < 0.5
    for first, whole in zip(methods, result.methods, strict=True):
        np.testing.assert_array_equal(first.confusion, whole.confusion[:3])


@pytest.mark.parametrize("copies", [1, 3])
def test_shuffled_labels_give_chance_despite_selection_and_replicates(copies):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(80), copies)
    settings = {"preprocessing": SelectKBest(k=20), "panel_sizes": [3]}
    scores = []
    for _ in range(6):  # one draw of 80 labels strays from chance by about 0.07
        noise = rng.normal(size=(80, 300))[groups] + 0.01 * rng.normal(size=(len(groups), 300))
        labels = rng.permutation(np.arange(80) % 2)[groups]
        result = quick(noise, labels, groups=groups, **settings)
        scores.append([*result.summary()["mean"], result.panels.scores.mean()])
    np.testing.assert_allclose(np.mean(scores, axis=0), 0.5, atol=0.08)
    assert [note.partition(":")[0] for note in result.notes] == ["No marker is stable"]
    if copies > 1:
        ungrouped = quick(noise, labels, **settings)
        np.testing.assert_array_equal(ungrouped.assignment, result.assignment)
        assert "240 rows count as 80 independent samples" in ungrouped.notes[0]


def test_processes_and_dask_give_the_serial_result():
    settings = {"mus": [0, 0.01], "permutations": 2, "panel_sizes": [2]}
    serial = quick(**settings)
    assert serial.permutation.p_value == pytest.approx(1 / 3)
    np.testing.assert_equal(leaves(quick(n_jobs=2, **settings)), leaves(serial))
    distributed = pytest.importorskip("distributed")
    backends = set()
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as local:
        address = local.scheduler_address
        remote = quick(
            scheduler=address,
            progress=lambda done: backends.add(type(get_active_backend()[0]).__name__),
            **settings,
        )
        # A calibration shares this cluster, since starting one is slow.
        spectra = ol.make_spectra(samples=20, channels=24)
        plan = {"calibration": {"folds": 2, "repeats": 1, "permutations": 2}}
        here, there = (ol.analyze(spectra, "calibrate", plan, scheduler=s) for s in (None, address))
    assert all(there.tables[name].equals(table) for name, table in here.tables.items())
    np.testing.assert_equal(leaves(remote), leaves(serial))
    assert backends == {"LokyBackend"}


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_progress_cancels(n_jobs):
    def cancel(done):
        if done > 0:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        quick(permutations=200, n_jobs=n_jobs, progress=cancel)


def test_gaps_and_small_classes_are_noted():
    rows = np.r_[0:20, 60:80, 140:142]
    gappy = X[rows]
    gappy[0, 0] = np.nan
    result = quick(gappy, y[rows], MatrixLVQ1(epochs=2), mus=[0, 1])
    assert result.folds == 2
    assert all(word in " ".join(result.notes) for word in ["2 folds", "medians", "smallest μ"])
    assert np.isnan(gappy[0, 0])


@pytest.mark.parametrize(
    "bad",
    [
        {"folds": 1},
        {"mus": []},
        {"panel_sizes": [14]},
        {"groups": y},
        {"y": X[:, 0]},
        {"n_jobs": 0},
    ],
)
def test_bad_input(bad):
    with pytest.raises(InputError):
        quick(**bad)


def test_folds_and_permutations_keep_groups_whole():
    groups = np.repeat(np.arange(20), 3)
    for plan in (
        class_folds(groups % 2, groups, 5, 2, 0),
        class_folds(np.arange(60) % 2, groups, 5, 2, 0),
        measured_folds(60, groups, 5, 2, 0),
    ):
        assert len(plan.splits()) == 10
        assert all(set(groups[a]).isdisjoint(groups[b]) for a, b in plan.splits())
    shuffled = permuted(groups % 2, groups, np.random.default_rng(0))
    assert (shuffled != groups % 2).any()
    assert not np.ptp(shuffled.reshape(20, 3), axis=1).any()


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_TIMEOUT_SECONDS", 0.2)
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        quick(scheduler=f"tcp://127.0.0.1:{free_port()}")


def test_a_missing_dask_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="not installed"):
        quick(scheduler="tcp://127.0.0.1:1")
