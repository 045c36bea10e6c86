"""The default bands, as answers."""

import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import omegalens as ol
from omegalens import synthetic
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.mapping.slider import SLIDER
from omegalens.analysis.rank.best_bands import BANDED
from omegalens.analysis.rank.sensitivity_ranks import RANKED
from omegalens.cli import app
from omegalens.examples import load_example
from omegalens.figures.scenes.selection import selection_scene
from omegalens.io.file import File
from tests.analyses import analysis_of, changed
from tests.tables import as_csv

DATA = synthetic.spectra(samples=60, channels=100)


def held_out_rmse(data, **settings):
    analysis = analysis_of(data, **settings)
    return analysis[MAPPED].scores(analysis[REGULARIZED].mapping)[0].held_out


def test_all_of_tecator_ends_near_pls_and_the_older_rule_does_not():
    meat, seeds = load_example("tecator"), range(4)
    pls = [
        held_out_rmse(meat, seed=s, mapping__source="pls", regularization__strength=0)
        for s in seeds
    ]
    assert np.mean([held_out_rmse(meat, seed=s) for s in seeds]) < 1.1 * np.mean(pls)
    assert held_out_rmse(meat, regularization__against_target=False) > 1.5 * pls[0]


@pytest.mark.parametrize("source", ["pseudoinverse", "pls"])
def test_the_water_bands_of_corn_are_found_and_needed(shared, source):
    corn = ol.read(shared / "data" / "corn_m5.csv", "moisture", axis_unit="nm")
    tables = ol.analyze(corn, "bands", {"mapping": {"source": source}}).tables
    bands, verdict = tables["bands"], tables["verdict"].iloc[0]
    for at in (1908, 2108):
        band = bands[(bands["from (nm)"] - 10 <= at) & (at <= bands["to (nm)"] + 10)].iloc[0]
        assert band["frequency"] > 0.7
        assert band["held-out RMSE without it"] > 2 * verdict["held-out RMSE"]
    assert " not " not in verdict["verdict"]
    assert "They are needed: the discarded channels give" in verdict["verdict"]


def test_the_verdict_quotes_the_errors_of_the_exported_model():
    record, prepared = ol.analyze(DATA, "bands"), analysis_of(DATA)[MAPPED].prepared
    b, verdict = record.tables["band coefficients"].iloc[:, 1].to_numpy(), record.tables["verdict"]
    errors = (b[0] + DATA.X @ b[1:] - DATA.y)[prepared.test]
    whole = record.tables["regularization"].set_index("measure").loc["RMSE, held out"].min()
    start = f"{len(record.tables['bands'])} bands, {np.mean(b[1:] != 0):.0%} of the channels, "
    assert verdict["verdict"][0].startswith(start)
    numbers = f"RMSE {np.sqrt(np.mean(errors**2)):.3g} against {whole:.3g} on {len(errors)} rows"
    assert numbers in verdict["verdict"][0]
    assert record.tables["bands"]["share of output"].sum() == pytest.approx(1)


def test_too_few_channels_are_said_to_be_too_few():
    small = analysis_of(DATA, regularization__keep=0.01)[BANDED].small
    assert small.verdict.startswith("1 band, 1% of the channels, does not predict as well as")
    assert not small.is_good


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("classes", [0, 2])
def test_shuffled_targets_give_nothing_to_rely_on(classes, seed):
    data = synthetic.spectra(samples=48, channels=60, classes=classes, seed=seed)
    shuffled = replace(data, y=np.random.default_rng(seed).permutation(data.y))
    small = analysis_of(shuffled)[BANDED].small
    assert small.verdict.startswith("No band ")
    assert not any(words in small.verdict for words in ("needed", "thers"))
    assert not any(small.marks)


def test_a_needed_feature_stands_apart_from_two_that_replace_each_other():
    random = np.random.default_rng(0)
    needed, twin = random.normal(size=(2, 300))
    twins = twin[:, None] + 0.05 * random.normal(size=(300, 2))
    X = np.column_stack([needed, twins, random.normal(size=(300, 4))])
    data = replace(load_example("iris"), X=X, y=needed + twin, feature_names=tuple("abcdefg"))
    banded = analysis_of(replace(data, sample_ids=None))[BANDED]
    without = banded.table().set_index("feature")["held-out RMSE without it"]
    assert without["a"] > 0.8
    assert max(without["b"], without["c"]) < 0.1
    assert "features, " in banded.small.verdict


def test_a_metric_of_full_rank_still_gives_a_few_features():
    small = analysis_of(load_example("breast_cancer"))[BANDED].small
    assert len(small.frequency) <= 10
    assert small.score > small.whole - 0.03


def test_keeping_every_feature_is_not_called_a_finding():
    verdict = analysis_of(load_example("penguins"))[BANDED].small.verdict
    assert verdict.startswith("Every feature is kept, so none is singled out (held-out accuracy")


def test_classes_are_ranked_by_the_trained_metric():
    wine = load_example("wine")
    analysis = analysis_of(wine).computed(BANDED)
    omega, trained = analysis[MAPPED].mapping.omega, analysis[TRAINED].model
    np.testing.assert_allclose(omega @ omega.T, trained.matrices()[0], atol=1e-9)
    assert analysis[BANDED].small.score > 0.9
    digits = replace(wine, y=np.unique_inverse(wine.y)[1].astype(float))
    measured = ol.analyze(digits, "map", {"preparation": {"target_kind": "values"}})
    assert measured.settings["mapping"]["source"] == "pseudoinverse"


def test_without_a_target_the_outputs_are_reproduced():
    given = analysis_of(DATA, mapping__source="pls")[MAPPED].mapping
    record = ol.analyze(replace(DATA, y=None, target_name=None), "bands", coefficients=given.omega)
    verdict = record.tables["verdict"].iloc[0]
    assert f"outputs to {verdict['held-out output error']:.1%}" in verdict["verdict"]
    assert verdict["held-out output error"] < 0.15


@pytest.mark.parametrize("method", ["bands", "channels"])
@pytest.mark.parametrize("source", ["pseudoinverse", "cmm", "lvq"])
def test_each_place_of_the_slider_is_the_model_that_its_release_gives(method, source):
    analysis = analysis_of(DATA, regularization__method=method, mapping__source=source)
    analysis = analysis.computed(SLIDER)
    path = analysis[SLIDER]
    assert selection_scene(path)["slider"]["index"] == path.automatic_place
    for place in (0, len(path.values) // 3, path.automatic_place, -1):
        released = changed(analysis, regularization__keep=path.values[place])[REGULARIZED]
        np.testing.assert_allclose(released.omega[:, :3], path.candidates.coefficients[place])


@pytest.mark.parametrize("method", ["bands", "channels"])
def test_a_small_model_is_saved_applied_and_reported(method, tmp_path):
    record = ol.analyze(DATA, "bands", {"regularization": {"method": method}})
    b = record.tables["coefficients"].iloc[:, 1].to_numpy()
    assert 0 < np.count_nonzero(b[1:]) <= 40
    for with_data in (True, False):
        record.save(tmp_path / "a", with_data=with_data)
        opened = ol.load(tmp_path / "a")
        np.testing.assert_allclose(opened.predict(DATA).iloc[:, 1], b[0] + DATA.X @ b[1:])
        opened.report(tmp_path / "a.html")
        page = (tmp_path / "a.html").read_text("utf-8")
        assert record.tables["verdict"]["verdict"][0] in page
        assert "Its outputs were reproduced from" in page


@pytest.mark.parametrize(
    ("data", "reason"),
    [(load_example("tecator"), "level off"), (synthetic.spectra(samples=12), "tie at zero")],
)
def test_p_is_1_where_a_half_fails_unless_it_is_set(data, reason):
    automatic, half = (analysis_of(data, ranking__p=p)[RANKED] for p in (None, 0.5))
    assert (automatic.p, half.p, half.reason) == (1, 0.5, None)
    assert reason in automatic.reason
    assert analysis_of(load_example("wine"))[RANKED].p == 0.5


def test_the_command_leads_with_the_verdict_and_the_bands(tmp_path):
    (path := tmp_path / "a.csv").write_text(as_csv(DATA), "utf-8")
    arguments = ["rank", str(path), "--target", "concentration"]
    text, content = (
        CliRunner().invoke(app, [*arguments, *more]).output for more in ([], ["--json"])
    )
    expected = ol.analyze(ol.read(File("a.csv", path.read_bytes()), "concentration"), "bands")
    verdict = expected.tables["verdict"]["verdict"][0]
    assert text.splitlines()[:3] == [verdict, "", "Bands"]
    assert json.loads(content)["verdict"] == verdict
