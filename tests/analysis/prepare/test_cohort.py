"""A cohort gives what a table edited by hand would give, and says what it left out."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import omegalens as ol
from omegalens import synthetic
from omegalens.cli import app
from omegalens.report.methods import methods_paragraph
from omegalens.report.script import python_script

SHARED = Path(__file__).resolve().parents[4] / "shared" / "data"
ROW = np.arange(96)
TABLE = pd.DataFrame(
    np.random.default_rng(0).normal(size=(96, 3)) + (ROW % 4)[:, None], columns=list("uvw")
).assign(
    stage=np.array(["healthy", "I", "II", "QC"])[ROW % 4],
    site=np.array(list("ABC"))[ROW // 32],
    sex=np.array(["F", "F", "None"])[ROW % 3],
)
COHORT = {
    "left_out_classes": ["QC"],
    "merged_classes": [["I", "ill"], ["II", "ill"]],
    "kept_rows": [["sex", "F"]],
    "test_rows": [["site", "C"]],
}
BY_HAND = TABLE.query("stage != 'QC' and sex == 'F'").replace({"I": "ill", "II": "ill"})
QUICK = {"validation": {"folds": 2, "repeats": 1, "panels": False}}


def analyzed(steps="prepare", table=TABLE, target="stage", group="", held_out=None, **preparation):
    data = ol.read(table, target, group)
    return ol.analyze(data, steps, {"preparation": preparation} | QUICK, held_out=held_out)


@pytest.fixture(scope="module")
def record():
    return analyzed(["train", "validate"], **COHORT)


def test_scores_and_final_model_are_those_of_a_table_edited_by_hand(record):
    own, apart = BY_HAND.query("site != 'C'"), BY_HAND.query("site == 'C'")
    expected = analyzed(["train", "validate"], own, held_out=apart)
    for name in expected.tables.keys() - {"samples"}:
        pd.testing.assert_frame_equal(record.tables[name], expected.tables[name])
    pd.testing.assert_frame_equal(record.predict(TABLE), expected.predict(TABLE))
    assert f"on all {len(own)} rows that are not held out" in record._saved.model_in_use


def test_a_calibration_sees_only_the_cohort():
    table, folds = TABLE.drop(columns="stage"), {"calibration": {"folds": 2, "repeats": 1}}
    kept = table.query("sex == 'F'")
    chosen = {"preparation": {"kept_rows": ["sex=F"], "test_rows": ["site=C"]}}
    found = ol.analyze(ol.read(table, "u", ""), "calibrate", folds | chosen)
    own, apart = kept.query("site != 'C'"), kept.query("site == 'C'")
    expected = ol.analyze(ol.read(own, "u", ""), "calibrate", folds, held_out=apart)
    pd.testing.assert_frame_equal(found.predict(table), expected.predict(table))


def test_the_methods_count_what_was_left_out_also_without_the_data(record, tmp_path):
    record.save(tmp_path / "a.omegalens", with_data=False)
    opened = ol.load(tmp_path / "a.omegalens")
    for words in (
        "48 samples were used, after 24 samples were left out for being of class “QC” and 24 "
        "samples were left out to keep those where “sex” is “F”.",
        "The classes “I” and “II” were merged into “ill”.",
        "where “site” is “C” were held out for testing (32 for training, 16 held out)",
    ):
        assert words in methods_paragraph(opened._saved)
    assert opened.settings == record.settings
    scores = opened.score(TABLE.replace({"II": "ii"})).set_index("true class").sum(axis=1)
    assert scores.to_dict() == {"healthy": 24, "ill": 48, "QC": 24}


def test_commands_and_script_take_the_cohort(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.assign(notes="x").to_csv("t.csv", index=False)
    line = (
        "train t.csv --target stage --group= --leave-out-class QC --merge-class I=ill "
        "--merge-class II=ill --keep-rows sex=F --test-rows site=C --drop notes "
        "--json --out t.omegalens"
    )
    printed = json.loads(CliRunner().invoke(app, line.split()).stdout)
    assert printed["settings"]["preparation"].items() >= COHORT.items()
    saved, names = ol.load("t.omegalens"), {}
    exec(python_script(saved._saved), names)
    assert list(names["data"].metadata) == list(saved.data.metadata) == ["site", "sex"]
    pd.testing.assert_frame_equal(names["result"].tables["samples"], saved.tables["samples"])


def test_no_group_lies_on_both_sides_of_a_column():
    table = TABLE.assign(patient=[f"p{k}" for k in (ROW + 1) // 3])  # p21 is at sites B and C
    table.loc[0, "patient"] = "p30"
    found = analyzed(table=table, group="patient", test_rows=["site=C"])
    counts = found.tables["samples"].iloc[0]
    assert counts[["group held out", "training", "held out"]].tolist() == [3, 61, 32]
    assert "3 samples were left out for sharing a group" in methods_paragraph(found._saved)
    with pytest.raises(ol.InputError, match="share a group"):
        analyzed(group="sex", test_rows=["site=C"])


def test_values_of_one_column_are_alternatives_and_numbers_name_classes():
    table = TABLE.assign(stage=ROW % 4)
    rows = ["site=A", "site=B", "sex=None"]
    found = analyzed(table=table, kept_rows=rows, left_out_classes=[3], merged_classes=[[1, 2]])
    prepared = found._saved.results["prepare"]
    expected = table.query("site != 'C' and sex == 'None' and stage != 3")
    assert (prepared.rows.tolist(), prepared.target.classes) == (list(expected.index), ("0", "2"))


def test_a_class_that_only_the_held_out_file_has_can_be_left_out():
    own, other = TABLE[:64].query("stage != 'QC'"), TABLE[64:]
    found = analyzed("validate", own, held_out=other, left_out_classes=["QC"])
    assert found.tables["samples"]["class left out"].tolist() == [0, 8]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"left_out_classes": ["qc"]}, '"stage" has no class "qc". Choose from "I", "II", "QC"'),
        ({"merged_classes": ["III=ill"]}, 'no class "III"'),
        ({"kept_rows": ["centre=A"]}, 'no column "centre". Choose from "site", "sex"'),
        ({"test_rows": ["site=D"]}, '"site" has no value "D". Choose from "A", "B", "C"'),
        ({"test_rows": ["site"]}, "as in site=B"),
        ({"test_rows": ["site=C"], "kept_rows": ["site=A"]}, "No usable row is left where"),
        ({"left_out_classes": ["I", "II", "QC", "healthy"]}, "Keep more rows"),
        ({"target": "u", "left_out_classes": ["I"]}, "no target of classes"),
    ],
)
def test_a_choice_that_cannot_be_met_is_explained(settings, message):
    with pytest.raises(ol.InputError, match=message):
        analyzed(**settings)


@pytest.mark.skipif(not SHARED.exists(), reason="the reference data is absent")
def test_two_outcomes_of_the_bladder_study_cannot_be_told_from_the_batch():
    data = ol.read(SHARED / "bladder.csv", "outcome")
    cohort = {"left_out_classes": ["Biopsy", "Normal", "sTCC-CIS"]}
    notes = ol.analyze(data, "prepare", {"preparation": cohort}).notes
    assert notes[0].startswith('This data cannot tell "outcome" from "batch"')


@pytest.mark.parametrize(
    ("unit", "text", "message"),
    [
        ("nm", "1900–2000 nm", None),
        ("nm", ["1900nm to 2000nm"], None),
        ("cm⁻¹", "2000-1900 cm-1", None),
        ("cm⁻¹", "1900 cm⁻¹ - 2000 1/cm", None),
        ("µm", "1900-2000 um", None),
        ("", "1900-2000 nm", None),
        ("nm", "1900-2000 cm-1", "another unit than the axis, which is in nm"),
        (None, "3-5 nm", "Give the range in channel numbers"),
        ("nm", "1900-2000 miles", "is no range"),
    ],
)
def test_a_range_may_carry_the_unit_of_the_axis(unit, text, message):
    data = synthetic.spectra(samples=20, channels=30)
    data = replace(data, axis=None if unit is None else data.axis, axis_unit=unit or "")
    if message:
        with pytest.raises(ol.InputError, match=message):
            ol.analyze(data, "prepare", {"preparation": {"cut": text}})
    else:
        found = ol.analyze(data, "prepare", {"preparation": {"cut": text}})
        assert found.settings["preparation"]["cut"] == ((1900, 2000),)
