"""Every page on awkward data: a result or a message that names the cause, and never a fault."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from omegalens import synthetic
from omegalens.analysis.recipe import CalibrationSettings, ValidationSettings
from omegalens.io.file import File
from tests.analyses import analysis_of
from tests.tables import as_csv, as_frame
from ui.session import results
from ui.session.sources import ExampleSource, UploadSource
from ui.session.workspace import Workspace

PAGES = ("data", "prepare", "train", "validate", "regularize", "rank", "apply", "report")
TABLE = synthetic.clusters(samples_per_class=12, dimensions=3)
SPECTRA = synthetic.spectra(samples=20, channels=24)
GAPPY = np.where(np.random.default_rng(0).random(TABLE.X.shape) < 0.15, np.nan, TABLE.X)

FILES = {
    "one feature": as_frame(TABLE).iloc[:, :2].to_csv(index=False),
    "four rows": as_frame(TABLE).iloc[[0, 1, -2, -1]].to_csv(index=False),
    "constant": as_csv(replace(TABLE, X=np.ones_like(TABLE.X))),
    "gaps": as_csv(replace(TABLE, X=GAPPY)),
    "a class of one": as_csv(replace(TABLE, y=np.array(["C", *TABLE.y[1:]]))),
    "no target": as_frame(SPECTRA).iloc[:, 1:].to_csv(index=False),
    "one spectrum": "".join(f"{x},{y}\n" for x, y in zip(SPECTRA.axis, SPECTRA.X[0], strict=True)),
    "nothing held out": as_csv(SPECTRA),
    "tiny values": as_csv(replace(SPECTRA, X=SPECTRA.X * 1e-12)),
}

MODELS = ("train", "validate", "regularize", "rank", "apply")
REFUSALS = {
    **{("constant", page): "do not differ" for page in (*MODELS, "report")},
    **{("no target", page): "No target is chosen" for page in MODELS},
    **{("one spectrum", page): "No target is chosen" for page in MODELS[:2]},
    **{("one spectrum", page): "regularizing needs 3" for page in MODELS[2:]},
    ("a class of one", "validate"): "has only one sample",
}


def script(page):
    import importlib
    import runpy
    from types import SimpleNamespace

    from ui import live, server

    importlib.reload(live)  # each test run has a registry of components of its own
    server.run(SimpleNamespace(title=page, run=lambda: runpy.run_path(page)))


@pytest.mark.parametrize("name", FILES)
def test_no_page_faults(name, monkeypatch, caplog):
    monkeypatch.setattr(results, "_WAIT_BEFORE_PROGRESS_SECONDS", 120)
    work = Workspace(ExampleSource("iris"), analysis_of(TABLE))
    work.load(UploadSource((File("odd.csv", FILES[name].encode()),)))
    work.change("validation", ValidationSettings(folds=2, repeats=1, choose_mu=False))
    work.change("calibration", CalibrationSettings(folds=2, repeats=1))
    work.change("preparation.gaps", "keep")
    if name == "nothing held out":
        work.change("preparation.held_out", 0.0)
    for page in PAGES:
        path = Path(__file__).resolve().parents[2] / "pages" / f"{page}.py"
        app = AppTest.from_function(script, args=(str(path),), default_timeout=240)
        app.session_state["workspace"] = work
        app.run()
        assert not app.exception
        assert "fault in omegalens" not in " ".join(e.value for e in app.error), (page, caplog.text)
        assert app.sidebar.header[0].value == page.title()
        said = (each.value for each in (*app.markdown, *app.caption, *app.info, *app.warning))
        assert not re.search(r"\bnan\b", " ".join(said)), page
        errors, cause = [error.value for error in app.main.error], REFUSALS.get((name, page))
        if cause:
            assert [cause in error for error in errors] == [True], (page, errors)
        else:
            assert errors == [], page
            shown = ("plotly_chart", "bidi_component", "dataframe")
            assert any(app.main.get(kind) for kind in shown), page
