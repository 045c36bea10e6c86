"""A column that repeats like an id is the group, unless the caller says otherwise."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import omegalens as ol
from omegalens import cli
from omegalens.analysis.prepare.held_out import joined
from omegalens.io.account import account_of
from omegalens.io.options import ReadOptions
from omegalens.io.reader import options_giving, read_with

WHO = np.repeat(np.arange(30), 3)
CODES = np.array([f"P{k:02}" for k in WHO])
LONG = np.random.default_rng(1).integers(1_000_000, 9_999_999, 30)[WHO]
AGES = np.random.default_rng(2).integers(20, 80, 30)[WHO]
DIAGNOSIS = np.random.default_rng(3).choice(["ill", "well"], 30)[WHO]
FEATURES = ("a", "b", "c", "d")


def visits(**columns):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 4)), columns=FEATURES)
    return pd.DataFrame({"diagnosis": DIAGNOSIS, **columns}).join(noise)


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("ids", [CODES, WHO + 101, LONG], ids=["text", "counted", "long"])
@pytest.mark.parametrize(
    "name", ["patient", "Participant no", "MRN", "sample_id", "donor", "Animal", "Tier", "No."]
)
def test_an_id_that_repeats_is_the_group(name, ids, shuffled):
    frame = visits(**{name: ids})
    data = ol.read(frame.sample(frac=1, random_state=0) if shuffled else frame, "diagnosis")
    assert (data.group_name, len(set(data.groups)), data.feature_names) == (name, 30, FEATURES)
    assert [each.option for each in data.questions] == ["group"]
    assert [c.role for c in account_of(data).columns if c.name == name] == ["group"]


@pytest.mark.parametrize(
    ("name", "values", "is_feature"),
    [
        ("sex", np.array(["f", "m"])[WHO % 2], False),
        ("site", np.array(["s1", "s2", "s3"])[WHO % 3], False),
        ("site_id", WHO % 3, False),
        ("batch", WHO // 6, False),
        ("visit", np.arange(90) % 3, False),
        ("sample", np.arange(90) % 3, False),
        ("diagnosis_id", (DIAGNOSIS == "ill") * 1, False),
        ("patient", np.arange(90), False),
        ("age", AGES, True),
        ("pulse", AGES + 40, True),
        ("platelets", AGES * 7 + 100, True),
    ],
)
def test_other_columns_are_no_group(name, values, is_feature):
    data = ol.read(visits(**{name: values}), "diagnosis")
    assert (data.groups, name in data.feature_names) == (None, is_feature)


def test_uneven_visits_under_an_unknown_name_are_grouped():
    frame = visits(Tier=WHO + 1)[np.random.default_rng(4).random(90) < 0.7]
    assert ol.read(frame, "diagnosis").group_name == "Tier"


def test_a_count_that_a_patient_keeps_stays_a_feature():
    assert "cells" in ol.read(visits(patient=CODES, cells=LONG), "diagnosis").feature_names


def test_a_score_that_decides_the_class_stays_a_feature():
    score = np.random.default_rng(5).integers(10, 30, 90)
    data = ol.read(visits(score=score).assign(diagnosis=score > 20), "diagnosis")
    assert (data.groups, "score" in data.feature_names) == (None, True)


def test_a_pooled_control_that_is_its_own_class_makes_no_groups():
    frame = visits(sample=[f"s{k}" for k in range(90)])
    frame.loc[::9, ["sample", "diagnosis"]] = "QC"
    assert ol.read(frame, "diagnosis").groups is None


@pytest.mark.parametrize("name", ["patient", "Tier"])
@pytest.mark.parametrize("ids", [CODES, WHO + 1])
def test_the_target_may_change_between_visits(name, ids):
    assert ol.read(visits(**{name: ids}), "a").group_name == name


@pytest.mark.parametrize("name", ["patient", "Tier"])
def test_the_coarser_unit_wins(name):
    coarse = np.array([f"P{k}" for k in WHO // 2])
    frame = visits(sample_id=CODES, **{name: coarse}).assign(diagnosis=DIAGNOSIS[WHO // 2 * 3])
    data = ol.read(frame, "diagnosis")
    assert list(data.questions[0].answers.values()) == [name, "sample_id", ""]


@pytest.mark.parametrize("group", [None, "patient"])
@pytest.mark.parametrize("ids", [CODES, WHO + 1])
def test_rows_without_an_id_belong_to_no_group(ids, group):
    frame = visits(patient=pd.Series(ids).where(WHO > 1))
    assert (ol.read(frame, "diagnosis", group).groups == "").tolist() == (WHO <= 1).tolist()


@pytest.mark.parametrize("layout", ["rows", "row names", "columns", "long", "joined"])
def test_each_layout_is_grouped_and_takes_each_answer(layout, tmp_path):
    axis = np.arange(1000, 1060, 2)
    peak = np.exp(-(((axis - 1030) / 9) ** 2))
    spectra = pd.DataFrame(np.outer(np.linspace(1, 2, 90), peak), columns=axis)
    labels = visits(patient=CODES, name=[f"s{k}" for k in range(90)]).drop(columns=[*FEATURES])
    table, path = labels.join(spectra), tmp_path / "table.csv"
    if layout == "row names":
        table.drop(columns="name").set_index("patient").rename_axis(None).to_csv(path)
    elif layout == "columns":
        table.set_index("name").T.to_csv(path)
    elif layout == "long":
        table.melt([*labels], var_name="wavelength").to_csv(path, index=False)
    elif layout == "joined":
        table.drop(columns=["patient", "diagnosis"]).to_csv(path, index=False)
        labels.to_csv(tmp_path / "references.csv", index=False)
        path = tmp_path
    else:
        table.to_csv(path, index=False)
    data = ol.read(path, "diagnosis")
    assert data.groups.tolist() == CODES.tolist()
    confirmed, declined = (ol.read(path, "diagnosis", group) for group in (data.group_name, ""))
    assert (confirmed.groups.tolist(), confirmed.questions) == (CODES.tolist(), ())
    assert (declined.groups, declined.questions) == (None, ())


def test_an_index_names_groups_unless_it_only_starts_again():
    assert ol.read(visits().set_axis(CODES), "diagnosis").groups.tolist() == CODES.tolist()
    assert ol.read(visits().set_axis([*range(45)] * 2), "diagnosis").groups is None


def test_a_second_file_is_grouped_like_the_first_if_it_has_the_column():
    frame = visits(patient=CODES)
    data = ol.read(frame, "diagnosis")
    options = ReadOptions(target="diagnosis").for_second_file(data.feature_names)
    both = joined(data, read_with(frame[:9:3], options))
    assert both.groups[90:].tolist() == ["P00", "P01", "P02"]
    both = joined(data, read_with(frame[:9:3].drop(columns="patient"), options))
    assert set(both.groups[90:]).isdisjoint(CODES)


def test_data_that_was_read_otherwise_is_read_so_again():
    frame = visits(patient=CODES, Idx=np.arange(90))
    data = ol.read(frame, "diagnosis", "", features=["Idx"])
    again = read_with(frame, options_giving(data, ReadOptions(target="diagnosis")))
    assert again.content_digest == data.content_digest


def test_the_command_prints_answers_that_can_be_typed(tmp_path):
    visits(**{"Participant no": WHO, "#": np.arange(90)}).to_csv(tmp_path / "a.csv", index=False)
    arguments = ["inspect", str(tmp_path / "a.csv"), "--target", "diagnosis"]
    asked = CliRunner().invoke(cli.app, arguments).output
    assert '--group "Participant no" or --group ""' in asked
    assert '--ignore "#" or --features "#"' in asked
    answers = ["--group", "", "--features", "#", "--ignore", "Participant no"]
    answered = CliRunner().invoke(cli.app, [*arguments, *answers]).output
    assert "#: feature" in answered
    assert "Participant no: left out" in answered
    assert "Questions" not in answered
