import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from omegalens import InputError
from omegalens.io.file import File
from omegalens.io.options import Ambiguous, ReadOptions
from omegalens.io.tables import bulk
from omegalens.io.tabular import from_cells, from_frame, from_text

SMALL = Path(__file__).parent / "small"
NAN = np.nan


def parse(text, **options):
    return from_text(File("data.csv", text.replace("¶", "\n").encode()), ReadOptions(**options))


def notes(data):
    return " ".join(data.notes)


@pytest.mark.parametrize(
    ("name", "target", "X", "y"),
    [
        ("below_limit.csv", "group", [[NAN, 2.5], [4.1, NAN], [0.7, 1.1]], ["case", "case"]),
        ("decimal_comma.csv", "fat", [[0.435, 1.286, 0.9]], [1.5, 2.5, 3.5]),
        ("label_none.csv", "grade", [[1.5, 2]], ["None", "Mild", "None", "Severe"]),
        ("row_names.csv", "kind", [[5.1, 3.5]], ["p", "q", "p"]),
        ("target_after_axis.csv", "brix", [[0.1, 0.2, 0.3]], [11, 12, 14]),
        ("title_rows.csv", "class", [[1.5, 2], [3.5, 4], [1.6, 2]], ["x", "y", "x"]),
        ("utf16_tabs.txt", "class", [[1.5, 2]], ["x", "y", "x"]),
        ("windows_1252.csv", "Größe", [[1.5], [2.5]], [170, 165, 181]),
    ],
)
def test_small_files(name, target, X, y):
    data = from_text(File(name, (SMALL / name).read_bytes()), ReadOptions(target=target))
    assert_array_equal(data.X[: len(X)], X)
    assert data.y.tolist()[: len(y)] == y


@pytest.mark.parametrize(
    "text",
    [
        "kind a b¶p  1.5 2¶q 3.5   4¶ p 5.5 6",
        "kind a b¶p 1,5 2¶q 3,5 4¶p 5,5 6",
        "kind|a|b¶p|1.5|2¶q|3.5|4¶p|5.5|6",
        'kind,a,b¶p,"1,5",2¶q,"3,5",4¶p,"5,5",6',
        '"kind" , "a" , "b"¶"p" , 1.5 , 2¶"q" , 3.5 , 4¶"p" , 5.5 , 6',
        "sep=;¶kind;a;b¶p;1.5;2¶q;3.5;4¶p;5.5;6",
        "Trial 7, second run¶Operator:,Kim¶Samples,3¶¶kind,a,b¶p,1.5,2¶q,3.5,4¶p,5.5,6",
        "Run,1,2¶¶kind,a,b¶p,1.5,2¶q,3.5,4¶p,5.5,6",
        'Export of "run 7¶kind,a,b¶p,1.5,2¶q,3.5,4¶p,5.5,6',
        "# made today¶# kind,a,b¶p,1.5,2¶# checked¶q,3.5,4¶p,5.5,6",
        "kind,a,b¶,mg/l,[cm]¶p,1.5,2¶q,3.5,4¶p,5.5,6",
        "kind,blood,blood¶,a,b¶p,1.5,2¶q,3.5,4¶p,5.5,6",
        "kind,a,b¶p,1.5,2¶q,3.5,4¶p,5.5,6¶Total,10.5,12¶Mean,3.5,4",
        "kind,a,b¶p,1.5,2¶q,3.5,4¶p,5.5,6¶¶Rows,3¶Exported by Kim, today",
        "kind,a,b¶p,1.5,2¶kind,a,b¶q,3.5,4¶p,5.5,6",
        ",,,,¶,kind,a,,b¶,p,1.5,,2¶,q,3.5,,4¶,p,5.5,,6",
        "kind,a,b¶p,1.5,2,¶q,3.5,4,¶p,5.5,6,",
        "kind,a,b¶r1,p,1.5,2¶r2,q,3.5,4¶r3,p,5.5,6",
        "Unnamed: 0,kind,a,b¶0,p,1.5,2¶1,q,3.5,4¶2,p,5.5,6",
        " KIND , a,b ¶p ,+1.5,2.¶ q,35e-1,4¶p,5.5,\xa06",
    ],
)
def test_every_layout_gives_the_same_table(text):
    data = parse(text, target="kind")
    assert data.X.tolist() == [[1.5, 2], [3.5, 4], [5.5, 6]]
    assert (data.feature_names, data.y.tolist()) == (("a", "b"), ["p", "q", "p"])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,234.5 | 1,234 | 12,34,567", [1234.5, 1234, 1234567]),
        ("1.234,5 | 1.234 | 1.000.000", [1234.5, 1234, 1e6]),
        ("1 234,5 | 1\xa0234 | 1\u202f000", [1234.5, 1234, 1000]),
        ("1'234.5 | 1’234 | '7.5", [1234.5, 1234, 7.5]),
        ("−1.5 | (2.5) | 1.5D+02", [-1.5, -2.5, 150]),
        ("12.5% | $3.50 | 4 €", [12.5, 3.5, 4]),
        ("1,5E-3 | ,5 | -0,25", [0.0015, 0.5, -0.25]),
        ("1.5 | 2,5 | 3.5", [1.5, 2.5, 3.5]),
        ("1.5 | #DIV/0! | #N/A | #WERT! | <0.05 | < LOD | n.d. | - | NULL", [1.5] + [NAN] * 8),
    ],
)
def test_spellings_of_numbers(cells, values):
    rows = "".join(f"¶plain\t{cell}\t{i}" for i, cell in enumerate(cells.split(" | ")))
    assert_array_equal(parse(f"kind\ta\tb{rows}", encoding="utf-8").X[:, 0], values)


def test_a_mark_that_may_mean_thousands_is_asked_about_or_noted():
    text = "a\tb¶1,234\t5¶2,500\t6"
    with pytest.raises(Ambiguous, match="1,234") as raised:
        parse(text)
    assert (raised.value.option, raised.value.choices) == ("decimal", (".", ","))
    assert parse(text, decimal=".").X[:, 0].tolist() == [1234, 2500]
    assert parse(text, decimal=",").X[:, 0].tolist() == [1.234, 2.5]
    assert "thousands" in notes(parse("a;b¶1.234;5¶2.500;6"))


@pytest.mark.parametrize(
    ("text", "X"),
    [
        ("5.1,3.5,1.4,p¶4.9,3.0,1.4,p¶6.3,3.3,6.0,q", [5.1, 3.5, 1.4]),
        ("5.1,3.5,1.4,p¶4.9,3.0,1.4,q¶6.3,3.3,6.0,q", [5.1, 3.5, 1.4]),
        ("5.1,,p¶4.9,3.0,q¶6.3,3.3,q", [5.1, NAN]),
        ("1,2,3¶4,5,6¶7,8,9", [1, 2, 3]),
        ("0,1,p¶1,0,q¶0.5,0,q", [0, 1]),
        ("A title¶5.1,3.5¶4.9,3.0¶5.0,3.1", [5.1, 3.5]),
        ("0,5¶-0,2¶3,1", [0.5]),
    ],
)
def test_without_a_header_no_sample_is_lost(text, X):
    data = parse(text)
    assert len(data.X) == 3
    assert_array_equal(data.X[0], X)
    assert "No header" in notes(data)


def test_what_was_understood_can_be_passed_back():
    text = "A title¶id;kind;1000;1002¶s1;p;0,5;0,6¶s2;q;0,7;0,8"
    data = parse(text)
    options = {key: value for key, value in data.understood.items() if key != "format"}
    assert (options["header"], options["separator"], options["decimal"]) == ("2", ";", ",")
    assert parse(text, **options).content_digest == data.content_digest


def test_each_option_overrides_a_guess():
    text = "id,site,a,b¶1,x,1.5,2¶2,y,3.5,4¶3,,5.5,6"
    assert parse(text, ignore=("a",)).metadata["a"].tolist() == [1.5, 3.5, 5.5]
    assert parse(text, features=("id",)).feature_names == ("id", "a", "b")
    assert parse(text, sample_id="b").sample_ids.tolist() == ["2", "4", "6"]
    assert_array_equal(parse(text, encode=("site",)).X[:, 2:], [[1, 0], [0, 1], [NAN, NAN]])
    assert parse("1,2¶3,4¶5,6", header=2).X.tolist() == [[5, 6]]
    assert len(parse("400,402,404¶1,2,3", header=0).X) == 2
    assert parse("a:b¶1:2", separator=":").X.tolist() == [[1, 2]]
    assert parse("µ,b¶1,2", encoding="cp1252").feature_names[0] == "Âµ"
    assert parse("400,402,404¶1,2,3", axis_unit="eV").axis_unit == "eV"
    assert parse("name,kind¶s1,p¶s2,q", numbers_needed=False).X.shape == (2, 0)


def test_one_row_a_gene():
    text = "gene,s1,s2,s3¶kind,p,q,p¶TP53,1,2,3¶EGFR,4,5,6"
    data = parse(text, orientation="columns", target="kind")
    assert (data.X.tolist(), data.feature_names) == ([[1, 4], [2, 5], [3, 6]], ("TP53", "EGFR"))
    assert data.sample_ids.tolist() == ["s1", "s2", "s3"]


def test_labels_that_differ_in_case_or_spaces():
    text = "kind,a¶Type A,1¶type a,2¶Type A,3¶TypeA,4¶B,5"
    assert "differ only in case or spaces" in notes(parse(text, target="kind"))
    assert len(set(parse(text, target="kind").y)) == 4
    assert parse(text, target="kind", merge_labels=True).y.tolist() == ["Type A"] * 4 + ["B"]


def test_classes_that_look_like_gaps_stay_classes():
    assert parse("k,a¶NA,1¶None,2¶NA,3", target="k").y.tolist() == ["NA", "None", "NA"]
    assert parse("k,a¶<50,1¶>50,2", target="k").y.tolist() == ["<50", ">50"]


def test_a_last_sample_without_values_is_no_footer():
    assert len(parse("kind,a,b¶p,1,2¶q,3,4¶p,,").X) == 3


def test_a_sheet_may_mix_numbers_with_text_that_has_commas():
    day = datetime.datetime(2024, 3, 1)
    rows = [["Title", "", "", ""], ["id", "day", "a", "b"], [7.0, day, 1.234, "2,500"]]
    data = from_cells("sheet", [*rows, [8.0, day, 2, "3,5"]], ReadOptions())
    assert data.X.tolist() == [[1.234, 2.5], [2, 3.5]]
    assert data.sample_ids.tolist() == ["7", "8"]
    assert data.metadata["day"].tolist() == ["2024-03-01"] * 2


def test_a_frame_keeps_every_digit():
    X = np.random.default_rng(0).normal(size=(4, 3)) * 1e-20
    X[1, 1] = NAN
    bare = from_frame("matrix", pd.DataFrame(X), ReadOptions())
    assert_array_equal(bare.X, X)
    assert bare.axis is None
    assert_array_equal(from_frame("m", pd.DataFrame(X), ReadOptions(orientation="columns")).X, X.T)
    frame = pd.DataFrame(X, list("wxyz"), [400, 402, 404]).assign(kind=["p", None, "NA", "p"])
    data = from_frame("frame", frame, ReadOptions(target="kind"))
    assert (data.axis.tolist(), data.y.tolist()) == ([400, 402, 404], ["p", "", "NA", "p"])
    assert data.sample_ids.tolist() == list("wxyz")


@pytest.mark.parametrize(
    "text", ["1,2,3¶" * 50, '"a,b",2,3¶' * 50, "1 2 3¶" * 50, "1," * 50 + "¶1" * 9]
)
def test_the_cell_limit(monkeypatch, text):
    monkeypatch.setenv("OMEGALENS_CELLS", "100")
    with pytest.raises(InputError, match="OMEGALENS_CELLS"):
        parse(text)


@pytest.mark.parametrize(
    ("odd", "samples", "fast"),
    [
        ("007;q;1,5;NA¶", 1001, True),
        ("007;q;1.234,5;<LOD¶", 1001, False),
        ("¶;;;¶", 1000, False),
        ("id;kind;400;402¶", 1000, False),
        ('007; "q";1;2¶', 1001, False),
    ],
)
def test_a_long_file_reads_the_same_the_fast_way(monkeypatch, odd, samples, fast):
    rows = [f"{i:04};{'pq'[i % 2]};0,{i};{i},25¶" for i in range(1000)]
    text = "".join(["A title¶¶id;kind;400;402¶", *rows[:500], odd, *rows[500:], "¶"])
    slow = parse(text, target="kind")
    extended, extend = [], bulk.extend
    monkeypatch.setattr(bulk, "_SMALLEST_BYTES", 0)
    monkeypatch.setattr(bulk, "extend", lambda *a: extended.append(extend(*a)) or extended[0])
    data = parse(text, target="kind")
    assert (len(data.X), data.content_digest) == (samples, slow.content_digest)
    assert (extended[0] is not None) == fast


def test_a_faulty_first_sample_is_no_header():
    with pytest.raises(InputError, match='line 2, column "a": "oops"'):
        parse("k,a¶p,oops¶q,1¶p,2")


@pytest.mark.parametrize(
    ("text", "names", "first"),
    [
        ("k,NA,ND¶p,1,2¶q,3,4", ("NA", "ND"), [1, 3]),
        ("k,a¶min,1¶max,3¶mean,5", ("a",), [1, 3, 5]),
        ("k,a,b¶s1,1,2¶s2,,", ("a", "b"), [1, NAN]),
        ("patient,a¶7,1¶7,2¶8,3", ("a",), [1, 2, 3]),
        ("k,a¶p,1.5 mm¶q,2.5 mm¶p,NA¶p,3.5 mm¶q,4.5 mm", ("a",), [1.5, 2.5, NAN, 3.5, 4.5]),
        ("dose,a¶5 mg,1¶10 mg,2¶5 mg,3", ("a",), [1, 2, 3]),
        ('k,a¶p\0\0,="1"¶q,="3"', ("a",), [1, 3]),
    ],
)
def test_cells_that_look_like_something_else(text, names, first):
    data = parse(text)
    assert data.feature_names == names
    assert_array_equal(data.X[:, 0], first)


def test_an_accent_may_be_one_character_or_two():
    assert parse("k,a¶é,1¶e\u0301,2", target="k").y.tolist() == ["é", "é"]
