"""The library among DataFrames and scikit-learn."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import load_iris
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

import omegalens as ol
from omegalens.present.steps import STEPS
from omegalens.report.sections import sections

IRIS = load_iris(as_frame=True).frame
SPECTRA = ol.make_spectra(samples=30, channels=50, noise=0.05)
X, Y = SPECTRA.X, SPECTRA.y


def test_a_frame_arrays_and_a_file_give_the_same_analysis(tmp_path):
    IRIS.to_csv(tmp_path / "iris.csv", index=False)
    features = IRIS.drop(columns="target")
    sources = (
        ol.read(tmp_path / "iris.csv", "target"),
        ol.read(IRIS, "target"),
        ol.Dataset(features, y=IRIS["target"]),
        ol.Dataset(features.to_numpy().tolist(), list(features), y=list(IRIS["target"])),
    )
    first, *others = (ol.analyze(data, held_out=IRIS[::5]) for data in sources)
    assert first.tables["samples"]["held out"].sum() == 30
    for other in others:
        pd.testing.assert_frame_equal(other.tables["relevances"], first.tables["relevances"])
        pd.testing.assert_frame_equal(other.predict(features.iloc[:, ::-1]), first.predict(IRIS))


def test_a_dataset_names_what_it_is_not_given_and_marks_gaps():
    data = ol.Dataset([[1, 2], [3, 4]], y=["a", None], groups=[7, 8], axis=[900, 902.5])
    assert (data.feature_names, data.target_name) == (("900", "902.5"), "target")
    assert (data.y.tolist(), data.groups.tolist()) == (["a", ""], ["7", "8"])
    assert ol.Dataset(X).feature_names[:2] == ("x1", "x2")
    np.testing.assert_array_equal(ol.Dataset(X[:2], y=[1, None]).y, [1, np.nan])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"X": X[0]}, "a row for each sample"),
        ({"X": [["a"]]}, "real numbers"),
        ({"X": X, "y": Y[1:]}, "X has 30 rows"),
        ({"X": X, "feature_names": Y}, "a target as y="),
        ({"X": X, "axis": [1, 2]}, "position for each"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(arguments, cause):
    with pytest.raises(ol.InputError, match=cause):
        ol.Dataset(**arguments)


def test_repeated_feature_names_are_refused():
    with pytest.raises(ol.InputError, match='"a" names several'):
        ol.analyze(ol.Dataset(X[:, :2], ("a", "a"), y=Y), "regularize")


def test_a_record_shows_its_summary_as_text_and_gives_every_figure():
    data = ol.Dataset(X, y=Y, axis=SPECTRA.axis, name="<b>meat</b>")
    quick = {"folds": 3, "repeats": 1, "permutations": 1}
    settings = {"validation": quick, "calibration": quick, "bands": {"repeats": 1}}
    record = ol.analyze(data, list(STEPS), settings)
    assert "RMSECV" in repr(record)
    assert "&lt;b&gt;meat" in record._repr_html_()
    assert all(isinstance(figure, go.Figure) for figure in record.figures.values())
    assert len(record.figures) == sum(len(each.charts) for each in sections(record._saved))
    assert "30 samples with 50 features." in record.notes


@pytest.mark.parametrize(
    "model",
    [
        PLSRegression(3),
        PLSRegression(3, scale=False),
        Ridge(),
        SVR(kernel="linear"),
        make_pipeline(StandardScaler(), PLSRegression(2)),
    ],
    ids=str,
)
def test_a_fitted_model_keeps_its_predictions_at_strength_zero(model):
    frame = pd.DataFrame(X + 5, columns=SPECTRA.feature_names)
    found = ol.regularize(frame, model.fit(frame, Y), strength=0)
    assert isinstance(found, ol.Regularized)
    np.testing.assert_allclose(
        (X + 5) @ found.omega + found.offset, model.predict(frame), atol=1e-8
    )


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (ExtraTreesRegressor(3, random_state=0).fit(X, Y), "not linear"),
        (make_pipeline(Normalizer(), Ridge(0.01)).fit(X, Y), "not linear"),
        (Ridge(), "not fitted"),
        (Ridge().fit(X[:, 1:], Y), "49 features"),
    ],
)
def test_a_model_that_is_no_linear_map_of_x_is_refused(model, cause):
    with pytest.raises(ol.InputError, match=cause):
        ol.regularize(X, model)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("inner", [None, PLSRegression(1), LogisticRegression()], ids=str)
def test_the_regularizer_follows_scikit_learns_rules(inner):
    check_estimator(ol.PosteriorRegularizer(inner))


def test_the_regularizer_is_regularize_and_each_parameter_acts():
    pls = PLSRegression(8, scale=False)
    found, direct = ol.PosteriorRegularizer(pls).fit(X, Y), ol.regularize(X, pls.fit(X, Y), y=Y)
    np.testing.assert_allclose(found.predict(X), X @ direct.omega + direct.offset)
    few = {"method": "bands"}
    variants = [{}, {"strength": 1}, {"center": False}, few, few | {"keep": 0.05}]
    variants.append(few | {"random_state": 1})
    fits = [ol.PosteriorRegularizer(pls, **each).fit(X, Y).coef_.tobytes() for each in variants]
    assert len(set(fits)) == len(variants)
    pipeline = make_pipeline(StandardScaler(), ol.PosteriorRegularizer(pls))
    search = GridSearchCV(pipeline, {"posteriorregularizer__strength": [1, 1e6]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"posteriorregularizer__strength": 1}


def test_validate_takes_a_pipeline_apart():
    features, y = IRIS.drop(columns="target"), IRIS["target"]
    quick = {"folds": 2, "repeats": 1, "mus": None, "panel_sizes": None}
    whole = ol.validate(make_pipeline(StandardScaler(), ol.GMLVQ()), features, y, **quick)
    apart = ol.validate(ol.GMLVQ(), features, y, preprocessing=StandardScaler(), **quick)
    assert isinstance(whole, ol.Validation)
    pd.testing.assert_frame_equal(whole.relevance_table(), apart.relevance_table())
    with pytest.raises(ol.InputError, match="Pipeline that ends in one"):
        ol.validate(make_pipeline(StandardScaler(), Ridge()), features, y)


@pytest.mark.parametrize("model", [ol.GMLVQ(random_state=0), ol.MatrixLVQ1(mu=0.1, random_state=0)])
def test_selectors_and_scorers_work_with_their_defaults(model):
    data = ol.make_clusters(classes=3, samples_per_class=40, noise_features=2, overlap=0.02)
    Z = StandardScaler().fit_transform(data.X)
    assert RFE(model).fit(Z, data.y).support_.tolist() == [True, True, False, False]
    assert not SelectFromModel(model).fit(Z, data.y).get_support()[2:].any()
    assert cross_val_score(model, Z, data.y, scoring="roc_auc_ovr", cv=3).min() > 0.9


def test_one_row_of_a_frame_is_one_sample():
    frame = pd.DataFrame(X[:, :3], columns=list("abc")).assign(y=Y, note="text")
    record = ol.analyze(ol.read(frame, "y"), "regularize")
    one, all_rows = (record.predict(rows)["predicted y"] for rows in (frame.iloc[5], frame))
    assert one.tolist() == pytest.approx([all_rows[5]])


def test_a_summary_leaves_out_what_one_held_out_row_cannot_give():
    record = ol.analyze(
        ol.Dataset(X[1:], y=Y[1:]), "regularize", held_out=ol.Dataset(X[:1], y=Y[:1])
    )
    assert "RMSE, held out" in str(record)
    assert "nan" not in str(record)
