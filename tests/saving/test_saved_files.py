import io
import json
import zipfile
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import omegalens as ol
from omegalens import synthetic
from omegalens.analysis.apply.final import FINAL_CALIBRATION
from omegalens.examples import load_example
from omegalens.io.file import File
from omegalens.present.steps import STEPS, fresh_steps, tables
from omegalens.record import load_saved
from omegalens.saving import container
from omegalens.saving.codec import CLASSES, KINDS
from tests.tables import as_frame

VERSION_1 = Path(__file__).with_name("version-1.omegalens")
SETTINGS = {
    "preparation": {"cut": [[1100, 1200]], "scatter": "msc", "scaling": "centre"},
    "validation": {"folds": 2, "repeats": 1, "choose_mu": False, "permutations": 2},
    "calibration": {"folds": 3, "repeats": 1, "permutations": 1},
    "mapping": {"source": "pls"},
    "regularization": {"method": "lagrange"},
    "bands": {"repeats": 1, "most": 2},
}
DATA = synthetic.spectra(samples=26, channels=30)


@pytest.fixture(scope="module")
def record():
    return ol.analyze(DATA, list(STEPS), SETTINGS)


def assert_same_tables(found, expected):
    assert list(found) == list(expected)
    for name, table in expected.items():
        pd.testing.assert_frame_equal(found[name], table, check_exact=True)


def test_everything_comes_back_fresh_with_identical_predictions(record, tmp_path):
    record.save(path := tmp_path / "a.omegalens")
    opened = ol.load(path)
    pd.testing.assert_frame_equal(opened.predict(DATA), record.predict(DATA), check_exact=True)
    assert opened.settings == record.settings
    assert_same_tables(opened.tables, record.tables)
    analysis = load_saved(path).analysis()
    assert fresh_steps(analysis) == tuple(STEPS)
    assert analysis.data.fingerprint == DATA.fingerprint
    predicted, final = opened.predict(DATA), analysis[FINAL_CALIBRATION].projector
    shown = final.mapping.project(final.preprocessing.apply(DATA.X))[:, 0]
    np.testing.assert_allclose(predicted["predicted concentration"], shown)
    assert predicted["predicted class"].nunique() == 3
    assert [file.name for file in tmp_path.iterdir()] == ["a.omegalens"]


def test_without_the_data_no_array_has_a_row_for_each_sample(record, tmp_path):
    record.save(path := tmp_path / "a.omegalens", with_data=False)
    opened = ol.load(path)
    assert opened.data is None
    pd.testing.assert_frame_equal(opened.predict(DATA), record.predict(DATA), check_exact=True)
    assert_same_tables(opened.tables, record.tables)
    with zipfile.ZipFile(path) as packed:
        kinds = {entry["kind"] for entry in json.loads(packed.read("manifest.json"))["objects"]}
        arrays = [np.load(io.BytesIO(packed.read(n))) for n in packed.namelist() if ".npy" in n]
    assert not kinds & {"dataset", "prepared", "target", "validation", "refitted"}
    prepared = record._saved.results["prepare"]
    counts = {len(prepared.rows), len(prepared.train)}
    assert len(arrays) > 20
    assert [array.shape for array in arrays if counts & set(array.shape)] == []


def test_a_file_of_version_1_opens_whole():
    saved = load_saved(VERSION_1)
    analysis = saved.analysis()
    steps = {"prepare", "train", "validate", "map", "regularize", "rank", "compare", "bands"}
    assert set(fresh_steps(analysis)) == steps | {"stability", "refit", "permutation test"}
    expected = json.loads(VERSION_1.with_suffix(".json").read_text("utf-8"))
    predicted = ol.load(VERSION_1).predict(saved.data)
    assert predicted["predicted class"].tolist() == expected["predicted class"]
    for column in ("margin", "direction 1", "predicted concentration"):
        np.testing.assert_allclose(predicted[column], expected[column], rtol=1e-9)
    present = tables(analysis)
    present["training"] = pd.concat([present["training"], present["theory"]])
    for name in saved.tables:
        table, stored = present[name], saved.tables[name].frame().select_dtypes("number")
        np.testing.assert_allclose(table[stored.columns].astype(float), stored, rtol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_the_format_lists_just_the_fields_of_each_class(kind):
    assert list(KINDS[kind]) == [field.name for field in fields(CLASSES[kind])]


def rewritten(name, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(buffer, "w") as new:
        for each in old.namelist():
            new.writestr(each, change(old.read(each)) if each == name else old.read(each))
    return buffer.getvalue()


def pickled(_):
    np.save(buffer := io.BytesIO(), np.array([{}], dtype=object), allow_pickle=True)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"a,b\n1,2\n", "no saved analysis"),
        (lambda: VERSION_1.read_bytes()[:5000], "damaged"),
        (lambda: rewritten("arrays/3.npy", lambda old: old[:-8]), "damaged"),
        (lambda: rewritten("arrays/3.npy", pickled), "damaged.*object"),
        (
            lambda: rewritten("manifest.json", lambda m: m.replace(b'"table"', b'"os.system"')),
            "damaged",
        ),
        (lambda: rewritten("manifest.json", lambda m: m.replace(b'"msc"', b'"other"')), "damaged"),
        (
            lambda: rewritten(
                "manifest.json", lambda m: m.replace(b'"version": 1', b'"version": 9')
            ),
            "^x.omegalens is from a newer release.*version 9.*Update",
        ),
    ],
)
def test_a_damaged_or_newer_file_is_named(content, message):
    with pytest.raises(ol.InputError, match=message):
        ol.load(File("x.omegalens", content()))


@given(st.floats(0, 1, exclude_max=True))
def test_a_flipped_byte_is_refused_or_harmless(place):
    content = bytearray(VERSION_1.read_bytes())
    content[int(place * len(content))] ^= 0xFF
    try:
        opened = ol.load(File("x.omegalens", bytes(content)))
    except ol.InputError:
        return
    assert opened.data.fingerprint == ol.load(VERSION_1).data.fingerprint


def test_a_failed_save_leaves_the_old_file(record, tmp_path, monkeypatch):
    (path := tmp_path / "a.omegalens").write_bytes(b"old")

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(container.os, "fsync", full)
    with pytest.raises(ol.InputError, match="No space left"):
        record.save(path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [(path.name, b"old")]


def test_new_columns_are_matched_by_name_and_missing_ones_are_named():
    wine = load_example("wine")
    record, frame = ol.analyze(wine, ["train", "regularize"]), as_frame(wine)
    shuffled = frame.iloc[:, ::-1].assign(extra=1.5).to_csv(index=False)
    predicted = record.predict(File("new.csv", shuffled.encode()))
    pd.testing.assert_frame_equal(predicted, record.predict(wine))
    assert np.mean(predicted["predicted class"] == wine.y) > 0.95
    assert np.mean(predicted["class by the mapping"] == wine.y) > 0.95
    with pytest.raises(ol.InputError, match=r'lacks 2 of the .* 13 features: "ash", "hue"'):
        record.predict(File("new.csv", frame.drop(columns=["ash", "hue"]).to_csv().encode()))


def test_channels_are_matched_by_axis_value_in_either_direction(record):
    frame = pd.DataFrame(DATA.X[:, ::-1], columns=[f"{x:.1f} nm" for x in DATA.axis[::-1]])
    predicted = record.predict(File("new.csv", frame.to_csv(index=False).encode()))
    pd.testing.assert_frame_equal(predicted, record.predict(DATA))


def test_encoded_text_and_gaps_in_new_samples():
    text = "size,colour,kind\n" + "1.5,red,a\n2.5,red,a\n1.0,blue,b\n2.0,green,b\n" * 5
    record = ol.analyze(ol.read(File("t.csv", text.encode()), "kind", encode=["colour"]))
    predicted = record.predict(File("new.csv", b"size,colour\n,red\n2.5,blue\n"))
    assert predicted["predicted class"].tolist() == ["a", "b"]
    assert predicted["missing values"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("steps", "settings", "message"),
    [
        ("fly", {}, "no step 'fly'"),
        ("train", {"training": {"mue": 1}}, "no setting 'mue'"),
        ("train", {"training": {"mu": "big"}}, "mu is 'big'. Give \"auto\" or a number"),
        ("train", {"preparation": {"scaling": "unit"}}, "one of 'none', 'centre', 'pareto'"),
        ("train", {"seed": -1}, "seed is -1"),
        ("train", {"preparation": {"held_out": 2}}, "held_out is 2"),
    ],
)
def test_a_bad_setting_is_named(steps, settings, message):
    with pytest.raises(ol.InputError, match=message):
        ol.analyze(DATA, steps, settings)
