"""The Data page asks about a doubtful guess, and reads the file again with the answer."""

import sys
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from omegalens.io.file import File
from tests.analyses import analysis_of
from tests.io.test_known_files import SMALL
from tests.ui.test_pages import TABLE, script
from ui.session import results
from ui.session.sources import ExampleSource, UploadSource
from ui.session.workspace import Workspace

PAGE = Path(__file__).resolve().parents[2] / "pages" / "data.py"


@pytest.mark.parametrize(("answer", "samples"), [(0, 7), (1, 6)])
def test_an_answer_settles_the_question_and_keeps_the_target(answer, samples, monkeypatch):
    monkeypatch.setattr(results, "_PATIENCE_SECONDS", 120)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # AppTest replaces it
    work = Workspace(ExampleSource("iris"), analysis_of(TABLE))
    work.load(UploadSource((File("a.csv", (SMALL / "last_row.csv").read_bytes()),)))
    work.load(work.source.changed("target", "size"))
    app = AppTest.from_function(script, args=(str(PAGE),), default_timeout=240)
    app.session_state["workspace"] = work

    def asks():
        return any("Please check" in text.value for text in app.warning)

    app.run()
    assert asks()
    app.button(key=f"answer {answer}").click().run()
    assert (asks(), len(work.data.X), work.data.target_name) == (False, samples, "size")
