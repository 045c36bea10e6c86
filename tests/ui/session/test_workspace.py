"""What a visitor's work keeps, and what it says that it gave up."""

from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

import omegalens as ol
from omegalens import synthetic
from omegalens.analysis.apply.correction import CORRECTED, with_correction
from omegalens.analysis.apply.limits import LIMITS
from omegalens.analysis.apply.predictor import predictor_of
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.io.csv_export import csv_bytes
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.present.exports import coefficient_export
from omegalens.saving import container
from tests.analyses import analysis_of
from tests.tables import as_frame
from tests.ui.session.test_jobs import ended, endless
from ui.session.jobs import Job, Status
from ui.session.sources import ExampleSource, UploadSource
from ui.session.workspace import Workspace

SPECTRA = synthetic.spectra(samples=24, channels=30)
FRAME = as_frame(SPECTRA).assign(ash=np.arange(24) ** 0.5, batch=list("abcdef") * 4)


def working_on(source):
    work = Workspace(ExampleSource("iris"), analysis_of(SPECTRA))
    work.load(source)
    return work


def csv(name, frame):
    return File(name, frame.to_csv(index=False).encode())


def reopened(work, with_data=True):
    saved = work.saved() if with_data else work.saved().without_data()
    other = working_on(ExampleSource("iris"))
    other.open(container.from_bytes(File("a.omegalens", container.to_bytes(saved))))
    return other


def test_a_late_job_replaces_no_fresh_result():
    work = working_on(ExampleSource("iris"))
    early = work.analysis.computed(TRAINED).results
    work.change("preparation.scaling", "centre")
    work.analysis = work.analysis.computed(PREPARED)
    status = Status(value={stage: early[stage.name] for stage in (PREPARED, TRAINED)})
    status.ended.set()
    work.jobs["late"] = SimpleNamespace(status=status, stage=None)
    work.collect()
    assert work.analysis.is_fresh(PREPARED)
    assert work.analysis.latest(TRAINED) is early[TRAINED.name].value
    assert not work.analysis.is_fresh(TRAINED)


@pytest.mark.parametrize("change", [{"name": "x"}, {"value_unit": "V"}, {"axis_unit": "µm"}])
def test_another_name_or_unit_makes_results_stale(change):
    analysis = analysis_of(SPECTRA).computed(PREPARED)
    assert not replace(analysis, data=replace(SPECTRA, **change)).is_fresh(PREPARED)


@pytest.mark.parametrize("reopen", [False, True])
@pytest.mark.parametrize("named", [False, True])
def test_coefficients_stay_with_their_channels_when_the_cut_moves(named, reopen):
    work = working_on(ExampleSource("tecator"))
    work.change("preparation.cut", ((850, 869),))
    work.change("mapping.source", "file")
    names = work.analysis[PREPARED].data.feature_names
    lines = [f"{name},{k + 1.5}" if named else f"{k + 1.5}" for k, name in enumerate(names)]
    work.coefficient_file = File("b.csv", "\n".join(lines).encode())
    work.read_coefficients()
    work = reopened(work) if reopen else work
    work.change("preparation.cut", ((1031, 1050),))
    work.read_coefficients()
    with pytest.raises(ol.InputError, match=r"use channels that are cut: \"103"):
        work.analysis[MAPPED]
    work.change("preparation.cut", ())
    assert work.analysis[MAPPED].mapping.omega[:, 0].tolist() == [0] * 10 + [*np.arange(90) + 1.5]


def test_the_export_is_taken_back_with_a_cut_set():
    work = working_on(ExampleSource("tecator"))
    work.change("preparation.cut", ((850, 869),))
    result = work.analysis[REGULARIZED]
    export = coefficient_export(work.analysis[MAPPED], result.mapping)
    work.change("mapping.source", "file")
    work.coefficient_file = File("b.csv", csv_bytes(export.table))
    work.read_coefficients()
    np.testing.assert_allclose(work.analysis[MAPPED].mapping.omega, result.mapping.omega)


@pytest.mark.parametrize(
    ("act", "kept"),
    [
        (lambda work: work.change("preparation.filter", "first"), False),
        (lambda work: work.change("preparation.cut", ((850, 869),)), False),
        (lambda work: work.change("mapping.source", "pls"), False),
        (lambda work: work.load(ExampleSource("tecator", "water")), False),
        (lambda work: work.change("mapping.source", work.recipe.mapping.source), True),
        (lambda work: work.change("preparation.excluded", (3,)), True),
        (lambda work: work.change("ranking.p", 1.0), True),
    ],
)
def test_a_strength_set_by_hand_ends_with_what_it_was_set_for(act, kept):
    work = working_on(ExampleSource("tecator"))
    work.change("regularization.strength", 0.25)
    act(work)
    assert work.recipe.regularization.strength == (0.25 if kept else None)
    assert ("the 0.25 that you set" in work.notices.get("strength", "")) != kept


def test_reference_values_and_another_encoding_keep_the_preparation():
    names = [f"s{row}" for row in range(24)]
    spectra = csv("spectra.csv", as_frame(SPECTRA).iloc[:, 1:].assign(sample=names))
    work = working_on(UploadSource((spectra,)))
    steps = {"cut": ((1100, 1200),), "scatter": "snv", "filter": "first", "excluded": (2,)}
    for name, value in steps.items():
        work.change(f"preparation.{name}", value)
    references = csv("lab.csv", FRAME[["ash"]].assign(sample=names))
    work.load(replace(work.source, files=(spectra, references), guess_target=True))
    assert (work.data.target_name, work.recipe.preparation.target_kind) == ("ash", "values")
    work.load(work.source.changed("encoding", "cp1252"))
    assert {name: getattr(work.recipe.preparation, name) for name in steps} == steps


def with_held_out_file():
    source = UploadSource((csv("a.csv", FRAME[:18]),), ReadOptions(target="concentration"))
    work = working_on(source)
    work.hold_out(csv("b.csv", FRAME[18:]))
    return work


@pytest.mark.parametrize(("role", "column"), [("target", "ash"), ("group", "batch")])
def test_an_opened_analysis_keeps_its_held_out_file_under_other_roles(role, column):
    work = reopened(with_held_out_file())
    work.load(work.source.changed(role, column))
    prepared = work.analysis[PREPARED]
    assert prepared.rows[prepared.test].tolist() == list(range(18, 24))
    found = prepared.target.values if role == "target" else prepared.data.groups
    assert found.tolist() == pytest.approx(FRAME[column].tolist())
    assert work.saved().origin.held_out_file == "b.csv"


def test_settings_return_to_renamed_data_and_ask_for_their_held_out_file():
    work = with_held_out_file()
    work.change("preparation.excluded", (1, 20))
    other = reopened(work, with_data=False)
    other.load(replace(work.source, files=(csv("renamed.csv", FRAME[:18]),)))
    assert other.recipe.preparation.excluded == (1,)
    assert '"b.csv"' in other.notices["held out"]


def test_other_data_closes_an_opened_analysis_whose_settings_still_await_their_own():
    work = with_held_out_file()
    work.change("seed", 7)
    other = reopened(work, with_data=False)
    other.load(ExampleSource("wine"))
    assert other.opened is None
    assert '"a.csv" was closed' in other.notices["opened"]
    other.load(work.source)
    assert (other.recipe.seed, other.notices.get("opened")) == (7, None)


def test_a_job_pauses_for_other_settings_and_ends_for_other_data():
    work = working_on(ExampleSource("iris"))
    work.jobs["train"] = Job(work.analysis.key(TRAINED), endless, stage=TRAINED)
    status = work.jobs["train"].status
    for mu, is_paused in ((1.0, True), (work.recipe.training.mu, False)):
        work.change("training.mu", mu)
        work.collect()
        assert ("train" not in work.jobs) == (status.paused_at is not None) == is_paused
    work.load(ExampleSource("wine"))
    assert ended(status).cancelled.is_set()


@pytest.mark.parametrize("content", [FRAME.to_csv(index=False).encode(), b""])
def test_a_slow_reading_does_not_undo_a_later_choice(content):
    work = working_on(ExampleSource("iris"))

    class Slow(UploadSource):
        def load_with_guesses(self):
            work.ask_for(ExampleSource("wine"))
            work.load_wanted()
            return super().load_with_guesses()

    work.ask_for(Slow((File("a.csv", content),)))
    work.load_wanted()
    assert (work.source, work.problem) == (ExampleSource("wine"), None)


@pytest.mark.parametrize(
    ("error", "words"), [(MemoryError, "not enough memory"), (KeyError, "fault")]
)
def test_a_reading_that_breaks_is_not_tried_again_on_each_run(error, words):
    work, source = (
        working_on(ExampleSource("iris")),
        Mock(**{"load_with_guesses.side_effect": error}),
    )
    work.ask_for(source)
    work.load_wanted()
    work.load_wanted()
    assert words in str(work.problem)
    assert (work.source, source.load_with_guesses.call_count) == (ExampleSource("iris"), 1)


def with_model(held_out_file=False):
    work = with_held_out_file()
    if not held_out_file:
        work.hold_out(None)
    work.change("preparation.scatter", "snv")
    work.analysis = work.analysis.computed(REGULARIZED).computed(LIMITS)
    return work


def corrected(work, bias=1.0):
    references = replace(work.data, y=work.data.y + bias)
    correction = predictor_of(work.analysis).corrected_by(references).correction
    work.analysis = with_correction(work.analysis, correction)
    return work


@pytest.mark.parametrize("name", ["a.csv", "renamed.csv"])
@pytest.mark.parametrize("way", ["with data", "without data", "by other data", "corrected later"])
def test_a_correction_stays_when_its_models_data_is_loaded_again(way, name):
    work = corrected(with_model())
    other = reopened(work, with_data=way == "with data")
    if way == "corrected later":
        other.opened = replace(other.opened, predictor=corrected(work, 2.0).saved().predictor)
    if way == "by other data":
        other.load(ExampleSource("wine"))
    other.load(replace(work.source, files=(csv(name, FRAME[:18]),)))
    now, before = predictor_of(other.analysis.computed(REGULARIZED)), predictor_of(work.analysis)
    title = before.measurement
    assert now.correction.formula == before.correction.formula
    np.testing.assert_allclose(now.predict(work.data)[title], before.predict(work.data)[title])


def test_a_correction_does_not_pass_to_another_model():
    work = corrected(with_model(held_out_file=True))
    other = reopened(work, with_data=False)
    other.load(work.source)
    assert not other.analysis.is_fresh(CORRECTED)
    assert "correction is left out" in other.notices["held out"]
    work.load(work.source.changed("target", "ash"))
    assert CORRECTED.title in work.stale_titles()
    work.load(ExampleSource("wine"))
    assert work.stale_titles() == []
