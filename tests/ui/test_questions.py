"""The Data page asks about a doubtful guess, and reads the file again with the answer."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from omegalens import read
from omegalens.io.file import File
from omegalens.saving.saved import Origin
from tests.analyses import analysis_of
from tests.io.test_grouping import CODES, FEATURES, WHO, visits
from tests.io.test_known_files import SMALL
from tests.ui.test_pages import TABLE, script
from ui.session import results
from ui.session.sources import ExampleSource, SavedSource, UploadSource
from ui.session.workspace import Workspace

PAGE = Path(__file__).resolve().parents[2] / "pages" / "data.py"


@pytest.mark.parametrize(("answer", "samples"), [(0, 7), (1, 6)])
def test_an_answer_settles_the_question_and_keeps_the_target(answer, samples, monkeypatch):
    monkeypatch.setattr(results, "_WAIT_BEFORE_PROGRESS_SECONDS", 120)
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


def test_the_guessed_group_and_bookkeeping_can_be_answered_otherwise(monkeypatch):
    monkeypatch.setattr(results, "_WAIT_BEFORE_PROGRESS_SECONDS", 120)
    frame = visits(patient=CODES, Idx=range(90), Batch=WHO % 2, plate=WHO % 3)
    work = Workspace(ExampleSource("iris"), analysis_of(TABLE))
    work.load(UploadSource((File("a.csv", frame.to_csv(index=False).encode()),)))
    app = AppTest.from_function(script, args=(str(PAGE),), default_timeout=240)
    app.session_state["workspace"] = work
    assert app.run().selectbox(key="group").value == "patient"
    for answer in (1, 1, 0, 1):
        app.button(key=f"answer {answer}").click().run()
    assert (work.data.questions, work.data.feature_names) == ((), ("Idx", "plate", *FEATURES))
    app.selectbox(key="target").select("a").run()
    work.load(work.source.changed("separator", ","))
    assert (work.data.groups, app.run().selectbox(key="group").value) == (None, None)


def test_a_saved_guess_stays_a_guess_until_it_is_changed():
    data = read(visits(patient=CODES), "diagnosis")
    source = SavedSource(data, Origin(), "diagnosis", "patient").changed("target", "a")
    assert (source.load().group_name, source.load().stated_group) == ("patient", None)
    assert source.origin.options.group is None
    source = source.changed("group", "")
    assert (source.load().groups, source.origin.options.group) == (None, "")
