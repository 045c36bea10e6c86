import numpy as np
import pytest
from numpy.testing import assert_allclose

from omegalens.lvq.lvq1.batch import ModelBatch
from omegalens.lvq.lvq1.dispatch import Trainer


@pytest.mark.parametrize("update", ["lambda", "omega", "symmetric"])
@pytest.mark.parametrize("metrics", [1, 4])
@pytest.mark.parametrize("dimensions", [1, 2, 5])
def test_simd_lanes_take_the_same_steps_as_single_models(metrics, dimensions, update):
    rng = np.random.default_rng(0)
    labels, codes = np.array([0, 0, 1, 2]), rng.integers(0, 3, 60)
    prototypes, Z = rng.normal(size=(4, dimensions)), rng.normal(size=(60, dimensions))
    Z[7] *= 30  # shortens a step, as the small max_drift holds prototypes back
    mu, eta = np.linspace(0, 1, 19), np.linspace(0.05, 0.01, 19)
    euclidean = np.tile(np.eye(dimensions) / dimensions, (1, metrics, 1, 1))
    start = ModelBatch(*np.zeros((3, 1)), labels, prototypes[None], euclidean)
    simd, serial = (Trainer(start, update, mu, eta, simd=each) for each in (True, False))
    if update == "omega":  # some models start from an Ω that cannot be inverted without pivoting
        serial._metrics[::2] = serial._metrics[::2, :, ::-1]
        simd._metrics[..., ::2] = simd._metrics[:, :, ::-1, :, ::2]
    for trainer in (simd, serial):
        trainer.train(Z, codes, np.arange(240) % 60, np.linspace(1, 0.1, 240), 0.05, 0.2)
    for actual, expected in zip(simd.state(), serial.state(), strict=True):
        assert_allclose(actual, expected, atol=1e-9)
