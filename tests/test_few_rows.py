"""A row is the same sample whether it comes alone or among others."""

import numpy as np
import pandas as pd
import pytest

import omegalens as ol
from omegalens.analysis.prepare.held_out import joined
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.io.reader import read_with

GAPS = ["", "", "NA", "<LOD", "n.d.", "#N/A", "-", "NaN", "<0.5"]
ROWS = 24


def numbers(rng, count):
    cells = (rng.normal(size=(ROWS, count)) + np.arange(ROWS)[:, None] % 2).round(4).astype(str)
    cells = np.where(rng.random(cells.shape) < 0.15, rng.choice(GAPS, cells.shape), cells)
    for row, column in enumerate([0, count // 2, -1, slice(1, None)]):
        cells[row + 4, column] = rng.choice(GAPS)
    return cells


def table(rng):
    frame = pd.DataFrame(numbers(rng, 4), columns=["a", "b", "sample weight", "d"]).assign(
        constant="7",
        index=rng.integers(5, size=ROWS).astype(str),
        colour=rng.choice(["red", "blue", "None", ""], ROWS),
        dose=rng.choice(["1", "2", "2a"], ROWS),
        remark=rng.choice(["", "", "late"], ROWS),
    )
    return frame, {"encode": ("colour", "dose"), "features": ("index",), "ignore": ("remark",)}


def spectra(spelling):
    names = [spelling.format(1000 + 2 * channel) for channel in range(12)]
    return lambda rng: (pd.DataFrame(numbers(rng, 12), columns=names), {})


def file_of(frame, separator=","):
    return File("t.csv", frame.to_csv(index=False, sep=separator).encode())


@pytest.fixture(params=range(2))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture(params=[table, spectra("{}"), spectra("{} nm"), spectra("X{}")])
def case(request, rng):
    frame, options = request.param(rng)
    frame["tube"] = [f"{row:03}" for row in range(ROWS)]
    frame["kind"] = ["1", "2a"] * (ROWS // 2)
    options |= {"target": "kind", "sample_id": "tube"}
    return frame, options, ol.read(file_of(frame), **options)


def pieces():
    return [[row] for row in range(ROWS)] + [[row, row + 1] for row in range(3, 9)]


def test_a_row_predicts_alone_as_among_others(case, rng):
    frame, _, data = case
    record = ol.analyze(data, ["train", "regularize"])
    whole = record.predict(data)
    pd.testing.assert_frame_equal(record.predict(file_of(frame)), whole)
    for rows in pieces():
        found = record.predict(file_of(frame.iloc[rows], rng.choice([",", ";", "\t"])))
        expected = whole.iloc[rows].reset_index(drop=True)
        if not expected["missing values"].any():
            del expected["missing values"]
        pd.testing.assert_frame_equal(found, expected, rtol=1e-9)


@pytest.mark.parametrize("knows_the_features", [True, False])
def test_a_row_is_held_out_alone_as_among_others(case, knows_the_features):
    frame, options, data = case
    if not knows_the_features:  # then only its name tells that "2a" beside "1" is a class
        frame, options = frame.rename(columns={"kind": "stage"}), options | {"target": "stage"}
    second = ReadOptions(**options).for_second_file(data.feature_names * knows_the_features)
    for rows in pieces():
        both = joined(data, read_with(file_of(frame.iloc[rows]), second))
        np.testing.assert_array_equal(both.X[ROWS:], data.X[rows])
        assert both.y[ROWS:].tolist() == data.y[rows].tolist()


TEXT = "size,mass,tube,colour,kind\n" + "".join(
    f"{row % 2 + row / 50:.2f} cm,{row % 5}.5,{row:03},{['red', 'blue', 'red', 'Red'][row % 4]},"
    f"{'ab'[row % 2]}\n"
    for row in range(20)
)


@pytest.fixture(scope="module")
def record():
    options = {"sample_id": "tube", "encode": "colour", "merge_labels": True}
    return ol.analyze(ol.read(File("t.csv", TEXT.encode()), "kind", **options))


def test_units_and_merged_labels_hold_for_one_row(record):
    lines = TEXT.splitlines()
    found = record.predict(File("new.csv", f"{lines[0]}\n{lines[4]}\n".encode()))
    pd.testing.assert_frame_equal(found, record.predict(record.data)[3:4].reset_index(drop=True))


def test_the_chosen_names_are_used_where_the_file_has_them(record, tmp_path):
    record.save(path := tmp_path / "m.omegalens", with_data=False)
    named = File("a.csv", b"size,mass,colour,tube\n1.5,,red,x7\n")
    other = File("b.csv", b"size,mass,colour,tube\n,2.5,red,x8\n")
    assert ol.load(path).predict([named, other])["sample"].tolist() == ["x7", "x8"]
    assert ol.load(path).predict(ol.read(named))["sample"].tolist() == ["x7"]
    bare = File("new.csv", b"size,mass,colour\n<LOD,,\n")
    assert ol.load(path).predict(bare)[["sample", "missing values"]].values.tolist() == [[1, 4]]


def test_text_in_a_feature_is_refused_and_never_taken_for_a_gap(record):
    file = File("new.csv", b"size,mass,colour\nlarge,2.5,red\n")
    for samples in (file, ol.read(file)):
        with pytest.raises(ol.InputError, match='"large" is text where a number belongs'):
            record.predict(samples)


def test_a_file_without_a_header_may_have_an_empty_column():
    X = np.random.default_rng(0).normal(size=(12, 3)).round(4)
    text = "\n".join(",".join(map(str, [*row, "ab"[i % 2]])) for i, row in enumerate(X))
    record = ol.analyze(ol.read(File("t.csv", text.encode()), "column 4"))
    for row in (b",0.5,0.25\n", b"0.5,,0.25\n", b"0.5,0.25,\n"):
        assert record.predict(File("new.csv", row))["missing values"].tolist() == [1]
