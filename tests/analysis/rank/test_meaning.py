"""Whether the bands are special, what they mark, and why the sensitivity differs."""

from dataclasses import replace

import numpy as np
import pytest

import omegalens as ol
from omegalens.analysis.rank.best_bands import BANDED
from omegalens.analysis.rank.sensitivity_ranks import RANKED
from omegalens.posterior.bands import covered, placed_at_random
from omegalens.present.sensitivity import disagreement
from tests.analyses import analysis_of

AXIS = np.linspace(1000, 2000, 60)
QUICK = {"regularization__strength": 0.01, "mapping__source": "pls"}


def peak(at):
    return np.exp(-(((AXIS - at) / 15) ** 2))


def measured(shape, seed):
    random = np.random.default_rng(seed)
    amount = random.normal(size=60)
    X = np.outer(amount, shape) + 0.02 * random.normal(size=(60, 60))
    return ol.Dataset(X, y=amount + 0.2 * random.normal(size=60), axis=AXIS)


@pytest.mark.parametrize("seed", range(2))
def test_one_peak_is_needed_and_a_signal_along_the_axis_is_not(seed):
    shapes = (AXIS[20] == AXIS, np.sin(AXIS / 40))
    alone, spread = (analysis_of(measured(s, seed), **QUICK)[BANDED].small for s in shapes)
    assert " needed: the discarded channels give " in alone.verdict
    assert min(alone.rivals.values()) > 3 * alone.score
    assert ", but so would others: " in spread.verdict
    for name, score in spread.rivals.items():
        assert f"{name} give {score:.3g}" in spread.verdict
        assert spread.table()[f"held-out RMSE, {name}"][0] == score


def test_nothing_is_compared_without_held_out_rows():
    small = analysis_of(measured(peak(1300), 0), preparation__held_out=0, **QUICK)[BANDED].small
    assert not small.rivals


def test_random_bands_keep_their_widths_and_reach_every_channel():
    random, bands = np.random.default_rng(0), np.array([[0, 3], [5, 6], [8, 12]])
    draws = [placed_at_random(bands, 15, random) for _ in range(100)]
    assert all(sorted(np.diff(each)[:, 0]) == [1, 3, 4] for each in draws)
    assert {covered(each, 15).sum() for each in draws} == {8}
    assert covered(np.vstack(draws), 15).all()


def test_each_band_names_its_class_and_direction_whatever_the_offsets():
    random, codes = np.random.default_rng(0), np.arange(90) % 3
    X = np.array([peak(1200), -peak(1500), peak(1800)])[codes] + 0.1 * random.normal(size=(90, 60))
    data = ol.Dataset(X + 3 * random.normal(size=(90, 1)), y=np.array([*"abc"])[codes], axis=AXIS)
    table = analysis_of(data, **QUICK)[BANDED].table()
    for at, mark in ((1200, "higher in a"), (1500, "lower in b"), (1800, "higher in c")):
        assert set(table["marks"][abs(table["peak"] - at) < 20]) == {mark}


def test_a_line_explains_the_sensitivity_only_where_it_disagrees():
    analysis = analysis_of(measured(peak(1300), 0), **QUICK).computed(BANDED)
    ranked, banded = analysis[RANKED], analysis[BANDED]
    inside, outside = (np.arange(60.0) == at for at in (banded.bands[0, 0], 59))
    assert disagreement(replace(ranked, sensitivities=inside), banded) is None
    line = disagreement(replace(ranked, sensitivities=outside), banded)
    assert line.startswith("The sensitivity is highest at 2000, not for the first band")
