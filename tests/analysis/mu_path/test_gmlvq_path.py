from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from omegalens.analysis.classify.training import train
from omegalens.analysis.mu_path.path import mu_path, replay
from omegalens.analysis.mu_path.plane import class_plane
from omegalens.analysis.recipe import TrainingSettings
from omegalens.progress import silent
from tests.analysis.mu_path.test_path import clusters, prepared_of


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("form", [{}, {"local": True}, {"rank": 2}, {"diagonal": True}], ids=str)
def test_path_and_replay_show_the_model_that_is_trained(form, gaps):
    prepared = prepared_of(clusters(dimensions=4, classes=3))
    plane = class_plane(prepared)
    if gaps:
        missing = np.random.default_rng(0).random(prepared.X.shape) < 0.05
        prepared = replace(prepared, X=np.where(missing, np.nan, prepared.X))
    path = mu_path(prepared, TrainingSettings(**form), 0, plane=plane, quick=True)
    frames = path.frames
    assert "nearly the same weight" in frames.sentences[-1]
    for t, tolerance in ((0, 1e-9), (2 * len(frames.mu) // 3, 0.05)):
        trained = train(prepared, TrainingSettings(mu=frames.mu[t], **form), 0, silent)
        assert trained.stop_reason.startswith("Training stopped")
        assert_allclose(frames.relevances[t], trained.model.relevances, atol=tolerance)
        last = replay(path, frames.mu[t])
        assert_allclose(last.eigenvalues[-1], trained.model.eigenvalues, atol=1e-9)
        point = plane.origin + plane.basis @ (2, 3)
        distances = trained.model.distances(point[None])[0]
        assert_allclose(last.forms[-1] @ (4, 6, 9, 2, 3, 1), distances)


def test_a_diagonal_path_stays_in_the_minimum_of_the_trained_model():
    prepared = prepared_of(clusters(dimensions=4, classes=3, overlap=0.9))
    frames = mu_path(
        prepared, TrainingSettings(diagonal=True), 0, plane=class_plane(prepared)
    ).frames
    for t in (8, 16, 24):
        trained = train(prepared, TrainingSettings(mu=frames.mu[t], diagonal=True), 0, silent)
        assert_allclose(frames.relevances[t], trained.model.relevances, atol=1e-9)
