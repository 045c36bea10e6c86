import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.formats.jcamp import read_jcamp
from omegalens.io.options import Ambiguous, ReadOptions
from tests.io.formats.writers import jcamp, jcamp_table, read_bytes

FORMS = ("AFFN", "PAC", "SQZ", "SQZDUP", "DIF", "DIFDUP")
PAIRS = "XYPOINTS=(XY..XY)"


def linked(*blocks):
    return b"##TITLE=all\n##JCAMP-DX=5\n##BLOCKS=%d\n%b##END=" % (len(blocks), b"".join(blocks))


@pytest.mark.parametrize(
    ("table", "values"),
    [
        ("1 1 2 3 3 2 1 0 -1 -2 -3", [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]),
        ("1+1+2+3+3+2+1+0-1-2-3", [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]),
        ("1ABCCBA@abc", [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]),
        ("1AJT%jX\n10c", [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]),
        ("1AJ\n2BU\n5C", [1, 2, 2, 2, 3]),
        ("1 1.5E+02 2e-1 3E2 $$ remark", [150, 0.2, 300]),
        ("1E5E6\n3e1", [55, 56, -51]),
        ("1,4,5,6", [4, 5, 6]),
        ("1,0 4,5 5,5\n3,0 -6,5", [4.5, 5.5, -6.5]),
        ("1 4 ? 6", [4, np.nan, 6]),
    ],
)
def test_known_tables(table, values):
    np.testing.assert_array_equal(read_bytes(jcamp(table, len(values))).X, [values])


@settings(max_examples=100)
@given(
    runs=st.lists(st.tuples(st.integers(-(10**9), 10**9), st.integers(1, 14)), min_size=1),
    summed=st.booleans(),
    form=st.sampled_from(FORMS),
    per_line=st.integers(1, 30),
    line_end=st.sampled_from([b"\n", b"\r\n", b"\r"]),
)
def test_round_trip(runs, summed, form, per_line, line_end):
    values = [value for value, times in runs for _ in range(times)]
    values = np.cumsum(values).tolist() if summed else values
    content = jcamp(jcamp_table(values, form, per_line), len(values), YFACTOR=0.25)
    data = read_bytes(content.replace(b"\n", line_end))
    np.testing.assert_array_equal(data.X, [np.array(values) / 4])
    np.testing.assert_allclose(data.axis, np.arange(len(values)) + 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_spellings_and_encodings(encoding):
    text = (
        "##Title=Öl\n##jcamp_dx=5\n##x units=Nanometers\n##Y_UNITS=ABSORBANCE\n##First-X=700,5\n"
        "##last x=\n500,5\n##N Points=3\n##x/factor=0,5\n##xy data=(x++(y..y))\n1401 1 2 3\n##end="
    )
    data = read_bytes(text.encode(encoding), "oil.jdx")
    assert data.axis.tolist() == [700.5, 600.5, 500.5]
    assert (data.axis_unit, data.value_unit, *data.sample_ids) == ("nm", "absorbance", "oil")


@pytest.mark.parametrize("table", ["1,10 2.5,20;4, 30", "1,0, 10,0\n2,5, 20,0\n4,0, 30,0"])
def test_pairs(table):
    data = read_bytes(jcamp(table, 3, form=PAIRS, LASTX=4, YFACTOR=2))
    assert (data.axis.tolist(), data.X.tolist(), data.notes) == ([1, 2.5, 4], [[20, 40, 60]], ())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (jcamp("1 1 2 3", 4), "NPOINTS is 4, but the table holds 3"),
        (jcamp("1AJJ\n3DJ", 4), "check value of line 9 is 4, but the line before ends in 3"),
        (jcamp("4 4 5 6\n1 1 2 3", 6), "starts at X = 4"),
        (jcamp("1 1 2 35", 3)[:-9], "cut off"),
        (jcamp("1 1 2.5.1", 3), "does not belong"),
        (jcamp("1JJ", 2), "follows no value"),
        (jcamp("1As99999999999", 5), "beyond the NPOINTS"),
        (jcamp("1 1 2", 2, YFACTOR=0), "YFACTOR"),
        (jcamp("1 1 2", 2, Y_FACTOR=2, YFACTOR=3), 'both "2" and "3"'),
        (jcamp("1,1 1,2", 2, form=PAIRS), "repeats a position"),
        (jcamp("1,1 2,2", 2, form="PEAK TABLE=(XY..XY)"), "peak table"),
        (jcamp("1 1 2", 2, form="NTUPLES=NMR FID"), "NTUPLES"),
        (linked(jcamp("1AB", 2), jcamp("1AB", 2)).rpartition(b"##TITLE")[0], "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(content, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(content)


def test_a_wrong_first_value_is_pointed_out():
    assert "FIRSTY is 7" in read_bytes(jcamp("1 1 2", 2, FIRSTY=7)).notes[0]


def test_blocks_on_one_axis_are_samples():
    content = linked(jcamp("1AB", 2, "olive"), jcamp("1CD", 2, "rape"))
    data = read_bytes(content)
    assert (data.X.tolist(), data.sample_ids.tolist()) == ([[1, 2], [3, 4]], ["olive", "rape"])
    assert read_bytes(content, sheet="rape").X.tolist() == [[3, 4]]


def test_blocks_called_dark_or_reference_may_be_samples():
    content = linked(jcamp("1AB", 2, "dark"), jcamp("1CD", 2, "milk"), jcamp("1FG", 2, "white"))
    assert [question.option for question in read_bytes(content).questions] == ["extras"]
    assert read_bytes(content).sample_ids.tolist() == ["dark", "milk", "white"]
    assert read_bytes(content, extras="drop").sample_ids.tolist() == ["milk", "white"]
    assert not read_bytes(content, extras="keep").questions


def test_dark_and_reference_blocks_are_left_out_beside_their_result():
    result = jcamp("1CD", 2, "Processed spectrum")
    content = linked(jcamp("1AB", 2, "Dark"), result, jcamp("1FG", 2, "Reference"))
    data = read_bytes(content)
    assert data.X.tolist() == [[3, 4]]
    assert 'left out "Dark", "Reference"' in data.notes[0]
    assert len(read_bytes(content, sheet=data.sheets[0]).X) == 3


def test_blocks_on_different_axes_need_a_choice():
    with pytest.raises(Ambiguous) as caught:
        read_bytes(linked(jcamp("1AB", 2, "IR"), jcamp("1ABC", 3, "UV")))
    assert (caught.value.option, caught.value.choices) == ("sheet", ("IR", "UV"))


def test_fuzzed_files_are_read_whole_or_refused():
    chance = random.Random(0)
    values = [3, 3, 3, 14, 25, 36, -50, 0, 0, 7]
    seeds = [jcamp(jcamp_table(values, form, 4), 10) for form in FORMS]
    seeds += [jcamp("1,5 2,6", 2, form=PAIRS), linked(*seeds[-2:])]
    pieces = [bytes([byte]) for byte in b"0159.,+-eE?@%JjSs#=$ \n\0\xff"]
    pieces += [b"", b"9" * 400, b"E+999", b"##END=\n", b"##TITLE=\n", b"nan", "²٣".encode()]
    refused = 0
    for _ in range(3000):
        content = bytearray(chance.choice(seeds))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(content))
            content[at : at + chance.randrange(3)] = chance.choice(pieces)
        try:  # Not through reader_for, which would turn any error into an InputError.
            data = read_jcamp(File("fuzz", bytes(content)), ReadOptions())
        except InputError:
            refused += 1
        else:
            assert data.X.shape == (len(data.sample_ids), len(data.axis))
            assert not np.isinf(data.X).any()
    assert 1000 < refused < 3000
