from dataclasses import fields, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.mu_path.path import MU_PATH, coarse_path, quick_path, replay
from omegalens.analysis.mu_path.plane import class_plane, feature_plane
from omegalens.analysis.prepare.preparation import prepare
from omegalens.analysis.recipe import PreparationSettings, TrainingSettings
from omegalens.errors import InputError
from omegalens.lvq.lvq1.estimator import schedule_of
from omegalens.posterior.shrinkage import Shrinkage
from omegalens.synthetic import clusters
from tests.analyses import analysis_of, changed

WIDE = clusters(samples_per_class=8, noise_features=28)


def prepared_of(data, held_out=0.25):
    return prepare(data, PreparationSettings(scaling="none", held_out=held_out), 0)


def path_of(data, postprocessing="nothing", **settings):
    prepared = prepared_of(data)
    plane = class_plane(prepared)
    return quick_path(
        prepared,
        TrainingSettings(algorithm="lvq1", **settings),
        3,
        plane=plane,
        postprocessing=postprocessing,
    )


def fitted(path, t):
    X, y = path.prepared.X_train, path.target.codes[path.prepared.train]
    settings = replace(path.settings, mu=path.frames.mu[t])
    return estimator_for(settings, path.seed).fit(X, y), X, y


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (clusters(overlap=0.7), {}),
        (clusters(classes=3, dimensions=4), {"local": True, "prototypes_per_class": 2}),
        (clusters(dimensions=3), {"update": "omega"}),
        (clusters(), {"update": "symmetric"}),
        (WIDE, {}),
        (WIDE, {"null_space": "keep"}),
    ],
)
def test_frames_and_replays_describe_the_estimators_models(data, settings):
    path = path_of(data, epochs=8, **settings)
    frames, prepared, plane = path.frames, path.prepared, path.plane
    r = frames.eigenvalues.shape[2]
    for t in (0, 20, -1):
        model, X, y = fitted(path, t)
        theory = model.stationarity(X, y)
        assert_allclose(frames.eigenvalues[t], model.eigenvalues_[:, :r], atol=1e-8)
        assert_allclose(frames.relevances[t], model.relevances_, atol=1e-8)
        assert_allclose(frames.theory[t], theory.predicted_eigenvalues[:, :r], atol=1e-7)
        assert_allclose(frames.kappa[t], theory.kappa, atol=1e-7)
        assert_allclose(frames.lowest_c[t], theory.c_eigenvalues[:, 0], atol=1e-7)
        assert_allclose(frames.distance[t], theory.distance, atol=1e-6)
        assert_allclose(frames.prototypes[t], plane.coordinates(model.prototypes_), atol=1e-8)
        assert frames.training_accuracy[t] == model.score(X, y)
        held_out = prepared.X[prepared.test], path.target.codes[prepared.test]
        assert frames.held_out_accuracy[t] == model.score(*held_out)
        a, b = 1.5, -2.0
        distances = model.model_.distances((plane.origin + plane.basis @ (a, b))[None])[0]
        assert_allclose(frames.forms[t] @ (a * a, a * b, b * b, a, b, 1), distances, atol=1e-7)

        snapshots = replay(path, frames.mu[t])
        steps = np.round(snapshots.epochs * path.trainer.steps_per_epoch).astype(int).tolist()
        states = schedule_of(model, X, y)[1].run(frames.mu[[t]], steps)
        assert_allclose(snapshots.eigenvalues, [s.eigenvalues[0] for s in states], atol=1e-8)
        assert_allclose(snapshots.theory[0], frames.theory[t], atol=1e-7)
        assert snapshots.sentences[-1] == frames.sentences[t]
        for name in (field.name for field in fields(frames) if field.name != "sentences"):
            assert_allclose(getattr(snapshots, name)[-1], getattr(frames, name)[t], atol=1e-6)
    assert max(map(len, frames.sentences + snapshots.sentences)) <= 175


@pytest.mark.parametrize("local", [False, True])
def test_the_path_runs_from_collapse_through_mahalanobis_to_euclid(local):
    path = path_of(clusters(), local=local)
    frames = path.frames
    assert len(frames.mu) == 48
    assert frames.mu[0] == 0
    assert (np.diff(frames.mu) > 0).all()
    # Local metrics have a μ or two at which a sample keeps changing sides.
    assert frames.distance.max() < (0.05 if local else 0.02)
    assert np.median(frames.distance) < 0.002
    assert frames.eigenvalues[1, :, 0].min() > 0.98
    assert frames.eigenvalues[-1, :, 0].max() < 0.52
    assert "separates the classes:" in frames.sentences[0]
    assert "Euclidean" in frames.sentences[-1]
    for m, point in enumerate(path.mahalanobis):
        t = frames.mu.tolist().index(point)
        assert abs(frames.kappa[t, m]) < 0.01 * frames.lowest_c[t, m]
        assert "Mahalanobis" in frames.sentences[t]


def test_mixed_clusters_have_no_mahalanobis_point():
    path = path_of(clusters(label_noise=0.5, overlap=1.0, clusters_per_class=3))
    assert (path.frames.lowest_c < 0).any()
    assert np.isnan(path.mahalanobis).all()


def test_a_quiet_feature_that_says_nothing_attracts_the_metric():
    data = clusters(noise_features=1)
    path = path_of(replace(data, X=data.X * (1, 1, 0.01)))
    assert "merely has little variance" in path.frames.sentences[0]


def test_short_training_is_named_as_the_cause():
    assert "too short" in path_of(clusters(samples_per_class=10), epochs=1).frames.sentences[0]


def test_the_rank_one_cut_keeps_the_leading_direction():
    path = path_of(clusters(classes=5, elongation=1.5), "rank-one")
    leading = fitted(path, -1)[0].omega_[0, :, 0]
    assert_allclose(path.frames.relevances[-1, 0], leading**2 / (leading @ leading), atol=1e-8)
    assert_allclose(path.frames.eigenvalues[..., 0], 1)
    uncut = path_of(clusters(classes=5, elongation=1.5)).frames
    assert path.frames.training_accuracy[-1] < uncut.training_accuracy[-1]
    assert_array_equal(path.frames.held_out_as_trained, uncut.held_out_accuracy)


def test_regularization_brings_a_drifted_metric_back():
    path = path_of(WIDE, "regularized", null_space="keep")
    model, X, _ = fitted(path, 10)
    omega = Shrinkage(X, model.omega_[0]).omega_at(0.0)
    assert_allclose(path.frames.on_data_as_trained[10], np.sum(omega**2), rtol=1e-6)
    assert_allclose(path.frames.relevances[10, 0], np.sum(omega**2, 1) / np.sum(omega**2), 1e-5)
    assert_allclose(path.frames.on_data, 1)
    assert "no data" in path_of(WIDE, null_space="keep").frames.sentences[0]


def test_one_feature_and_nothing_held_out():
    data = clusters()
    prepared = prepared_of(replace(data, X=data.X[:, :1], feature_names=("x",)), held_out=0.0)
    path = quick_path(
        prepared, TrainingSettings(algorithm="lvq1", epochs=2), 0, plane=class_plane(prepared)
    )
    assert_allclose(path.frames.eigenvalues, 1)
    assert np.isnan(path.frames.held_out_accuracy).all()


@pytest.mark.parametrize("algorithm", ["lvq1", "gmlvq"])
def test_a_class_without_training_rows_keeps_the_others_codes(algorithm):
    prepared = prepared_of(clusters(classes=3, overlap=0.1))
    prepared = replace(prepared, train=prepared.train[prepared.target.codes[prepared.train] > 0])
    settings = TrainingSettings(algorithm=algorithm, local=True)
    path = coarse_path(prepared, settings, 0, plane=feature_plane(prepared))
    assert path.trainer.labels.tolist() == [1, 2]
    assert path.frames.training_accuracy.min() > 0.9
    assert replay(path, 0.1).training_accuracy[-1] > 0.9


def test_planes_are_orthonormal_and_show_the_classes():
    prepared = prepared_of(clusters(classes=3, noise_features=5))
    plane = class_plane(prepared)
    assert_allclose(plane.basis.T @ plane.basis, np.eye(2), atol=1e-12)
    mean = prepared.X_train[prepared.target.codes[prepared.train] == 1].mean(axis=0)
    assert_allclose(plane.origin + plane.basis @ plane.coordinates(mean), mean, atol=1e-10)
    assert_array_equal(feature_plane(prepared).coordinates(prepared.X), prepared.X[:, :2])
    assert class_plane(prepared_of(clusters())).description == ""


def test_the_stage_ignores_mu_alone():
    analysis = analysis_of(clusters(), training__epochs=2).computed(MU_PATH)
    assert changed(analysis, training__mu=1.0).is_fresh(MU_PATH)
    assert not changed(analysis, training__local=True).is_fresh(MU_PATH)


def test_bad_settings_are_refused():
    with pytest.raises(InputError, match="postprocessing"):
        path_of(clusters(), "later")
    with pytest.raises(InputError, match="mu is -1"):
        replay(path_of(clusters(), epochs=1), -1)
