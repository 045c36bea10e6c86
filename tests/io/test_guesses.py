"""What is asked about, what each answer changes, and what must not be mistaken for a layout."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from omegalens import InputError, analyze, read
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.io.reader import read_new_samples
from omegalens.io.tables import bulk
from omegalens.io.targets import suggest_target
from omegalens.record import load_saved
from tests.io.test_known_files import SMALL
from tests.io.test_table_spectra import AXIS, X, lines
from tests.io.test_tables import notes, parse

PEAKS = np.round(np.exp(-((np.arange(30) / 3 - np.array([[3], [5], [7]])) ** 2)) + 0.2, 4)
NOISE = np.round(np.random.default_rng(0).lognormal(size=(4, 90)), 2)
NAMES, POSITIONS = np.repeat(list("abc"), 30), np.tile(AXIS, 3)


@pytest.mark.parametrize(
    ("text", "option", "shapes"),
    [
        ("name,a,b¶Ann,1,2¶Bob,3,4¶Max,5,3", "extras", [(3, 2), (2, 2)]),
        ("name,k,a,b¶Ann,p,1,2¶Bob,q,3,4¶Max,q,3,4", "extras", [(3, 2), (2, 2)]),
        ("id,a,b¶1,1.11,2.2¶2,3.32,4.5¶3,5.2,3.1¶,3.21,3.2667", "extras", [(3, 2), (4, 2)]),
        (f"nm,dark,milk,white¶{lines(AXIS, *X)}", "extras", [(3, 30), (1, 30)]),
        (f"W,D,S,P¶{lines(AXIS, *X)}", "extras", [(1, 30), (3, 30)]),
        ("gene,s1,s2¶TP53,1,2¶EGFR,3,4¶MYC,5,7", "orientation", [(3, 2), (2, 3)]),
        (",p,p,q,q¶TP53,1,2,3,4¶MYC,5,7,8,1", "orientation", [(4, 2), None]),
        (lines(np.cumsum(NOISE[0]).round(2), NOISE[1]), "orientation", [(1, 90), (90, 2)]),
        (f"who,day,crp¶{lines(NAMES, POSITIONS, NOISE[0])}", "orientation", [(90, 2), (3, 30)]),
        (f",181.1,132.1,204.1¶{lines('abcd', *NOISE[:3, :4] + 150)}", "header", None),
        ("a,b¶foo,bar¶1,2¶3,4¶5,7", "header", [(3, 2), (3, 2)]),
        (f"id,nm,value,sd¶{lines(NAMES, POSITIONS, *NOISE[:2])}", "features", [(3, 30)] * 2),
        (f"a,b,c,nm¶{lines(*PEAKS, AXIS)}", "orientation", [(3, 30), (30, 4)]),
        (f"a,b,c,dose¶{lines(*PEAKS, AXIS)}", "orientation", [(30, 4), (3, 30)]),
        (f",a,b,c¶{lines(AXIS[:9], *PEAKS[:, :9])}", "orientation", [(9, 3), (3, 9)]),
        (",a,b,c,d¶arm,0,0,1,1¶TP53,1,2,3,4¶MYC,5,7,8,1", "orientation", [(3, 4), (4, 3)]),
        ("id,pool,a,b,c,d¶Class,,p,p,q,q¶TP53,9,1,2,3,4¶MYC,8,5,6,7,8", "extras", [(4, 2), (5, 2)]),
    ],
    ids=range(17),
)
def test_a_doubt_is_a_question_and_its_answers_differ(text, option, shapes):
    file = File("a.csv", text.replace("¶", "\n").encode())
    (question,) = read(file).questions
    assert question.option == option
    digests = []
    for value, shape in zip(question.answers.values(), shapes or [(4, 3), (5, 3)], strict=True):
        if shape is not None:
            data = read(file, **{option: value})
            assert (data.X.shape, data.questions) == (shape, ())
            digests.append(data.content_digest)
    assert digests[0] == read(file).content_digest not in digests[1:]


@pytest.mark.parametrize(
    "text",
    [
        f"line,dose,growth¶{lines(np.repeat(list('abc'), 30), [*range(6)] * 15, NOISE[0])}",
        f"id,wavelength,a,b¶{lines(np.repeat(range(30), 3), [532, 633, 785] * 30, *NOISE[:2])}",
        lines(np.repeat([1, 2, 3], 30), POSITIONS, [0, 1] * 45),
        f"k,a¶{lines(['PD', 'SD'] * 45, NOISE[0])}",
        f"id,k,a,b¶{lines([f'P{k}' for k in range(89)], 'p' * 89, *NOISE[:2, :89])}¶P89,p,,",
    ],
    ids=["doses", "lasers", "a grid with classes", "a class called SD", "no values"],
)
def test_ordinary_tables_keep_their_rows_without_a_question(text):
    data = parse(text)
    assert (len(data.X), data.questions) == (90, ())


def test_a_summary_is_left_out_by_its_numbers_unless_kept():
    text = "id,a,b¶P1,1,2¶P2,3,4¶P3,5,3¶¶Mean,3,3¶SD,2,1"
    data = parse(text)
    assert (len(data.X), data.questions) == (3, ())
    assert "2 summary rows from line 6" in notes(data)
    assert len(parse(text, extras="keep").X) == 5
    assert_array_equal(parse(f"nm,a,b,c,Mean¶{lines(AXIS, *X, X.mean(0).round(4))}").X, X)


def test_a_row_of_dashes_and_a_column_of_one_remark_are_no_samples():
    assert parse("a,b¶-,-¶1,2¶3,4").X.tolist() == [[1, 2], [3, 4]]
    assert parse("id,a,b¶,-,-¶P1,1,2¶P2,3,4").X.tolist() == [[1, 2], [3, 4]]
    assert_array_equal(parse(f"nm,a,b,c,note¶{lines(AXIS, *X, ['checked'] * 30)}").X, X)


def test_replicates_over_a_flat_blank_are_no_result():
    assert len(parse(f"nm,blank,a,b¶{lines(AXIS, [1] * 30, X[0], X[0] + 1e-5)}").X) == 3


def test_na_is_missing_only_without_the_quotes_that_labels_have():
    quoted, bare = '"k","a"¶"US",1¶NA,2¶"EU",NA¶"EU",4', "k,a¶p,1¶NA,2¶q,3"
    data = parse(quoted, target="k")
    assert (data.y.tolist(), data.questions) == (["US", "", "EU", "EU"], ())
    both = parse(quoted.replace("US", "NA"), target="k")
    assert (both.y[0], [question.option for question in both.questions]) == ("NA", ["na"])
    assert 'in "a", written as "NA"' in notes(data)
    assert parse(quoted, target="k", na="label").y[1] == "NA"
    assert [question.option for question in parse(bare, target="k").questions] == ["na"]
    assert parse(bare, target="k", na="missing").y.tolist() == ["p", "", "q"]


@pytest.mark.parametrize(
    "text",
    [
        "id,a,b,c,d¶Class,p,p,q,q¶TP53,1,2,3,4¶181.07,5,6,7,8",
        "name,m/z,a,b,c,d¶Class,,p,p,q,q¶TP53,99.5,1,2,3,4¶181.07,18.1,5,6,7,8",
        '"a","b","c","d"¶"Class","p","p","q","q"¶"TP53",1,2,3,4¶"181.07",5,6,7,8',
    ],
)
def test_one_row_a_gene_under_a_row_of_labels(text):
    data = parse(text)
    assert (data.X.T.tolist(), data.feature_names) == (
        [[1, 2, 3, 4], [5, 6, 7, 8]],
        ("TP53", "181.07"),
    )
    assert (data.sample_ids.tolist(), data.metadata["Class"].tolist()) == (
        list("abcd"),
        list("ppqq"),
    )


def test_repeated_genes_are_numbered_without_taking_another_name():
    data = parse("gene,a,b¶MYC,1,2¶MYC (2),3,4¶MYC,5,6", orientation="columns")
    assert data.feature_names == ("MYC", "MYC (2)", "MYC (3)")
    assert data.X.tolist() == [[1, 3, 5], [2, 4, 6]]
    assert 'numbered: "MYC (3)"' in notes(data)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("gene,S1,S2,S3,S4¶Class,,p,q,q¶TP53,1,2,3,4¶MYC,5,6,7,8", "S1 S2 S3 S4"),
        ("gene,11,12,13,14¶Class,p,p,q,q¶TP53,1,2,3,4¶MYC,5,6,7,8", "11 12 13 14"),
        ("Name,Description,a,b,c,d¶TP53,na,1,2,3,4¶MYC,na,5,6,7,8", "a b c d"),
    ],
    ids=["no first label", "numbered samples", "empty descriptions"],
)
def test_the_samples_among_the_columns_of_a_table_of_genes(text, ids):
    data = parse(text, orientation="columns")
    assert (data.X.T.tolist(), data.questions) == ([[1, 2, 3, 4], [5, 6, 7, 8]], ())
    assert data.sample_ids.tolist() == ids.split()


@pytest.mark.parametrize("order", ["none", "by wavelength", "without classes"])
def test_measured_wavelengths_make_no_long_table(order):
    values = np.round(np.random.default_rng(1).normal(550, 40, (200, 2)))
    values = values if order == "none" else values[np.argsort(values[:, 0])]
    kinds = NOISE.ravel()[:200] if order == "without classes" else "pq" * 100
    data = parse(f"kind,height,wavelength¶{lines(kinds, *values.T[::-1])}")
    assert_array_equal(data.X[:, -2:], values[:, ::-1])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,b,k¶%,1,¶1.5,2,p¶3,4,q", "a|b"),
        (",a,b,k¶-,-,-,¶1,1.5,2,p¶2,3,4,q", "a|b"),
        ("id, k, a, b¶, , y, µg/24h¶P1, p, 1.5, 2¶P2, q, 3, 4", "a|b"),
        ("id,a,b¶P1,1.5,2¶P2,3,4¶Mean (all),2.25,3¶Stabw,1.06,1.41¶n,2,2", "a|b"),
    ],
)
def test_rows_around_two_samples(text, names):
    data = parse(text)
    assert (data.X.tolist(), "|".join(data.feature_names)) == ([[1.5, 2], [3, 4]], names)


def test_names_that_recur_take_the_heading_above_them():
    data = parse(
        "id,k,Before,Before,After,After¶id,k,a,b,a,b¶P1,p,1,2,3,4¶P2,q,5,6,7,9", target="k"
    )
    assert data.feature_names == ("Before a", "Before b", "After a", "After b")


@pytest.mark.parametrize("first", ["1.5,", ",1.5"])
def test_a_first_sample_with_one_number_is_no_title(first):
    assert len(parse(f"{first}¶3.1,4.2¶2.6,0.7").X) == 3


def test_an_empty_corner_above_names_makes_masses_a_header():
    data = parse(",181.1,132.1,204.1¶a,95.2,410.7,88.4¶b,620.3,77.5,350.9¶c,140.6,260.2,99.8")
    assert data.feature_names == ("181.1", "132.1", "204.1")


def test_a_missing_target_in_a_table_of_genes_names_the_orientation():
    with pytest.raises(InputError, match='set orientation to "columns"'):
        parse("gene,s1,s2¶TP53,1,2¶EGFR,3,4", target="kind")


def test_long_tables_in_any_order_with_gaps_or_on_their_own_axes():
    frame = pd.DataFrame({"sample": NAMES, "nm": POSITIONS, "value": PEAKS.ravel()})
    data = parse(frame.drop(31).sample(frac=1, random_state=0).to_csv())
    expected = np.where(np.arange(90).reshape(3, 30) == 31, np.nan, PEAKS)
    assert_array_equal(data.X[np.argsort(data.sample_ids)], expected)
    assert_array_equal(read(frame, orientation="long").X, PEAKS)
    assert read(frame).X.shape == (90, 2)
    shifted = frame.assign(nm=POSITIONS + np.repeat([0, 0.5, 1], 30))
    data = parse(shifted.assign(value=2 * shifted["nm"]).to_csv(index=False))
    assert_allclose(data.X, [2 * AXIS[1:]] * 3)
    assert "interpolated" in notes(data)
    with pytest.raises(InputError, match='line 7, column "nm": the position is missing'):
        parse(frame.assign(nm=frame["nm"].mask(frame.index == 5)).to_csv(index=False))
    with pytest.raises(InputError, match="no long table"):
        parse("a,b¶1,2", orientation="long")


@pytest.mark.parametrize(
    "text",
    [
        f"t,nm,v¶{lines(np.repeat(np.arange(20) / 2, 30), np.tile(AXIS, 20), range(600))}",
        f"id,a,b¶{lines(range(600), *np.tile([[1.5, 2.5], [3, 6]], 300))}¶Mean,2,4.5",
        '"k","a"¶' + '"p",1¶"q",2¶' * 200 + "NA,3¶" + '"p",1¶' * 50,
        "1,2,3,3,4,5,6,7,8,k¶" + "9,8,7,6,5,4,3,2,1.5,p¶" * 600,
    ],
    ids=["long", "summary", "R", "repeated position"],
)
def test_the_fast_way_reads_the_same(monkeypatch, text):
    slow = parse(text)
    monkeypatch.setattr(bulk, "_SMALLEST_BYTES", 0)
    fast = parse(text)
    assert (fast.content_digest, fast.notes) == (slow.content_digest, slow.notes)
    assert str(fast.metadata) == str(slow.metadata)


def test_new_samples_in_a_long_table_are_read_as_the_first_were():
    text = f"who,day,crp,ldl¶{lines(NAMES, POSITIONS, *NOISE[:2])}"
    first = ReadOptions(orientation="long", features=("ldl",))
    data = parse(text, orientation="long", features=first.features)
    assert_array_equal(data.X.ravel(), NOISE[1])
    new = File("new.csv", "\n".join(text.split("¶")[:31]).encode())
    first = replace(first, expected=data.feature_names)
    assert_array_equal(read_new_samples(new, first, ReadOptions()).X, data.X[:1])


def test_the_coordinates_of_a_map_are_not_suggested_as_its_target():
    data = read(SMALL / "long_format_map.txt")
    assert (data.metadata["Y"].tolist(), suggest_target(data)) == ([0, 5, 0, 5], None)


def test_values_at_a_repeated_position_are_averaged():
    data = read(SMALL / "repeated_position.jdx")
    assert data.X[0, data.axis == 269.5] == pytest.approx((0.6892 + 0.6981) / 2)
    assert '"269.5", "265.5"' in notes(data)
    data = parse("400,401,401,402,403,404,405,406¶1,2,4,5,6,7,8,9¶1,,4,5,6,7,8,9")
    assert (data.X[:, 1].tolist(), data.X.shape[1], dict(data.metadata)) == ([3, 4], 7, {})
    with pytest.raises(InputError, match="stands twice"):
        parse(f"{lines(*np.tile(AXIS, 2)[:, None])}¶{lines(*X[:2].reshape(60, 1))}", header=1)


def test_questions_come_from_many_files_and_are_saved(tmp_path):
    text = f"nm,dark,milk,white¶{lines(AXIS, *X)}".replace("¶", "\n").encode()
    (question,) = read([File("a.csv", text), File("b.csv", text)]).questions
    assert question.text.startswith('In "a.csv"')
    data = parse(f"k,a,b¶{lines(['NA', 'EU'] * 45, *NOISE[:2])}", target="k")
    analyze(data).save(tmp_path / "a.omegalens")
    assert load_saved(tmp_path / "a.omegalens").data.questions == data.questions != ()


def test_several_targets_are_called_that():
    with pytest.raises(InputError, match="several at once"):
        read(SMALL / "units_row.xlsx", target=["bmi", "egfr"])
