"""The Playground page, as its sidebar and its address steer it."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from omegalens import synthetic
from tests.analyses import analysis_of
from tests.ui.test_pages import script
from ui.session.sources import ExampleSource
from ui.session.workspace import Workspace

PAGE = Path(__file__).resolve().parents[3] / "pages" / "playground.py"


@pytest.fixture
def app():
    app = AppTest.from_function(script, args=(str(PAGE),), default_timeout=120)
    data = synthetic.clusters(samples_per_class=8)
    app.session_state["workspace"] = Workspace(ExampleSource("iris"), analysis_of(data))
    return app


def test_the_sidebar_closes_a_lesson_unless_it_sets_the_lesson_s_switch(app):
    app.query_params["lesson"] = "mixed"
    app.run().slider("playground prototypes").set_value(2).run()
    assert app.session_state["playground lesson"] == "mixed"
    app.button_group("playground metric").set_value("local").run()
    assert app.session_state["playground lesson"] is None
    assert app.slider("playground clusters_per_class").value == 2
    assert not app.error
