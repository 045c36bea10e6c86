"""Files with a known right reading: the small ones that ship, and real ones if at hand."""

import json
from pathlib import Path

import numpy as np
import pytest

from omegalens import InputError, read

SMALL = Path(__file__).parent / "small"
EXPECTED = json.loads((SMALL / "expected.json").read_text(encoding="utf-8"))
REFUSALS = {
    "ragged.csv": "line 3 has 5 cells",
    "repeated_wavelength.csv": '"1000" stands twice',
    "damaged.jdx": "damaged",
    "old_format.spc": "old SPC format",
    "background.0": "only a background",
}


def check(path, right):
    options = {"target": right.get("target"), **right.get("options", {})}
    if path.name in REFUSALS or "refuse" in right:
        with pytest.raises(InputError) as caught:
            read(path, **options)
        cause = REFUSALS.get(path.name) or right["says"]
        assert cause in str(caught.value).replace(path.name, "")
        return
    data = read(path, **options)
    exact = {
        "shape": lambda: list(data.X.shape),
        "features": lambda: data.X.shape[1],
        "y": lambda: data.y.tolist(),
        "feature_names": lambda: list(data.feature_names),
        "sample_ids": lambda: data.sample_ids.tolist(),
        "missing": lambda: np.isnan(data.X).sum(),
    }
    close = {
        "first_axis": lambda: data.axis[0],
        "first_value": lambda: data.X[0, 0],
        "last_of_first_row": lambda: data.X[0, -1],
    }
    for key in exact.keys() & right:
        assert exact[key]() == right[key], (path.name, key)
    for key in close.keys() & right:
        assert close[key]() == pytest.approx(right[key], rel=right.get("rtol", 1e-6)), path.name
    if "sum" in right:
        assert data.X.sum() == pytest.approx(right["sum"], abs=0.006), path.name


@pytest.mark.parametrize("name", EXPECTED)
def test_small_files(name):
    check(SMALL / name, EXPECTED[name])


@pytest.mark.parametrize("folder", ["excel", "jcamp", "omnic", "opus", "spc", "text"])
def test_real_files(shared, folder):
    expected = json.loads((shared / "formats/expected.json").read_text(encoding="utf-8"))
    names = [name for name in expected if name.startswith(folder)]
    assert names
    for name in names:
        check(shared / "formats" / name, expected[name])
