"""Counters, ids and design columns are metadata, and measured integers stay features."""

import numpy as np
import pandas as pd
import pytest

import omegalens as ol
from omegalens.io.bookkeeping import bookkeeping

RNG, FEATURES = np.random.default_rng(0), ("a", "b", "c")
COUNTERS = {
    "from one": np.arange(1, 41),
    "from zero": np.arange(40),
    "from anywhere": np.arange(5001, 5041),
    "descending": np.arange(40, 0, -1),
    "with deleted rows": np.sort(RNG.choice(60, 40, replace=False)),
    "with a jump": np.r_[1:21, 1001:1021],
    "restarting": np.r_[1:26, 1:16],
    "shuffled": RNG.permutation(40),
    "shuffled, with deleted rows": RNG.choice(55, 40, replace=False),
    "shuffled in each class": np.r_[RNG.permutation(25), RNG.permutation(15)],
    "with empty cells": np.where(np.arange(40) % 9, np.arange(40), np.nan),
}


def table(**columns):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(40, 3)), columns=FEATURES)
    return pd.DataFrame({"class": np.repeat(["ill", "well"], [25, 15]), **columns}).join(noise)


@pytest.mark.parametrize("kind", COUNTERS)
def test_a_counter_is_known_by_its_values(kind):
    data = ol.read(table(zork=COUNTERS[kind]), "class")
    assert (data.feature_names, data.groups) == (FEATURES, None)
    np.testing.assert_array_equal(data.metadata["zork"], COUNTERS[kind])


@pytest.mark.parametrize("kind", COUNTERS)
def test_a_counter_is_found_in_the_middle_of_a_table_of_counts(kind):
    X = np.random.default_rng(6).poisson(np.geomspace(1, 5000, 200), (40, 200)).astype(float)
    X[:, 100] = COUNTERS[kind]
    assert list(bookkeeping(ol.Dataset(X, y=table()["class"]))) == ["x101"]


@pytest.mark.parametrize(
    "name",
    ["Batch", "injection_order", "RunOrder", "plate", "Well no", "replicate", "visit", "MRN"],
)
def test_ids_and_the_design_are_known_by_name_and_each_answer_holds(name):
    frame = table(**{name: np.arange(40) % 2})
    [question] = ol.read(frame, "class").questions
    for answer, names in zip(question.answers.values(), [FEATURES, (name, *FEATURES)], strict=True):
        option, value = question.settling(answer)
        data = ol.read(frame, "class", **{option: value})
        assert (data.feature_names, data.questions) == (names, ())
        assert ol.read(frame, "class", features=answer).feature_names == names


@pytest.mark.parametrize("name", ["NO", "Number", "body mass index", "copy number", "visits"])
def test_a_measurement_may_have_a_similar_name(name):
    frame = table(**{name: np.random.default_rng(2).integers(1, 30, 40)})
    assert name in ol.read(frame, "class").feature_names


@pytest.mark.parametrize("rows", [8, 12, 40, 200])
def test_measured_integers_are_hardly_ever_taken_for_bookkeeping(rows):
    rng, alarms = np.random.default_rng(rows), 0
    for _ in range(100):
        X = rng.integers(0, [2, 5, 10, 20, 60, 200, 5000], (rows, 7))
        alarms += bool(bookkeeping(ol.Dataset(X, y=rng.choice(["ill", "well"], rows))))
    assert alarms <= 1


def test_a_table_sorted_by_a_measurement_keeps_it():
    frame = table(pulse=np.sort(np.random.default_rng(3).integers(55, 95, 40)))
    assert "pulse" in ol.read(frame, "class").feature_names


def test_ranks_and_channels_stay_features():
    ranks = pd.DataFrame(np.random.default_rng(4).normal(size=(40, 8))).rank().add_prefix("gene")
    assert ol.read(ranks).X.shape == (40, 8)
    spectra = pd.DataFrame(np.random.default_rng(5).normal(size=(40, 20)), columns=range(900, 920))
    spectra[905] = np.arange(40)
    assert ol.read(spectra).X.shape == (40, 20)


def test_several_files_take_the_answer_too(tmp_path):
    frame = table(Batch=np.arange(40) % 2)
    frame[:20].to_csv(tmp_path / "one.csv", index=False)
    frame[20:].to_csv(tmp_path / "two.csv", index=False)
    assert ol.read(tmp_path, "class").feature_names == FEATURES
    assert ol.read(tmp_path, "class", features=["Batch"]).feature_names == ("Batch", *FEATURES)


def test_a_model_with_such_features_predicts_from_its_file():
    frame = table(Idx=np.arange(40), MRN=np.arange(40) // 2 + 70_000)
    record = ol.analyze(ol.read(frame, "class", features=["Idx", "MRN"]))
    from_default_reading = record.predict(ol.read(frame, "class"))
    pd.testing.assert_frame_equal(record.predict(frame), from_default_reading)


def test_a_published_table_loses_its_counter(shared):
    data = ol.read(shared / "data/gastric.csv", "Class")
    assert (data.X.shape, "Idx" in data.metadata) == ((140, 149), True)
