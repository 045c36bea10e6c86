import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from omegalens import InputError, read
from omegalens.io.file import File
from omegalens.record import analyze, load_saved


def parse(content, **roles):
    return read(
        File("data.csv", content.encode() if isinstance(content, str) else content), **roles
    )


@given(
    X=arrays(float, (4, 3), elements=st.floats(allow_nan=False, allow_infinity=False)),
    label=st.text(alphabet='ab,;\t"\n µ', max_size=6).map(lambda text: f"x{text}x"),
    separator=st.sampled_from(",;\t"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_a_table_comes_back_exactly(X, label, separator, line_end, quoting, encoding):
    labels = [label, "NA", "None", label]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerow(["kind", "mass, g", "Größe", "c"])
    writer.writerows([kind, *row] for kind, row in zip(labels, X.tolist(), strict=True))
    data = parse(text.getvalue().encode(encoding), target="kind")
    assert_array_equal(data.X, X)
    assert data.y.tolist() == labels
    assert data.feature_names == ("mass, g", "Größe", "c")


@given(st.text(alphabet='ab10.,;\t"\n\r-e_NAinf', max_size=40), st.sampled_from([None, "a"]))
def test_any_text_is_read_or_refused(text, target):
    try:
        data = parse(f"a,b\n{text}", target=target)
    except InputError:
        return
    assert data.X.shape[1] == len(data.feature_names)
    assert not np.isinf(data.X).any()


def test_a_path_reads_like_bytes(tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes(b"a,b\n1,2\n3,4\n")
    assert read(path).content_digest == read(str(path)).content_digest
    assert read(path).content_digest == parse(path.read_text("utf-8")).content_digest
    assert read(path).name == "data.csv"
    with pytest.raises(InputError, match=r"Cannot open .*absent"):
        read(tmp_path / "absent.csv")


def test_without_an_axis_numbers_are_features_and_text_is_metadata():
    data = parse("ch1,ch2,site,batch\n1,2,north,1_1\n3,4,south,1_2\n")
    assert data.y is None
    assert data.axis is None
    assert data.feature_names == ("ch1", "ch2")
    assert data.metadata["batch"].tolist() == ["1_1", "1_2"]
    assert '"site", "batch"' in data.notes[0]


def test_beside_an_axis_other_columns_are_metadata():
    data = parse("fat,1004,1002,1000,brix\n5,.1,.2,.3,11\n6,.2,.3,.5,12\n", target="brix")
    assert data.axis.tolist() == [1004, 1002, 1000]
    assert data.X.tolist() == [[0.1, 0.2, 0.3], [0.2, 0.3, 0.5]]
    assert data.y.tolist() == [11, 12]
    assert data.metadata["fat"].tolist() == [5, 6]


def test_counts_as_large_as_their_axis_keep_their_header():
    assert parse("400,402,404\n300,310,320\n500,510,520\n").axis.tolist() == [400, 402, 404]


def test_unordered_numeric_headers_are_names():
    data = parse("7157,672,1956\n.1,.2,.3\n.2,.3,.5\n")
    assert data.axis is None
    assert data.feature_names == ("7157", "672", "1956")
    assert "no axis" in data.notes[0]


@pytest.mark.parametrize("header", ['""', "", "Id", "PatientID", "sample no"])
def test_row_names_are_never_a_feature(header):
    data = parse(f"{header},a,b\n007,1,2\n008,3,4\n")
    assert data.sample_ids.tolist() == ["007", "008"]
    assert data.feature_names == ("a", "b")
    assert "sample names" in data.notes[0]


def test_a_name_that_merely_ends_in_id_is_a_feature():
    assert parse("malic_acid,lipid\n1,2\n3,4\n").feature_names == ("malic_acid", "lipid")


def test_gaps_are_counted_and_blank_columns_noted():
    data = parse("y,a,b,c\n1,,2,\n\nNA,NA,4,\n,,,\n3,5,6,\n", target="y")
    assert_array_equal(data.X, [[np.nan, 2], [np.nan, 4], [5, 6]])
    assert_array_equal(data.y, [1, np.nan, 3])
    assert data.notes == (
        'Left out 1 column without values: "c".',
        'Found 2 missing values in "a": 1 empty, 1 written as "NA".',
        'The target "y" is missing in 1 row.',
    )


def test_stages_may_mix_numbers_and_text():
    data = parse("stage,a\n1,5\n2,6\n2a,7\n1,8\n", target="stage")
    assert data.y.tolist() == ["1", "2", "2a", "1"]
    assert "read as classes" in data.notes[0]


def test_a_group_is_text_and_no_feature():
    data = parse("animal,a\n01,1\n01,2\n02,3\n", group="animal")
    assert data.groups.tolist() == ["01", "01", "02"]
    assert (data.group_name, data.feature_names) == ("animal", ("a",))


@pytest.mark.parametrize(
    ("content", "roles", "message"),
    [
        ("", {}, "is empty"),
        ("\ufeff \n\n", {}, "is empty"),
        ("a,b\n", {}, "no data rows"),
        ("Alcohol,b\n1,2\n", {"target": "alcohl"}, 'Did you mean "Alcohol"'),
        ("a,b\n1,2\n", {"group": "zzz"}, 'group. Choose from "a", "b"'),
        ("a,b\n1,2\n", {"target": "a", "group": "a"}, "both the target and the group"),
        ("a,b\n1,2\n\n3,oops\n5,6\n", {}, 'line 4, column "b": "oops" is text'),
        ("y,b\n1.5,2\nx,3\n2.5,6\n", {"target": "y"}, 'line 3, column "y": "x" is text'),
        ("10,20,30\n.1,x,.3\n.1,y,.2\n", {}, 'line 2, column "20": "x" is text'),
        ("a,b\n1,2\n3,-inf\n", {}, 'line 3, column "b": "-inf" is infinite'),
        ("a,b\n1e999,2\n", {"target": "a"}, '"1e999" is infinite'),
        ("a,b\n1,2\n3,4,5\n", {}, "line 3 has 3 cells, but line 1 has 2"),
        ("a;b\n1;2\n3\n", {}, "line 3 has 1 cell, but line 1 has 2"),
        ('a,b\n"1,2\n3,4\n', {}, "line 2.*quote"),
        ("400,400,402\n1,2,3\n", {"header": 1}, 'repeated column name: "400"'),
        ("a,b\nx,y\n", {}, "no column of numbers"),
        (bytes(range(256)), {}, "binary"),
        (np.arange(100, dtype="<i2").tobytes(), {}, "binary"),
    ],
)
def test_bad_input_names_its_cause(content, roles, message):
    with pytest.raises(InputError, match=message):
        parse(content, **roles)


@pytest.mark.parametrize(
    ("name", "target"), [("wine_spectra_train", "alcohol"), ("segmentation_train", "class")]
)
def test_real_files_agree_with_pandas(shared, name, target):
    path = shared / "data" / f"{name}.csv"
    frame = pd.read_csv(path)
    data = read(path, target=target)
    assert data.y.tolist() == frame.pop(target).tolist()
    np.testing.assert_allclose(data.X, frame, rtol=1e-12)


def test_numbers_for_names_and_flags_can_be_saved(tmp_path):
    rows = "".join(f"{k % 2},{k / 7},{k % 5 / 3}\n" for k in range(20))
    file = File("t.csv", f"3,a,b\n{rows}".encode())
    data = read(file, target=3, merge_labels=1, header=np.int64(1))
    analyze(data).save(tmp_path / "t.omegalens")
    options = load_saved(tmp_path / "t.omegalens").origin.options
    assert (options.target, options.merge_labels, options.header) == ("3", True, 1)
