"""Every layout gives its data back. `LAYOUT_SEEDS` sets how many files of each are tried."""

import os
from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from omegalens import InputError, read
from omegalens.io.file import File
from tests.io.layouts import DOUBTFUL, LAYOUTS, curves_beside_an_even_column, text_of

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


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("layout", DOUBTFUL)
def test_a_doubtful_layout_is_read_rightly_or_an_answer_leads_there(layout):
    for seed in SEEDS:
        case = layout(seed)
        file = File("data.csv", text_of(case.rows, seed).encode())
        readings = [data := read(file)]
        for question in data.questions:
            for value in question.answers.values():
                with suppress(InputError):
                    readings.append(read(file, **{question.option: value}))
        # A column that counts the rows is a question of its own, and no feature until then.
        wanted = [case.X, *([case.X[:, 1:]] if layout is curves_beside_an_even_column else [])]
        assert any(np.array_equal(each.X, X) for each in readings for X in wanted), seed
