"""Memory is asked for before it is spent, and every step can be cancelled."""

import os
import subprocess
import sys
import time
import tracemalloc
from functools import partial

import numpy as np
import psutil
import pytest
from typer.testing import CliRunner

import omegalens as ol
from omegalens import cli, interruptible, memory, synthetic
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.lvq.lvq1 import schedule
from omegalens.posterior import pair_kernel
from omegalens.preprocessing import spectral
from omegalens.present.steps import STAGES
from omegalens.progress import cancellable
from omegalens.resampling.folds import measured_folds
from tests.analyses import analysis_of
from tests.tables import as_csv

UNDER_A_CAP = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30,) * 2)
import numpy as np, omegalens as ol
from omegalens.dataset import Dataset

def data(rows, features, classes):
    return np.random.default_rng(0).normal(size=(rows, features)), np.arange(rows) % classes

def refusal(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except ol.InputError as error:
        print(error)

for model in (ol.GMLVQ, ol.MatrixLVQ1):
    refusal(model(null_space="keep").fit, *data(60, 20_000, 2))
    refusal(model(local=True, prototypes_per_class=4).fit, *data(600, 500, 100))
X, y = data(20_000, 30, 10_000)
ids = Dataset(X, tuple(f"f{k}" for k in range(30)), y.astype(str), target_name="id")
settings = {"preparation": {"target_kind": "classes"}, "mapping": {"source": "pseudoinverse"}}
refusal(ol.analyze, ids, "regularize", settings)
refusal(ol.validate, ol.GMLVQ(), X, y)
print(ol.GMLVQ(null_space="keep", diagonal=True).fit(*data(60, 20_000, 2)).n_features_in_)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_under_a_cap_large_settings_are_refused_by_name():
    environment = {name: value for name, value in os.environ.items() if name != memory._VARIABLE}
    environment["OPENBLAS_NUM_THREADS"] = "1"
    run = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP], env=environment, capture_output=True, text=True
    )
    *refusals, cured = run.stdout.splitlines() or [run.stderr]
    assert cured == "20000", run.stderr
    cures = ['null_space="drop"', "prototypes_per_class"] * 2 + ["fewer classes"] * 2
    for refusal, cure in zip(refusals, cures, strict=True):
        assert cure in refusal
        assert "the budget is 1,536 MB" in refusal


def test_a_command_keeps_to_the_budget_that_is_set(tmp_path):
    file = tmp_path / "wide.csv"
    file.write_text(as_csv(synthetic.spectra(samples=60, channels=500)), "utf-8")

    def train(megabytes):
        settings = {"OMEGALENS_MEMORY_MB": megabytes}
        return CliRunner().invoke(
            cli.app, ["train", str(file), "--target=concentration"], env=settings
        )

    assert train("50").exit_code == 0
    for megabytes, words in (("1", "the budget is 1 MB"), ("lots", "a whole number")):
        assert ((refused := train(megabytes)).exit_code, words in refused.output) == (2, True)


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("0::/", "memory.max"),
        ("0::/user/job", "user/memory.max"),
        ("4:memory:/docker/abc", "memory/memory.limit_in_bytes"),
    ],
)
def test_the_budget_is_half_of_the_containers_limit(line, file, tmp_path, monkeypatch):
    for name, text in (("user/job/memory.max", "max"), (file, 2**29), ("own", line)):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.delenv("OMEGALENS_MEMORY_MB", raising=False)
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_installed", memory._installed.__wrapped__)
    assert memory.budget() == 2**28


def test_what_is_built_on_demand_asks_first(monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 2000)), np.arange(40) % 20
    full, diagonal = (ol.GMLVQ(max_iter=1, diagonal=each).fit(X, y) for each in (False, True))
    local, many = ol.GMLVQ(max_iter=1, local=True).fit(X[:, :5], y), rng.normal(size=(50_000, 5))
    monkeypatch.setenv("OMEGALENS_MEMORY_MB", "20")
    for call, words in (
        (lambda: full.lambda_, "The whole Λ of 2,000"),
        (lambda: diagonal.omega_, "The whole Ω of 2,000"),
        (lambda: local.predict(many), "Comparing 50,000 samples"),
        (lambda: local.transform(many), "Projecting"),
        (lambda: ol.make_spectra(samples=2000, channels=2000), "Generating"),
        (lambda: ol.make_clusters(dimensions=50_000), "Generating"),
        (lambda: measured_folds(2000, None, 2000, 1, 0).splits(), "fewer folds"),
        (lambda: ol.validate(ol.GMLVQ(), X, y % 2, repeats=20), "each of 100 folds.*fewer folds"),
    ):
        with pytest.raises(ol.InputError, match=words):
            call()


@pytest.mark.parametrize("step", ["validate", "rank", "calibrate"])
def test_a_step_asks_for_no_less_than_it_takes(step):
    analysis = analysis_of(synthetic.spectra(samples=100, channels=1500))
    settings = {
        "training": {"epochs": 1},
        "validation": {"folds": 4, "repeats": 2, "choose_mu": False, "panels": False},
        "calibration": {"folds": 2, "repeats": 1},
    }
    analysis = type(analysis)(analysis.data, analysis.recipe.updated(settings)).computed(PREPARED)
    asked = []
    token = memory.reserve.set(asked.append)
    tracemalloc.start()
    try:
        analysis.computed(STAGES[step])
        assert tracemalloc.get_traced_memory()[1] <= max(asked)
    finally:
        tracemalloc.stop()
        memory.reserve.reset(token)


def cancelling_after(count):
    reports = []

    def progress(done):
        reports.append(done)
        if len(reports) > count:
            raise InterruptedError

    return progress


def test_asls_is_cancelled_between_rows_and_no_row_depends_on_that(monkeypatch):
    analysis = analysis_of(synthetic.spectra(samples=20, channels=40))
    analysis = type(analysis)(
        analysis.data, analysis.recipe.changed("preparation.baseline", "asls")
    )
    whole = analysis.computed(PREPARED, cancelling_after(20))[PREPARED].X
    monkeypatch.setattr(spectral, "_VALUES_A_CALL", 1)
    np.testing.assert_array_equal(analysis[PREPARED].X, whole)
    with pytest.raises(InterruptedError):
        analysis.computed(PREPARED, cancelling_after(20))


def test_kernels_report_between_parts_and_give_the_same_numbers(monkeypatch):
    data = synthetic.clusters(samples_per_class=20, dimensions=3)

    def results():
        trained, summed = [], []
        model = ol.MatrixLVQ1(epochs=5, random_state=0).fit(data.X, data.y, progress=trained.append)
        scores = ol.sensitivity(data.X, np.tri(3, 2), progress=summed.append)
        assert trained == sorted(trained)
        return (model.lambda_, scores), np.array([len(trained), len(summed)])

    whole, few = results()
    monkeypatch.setattr(schedule, "_WORK_PER_SEGMENT", 1)
    monkeypatch.setattr(pair_kernel, "_TERMS_PER_CALL", 1)
    parts, many = results()
    np.testing.assert_equal(parts, whole)
    assert all(many > few + 50)


def test_a_long_call_gives_the_same_in_its_own_process_and_ends_when_cancelled(monkeypatch):
    monkeypatch.setattr(interruptible, "_WORK_LIMIT", 0)
    X, before = np.random.default_rng(0).normal(size=(300, 90)), psutil.Process().children()
    assert interruptible.interruptible(os.getpid, 1) == os.getpid()  # nobody could cancel it
    with cancellable(lambda done: None):
        assert interruptible.interruptible(os.getpid, 1) != os.getpid()
        np.testing.assert_equal(interruptible.decomposed(np.linalg.svd, X), np.linalg.svd(X))
        with pytest.raises(np.linalg.LinAlgError):
            interruptible.decomposed(np.linalg.inv, np.zeros((2, 2)))
        with pytest.raises(MemoryError):
            interruptible.interruptible(partial(os._exit, 9), 1)
    with cancellable(cancelling_after(2)), pytest.raises(InterruptedError):
        interruptible.interruptible(partial(time.sleep, 3600), 1)
    assert set(psutil.Process().children()) <= set(before)
