"""The path on a visitor's own data, whose every frame must be the model that a release keeps."""

import json
import re
import tracemalloc
from dataclasses import fields, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer

from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.mu_path import path as paths
from omegalens.analysis.mu_path.gmlvq_trainer import GmlvqTrainer
from omegalens.analysis.mu_path.path import COARSE_PATH, MU_PATH, REPLAYED
from omegalens.dataset import Dataset
from omegalens.figures.scenes.mu import playground_scene, training_scene
from omegalens.lvq.theory import effective_rank
from omegalens.synthetic import clusters
from tests.analyses import analysis_of, changed


def table(X, y):
    return Dataset(X, tuple(f"x{j}" for j in range(X.shape[1])), y=np.array(list("abc"))[y])


def with_gaps(data):
    missing = np.random.default_rng(0).random(data.X.shape) < 0.05
    return replace(data, X=np.where(missing, np.nan, data.X))


OVERLAPPING = clusters(classes=3, overlap=0.8, noise_features=3)
CANCER = table(*load_breast_cancer(return_X_y=True))
DATA = {
    "overlapping": OVERLAPPING,
    "cancer": CANCER,
    "gaps": with_gaps(OVERLAPPING),
    "wide": clusters(classes=3, samples_per_class=10, noise_features=40),
}
FORMS = [
    {},
    {"local": True},
    {"diagonal": True},
    {"rank": 2},
    {"balanced": True, "prototypes_per_class": 2, "null_space": "keep"},
    {"algorithm": "lvq1"},
    {"algorithm": "lvq1", "local": True, "balanced": True},
]


@pytest.fixture
def few_places(monkeypatch):
    """Four coarse places and seven refined ones, whatever they cost, and the automatic μ."""
    monkeypatch.setattr(paths, "_STRIDES", (16, 8))
    monkeypatch.setattr(paths, "_COARSE_SECONDS", 0.0)


def assert_every_frame_is_kept(analysis, stage=MU_PATH):
    analysis = analysis.computed(stage)
    path = analysis[stage]
    frames, plane, r = path.frames, path.plane, path.frames.eigenvalues.shape[2]
    in_browser = json.loads(json.dumps(training_scene(path, frames, 0)))
    for t, mu in enumerate(in_browser["slider"]["values"]):
        assert float(in_browser["slider"]["labels"][t]) == mu
        trained = changed(analysis, training__mu=mu)[TRAINED]
        model = trained.model
        assert frames.training_accuracy[t] == trained.accuracy.training
        assert frames.held_out_accuracy[t] == trained.accuracy.held_out
        assert_allclose(frames.eigenvalues[t], model.eigenvalues[:, :r], atol=1e-11)
        assert_allclose(frames.relevances[t], model.relevances, atol=1e-11)
        assert_allclose(frames.prototypes[t], plane.coordinates(model.prototypes), atol=1e-11)
        predicted = trained.stationarity.predicted_eigenvalues[:, :r]
        assert_allclose(frames.theory[t], predicted, atol=1e-6)
        distances = model.distances((plane.origin + plane.basis @ (2, 3))[None])[0]
        assert_allclose(frames.forms[t] @ (4, 6, 9, 2, 3, 1), distances, atol=1e-9)
        assert_sentence_is_true(frames.sentences[t], trained)
    return analysis


def assert_sentence_is_true(sentence, trained):
    eigenvalues = trained.model.eigenvalues
    if right := re.search(r"([\d.]+%) of the training", sentence):
        assert right[1] == f"{trained.accuracy.training:.1%}"
    if spread := re.search(r"weight over ([\d.]+) of", sentence):
        assert spread[1] == f"{effective_rank(eigenvalues).mean():.2f}"
    if "Λ has collapsed" in sentence:
        assert eigenvalues[:, 0].min() >= 0.999
    if "as the theory predicts" in sentence:
        assert trained.stationarity.distance <= 0.05
    assert len(sentence) <= 175


@pytest.mark.parametrize("form", FORMS, ids=str)
@pytest.mark.parametrize("name", DATA)
def test_every_frame_is_the_model_that_is_kept(few_places, name, form):
    analysis = analysis_of(DATA[name], training=form, preparation__gaps="keep")
    analysis = assert_every_frame_is_kept(analysis)
    frames = analysis[MU_PATH].frames
    snapshots = changed(analysis, training__mu=frames.mu[2])[REPLAYED]
    assert snapshots.sentences[-1] == frames.sentences[2]
    assert_allclose(snapshots.eigenvalues[-1], frames.eigenvalues[2], atol=1e-11)


@pytest.mark.parametrize("algorithm", ["gmlvq", "lvq1"])
def test_so_is_every_frame_of_a_full_path(algorithm):
    analysis = analysis_of(OVERLAPPING, training={"algorithm": algorithm, "local": True})
    assert len(assert_every_frame_is_kept(analysis)[MU_PATH].frames.mu) >= 49


def test_so_is_every_frame_on_data_large_enough_for_float32(few_places):
    data = clusters(classes=3, overlap=0.8, noise_features=78, samples_per_class=200)
    assert_every_frame_is_kept(analysis_of(data), COARSE_PATH)


def test_refining_keeps_the_coarse_frames_in_their_places(few_places, monkeypatch):
    analysis = analysis_of(OVERLAPPING).computed(COARSE_PATH)
    trained, train = [], GmlvqTrainer.frames
    monkeypatch.setattr(GmlvqTrainer, "frames", lambda *a: trained.extend(a[1]) or train(*a))
    coarse, fine = analysis[COARSE_PATH].frames, analysis[MU_PATH].frames
    kept = np.isin(fine.mu, coarse.mu)
    assert len(trained) == 3
    assert trained == fine.mu[~kept].tolist()
    for field in fields(coarse):
        assert_array_equal(np.asarray(getattr(fine, field.name))[kept], getattr(coarse, field.name))


def test_larger_data_gets_fewer_places_at_first_and_evenly_spaced_ones_in_the_end():
    small = analysis_of(clusters())[COARSE_PATH]
    large = analysis_of(clusters(samples_per_class=300, noise_features=100))[COARSE_PATH]
    assert 4 <= len(large.frames.mu) < len(small.frames.mu)
    assert len(large.pending) > 0
    places = np.setdiff1d(np.union1d(large.frames.mu, large.pending), large.trainer.automatic_mu)
    ratios = np.diff(np.log(places[1:]))
    assert_allclose(ratios, ratios.mean(), atol=0.02)


def test_the_sentence_names_the_early_stop_where_there_is_one(few_places):
    frames = analysis_of(CANCER)[COARSE_PATH].frames
    assert (
        f"stops early against overfitting (iteration {frames.epochs[0]:.0f})" in frames.sentences[0]
    )
    assert "stops early" not in str(frames.sentences[1:])
    assert "nearly the same weight" in frames.sentences[-1]
    assert (
        "stops early"
        not in analysis_of(CANCER, training__epochs=3)[COARSE_PATH].frames.sentences[0]
    )


def test_a_typed_mu_gets_a_place_of_its_own(few_places):
    analysis = analysis_of(OVERLAPPING, training__mu=0.0123456).computed(REPLAYED)
    slider = training_scene(analysis[COARSE_PATH], analysis[REPLAYED], 0)["slider"]
    assert slider["values"][slider["index"]] == 0.0123456
    assert slider["values"] == sorted([*analysis[COARSE_PATH].frames.mu, 0.0123456])


def test_gmlvq_is_not_judged_by_the_theory(few_places):
    analysis = analysis_of(CANCER).computed(REPLAYED)
    scene = playground_scene(analysis[COARSE_PATH], analysis[REPLAYED])
    assert "theory" not in str([scene["readouts"], scene["sentences"]])


def test_a_wide_diagonal_path_builds_no_square_matrix(few_places):
    X, y = np.random.default_rng(0).normal(size=(30, 4000)), np.arange(30) % 2
    X[:, 7] = 1.0
    analysis = analysis_of(table(X, y), training={"diagonal": True, "epochs": 5})
    tracemalloc.start()
    try:
        analysis = analysis.computed(REPLAYED)
        playground_scene(analysis[MU_PATH], analysis[REPLAYED])
        assert tracemalloc.get_traced_memory()[1] < 4000**2 * 8 / 4
    finally:
        tracemalloc.stop()
