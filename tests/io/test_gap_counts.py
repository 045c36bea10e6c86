import numpy as np
import pytest

from omegalens import read
from omegalens.io.file import File


@pytest.mark.parametrize("rows", [1000, 40_000], ids=["short", "long enough for the fast way"])
@pytest.mark.parametrize("mark", ["<LOD", "NA", "NaN"])
def test_each_kind_of_gap_has_its_own_count(rows, mark):
    cells = np.random.default_rng(0).normal(size=(rows, 3)).astype(str)
    cells[200:852, 1], cells[900:917, 2] = "", mark
    text = "a,b,c\n" + "\n".join(map(",".join, cells))
    assert read(File("t.csv", text.encode())).notes == (
        f'Found 669 missing values in "b", "c": 652 empty, 17 written as "{mark}".',
    )


def test_an_empty_cell_of_encoded_text_counts_once():
    data = read(File("t.csv", b"a,c\n1.5,x\nNA,y\n2.5,\n3.5,z\n"), encode="c")
    assert 'Found 2 missing values in "a", "c": 1 empty, 1 written as "NA".' in data.notes
