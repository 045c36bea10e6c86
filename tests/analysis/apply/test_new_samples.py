"""New samples as they really come: other spellings, a zero, another axis, a reused file name."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import omegalens as ol
from omegalens.analysis.classify.out_of_fold import OUT_OF_FOLD
from omegalens.present.predictions import in_words
from omegalens.validation.results import p_in_words
from tests.analyses import analysis_of

SPECTRA = ol.make_spectra(samples=40, channels=30)


@pytest.fixture(scope="module")
def cohort():
    random = np.random.default_rng(0)
    sex = random.choice(["F", "M"], 60)
    table = pd.DataFrame(random.normal(size=(60, 2)), columns=["urea", "crp"])
    table = table.assign(sex=sex, state=np.where(sex == "F", "Crohn", "healthy"))
    return table, ol.analyze(ol.read(table, target="state", encode="sex"))


@pytest.mark.parametrize("encode", [(), ("sex",)])
def test_a_level_is_matched_whatever_its_case_and_an_unseen_one_is_named(cohort, encode):
    table, record = cohort
    new = table[table["sex"] == "F"].head(4).assign(sex=["F", "f", " F", "Female"])
    predicted = record.predict(ol.read(new, encode=encode))
    assert predicted["predicted class"][:3].tolist() == ["Crohn"] * 3
    assert ["Female" in reason for reason in predicted["reason"]] == [False, False, False, True]
    assert predicted["outside model"][3]


def test_reference_labels_are_matched_and_those_of_no_class_are_not_scored(cohort):
    table, record = cohort
    new = table[table["sex"] == "F"].head(4).assign(state=["CROHN", "crohn", "Crohn", "pending"])
    assert in_words(record.score(new)) == (
        "Against the reference classes, 3 of 3 are right. Not scored, as the model has no such "
        'class: 1 sample labelled "pending".'
    )


def test_a_value_without_a_logarithm_marks_its_row_alone():
    data = replace(SPECTRA, X=10**-SPECTRA.X)
    record = ol.analyze(data, "regularize", {"preparation": {"log": "absorbance"}})
    X = data.X[:5].copy()
    X[2, 7] = 0
    clean, predicted = record.predict(data.X[:5]), record.predict(X)
    pd.testing.assert_series_equal(predicted.iloc[:, 1].drop(2), clean.iloc[:, 1].drop(2))
    assert predicted["outside model"][2]
    assert f'"{data.feature_names[7]}" is at most 0' in predicted["reason"][2]


def test_a_file_that_trained_the_model_is_interpolated_as_it_was_then(tmp_path, caplog):
    step = SPECTRA.axis[1] - SPECTRA.axis[0]
    for row, values in enumerate(SPECTRA.X):
        axis = SPECTRA.axis + 0.4 * step * (row < 5)
        spectrum = pd.DataFrame({"nm": axis, "absorbance": values})
        spectrum.to_csv(tmp_path / f"s{row:02d}.csv", index=False)
    data = replace(ol.read(tmp_path), y=SPECTRA.y)
    record = ol.analyze(data, "regularize")
    alone, together = record.predict(tmp_path / "s03.csv"), record.predict(data)
    assert alone["predicted target"][0] == pytest.approx(together["predicted target"][3])
    assert "interpolated linearly" in caplog.text
    half = ol.Dataset(SPECTRA.X[:, :15], axis=SPECTRA.axis[:15] + 0.4 * step)
    with pytest.raises(ol.InputError, match="lacks"):
        record.predict(half)


@pytest.mark.parametrize("source", ["pls", "cmm"])
def test_exported_coefficients_predict_what_a_corrected_model_predicts(source, tmp_path):
    settings = {"mapping": {"source": source}, "preparation": {"filter": "first"}}
    ol.analyze(SPECTRA, "regularize", settings).save(tmp_path / "m.omegalens", with_data=False)
    other = replace(SPECTRA, X=1.2 * SPECTRA.X + 0.1)
    record = ol.load(tmp_path / "m.omegalens").corrected(SPECTRA).corrected(other)
    b = record.tables["coefficients"].iloc[:, -1].to_numpy()
    np.testing.assert_allclose(b[0] + other.X @ b[1:], record.predict(other).iloc[:, 1], atol=1e-9)

    predictor = record._saved.predictor
    assert predictor.is_corrected_by(
        replace(other, name="renamed", X=other.X[::-1], y=other.y[::-1])
    )
    assert not predictor.is_corrected_by(SPECTRA)  # which has the same name


def test_a_mistake_is_explained_against_the_own_class_and_filled_values_are_named():
    y = np.repeat(["a", "b", "c"], 20)
    X = np.random.default_rng(0).normal(size=(60, 3)) + 8 * (np.arange(60) // 20)[:, None]
    X[0] += 16
    X[0, 1] = np.nan
    found = analysis_of(ol.Dataset(X, y=y))[OUT_OF_FOLD]
    decision, fold = found.decision(0), found.folds[0]
    distances = found.models[fold].class_distances(found.preprocessings[fold].apply(X[:1]))[0]
    assert decision.parts.sum() == pytest.approx(distances[0] - distances.min())
    assert 'rather than its own class, "a"' in decision.sentence()
    assert 'filled in ("x2")' in decision.sentence()


def test_a_p_value_comes_with_its_shuffles():
    assert p_in_words(0.05, 19) == "0.05 from 19 shuffles, the lowest that so many can give"
    assert p_in_words(0.02, 99) == "0.02 from 99 shuffles"
