import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import Ridge

import omegalens as ol
from omegalens.analysis.calibrate.calibration import CALIBRATED, CALIBRATION_TEST
from omegalens.analysis.calibrate.comparison import CHAINS, NESTED
from omegalens.analysis.engine import Workers
from omegalens.analysis.folds import FoldModel, fold_engine
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.present import chains
from omegalens.present.regression_verdicts import against_others, on_usefulness
from omegalens.progress import silent
from omegalens.report.methods import methods_paragraph
from omegalens.report.script import python_script
from omegalens.saving.saved import Origin, saved_of
from tests.analyses import analysis_of, changed

DATA = ol.make_spectra(samples=30, channels=40, noise=0.05)


def quick(data=DATA, **settings):
    usual = {"calibration__folds": 3, "calibration__repeats": 1, "regularization__method": "svd"}
    return analysis_of(data, **usual | settings)


@pytest.fixture(scope="module")
def done():
    return quick(regularization__strength=0.01, preparation__scaling="z-score").computed(CALIBRATED)


def test_each_fold_equals_a_literal_chain_on_its_training_rows(done):
    """Shrinking a pseudoinverse by γ is ridge regression."""
    result = done[CALIBRATED]
    assert result.scores.models == ("Chosen", "Bands", "PLS", "Ridge")
    for train, test in result.folds.splits():
        Z = (DATA.X - DATA.X[train].mean(axis=0)) / DATA.X[train].std(axis=0)
        literal = Ridge(0.01).fit(Z[train], DATA.y[train]).predict(Z[test])
        chosen, _, pls, _ = result.scores.predicted[:, 0, test]
        np.testing.assert_allclose(chosen, literal, atol=1e-8)
        fits = (PLSRegression(k, scale=False).fit(Z[train], DATA.y[train]) for k in range(1, 16))
        assert any(np.allclose(fit.predict(Z[test]), pls) for fit in fits)


def test_nothing_of_a_held_out_row_reaches_its_fold():
    base = quick(preparation__scatter="msc", preparation__scaling="z-score")
    before = base[CALIBRATED]
    row, *mates = np.flatnonzero(before.assignment[0] == 0)
    X, y = DATA.X.copy(), DATA.y.copy()
    X[row, :20] += 3
    y[row] += 10
    after = replace(base, data=replace(DATA, X=X, y=y))[CALIBRATED]
    np.testing.assert_array_equal(
        after.scores.predicted[..., mates], before.scores.predicted[..., mates]
    )
    assert not np.allclose(after.scores.predicted, before.scores.predicted)


def replicated_noise(seed):
    rng, groups = np.random.default_rng(seed), np.arange(60) // 3
    X = rng.normal(size=(20, 40))[groups] + 0.01 * rng.normal(size=(60, 40))
    return ol.Dataset(X, y=rng.normal(size=20)[groups], groups=groups, axis=np.arange(40))


def test_a_meaningless_target_scores_nothing_even_with_replicates_and_selection():
    results = [quick(replicated_noise(seed))[CALIBRATED] for seed in range(3)]
    assert np.mean([each.scores.table()["R²"] for each in results], axis=0).max() < 0.05
    assert all("Do not rely" in on_usefulness(each.scores) for each in results)
    ungrouped = quick(replace(replicated_noise(0), groups=None))[CALIBRATED]
    assert ungrouped.scores.table()["R²"][0] < 0.05


def test_identical_rows_share_a_fold():
    rows = np.arange(45) % 30
    result = quick(replace(DATA, X=DATA.X[rows], y=DATA.y[rows]))[CALIBRATED]
    np.testing.assert_array_equal(result.assignment[:, :15], result.assignment[:, 30:])
    assert "45 rows count as 30 independent samples" in result.prepared.notes[0]


def test_the_permutation_test_keeps_the_folds_and_finds_a_real_signal(done):
    tested = changed(done, calibration__permutations=9)
    assert tested.due(CALIBRATION_TEST) == [CALIBRATION_TEST]
    test = tested[CALIBRATION_TEST]
    assert test.observed == pytest.approx(done[CALIBRATED].scores.rmse[0])
    assert test.p_value == 0.1
    assert len(set(test.null_scores)) == 9
    assert test.null_scores.min() > 0.9 * DATA.y.std()


@pytest.mark.parametrize(
    "setting", [{"calibration__folds": 2}, {"calibration__repeats": 2}, {"seed": 1}]
)
def test_every_setting_changes_the_scores(done, setting):
    assert changed(done, **setting)[CALIBRATED].scores.rmse[0] != done[CALIBRATED].scores.rmse[0]


def test_processes_give_the_serial_result(done):
    spread = replace(done, results={}, workers=Workers(2))[CALIBRATED]
    np.testing.assert_array_equal(spread.scores.predicted, done[CALIBRATED].scores.predicted)


def test_it_reports_progress_and_can_be_cancelled():
    shares = []

    def cancel_halfway(done):
        shares.append(done)
        if done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        quick().computed(CALIBRATED, cancel_halfway)
    assert np.diff(shares).min() > -1e-12
    assert len(shares) > 10


def test_the_sentence_is_true_of_its_numbers(done):
    scores = done[CALIBRATED].scores
    sentence = against_others(scores)
    own, other, gap, noise = map(float, re.findall(r"\d+\.\d+", sentence))
    assert (own, other) == pytest.approx((scores.rmse[0], scores.rmse[1:].min()), rel=0.01)
    assert gap == pytest.approx(abs(own - other))
    assert ("larger than" in sentence) == (gap > noise)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (ol.make_clusters(samples_per_class=10), "is treated as classes"),
        (replace(DATA, groups=np.arange(30) % 4), "4 groups are too few"),
        (replace(DATA, groups=np.zeros(30)), "one group"),
    ],
)
def test_what_cannot_be_calibrated_is_named(data, cause):
    with pytest.raises(ol.InputError, match=cause):
        ol.analyze(data, "calibrate")


@pytest.fixture(scope="module")
def compared():
    return quick(preparation__filter="smooth").computed(CHAINS)


def test_the_nested_score_is_that_of_a_literal_choice_inside_each_fold(compared):
    result = compared[CHAINS]
    usual = ("raw", "SNV", "MSC", "1st derivative", "2nd derivative", "SNV, 1st derivative")
    assert result.scores.models == (*usual, "smoothed", NESTED)
    samples = fold_engine(compared, compared[PREPARED].for_cross_validation())
    models = [FoldModel(compared.recipe.changed("preparation", chain)) for chain in result.chains]
    [fold], nested = compared[PREPARED].for_cross_validation().folds(3).assignment, np.empty(30)
    for outer in range(3):
        errors = np.zeros(len(models))
        for inner in {0, 1, 2} - {outer}:
            train, test = (
                np.flatnonzero((fold != outer) & (fold != inner)),
                np.flatnonzero(fold == inner),
            )
            errors += np.sum(
                (samples.predict(models, train, test, silent) - DATA.y[test]) ** 2, axis=1
            )
        train, test = np.flatnonzero(fold != outer), np.flatnonzero(fold == outer)
        nested[test] = samples.predict([models[errors.argmin()]], train, test, silent)[0]
    np.testing.assert_allclose(result.scores.predicted[-1, 0], nested)


def test_the_chain_that_removes_the_nuisance_wins_and_adopting_it_keeps_the_comparison():
    rng = np.random.default_rng(0)
    gains, offsets = rng.uniform(0.3, 3, size=(2, 30, 1))
    clean = ol.make_spectra(samples=30, channels=40, noise=0.002)
    X = gains * (clean.X + 20 * np.sin(np.arange(40) / 9)) + offsets
    analysis = quick(replace(clean, X=X)).computed(CHAINS)
    result = analysis[CHAINS]
    winner = result.chains[result.winner]
    assert winner.scatter != "none"
    assert "for your “raw”" in chains.verdict(result, analysis.recipe.preparation)
    assert "larger than the noise" in chains.verdict(result, analysis.recipe.preparation)
    assert changed(analysis, preparation=winner).is_fresh(CHAINS)
    assert not changed(analysis, preparation__excluded=(1,)).is_fresh(CHAINS)


def test_both_steps_are_saved_reported_and_scripted(tmp_path):
    settings = {"calibration": {"folds": 3, "repeats": 1, "permutations": 2}}
    record = ol.analyze(DATA, ["calibrate", "compare preprocessing"], settings)
    for with_data in (True, False):
        record.save(tmp_path / "a.omegalens", with_data=with_data)
        again = ol.load(tmp_path / "a.omegalens")
        for name in ("calibration", "calibration permutation test", "preprocessing"):
            assert again.tables[name].equals(record.tables[name])
        assert "1 round of 3-fold cross-validation" in methods_paragraph(again._saved)
        again.report(tmp_path / "a.html")
        assert "RMSECV" in (tmp_path / "a.html").read_text("utf-8")
    assert "['regularize', 'calibrate', 'compare preprocessing']" in python_script(record._saved)
    assert {"predicted-against-measured", "residuals", "preprocessing"} <= set(record.figures)


def test_too_few_samples_for_nested_folds_are_named():
    with pytest.raises(ol.InputError, match="6 samples are too few for folds inside 3 folds"):
        quick(ol.Dataset(DATA.X[:6], y=DATA.y[:6])).computed(CHAINS)


def test_an_unfinished_permutation_test_leaves_the_calibration_in_the_report(done):
    saved = saved_of(changed(done, calibration__permutations=99), Origin())
    assert "calibration" in saved.tables
    assert saved.recipe.calibration.permutations == 0
    assert "calibration" not in saved_of(changed(done, calibration__folds=4), Origin()).tables
