"""What format version 2 holds. The files in `version-2/` must never be written again."""

import json
from pathlib import Path

import numpy as np
import pytest

import omegalens as ol
from omegalens.cli import running
from omegalens.io.file import File
from omegalens.saving import recipes
from tests.saving.test_version_1 import assert_holds

FOLDER = Path(__file__).with_name("version-2")


@pytest.mark.parametrize("name", ["every-step", "without-data"])
def test_a_corrected_model_keeps_its_predictions_limits_and_tables(name, tmp_path):
    then = json.loads((FOLDER / "expected.json").read_text("utf-8"))
    record = ol.load(FOLDER / f"{name}.omegalens")
    assert_holds(record.predict(np.array(then["samples"])), then["predictions"])
    assert_holds(record.tables["calibration"], then["calibration"])
    assert list(record.tables) == then["tables"]
    record.report(tmp_path / "report.html")
    assert "corrected for slope and bias" in (tmp_path / "report.html").read_text("utf-8")


def released(name):
    return json.loads((FOLDER / f"{name}.expected.json").read_text("utf-8"))


@pytest.mark.parametrize("ending", ["", "-without-data"])
@pytest.mark.parametrize("name", ["validation", "calibration", "coefficients"])
def test_an_analysis_keeps_its_settings_tables_and_predictions(name, ending, tmp_path):
    then, opened = released(name), ol.load(FOLDER / f"{name}{ending}.omegalens")
    opened.save(tmp_path / "again.omegalens")
    for record in (opened, ol.load(tmp_path / "again.omegalens")):
        assert_holds(record.predict(FOLDER / then["samples"]), then["predictions"])
        for title, columns in then["tables"].items():
            assert_holds(record.tables[title], columns)
        now = json.loads(json.dumps(record.settings))
        for section in set(then["settings"]) - {"seed"}:
            assert then["settings"][section].items() <= now[section].items()
    opened.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(f"omegalens-{title.replace(' ', '-')}.csv" in page for title in then["tables"])


def test_an_old_recipe_runs_with_the_patients_grouped_and_the_counter_left_out():
    instructions = recipes.from_json(
        File("r.json", (FOLDER / "validation.recipe.json").read_bytes())
    )
    data = running.from_files(instructions, [FOLDER / "visits.csv"])[0].data
    assert (data.group_name, "Idx" in data.feature_names) == ("patient", False)


def test_an_old_split_that_divides_copies_is_cautioned():
    assert "Held-out scores are too good" in ol.load(FOLDER / "calibration.omegalens").notes[0]
