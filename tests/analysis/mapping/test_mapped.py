import io
from dataclasses import replace

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge

from omegalens import synthetic
from omegalens.analysis.attribute_scores import Scorer
from omegalens.analysis.mapping import audit
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.mapping.slider import SLIDER
from omegalens.examples import load_example
from omegalens.figures.scenes.strength import strength_scene
from omegalens.io.coefficients import read_coefficients
from omegalens.io.csv_export import csv_bytes
from omegalens.io.file import File
from omegalens.io.reader import read
from omegalens.linear.lda import discriminants
from omegalens.linear.pls import fit_pls
from omegalens.linear.ridge import ridge_path
from omegalens.mapping import LinearMap
from omegalens.present.exports import coefficient_export, prediction_table
from tests.analyses import analysis_of, changed

DATA = synthetic.spectra(samples=40, channels=60)
X, Y = DATA.X, DATA.y[:, None]


def test_ridge_and_pls_equal_scikit_learn():
    [ridge] = ridge_path(X, Y, np.array([0.3]))
    np.testing.assert_allclose(ridge.project(X).ravel(), Ridge(0.3).fit(X, Y).predict(X).ravel())
    expected = PLSRegression(4, scale=False).fit(X, Y).predict(X)
    np.testing.assert_allclose(fit_pls(X, Y, 4).mapping.project(X), expected)


def test_vip_and_selectivity_ratio_follow_their_definitions():
    centred = X - X.mean(axis=0)
    weights = centred.T @ Y[:, 0]
    np.testing.assert_allclose(
        fit_pls(X, Y, 1).vip, 60**0.5 * abs(weights) / np.linalg.norm(weights)
    )
    pls = fit_pls(X, Y, 5)
    assert np.mean(pls.vip**2) == pytest.approx(1)
    r = np.array([np.corrcoef(column, pls.mapping.project(X)[:, 0])[0, 1] for column in X.T])
    ratio = Scorer(X, pls.mapping.omega, {}, p=0.5, seed=0).scores("selectivity")
    np.testing.assert_allclose(ratio, r**2 / (1 - r**2), rtol=1e-6)


def test_lda_finds_fishers_direction():
    data = synthetic.clusters(samples_per_class=3000, dimensions=4)
    ours = discriminants(data.X, (data.y == "B").astype(int)).omega[:, 0]
    theirs = LinearDiscriminantAnalysis().fit(data.X, data.y).coef_[0]
    assert ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs) > 0.9999


@pytest.mark.parametrize("source", ["pseudoinverse", "ridge", "pls", "lda", "cmm", "lvq"])
@pytest.mark.parametrize("classes", [0, 2])
def test_every_source_predicts_held_out_rows_and_draws(source, classes):
    data = synthetic.spectra(samples=120, channels=60, classes=classes)
    path = analysis_of(data, mapping__source=source)[SLIDER]
    after = path.mapped.scores(path.result.mapping)
    assert after[-1].held_out > 0.8
    place = strength_scene(path)["slider"]["index"]
    assert place == path.automatic_place
    assert path.candidates.held_out[place] == pytest.approx(after[0].held_out)


def test_the_components_can_be_set():
    mapped = analysis_of(DATA, mapping__source="pls", mapping__components=2)[MAPPED]
    assert mapped.fit.description == "PLS fit, 2 components"


def test_lookalikes_differ_wildly_and_predict_the_training_rows_alike():
    mapped = analysis_of(DATA)[MAPPED]
    assert "31 of 60 directions open" in audit.verdict(mapped)
    assert "minimal already" in audit.verdict(mapped)
    others = audit.lookalikes(mapped, draw=1)
    assert others.training_change < 1e-10 < 1e-2 < others.held_out_change
    uploaded = replace(analysis_of(DATA, mapping__source="file"), coefficients=others.mappings[0])
    assert "80.0% of this mapping" in audit.verdict(uploaded[MAPPED])


@pytest.mark.parametrize("settings", [{}, {"preparation__scaling": "z-score"}], ids=str)
def test_the_exported_file_gives_the_dashboards_predictions_in_plain_numpy(settings):
    analysis = analysis_of(DATA, **settings)
    result = analysis[MAPPED], analysis[REGULARIZED].mapping
    content = csv_bytes(coefficient_export(*result).table)
    b = np.loadtxt(io.StringIO(content.decode()), delimiter=",", skiprows=1, usecols=1)
    np.testing.assert_allclose(b[0] + X @ b[1:], prediction_table(*result).iloc[:, -1], atol=1e-9)
    again = read_coefficients(File("export.csv", content), DATA)
    np.testing.assert_array_equal(again.omega[:, 0], b[1:])


def test_reversed_coefficients_and_the_wrong_preprocessing_are_pointed_out():
    data = load_example("tecator")
    scaled = analysis_of(data, preparation__scaling="z-score", mapping__source="pls")
    fitted = scaled[MAPPED].mapping
    outside = changed(replace(scaled, coefficients=fitted), mapping__source="file")
    assert "on the z-scored data" in outside[MAPPED].fit.notes[0]
    outside = changed(outside, mapping__file_space="prepared")
    assert outside[MAPPED].fit.notes == ()
    backwards = LinearMap(fitted.omega[::-1], np.zeros(1))
    reverse, intercept = replace(outside, coefficients=backwards)[MAPPED].fit.notes
    assert "in reverse order" in reverse
    assert "No intercept was given" in intercept


def test_an_unnamed_intercept_is_taken_only_when_asked():
    file = File("b.txt", "\n".join(f"{k}.5" for k in range(61)).encode())
    with pytest.raises(ValueError, match="61 coefficients"):
        read_coefficients(file, DATA)
    assert read_coefficients(file, DATA, "first").offset == [0.5]
    assert read_coefficients(file, DATA, "last").offset == [60.5]


def test_a_worse_held_out_error_is_said(shared):
    juice = [read(shared / f"data/orange_juice_{s}.csv", "saccharose") for s in ("train", "test")]
    path = replace(analysis_of(juice[0], regularization__method="svd"), held_out_data=juice[1])[
        SLIDER
    ]
    scene = strength_scene(path)
    assert scene["sentences"][5].endswith("predicted better.")
    assert scene["sentences"][-5].endswith("predicted worse.")


def test_a_local_metric_that_does_not_exist_is_not_replaced_silently():
    local = analysis_of(synthetic.clusters(classes=3), training__local=True, mapping__source="lvq")
    last, beyond = (changed(local, mapping__metric=k).computed(MAPPED)[MAPPED] for k in (2, 7))
    assert np.array_equal(beyond.mapping.omega, last.mapping.omega)
    assert "no prototype 8" in beyond.fit.notes[0]
    assert not last.fit.notes
