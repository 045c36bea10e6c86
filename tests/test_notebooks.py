from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).resolve().parents[1] / "notebooks"


@pytest.mark.parametrize(
    ("name", "shown"),
    [("stationarity", "<iframe"), ("posterior_regularization", "<td>True</td>")],
)
def test_a_notebook_runs_and_shows_its_result(name, shown, tmp_path):
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", 4)
    NotebookClient(notebook, timeout=300).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any(shown in output.get("data", {}).get("text/html", "") for output in outputs)
