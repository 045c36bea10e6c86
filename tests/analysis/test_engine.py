from dataclasses import replace

import numpy as np
import pytest

import omegalens as ol
from omegalens import synthetic
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.engine import Analysis
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.analysis.rank.sensitivity_ranks import RANKED
from omegalens.analysis.recipe import default_recipe
from omegalens.examples import load_example
from omegalens.mapping import LinearMap
from tests.analyses import analysis_of, changed


@pytest.fixture(scope="module")
def spectra():
    return analysis_of(synthetic.spectra(samples=40, channels=60), regularization__method="svd")


def test_only_what_depends_on_a_change_goes_stale(spectra):
    done = spectra.computed(RANKED).computed(TRAINED)
    stages = (PREPARED, TRAINED, MAPPED, REGULARIZED, RANKED)

    def stale(analysis):
        return [stage for stage in stages if not analysis.is_fresh(stage)]

    assert stale(done) == []
    assert stale(changed(done, training__mu=1.0)) == [TRAINED]
    assert stale(changed(done, regularization__strength=1.0)) == [REGULARIZED, RANKED]
    X = done.data.X.copy()
    X[17, 31] += 1e-9
    assert stale(replace(done, data=replace(done.data, X=X))) == list(stages)

    from_lvq = changed(done, mapping__source="lvq").computed(RANKED)
    assert stale(changed(from_lvq, training__mu=1.0)) == list(stages[1:])
    assert from_lvq[TRAINED] is done[TRAINED]


def test_progress_rises_and_can_cancel(spectra):
    seen = []
    changed(spectra, mapping__source="lvq").computed(RANKED, seen.append)
    assert np.all(np.diff(seen) > -1e-12)
    assert seen[-1] == pytest.approx(1)

    def cancel(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        spectra.computed(RANKED, cancel)


@pytest.mark.parametrize(
    "setting",
    [
        {"seed": 1},
        {"preparation__scaling": "z-score"},
        {"preparation__held_out": 0.5},
        {"mapping__source": "lvq"},
        {"mapping__center": False},
        {"regularization__strength": 0.5},
        {"regularization__method": "lagrange"},
        {"ranking__p": 2.0},
        {"ranking__regularized": False},
    ],
    ids=str,
)
def test_every_setting_changes_the_ranking(spectra, setting):
    base = changed(spectra, regularization__strength=0.1)
    assert not np.allclose(
        changed(base, **setting)[RANKED].sensitivities, base[RANKED].sensitivities
    )


def test_preprocessing_is_fitted_on_the_training_rows_alone():
    prepared = analysis_of(load_example("penguins"))[PREPARED]
    np.testing.assert_allclose(prepared.X_train.mean(axis=0), 0, atol=1e-12)
    np.testing.assert_allclose(prepared.X_train.std(axis=0), 1)
    assert abs(prepared.X[prepared.test].mean(axis=0)).min() > 1e-4
    assert prepared.notes == ("Missing values filled with the training rows' medians: 8.",)


def test_rows_that_are_left_out_are_counted():
    penguins = analysis_of(load_example("penguins", "sex"), preparation__gaps="drop")
    assert len(penguins[PREPARED].X) == 333
    assert penguins[PREPARED].notes == ("Rows left out for lack of a target: 11.",)
    species = analysis_of(load_example("penguins"), preparation__gaps="drop")
    assert species[PREPARED].notes == ("Rows left out for their missing values: 2.",)


def test_groups_are_held_out_whole():
    data = synthetic.clusters()
    data = replace(data, groups=(np.arange(200) // 4).astype(str))
    prepared = analysis_of(data)[PREPARED]
    assert len(prepared.test) == 48
    assert not set(data.groups[prepared.train]) & set(data.groups[prepared.test])


def test_the_pages_and_the_library_regularize_alike(spectra):
    result = spectra[REGULARIZED]
    X, before = spectra[MAPPED].prepared.X_train, spectra[MAPPED].mapping
    y = spectra.data.y[spectra[MAPPED].prepared.train]
    direct = ol.regularize(X, before.omega, offset=before.offset, y=y)
    np.testing.assert_allclose(result.mapping.omega, direct.omega)
    np.testing.assert_allclose(result.mapping.offset, direct.offset)
    least = changed(spectra, regularization__strength=0.0)[REGULARIZED]
    np.testing.assert_allclose(least.omega, before.omega, atol=1e-9)


def test_raw_coefficients_predict_the_same_after_scaling(spectra):
    raw = LinearMap(np.random.default_rng(0).normal(size=(60, 1)), np.array([3.0]))
    scaled = changed(spectra, preparation__scaling="z-score", mapping__source="file")
    mapped = replace(scaled, coefficients=raw)[MAPPED]
    np.testing.assert_allclose(
        mapped.mapping.project(mapped.prepared.X), raw.project(spectra.data.X)
    )


def test_a_measurement_is_cut_into_equal_levels_for_lvq(spectra):
    trained = spectra[TRAINED]
    assert np.bincount(trained.target.codes[trained.prepared.train]).tolist() in (
        [11, 10, 10],
        [10] * 3,
    )


def test_one_class_is_refused():
    data = replace(synthetic.clusters(), y=np.full(200, "A"))
    with pytest.raises(ol.InputError, match='only one class, "A"'):
        Analysis(data, default_recipe(data))[TRAINED]
