from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

import omegalens as ol
from omegalens import synthetic
from omegalens.analysis import attribute_scores
from omegalens.analysis.attribute_scores import SCORES, Scorer
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.rank.best_bands import BANDED
from omegalens.analysis.rank.refit import REFITTED
from omegalens.analysis.rank.sensitivity_ranks import COMPARED, RANKED
from omegalens.analysis.rank.stability import STABILITY
from omegalens.errors import InputError
from omegalens.examples import load_example
from omegalens.mapping import LinearMap
from omegalens.posterior.bands import covered
from tests.analyses import analysis_of, changed


@pytest.fixture(scope="module")
def spectra():
    return analysis_of(
        synthetic.spectra(samples=45, channels=100), bands__repeats=2, bands__peaks=True
    )


@pytest.fixture(scope="module")
def tecator():
    return analysis_of(load_example("tecator"), bands__peaks=True, ranking__p=0.5)


@pytest.mark.parametrize("source", ["pseudoinverse", "pls"])
@pytest.mark.parametrize("seed", range(6))
def test_the_planted_bands_come_out_on_top(seed, source):
    banded = analysis_of(synthetic.spectra(seed=seed), mapping__source=source, bands__peaks=True)[
        BANDED
    ]
    best = sorted(banded.limits()[:2].tolist())
    for (low, high), (centre, width) in zip(best, synthetic.PLANTED_BANDS, strict=True):
        assert centre - 3 * width < low < centre < high < centre + 3 * width


def test_tecator_fat_has_its_band_at_930_nm(tecator):
    done = changed(tecator, bands__repeats=2).computed(STABILITY)
    table = done[BANDED].table(done[STABILITY].shares)
    best = table.iloc[0]
    assert 900 < best["from (nm)"] < 930 < best["to (nm)"] < 960
    assert best["stability"] > 0.9


def test_saturation_is_noticed(tecator, spectra):
    assert tecator[RANKED].saturated
    assert not changed(tecator, ranking__p=1.0)[RANKED].saturated
    assert not spectra[RANKED].saturated


def test_a_descending_axis_gives_the_same_bands(spectra):
    data = spectra.data
    mirrored = replace(
        data, X=data.X[:, ::-1], axis=data.axis[::-1], feature_names=data.feature_names[::-1]
    )
    for peaks in (True, False):
        one, other = (analysis_of(each, bands__peaks=peaks)[BANDED] for each in (mirrored, data))
        np.testing.assert_allclose(one.table(), other.table(), rtol=1e-4)


def test_no_band_bridges_a_cut_of_one_channel(spectra):
    limits = changed(spectra, preparation__cut=((1712.0, 1725.0),))[BANDED].limits()
    assert np.sum(np.abs(limits.mean(axis=1) - 1720) < 50) == 2
    assert not np.any((limits[:, 0] < 1718) & (limits[:, 1] > 1718))


def test_the_features_of_a_table_stand_alone():
    wine = analysis_of(
        load_example("wine"),
        bands__most=3,
        bands__repeats=1,
        bands__peaks=True,
        mapping__source="pseudoinverse",
    )
    assert (
        wine[BANDED].table()["feature"].tolist() == wine[RANKED].table()["attribute"][:3].tolist()
    )
    assert wine[STABILITY].shares[0] == 1
    assert wine[REFITTED].columns.mean(axis=1).tolist() == [1, 2, 3, 13]
    assert wine[REFITTED].quality()[-1] > 0.95 > wine[REFITTED].quality()[0]


def test_every_setting_changes_the_bands(spectra):
    pls = changed(spectra, mapping__source="pls").computed(MAPPED)
    scores = {changed(pls, bands__score=score)[BANDED].scores.tobytes() for score in SCORES}
    assert len(scores) == len(SCORES)
    for setting in ({"bands__most": 1}, {"bands__smoothing": 5.0}):
        assert changed(pls, **setting)[BANDED].bands.tolist() != pls[BANDED].bands.tolist()
    assert changed(spectra, bands__repeats=1)[STABILITY].resamples == 3


def test_vip_needs_pls(spectra):
    with pytest.raises(InputError, match="VIP belongs to PLS"):
        changed(spectra, bands__score="vip")[BANDED]


def test_the_scores_follow_their_definitions(spectra):
    pls = changed(spectra, mapping__source="pls", ranking__regularized=False).computed(COMPARED)
    compared, mapped = pls[COMPARED], pls[MAPPED]
    scores = dict(zip(compared.names, compared.scores, strict=True))
    X, b = mapped.prepared.X_train, mapped.mapping.omega[:, 0]
    r = np.array([np.corrcoef(x, X @ b)[0, 1] for x in X.T])
    np.testing.assert_allclose(scores["Selectivity ratio"], r**2 / (1 - r**2))
    np.testing.assert_allclose(scores["|Coefficient| × spread"], abs(b) * X.std(axis=0))
    np.testing.assert_allclose(scores["Diagonal of Λ"], np.diag(np.outer(b, b)) / (b @ b))
    np.testing.assert_allclose(compared.correlations(), spearmanr(compared.scores.T).statistic)


def test_large_data_is_scored_on_a_seeded_subsample(monkeypatch):
    monkeypatch.setattr(attribute_scores, "_SENSITIVITY_PAIRS", 60**2 * 8)
    rng = np.random.default_rng(0)
    scorer = Scorer(rng.normal(size=(400, 4)), rng.normal(size=(4, 2)), {}, 0.5, 0)
    assert [scorer.row_count(s) for s in ("sensitivity", "neighbourhood", "weight")] == [
        60,
        300,
        400,
    ]
    assert replace(scorer, p=1.0).row_count("sensitivity") == 400
    first = scorer.scores("sensitivity")
    np.testing.assert_array_equal(first, scorer.scores("sensitivity"))
    assert not np.allclose(first, replace(scorer, seed=1).scores("sensitivity"))


def test_holding_a_range_out_fixes_it_at_its_training_mean(spectra):
    banded = spectra[BANDED]
    prepared, held_out = banded.prepared, banded.between(1800, 1650)
    X = prepared.X.copy()
    X[:, held_out] = prepared.X_train[:, held_out].mean(axis=0)
    errors = (banded.mapping.project(X)[:, 0] - prepared.target.values)[prepared.test]
    without = banded.quality_without(held_out)[0].held_out
    assert without == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert without > 5 * banded.quality_without(banded.between(2050, 2100))[0].held_out


def test_real_bands_are_stable_and_predict_nearly_as_well_as_all_channels(spectra):
    assert spectra[STABILITY].shares[:2].tolist() == [1, 1]
    table = spectra[REFITTED].table()
    assert table["Q²"].min() > 0.97
    assert table["mean columns"][1] < 20


def test_bands_of_noise_are_unstable():
    rng = np.random.default_rng(0)
    noise = replace(synthetic.spectra(samples=40), X=rng.normal(size=(40, 200)))
    assert analysis_of(noise, bands__repeats=3)[STABILITY].shares.mean() < 0.7


@pytest.mark.parametrize("noise", [0, 0.05])
def test_with_shuffled_targets_the_refit_is_no_better_than_chance(noise):
    """Forty samples of noise in triplicate, on which either leak would look like a finding."""
    rng, thrice = np.random.default_rng(0), np.arange(120) // 3
    X = rng.normal(size=(40, 60))[thrice] + noise * rng.normal(size=(120, 60))
    data = ol.Dataset(X, y=rng.normal(size=40)[thrice], axis=np.arange(60))
    peaks = {"bands__peaks": bool(noise), "mapping__source": "pls"}
    refitted = analysis_of(data, **peaks)[REFITTED]
    assert refitted.table()["Q²"].max() < 0.1
    assert not np.ptp(refitted.folds.reshape(40, 3), axis=1).any()


def test_nothing_of_a_held_out_row_reaches_its_fold(spectra):
    base = changed(spectra, preparation__scaling="z-score", preparation__scatter="msc")
    before = base[REFITTED]
    row, *mates = np.flatnonzero(before.folds == 0)
    X, y = base.data.X.copy(), base.data.y.copy()
    X[row, :30] += 5
    y[row] = 50
    after = replace(base, data=replace(base.data, X=X, y=y))[REFITTED]
    compared = np.ix_([0, 1, -1], mates)
    np.testing.assert_allclose(after.predictions[compared], before.predictions[compared])


@pytest.mark.parametrize("source", ["ridge", "pls", "lda", "cmm", "lvq", "file"])
def test_every_mapping_can_be_refitted_on_a_single_feature(source):
    iris = analysis_of(load_example("iris"), mapping__source=source, bands__most=1)
    iris = changed(iris, training__rank=2, training__epochs=10, mapping__components=3)
    iris = replace(iris, coefficients=LinearMap(np.ones((4, 1)), np.zeros(1)))
    refitted = iris[REFITTED]
    assert refitted.quality().min() > refitted.chance + 0.1
    assert refitted.stand_in == (source == "file")


def test_without_a_target_there_are_bands_but_no_refit(spectra):
    mapping = spectra[MAPPED].mapping
    bare = analysis_of(replace(spectra.data, y=None), mapping__source="file")
    bare = replace(bare, coefficients=mapping)
    assert bare[BANDED].quality_without(covered(bare[BANDED].bands, 100)) == []
    with pytest.raises(InputError, match="No target"):
        bare[REFITTED]
