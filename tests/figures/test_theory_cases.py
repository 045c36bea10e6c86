import numpy as np

from omegalens.figures.scenes.theory import misprint
from omegalens.figures.scenes.theory_cases import rule_variants, spectra_case
from tests.lessons.scenes import numbers


def test_only_the_mended_rule_reaches_the_stationary_matrix():
    errors = rule_variants(np.array([1.0, 2, 4]), np.array([0.1]))
    assert list(errors) == ["+ημ", "−μ, as printed", "+μ"]
    assert all(np.isfinite(error).all() for error in errors.values())
    assert errors["+ημ"][0, -1] < 1e-3
    assert errors["−μ, as printed"][0, -100:].mean() > 0.2
    assert errors["+μ"][0, -100:].mean() > 0.2


def test_strength_zero_keeps_the_predictions_with_a_smaller_norm():
    case = spectra_case()
    assert np.isfinite(case.coefficients).all()
    assert np.isfinite(case.sensitivities).all()
    given, shortest = case.coefficients[:2]
    centred = case.data.X - case.data.X.mean(axis=0)
    np.testing.assert_allclose(centred @ shortest, centred @ given, atol=1e-9)
    assert shortest @ shortest < given @ given / 2


def test_each_readout_of_the_misprint_is_the_end_of_its_curve():
    scene = misprint(np.array([1.0, 2, 4]))
    for mark, readout in zip(scene["panels"][0]["marks"], scene["readouts"], strict=True):
        ends = numbers(mark["y"])[:, -1]
        said = [float(value.replace("breaks down", "nan")) for value in readout["values"]]
        np.testing.assert_allclose(said, ends, atol=6e-4)
