"""Variations of the small files: peak tables, ARFF, workbooks, archives and OPUS series."""

import io
import zipfile
from unicodedata import normalize

import numpy as np
import openpyxl
import pytest

from omegalens import InputError, read
from omegalens.io.file import File
from omegalens.io.targets import suggest_target
from tests.io.test_tables import notes, parse

PEAKS = "mz,rt,Name,1,2,3,4¶181.07,2.5,glucose,9,8,7,5¶90.5,1.1,,1,4,3,2¶300.1,7.5,urea,6,5,8,4"
ARFF = (
    "@relation r\n@attribute a real\n@attribute ward {1,2,3}\n@attribute b integer\n"
    "@attribute k {0,1}\n@data\n1.5,2,4,0,{0.5}\n2.5,1,7,1 {2} % twice\n{0 3.5,2 9}, {3}\n4.5,3,1,1"
)


def test_a_peak_without_a_name_goes_by_its_mass():
    data = parse(PEAKS)
    assert (data.feature_names, data.axis) == (("glucose", "90.5", "urea"), None)
    assert (data.sample_ids.tolist(), data.X[0].tolist()) == (list("1234"), [9, 1, 6])
    assert [question.option for question in data.questions] == ["orientation"]


def test_counts_of_runs_are_no_samples_and_numbered_runs_are_asked_about():
    data = parse("mz,rt,KO,WT,ko1,wt1¶181.07,2.5,1,1,900,850¶90.5,1.1,0,1,120,440")
    assert data.sample_ids.tolist() == ["ko1", "wt1"]
    data = parse("Compound,1,2,3,4¶urea,9.5,8.5,7.1,9¶serine,1.5,4,3.2,2¶valine,6.5,5,8.3,4")
    assert "orientation" in [question.option for question in data.questions]


def test_one_repeated_name_is_no_row_of_labels():
    data = parse("species,a,b,a,c¶oak,1.5,2,3,4¶ash,5.5,1,7,2¶elm,2.5,6,1,8")
    assert data.feature_names == ("a", "b", "a (2)", "c")


def test_mass_and_time_are_features_beside_a_target():
    data = parse("k,mz,rt,a,b¶p,181.07,2.5,1,2¶q,90.5,1.1,3,5¶p,300.1,7.5,4,4", target="k")
    assert (data.feature_names, data.questions) == (("mz", "rt", "a", "b"), ())
    data = parse("name,MW,logP,area¶urea,60.1,-2.1,69¶water,18,-1.4,1¶benzene,78.1,2.1,0")
    assert (data.feature_names, data.questions) == (("MW", "logP", "area"), ())


def test_a_repeated_name_can_be_left_out_and_a_second_target_is_no_feature():
    text = "k,a,b,a,k¶0,1.5,2,3,0¶1,4.5,5,7,1"
    assert parse(text, target="k").feature_names == ("a", "b", "a (2)")
    assert parse(text, target="k", ignore=("a",)).feature_names == ("b", "a (2)")
    masses = parse("id,181.1,90.5,181.1,132.2¶p,1,2,3,4¶q,5,6,7,9")
    assert masses.feature_names == ("181.1", "90.5", "181.1 (2)", "132.2")


def test_nominal_numbers_and_weights_in_arff():
    file = File("a.arff", ARFF.encode())
    data = read(file, "k")
    assert data.X.tolist() == [[1.5, 4], [2.5, 7], [3.5, 9], [4.5, 1]]
    assert (data.y.tolist(), data.metadata["ward"].tolist()) == ([0, 1, 0, 1], [2, 1, 1, 3])
    assert "weights" in notes(data)
    assert read(file, "k", encode="ward").feature_names[2:] == ("ward = 1", "ward = 2", "ward = 3")
    assert suggest_target(read(file)) == "k"


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return File("a.xlsx", stream.getvalue())


def test_the_sheet_that_has_the_target_is_taken():
    data = [["kind", "a", "b"], ["p", 1.5, 2], ["q", 3.5, 4], ["p", 5.5, 7]]
    legend = [["column", "meaning"], ["kind", "the class"], *[["a", "a marker"]] * 200]
    assert read(workbook(legend=legend, data=data), "kind").understood["sheet"] == "data"
    faulty = [*data, ["q", "oops", 1]]
    with pytest.raises(InputError, match='"oops" is text'):
        read(workbook(legend=legend, data=faulty), "kind")
    with pytest.raises(InputError, match="More than one sheet"):
        read(workbook(first=data, second=data), "kind")


@pytest.mark.parametrize("written", ["NFD", "NFC", "cp437", "flagged"])
def test_accents_in_the_names_of_a_zip(written):
    stream, name = io.BytesIO(), normalize("NFC" if written in ("NFC", "cp437") else "NFD", "Käse")
    raw = name.encode("cp437" if written == "cp437" else "utf-8")
    stand_in = name if written == "flagged" else "Q" * len(raw)  # Python flags all but ASCII
    with zipfile.ZipFile(stream, "w") as archive:
        for stem in (stand_in, "Raps"):
            archive.writestr(f"{stem}.csv", "nm,abs\n400,0.1\n402,0.3\n404,0.2")
        archive.writestr("values.csv", "file,fat\nKäse,1.5\nRaps,2.5")
    data = read(File("a.zip", stream.getvalue().replace(b"Q" * len(raw), raw)), "fat")
    assert (data.sample_ids[0], data.y.tolist()) == ("Käse.csv", [1.5, 2.5])


def test_positions_as_r_writes_them():
    data = parse("fat,X998.cm.1,X1.000e.03.cm.1,X1.002e.03.cm.1¶1.5,0.2,0.4,0.3¶2.5,0.1,0.5,0.3")
    np.testing.assert_array_equal(data.axis, [998, 1000, 1002])
