import numpy as np
import pytest
from numpy.testing import assert_allclose

from omegalens.lvq.lvq1.dispatch import InLanes, OneByOne


@pytest.mark.parametrize("metrics", [1, 4])
@pytest.mark.parametrize("dimensions", [1, 2, 5])
def test_lanes_take_the_same_steps_as_single_models(metrics, dimensions):
    rng = np.random.default_rng(0)
    labels, codes = np.array([0, 0, 1, 2]), rng.integers(0, 3, 60)
    homes, Z = rng.normal(size=(4, dimensions)), rng.normal(size=(60, dimensions))
    Z[7] *= 30  # shortens a step, as the short leash holds prototypes back
    mu, eta = np.linspace(0, 1, 19), np.linspace(0.05, 0.01, 19)
    lanes = InLanes(homes, labels, metrics, mu, eta)
    singles = OneByOne(homes, labels, metrics, "lambda", mu, eta)
    for group in (lanes, singles):
        group.learn(Z, codes, np.arange(240) % 60, np.linspace(1, 0.1, 240), 0.05, 0.2)
    for actual, expected in zip(lanes.state(), singles.state(), strict=True):
        assert_allclose(actual, expected, atol=1e-9)
