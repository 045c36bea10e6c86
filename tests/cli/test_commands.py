import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import omegalens as ol
from omegalens import cli, synthetic
from omegalens.examples import load_example
from omegalens.record import load_saved
from omegalens.saving import recipes
from tests.tables import as_csv


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "iris.csv").write_text(as_csv(load_example("iris")), "utf-8")
    (tmp_path / "nir.csv").write_text(as_csv(synthetic.spectra(samples=30, channels=40)), "utf-8")
    return tmp_path


def command(line, status=0):
    result = CliRunner().invoke(cli.app, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in line else result.output


def test_train_saves_what_predict_and_run_reuse(files):
    first = command("train iris.csv --target species --mu 0.01 --out m.omegalens --json")
    same = ol.analyze(ol.read("iris.csv", "species"), "train", {"training": {"mu": 0.01}})
    assert first["tables"]["relevances"] == same.tables["relevances"].to_dict("records")
    assert command("run m.omegalens --json")["tables"] == first["tables"]
    (files / "r.json").write_text(
        recipes.to_json(recipes.instructions_of(load_saved("m.omegalens")))
    )
    assert command("run r.json --json")["tables"] == first["tables"]

    assert "Wrote 150 predictions" in command("predict m.omegalens iris.csv --out p.csv")
    assert (pd.read_csv("p.csv")["predicted class"] == load_example("iris").y).mean() > 0.95
    assert "lacks 4 of the model's 4 features" in command("predict m.omegalens nir.csv", 2)


def test_a_model_saved_without_data_runs_again_on_its_file():
    first = command("rank nir.csv --target concentration --no-data --out m.omegalens --json")
    assert ol.load("m.omegalens").data is None
    assert command("run m.omegalens --json")["tables"] == first["tables"]


def test_predict_names_the_samples_as_training_did(files):
    table = pd.read_csv("iris.csv").assign(tube=[f"{row:03}" for row in range(150)], other="x")
    table.to_csv("tubes.csv", index=False)
    command("train tubes.csv --target species --sample-id tube --no-data --out m.omegalens")
    assert command("predict m.omegalens tubes.csv --json")[7]["sample"] == "007"
    assert command("predict m.omegalens tubes.csv --sample-id other --json")[7]["sample"] == "x"
    assert command("predict m.omegalens iris.csv --json")[7]["sample"] == 8


TRAIN, RANK = "train iris.csv --target species", "rank nir.csv --target concentration"


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"{TRAIN} {option}"
            for option in ("--mu 0", "--mu 1", "--local", "--method lvq1", "--prototypes 2")
        ),
        *(f"{TRAIN} {option}" for option in ("--scaling none", "--seed 1", "--held-out 0.5")),
        f"{TRAIN} --test-file iris.csv",
        *(f"{RANK} {option}" for option in ("--mapping pls", "--strength 1", "--p 0.7", "--refit")),
    ],
)
def test_every_option_changes_the_results(line):
    plain = TRAIN if line.startswith("train") else RANK
    assert command(f"{line} --json")["tables"] != command(f"{plain} --json")["tables"]


def test_the_automatic_mu_can_be_asked_for_by_name():
    assert command(f"{TRAIN} --mu auto --json")["tables"] == command(f"{TRAIN} --json")["tables"]


def test_validation_and_coefficients_reach_the_summary(files):
    text = command(f"{TRAIN} --validate --folds 2 --repeats 1 --balanced --report r.html")
    assert "Shrinkage LDA" in text
    assert "Shrinkage LDA" in (files / "r.html").read_text("utf-8")
    (files / "b.txt").write_text("0.5\n" * 40)
    found = command(f"{RANK} --coefficients b.txt --method svd --json")["tables"]["regularization"]
    data = ol.read("nir.csv", "concentration")
    paper = {"regularization": {"method": "svd"}}
    same = ol.analyze(data, "regularize", paper, coefficients=[0.5] * 40).tables["regularization"]
    after = pytest.approx(same["after"][1])
    assert found[1] == {"measure": "squared norm", "before": 10, "after": after}
    assert 0 < found[1]["after"] < 10


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train iris.csv", "--target"),
        ("train absent.csv --target x", "absent.csv"),
        (f"{TRAIN} --out no/such/place.omegalens", "Cannot write"),
        (f"{TRAIN} --out {'x' * 300}", "name too long"),
        (f"inspect {'x' * 300}", "name too long"),
        (f"{TRAIN} --jobs {10**12}", "n_jobs"),
        (f"{TRAIN} --prototypes {10**12}", "prototypes_per_class"),
        (f"{RANK} --p 0", "p must be"),
        ("predict iris.csv iris.csv", "no saved analysis"),
        ("run iris.csv", "no JSON"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(line, cause):
    [message] = command(line, 2).splitlines()
    assert cause in message


def test_calibrate_saves_a_model_that_predict_judges_and_corrects(files):
    line = "calibrate nir.csv --target concentration --folds 3 --repeats 1 --no-data"
    found = command(f"{line} --compare-preprocessing --permutations 1 --out m.omegalens --json")
    assert [row["model"] for row in found["tables"]["calibration"]] == [
        "Chosen",
        "Bands",
        "PLS",
        "Ridge",
    ]
    assert {"preprocessing", "calibration permutation test"} <= set(found["tables"])
    table = pd.read_csv("nir.csv")
    table.iloc[:, 1::2] += 0.5
    table.to_csv("other.csv", index=False)
    said = command("predict m.omegalens other.csv --correct c.omegalens --out p.csv")
    assert "30 of 30 samples are outside the model" in said
    assert "RMSEP" in said
    rows = pd.DataFrame(command("predict c.omegalens other.csv --json"))
    assert not rows["outside model"].any()
    assert (rows["predicted concentration"] - table["concentration"]).abs().max() < 0.05
    assert "lacks the saved slope and bias correction" in command("run c.omegalens")
