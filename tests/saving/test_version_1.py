"""What the first release saved. The files in `version-1/` must never be written again."""

import html
import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import omegalens as ol
from omegalens.cli import app
from omegalens.io.file import File
from omegalens.saving import recipes

FOLDER = Path(__file__).with_name("version-1")
ANALYSES = ("without-data", "held-out", "coefficients")


def expected(name):
    return json.loads((FOLDER / f"{name}.expected.json").read_text("utf-8"))


def assert_holds(table, columns, rtol=1e-9):
    """Later releases may add columns."""
    for title, values in columns.items():
        if table[title].dtype.kind in "fiu":
            wanted = np.array(values, dtype=float)
            atol = rtol * np.nanmax(np.abs(wanted), initial=0)
            np.testing.assert_allclose(table[title], wanted, rtol, atol, err_msg=title)
        else:
            assert table[title].tolist() == values, title


def assert_as_released(record, name, rtol=1e-9):
    then = expected(name)
    assert_holds(record.predict(FOLDER / "test.csv"), then["predictions"], rtol)
    for title, columns in then["tables"].items():
        assert_holds(record.tables[title], columns, rtol)
    now = json.loads(json.dumps(record.settings))
    assert now["seed"] == then["settings"].pop("seed")
    for section, values in then["settings"].items():
        assert {key: now[section][key] for key in values} == values


@pytest.mark.parametrize("name", ANALYSES)
def test_an_analysis_keeps_its_settings_tables_and_predictions(name, tmp_path):
    record = ol.load(FOLDER / f"{name}.omegalens")
    assert (record.data is None) == (name == "without-data")
    assert_as_released(record, name)
    record.save(tmp_path / "again.omegalens")
    assert_as_released(ol.load(tmp_path / "again.omegalens"), name)


@pytest.mark.parametrize(
    ("name", "statements"),
    [
        ("without-data", ["standard normal variate", "μ = 0.001", "a ridge regression", "3-fold"]),
        ("held-out", ["“test.csv”", "asymmetric least squares (penalty 1000)", "γ = 0.001"]),
        ("coefficients", ["fitted elsewhere", "26 for training, 10 held out"]),
    ],
)
def test_its_report_has_its_methods_and_all_its_tables(name, statements, tmp_path):
    ol.load(FOLDER / f"{name}.omegalens").report(tmp_path / "report.html")
    page = html.unescape((tmp_path / "report.html").read_text("utf-8"))
    for statement in statements:
        assert statement in page
    for title in expected(name)["tables"]:
        assert f"omegalens-{title.replace(' ', '-')}.csv" in page
    assert ('class="plot"' in page) == (name != "without-data")


def test_a_recipe_gives_the_results_that_it_gave(tmp_path):
    for name in ("recipe.json", "spectra.csv", "test.csv"):
        shutil.copy(FOLDER / name, tmp_path)
    out, report = tmp_path / "run.omegalens", tmp_path / "run.html"
    arguments = ["run", tmp_path / "recipe.json", "--out", out, "--report", report]
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 0
    assert_as_released(ol.load(out), "recipe", rtol=1e-4)
    assert "a first derivative (7 channels" in report.read_text("utf-8")


def test_a_model_that_lacked_a_class_gets_its_names_back_or_says_that_it_cannot():
    path = FOLDER / "absent-class.omegalens"
    record = ol.load(path)
    assert (
        record.predict(record.data)["predicted class"][:48].tolist() == ["healthy", "tumour"] * 24
    )

    with zipfile.ZipFile(path) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        manifest["objects"][-1]["fields"] |= {"data": None, "results": {"map": {}}}
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "manifest.json" else old.read(name))
    predicted = ol.load(File("a.omegalens", buffer.getvalue())).predict(record.data)
    assert predicted["warning"].str.contains("may be shifted").all()


def test_a_recipe_that_leaves_settings_out_gets_the_defaults_of_its_release():
    settings = recipes.from_json(File("r.json", b'{"omegalens_recipe": 1}')).settings
    recipe = recipes.recipe_for(ol.load(FOLDER / "coefficients.omegalens").data, settings)
    then = expected("coefficients")["settings"]
    then["mapping"]["source"] = "pseudoinverse"  # all else was left as it came
    assert recipe.bands.by_peaks
    assert not recipe.regularization.against_target
    for section in set(then) - {"seed"}:
        for name, value in then[section].items():
            assert recipe.setting(f"{section}.{name}") == (() if value == [] else value), name


def test_a_newer_recipe_says_so():
    with pytest.raises(ol.InputError, match=r"from a newer release.*Update"):
        recipes.from_json(File("r.json", b'{"omegalens_recipe": 99, "unheard of": 1}'))
