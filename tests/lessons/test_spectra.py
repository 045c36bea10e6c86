"""Each answer on regularization holds for the numbers that are drawn, whatever the seed."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from omegalens import synthetic
from omegalens.lessons.spectra import spectra_scene
from tests.lessons.scenes import numbers, readout

pytestmark = pytest.mark.parametrize("seed", range(5))


def predictions(coefficients, seed):
    """From the generator's own spectra, with the concentrations that they should meet."""
    data = synthetic.spectra(samples=80, channels=120, noise=0.02, seed=seed)
    return coefficients @ (data.X - data.X[:40].mean(axis=0)).T + data.y[:40].mean(), data.y


def test_very_different_coefficients_predict_the_same_for_the_training_spectra(seed):
    scene = spectra_scene("same-fit", seed)
    coefficients = numbers(scene["panels"][0]["marks"][0]["y"])
    predicted, y = predictions(coefficients, seed)
    assert np.corrcoef(coefficients[0], coefficients[-1])[0, 1] < 0.3
    assert np.abs(predicted - y)[:, :40].max() < 1e-5
    assert_allclose(numbers(scene["panels"][1]["marks"][2]["y"]), predicted[:, 40:], atol=1e-5)
    errors = np.sqrt(np.mean((predicted - y)[:, 40:] ** 2, axis=1))
    assert_allclose(np.array(readout(scene, "Held-out RMSE"), float), errors, atol=6e-4)
    assert errors[-1] > errors[20] > 2 * errors[0]


def test_regularizing_brings_the_fits_together_and_too_much_costs_accuracy(seed):
    scene = spectra_scene("together", seed)
    fits = np.stack([numbers(mark["y"]) for mark in scene["panels"][0]["marks"]], axis=1)
    assert scene["slider"]["labels"][:2] == ["off", "0"]
    alike = [np.corrcoef(frame).min() for frame in fits]
    assert alike[0] < 0.3 < alike[1] < alike[scene["slider"]["landmarks"][0]["index"]]
    assert alike[25] > 0.99
    predicted, _ = predictions(fits, seed)
    assert_allclose(predicted[1, :, :40], predicted[0, :, :40], atol=1e-5)
    errors = np.array(readout(scene, "Held-out RMSE"), float)
    assert errors[1] < errors[0] < errors[-1]


def test_the_planted_bands_are_found_by_sensitivity_and_not_by_size(seed):
    scene = spectra_scene("importance", seed)
    centres, widths = np.transpose(synthetic.PLANTED_BANDS)
    found = []
    for panel, shown in zip(scene["panels"], scene["readouts"], strict=True):
        _, curve, marked = panel["marks"]
        top = numbers(curve["x"])[np.argsort(-numbers(curve["y"]))]
        assert_allclose(numbers(marked["x"]), top[:12])
        found.append(np.abs(top[:12, None] - centres) <= 2 * widths)
        assert shown["values"][7] == f"{found[-1][:8].sum()} of 8"
    by_size, by_sensitivity = found
    assert by_size[:8].sum() <= 4
    assert by_sensitivity[:8].sum() >= 7
    assert by_sensitivity.any(axis=0).all()
