import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from omegalens import InputError, analyze, read
from omegalens.io.file import File
from omegalens.io.reader import how_read

X = np.random.default_rng(0).normal(size=(6, 3))
KINDS = ["p", "q", "p", None, "q", "p"]


def test_every_dtype_reads_as_its_file_does():
    frame = pd.DataFrame(
        {
            "kind": pd.Categorical(KINDS),
            "patient": [1, 1, 2, 2, 3, 3],
            "plain": [np.nan, *X[1:, 0]],
            "count": pd.array([1, None, 3, 4, 5, 6], "Int64"),
            "mass": pd.array([1.5, None, 3, 4, 5, 6], "Float64"),
            "arrow": pd.array([1.5, None, 3, 4, 5, 6], "float64[pyarrow]"),
            "sparse": pd.arrays.SparseArray([0, 0, 1, 0, 2, 0]),
            "dose": pd.Categorical([5, 10, 5, 10, None, 5]),
            "mixed": pd.array([1, "2.5", None, "<LOD", 3.0, 4], object),
            "smoker": [True, False] * 3,
            "treated": pd.array([True, None, False] * 2, "boolean"),
            "site": pd.array(["e\u0301", "é", "NA", None, "x", "x"], "string"),
            "day": pd.date_range("2024-03-01", periods=6),
        },
        index=list("uvwxyz"),
    )
    before = frame.copy(deep=True)
    roles = {"target": "kind", "group": "patient", "encode": ["treated"]}
    data, filed = read(frame, **roles), read(File("a.csv", frame.to_csv().encode()), **roles)
    assert data.content_digest == filed.content_digest
    assert data.y.tolist() == ["p", "q", "p", "", "q", "p"]
    assert (data.X.shape, data.sample_ids.tolist()) == ((6, 9), list("uvwxyz"))
    assert {n: v.tolist() for n, v in data.metadata.items()} == {
        n: v.tolist() for n, v in filed.metadata.items()
    }
    data.X[:] = 0
    pd.testing.assert_frame_equal(frame, before)


def test_numeric_names_are_the_axis_and_every_digit_is_kept():
    frame = pd.DataFrame(X, columns=pd.Index([1004.5, 1002, 1000], name="Wavelength (nm)"))
    data = read(frame)
    assert_array_equal(data.X, X)
    assert not np.shares_memory(data.X, frame.to_numpy())
    assert (data.axis.tolist(), data.axis_unit, data.sample_ids) == (
        [1004.5, 1002, 1000],
        "nm",
        None,
    )
    assert how_read(data)[0] == ()
    assert_array_equal(read(frame.T, orientation="columns").X, X)
    assert_array_equal(read(pd.DataFrame(X), target=2).y, X[:, 2])


def test_nothing_is_guessed_of_the_layout():
    frame = pd.DataFrame({"wavelength": 400.0 + np.arange(30), "a": 1.0, "name": "x"})
    frame.loc[30] = [414.5, 1.0, "Mean"]
    frame.loc[31] = np.nan
    assert read(frame.reset_index(drop=True)).X.shape == (32, 2)


@pytest.mark.parametrize(
    ("index", "names"),
    [
        (pd.Index([5, 3, 1, 0, 2, 4]), "5 3 1 0 2 4"),
        (pd.RangeIndex(1, 7), "1 2 3 4 5 6"),
        (pd.Index(list("aaabbb"), name="tube"), "a a a b b b"),
        (pd.Index(np.arange(6) / 2), "0 0.5 1 1.5 2 2.5"),
    ],
)
def test_the_index_names_the_samples(index, names):
    data = read(pd.DataFrame(X, index, ["a", "b", "c"]))
    assert (data.sample_ids.tolist(), data.feature_names) == (names.split(), ("a", "b", "c"))


def test_levels_of_the_index_are_columns_but_no_features():
    index = pd.MultiIndex.from_product([["k", "l"], [1, 2, 3]], names=["patient", "visit"])
    data = read(pd.DataFrame(X, index, ["a", "b", "c"]), group="patient")
    assert_array_equal(data.X, X)
    assert (data.groups.tolist(), data.sample_ids[0]) == (list("kkklll"), "k / 1")
    assert data.metadata["visit"].tolist() == [1, 2, 3] * 2


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame(), "empty"),
        (pd.DataFrame(X, columns=pd.MultiIndex.from_product([["s"], [1, 2, 3]])), "droplevel"),
        (pd.DataFrame(X, columns=[400, 400, 402]), "repeated column"),
        (pd.DataFrame({"a": [1, np.inf]}), 'row 2, column "a": "inf" is infinite'),
    ],
)
def test_a_faulty_frame_names_its_fault(frame, message):
    with pytest.raises(InputError, match=message):
        read(frame)


def test_new_samples_may_be_a_frame():
    frame = pd.DataFrame(np.tile(X, (4, 1)), columns=["a", "b", "c"]).assign(y=["p", "q"] * 12)
    record = analyze(read(frame, target="y"))
    whole, part = record.predict(frame), record.predict(frame.loc[[3, 1], ["c", "a", "b"]])
    assert part["sample"].tolist() == ["3", "1"]
    found = whole.drop(columns="sample").loc[[3, 1]].reset_index(drop=True)
    pd.testing.assert_frame_equal(part.drop(columns="sample"), found)
