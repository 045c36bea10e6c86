"""What is saved can be opened under the same limits."""

import numpy as np
import pytest
from typer.testing import CliRunner

import omegalens as ol
from omegalens import cli
from omegalens.dataset import Dataset
from omegalens.saving import container


@pytest.fixture
def file(tmp_path):
    X = np.random.default_rng(0).normal(size=(2500, 60))
    ol.analyze(Dataset(X, tuple(f"f{k}" for k in range(60))), "prepare").save(tmp_path / "a")
    assert 2 * 2**20 < (tmp_path / "a").stat().st_size < 3 * 2**20
    return tmp_path / "a"


def test_a_saved_file_may_be_larger_than_a_data_file(file, monkeypatch):
    monkeypatch.setenv("OMEGALENS_FILE_MB", "1")
    assert list(ol.load(file).tables) == ["samples"]
    assert CliRunner().invoke(cli.app, ["run", str(file)]).exit_code == 0


@pytest.mark.parametrize(("limit", "value"), [("UNPACKED_MB", "2"), ("FILES", "2")])
def test_what_would_not_open_is_known_before_it_is_saved(file, limit, value, monkeypatch):
    saved = container.read(file)
    monkeypatch.setenv("OMEGALENS_UNPACKED_MB", "3")
    container.check_size(saved)
    monkeypatch.setenv(f"OMEGALENS_{limit}", value)
    for act in (lambda: container.read(file), lambda: container.check_size(saved)):
        with pytest.raises(ol.InputError, match=limit):
            act()
