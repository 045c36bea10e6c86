"""Every layout gives its data back. `LAYOUT_SEEDS` sets how many files of each are tried."""

import os

import pytest
from numpy.testing import assert_allclose, assert_array_equal

from omegalens import read
from omegalens.io.file import File
from tests.io.layouts import LAYOUTS, text_of

SEEDS = range(int(os.environ.get("LAYOUT_SEEDS", "20")))


def check(layout, seed):
    case = layout(seed)
    file = File("data.csv", text_of(case.rows, seed).encode())
    data = read(file, target=case.target)
    assert_allclose(data.X, case.X, rtol=1e-9, err_msg=f"seed {seed}")
    assert_array_equal(data.axis, case.axis, err_msg=f"seed {seed}")
    assert case.y is None or data.y.tolist() == case.y, seed
    assert case.names is None or list(data.feature_names) == case.names, seed
    for question in data.questions:
        taken = next(iter(question.answers.values()))
        confirmed = read(file, target=case.target, **{question.option: taken})
        assert confirmed.content_digest == data.content_digest, seed
        assert question.option not in [each.option for each in confirmed.questions], seed
    return data


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_gives_its_data_back(layout):
    for seed in SEEDS:
        check(layout, seed)
