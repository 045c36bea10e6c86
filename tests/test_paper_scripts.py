"""The commands of docs/claims.md."""

import re

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from omegalens.posterior.neighbourhood import neighbourhood_loss
from scripts import claims, figure1


@pytest.fixture(autouse=True)
def one_thread():
    """On a busy machine, BLAS threads make the many small steps of a search far slower."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="module")
def files(shared):
    return [shared / "data" / f"wine_spectra_{part}.csv" for part in ("train", "test")]


def numbers(text, pattern):
    return [float(found.replace(",", "")) for found in re.findall(pattern, text)]


def test_figure1_writes_six_panels_and_the_published_correlations(files, tmp_path, capsys):
    page = tmp_path / "figure1.html"
    figure1.main([*map(str, files), "--out", str(page)])
    printed, html = capsys.readouterr().out, page.read_text(encoding="utf-8")
    assert printed.startswith("91 training spectra")
    assert numbers(printed, r"r train (\S+)")[:2] == pytest.approx([1, 0.999], abs=1e-3)
    assert numbers(printed, r"r test (\S+)")[:2] == pytest.approx([0.990, 0.995], abs=1e-3)
    norms = numbers(printed, r"squared norm (\S+)")
    assert norms[0] > 50 * norms[1]
    assert norms[2] > 20 * norms[3]
    assert re.findall(r'"yaxis":"y(\d?)"', html) == ["", *"233445566"]
    assert not re.search(r"<script[^>]*\ssrc=", html)


@pytest.mark.parametrize("script", [figure1, claims])
def test_wrong_files_are_named(script, files, capsys):
    for paths, message in (
        (files[::-1], "training file first"),
        (["absent.csv"] * 2, "absent.csv"),
    ):
        with pytest.raises(SystemExit):
            script.main([*map(str, paths)])
        assert message in capsys.readouterr().err


def test_claims_prints_every_section(files, shared, tmp_path, monkeypatch, capsys):
    thinned = [tmp_path / file.name for file in files]  # Fewer channels and repeats, for speed.
    for file, copy in zip(files, thinned, strict=True):
        pd.read_csv(file).iloc[:, ::32].to_csv(copy, index=False)
    monkeypatch.setattr(claims, "SEEDS", range(2))
    monkeypatch.setattr(claims, "TABLES", claims.TABLES[:1])
    juice = [shared / "data" / f"orange_juice_{part}.csv" for part in ("train", "test")]
    claims.main([*map(str, thinned), "--juice", *map(str, juice)])
    printed = capsys.readouterr().out
    for pattern, value in {
        r"distance to Mahalanobis.*: (\S+)": 0,
        r"\(Biehl eq. 21\) +(\S+)": 0,
        r"printed value (\S+)": 2,
        r"Tecator.*after (\S+)": 4.07,
        r"juice.*after (\S+)": 8.35,
    }.items():
        assert numbers(printed, pattern) == pytest.approx([value], abs=0.01)
    assert "nan" not in printed


def test_the_first_reading_is_the_one_that_the_library_scores():
    rng = np.random.default_rng(0)
    X, omega = rng.normal(size=(15, 4)), rng.normal(size=(4, 2))
    readings = claims.readings(figure1.Spectra(X, X[:, :1]), omega)
    assert 1 - readings["mean Q (ours)"] == pytest.approx(neighbourhood_loss(X, omega))
