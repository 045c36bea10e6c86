import numpy as np
import pytest

from omegalens.axis import axis_gaps
from omegalens.posterior.bands import (
    covered,
    find_bands,
    recurring,
    single_features,
    smoothed,
)

NO_GAPS = np.zeros(199, dtype=bool)


def peak(centre, width, height=1.0):
    return height * np.exp(-0.5 * ((np.arange(200) - centre) / width) ** 2)


def test_bands_are_full_widths_at_half_height_with_the_highest_first():
    scores = peak(40, 3, 0.5) + peak(150, 5)  # half widths: 1.177 × 3 and 1.177 × 5
    before = scores.copy()
    assert find_bands(scores, NO_GAPS, 5).tolist() == [[145, 156], [37, 44]]
    assert find_bands(scores, NO_GAPS, 1).tolist() == [[145, 156]]
    np.testing.assert_array_equal(scores, before)


def test_smoothing_merges_close_peaks():
    scores = peak(96, 1) + peak(104, 1)
    assert len(find_bands(scores, NO_GAPS, 5)) == 2
    ((first, stop),) = find_bands(smoothed(scores, NO_GAPS, 4), NO_GAPS, 5)
    assert first < 96 < 104 < stop


def test_an_edge_can_be_a_band_and_a_flat_score_has_none():
    assert find_bands(peak(199, 3), NO_GAPS, 5).tolist() == [[196, 200]]
    for level in (0.0, 0.1):
        gaps = np.arange(199) == 2
        assert find_bands(smoothed(np.full(200, level), gaps, 2), gaps, 5).shape == (0, 2)


@pytest.mark.parametrize("seed", range(20))
def test_bands_are_disjoint_cross_no_gap_and_mirror_with_the_axis(seed):
    rng = np.random.default_rng(seed)
    scores, gaps = rng.random(200) ** 3, rng.random(199) < 0.05
    bands = find_bands(smoothed(scores, gaps, seed % 4), gaps, 12)
    assert covered(bands, 200).sum() == np.diff(bands).sum() > 0
    assert not any(gaps[first : stop - 1].any() for first, stop in bands)
    mirrored = find_bands(smoothed(scores[::-1], gaps[::-1], seed % 4), gaps[::-1], 12)
    np.testing.assert_array_equal(200 - mirrored[:, ::-1], bands)


def test_a_jump_is_a_gap_but_an_uneven_axis_has_none():
    uneven = 1e7 / np.linspace(400, 2500, 100)
    assert not axis_gaps(uneven).any()
    assert np.flatnonzero(axis_gaps(np.delete(uneven, range(60, 66)))).tolist() == [59]


def test_single_features_leave_out_zeros():
    assert single_features(np.array([0.2, 0.0, 0.7]), 3).tolist() == [[2, 3], [0, 1]]


def test_a_band_recurs_where_half_of_the_narrower_one_is_shared():
    bands = np.array([[0, 10], [20, 30], [40, 41]])
    assert recurring(bands, np.array([[5, 24], [40, 50]])).tolist() == [True, False, True]
    assert not recurring(bands, np.empty((0, 2), dtype=int)).any()
