import numpy as np
import pytest

from omegalens import InputError
from omegalens.dataset import Dataset
from omegalens.io.coefficients import read_coefficients
from omegalens.io.file import File

NAMED = Dataset(np.zeros((2, 3)), ("a", "b", "c"))
SPECTRA = Dataset(
    np.zeros((2, 3)), ("850", "852.02", "854.04"), axis=np.array([850, 852.02, 854.04])
)
CHANNELS = Dataset(np.zeros((2, 5)), tuple(f"ch{i}" for i in range(5)))


def parse(text, data):
    return read_coefficients(File("model.csv", text.replace("|", "\n").encode()), data)


@pytest.mark.parametrize(
    ("text", "data", "offset"),
    [
        ("0.5|-2|3", NAMED, 0),
        ("weight|0.5|-2|3", NAMED, 0),
        ("0.5,-2,3", NAMED, 0),
        ("0,5|-2|3", NAMED, 0),
        ("0,5|-2,0|3,0", NAMED, 0),
        ("weight|0,500|-2,000|3,000", NAMED, 0),
        ("0,5\t-2\t3", NAMED, 0),
        ("0,5; -2; 3", NAMED, 0),
        ("0.5  -2  3", NAMED, 0),
        ("c\t3\t|b\t-2\t|a\t5E-1\t", NAMED, 0),
        ("854,04\t3|852,02\t-2|850\t0,5", SPECTRA, 0),
        ("0.5\t-2\t3", SPECTRA, 0),
        ("c,a,b|3,0.5,-2", NAMED, 0),
        ("intercept,c,a,b|7,3,0.5,-2", NAMED, 7),
        (",c,a,b|fat,3,0.5,-2", NAMED, 0),
        ("c,3|b,-2|a,0.5", NAMED, 0),
        ("feature,0|c,3|b,-2|a,0.5", NAMED, 0),
        (",0|0,0.5|1,-2|2,3", NAMED, 0),
        ("1,0.5|2,-2|3,3", SPECTRA, 0),
        (",name,weight|0,c,3|1,b,-2|2,a,0.5", NAMED, 0),
        ('"","x"|"(Intercept)",7|"a",0.5|"b",-2|"c",3', NAMED, 7),
        ("nm;b|854.04;3|852.02;-2|850.0;0.5|intercept;7", SPECTRA, 7),
        ("854.0,3|852.0,-2|850.0,0.5", SPECTRA, 0),
        ("0,1,2|0.5,-2,3", SPECTRA, 0),
        ("854,3|852,-2|850,0.5", SPECTRA, 0),
        ("854.040001,852.02,850|3,-2,0.5", SPECTRA, 0),
    ],
)
def test_every_layout_gives_the_same_vector(text, data, offset):
    mapping = parse(text, data)
    assert mapping.omega.tolist() == [[0.5], [-2], [3]]
    assert mapping.offset.tolist() == [offset]


@pytest.mark.parametrize(
    ("text", "offset"),
    [
        ("0.5,1|-2,4|3,6", [0, 0]),
        ("first,second|0.5,1|-2,4|3,6", [0, 0]),
        ("name,u,v|b,-2,4|const,7,8|a,0.5,1|c,3,6", [7, 8]),
        ("a,b,c|0.5,-2,3|1,4,6", [0, 0]),
    ],
)
def test_a_table_gives_one_output_a_column(text, offset):
    mapping = parse(text, NAMED)
    assert mapping.omega.tolist() == [[0.5, 1], [-2, 4], [3, 6]]
    assert mapping.offset.tolist() == offset


def test_an_axis_may_be_rounded_but_not_shifted():
    data = Dataset(np.zeros((2, 2)), ("858.08", "860.1"), axis=np.array([858.08, 860.1]))
    assert parse("860.0,5|858.0,7", data).omega.tolist() == [[7], [5]]
    with pytest.raises(InputError, match=r'"860\.5", which the data lacks'):
        parse(",b|858.08,7|860.5,5", data)


def test_a_feature_may_be_called_offset():
    mapping = parse("a,1|offset,2", Dataset(np.zeros((2, 2)), ("offset", "a")))
    assert (mapping.omega.tolist(), mapping.offset.tolist()) == ([[2], [1]], [0])


@pytest.mark.parametrize(
    ("text", "data", "message"),
    [
        ("", NAMED, "empty"),
        ("weight", NAMED, "0 coefficients.*3 features"),
        ("1|2", NAMED, "2 coefficients.*3 features"),
        ("0|1|2|3", NAMED, "4 coefficients.*3 features"),
        ("1,2,3,4", NAMED, "4 coefficients.*3 features"),
        ("a,1|b,2|c,3|d,4", NAMED, "4 coefficients.*3 features"),
        ("a,5|b,2|d,3", NAMED, '"d", which the data lacks, but none for "c"'),
        ("a,5|b,2|b,3", NAMED, '"b", but none for "c"'),
        ("850,1|852.02,2|856.06,3", SPECTRA, '"856.06".*none for "854.04"'),
        ("400,1|402,2|404,3|406,4|408,5", CHANNELS, '"400".*none for "ch0"'),
        ("1|oops|3", NAMED, 'line 2: "oops" is not a finite number'),
        ("1,inf,3", NAMED, 'column 2: "inf" is not a finite number'),
        ("nan|2|3", NAMED, "line 1.*not a finite number"),
        ("a,1|b,|c,3", NAMED, "line 2.*not a finite number"),
        ("bias,1|const,2|a,1|b,2|c,3", NAMED, "2 intercepts"),
    ],
)
def test_what_does_not_fit_is_refused(text, data, message):
    with pytest.raises(InputError, match=message):
        parse(text, data)


def test_a_typographic_minus_is_read_as_it_is_pasted():
    file = File("The pasted text", "weight\n0,500\n−2,000\n3,000".encode("utf-16"))
    assert read_coefficients(file, NAMED).omega.tolist() == [[0.5], [-2], [3]]
