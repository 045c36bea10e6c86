"""What format version 2 holds. The files in `version-2/` must never be written again."""

import json
from pathlib import Path

import numpy as np
import pytest

import omegalens as ol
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
