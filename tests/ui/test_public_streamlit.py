"""Only `ui/streamlit_internals.py` goes beyond Streamlit's public interface."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# The import linter sees a library as one module, and no attribute or style.
INTERNAL = re.compile(
    r"(?:from|import) streamlit\.(?!typing\b)\w+|from streamlit import"
    r"|\bst\.(?:_\w+|runtime|proto|web|elements|config)\b"
    r"|\.st[A-Z]\w+|data-testid|_stcore"
)
# A matter of looks only: without this class, the lessons' buttons stand below their label.
ALLOWED = {("ui/playground/controls.py", ".stButtonGroup")}


@pytest.mark.parametrize(
    "line",
    ["from streamlit.runtime import x", "from streamlit import config", "st._main", ".stMain {}"],
)
def test_internals_are_recognised(line):
    assert INTERNAL.search(line)


def test_internals_stand_in_one_module():
    files = [ROOT / "app.py", *ROOT.glob("pages/*.py")]
    for folder in ("ui", "core"):
        files += [f for f in (ROOT / folder).rglob("*") if f.suffix in (".py", ".js", ".css")]
    found = {
        (file.relative_to(ROOT).as_posix(), use)
        for file in files
        for use in INTERNAL.findall(file.read_text("utf-8"))
    }
    assert {file for file, _ in found - ALLOWED} == {"ui/streamlit_internals.py"}
