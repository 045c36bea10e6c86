import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from omegalens.resampling.row_order import order_features
from omegalens.resampling.units import independent_units

RNG = np.random.default_rng


def same_partition(one, other):
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))


def test_groups_and_copies_are_joined_and_a_row_without_a_group_stands_alone():
    X = RNG(0).normal(size=(7, 4))
    X[2], X[:, 3] = X[1], np.nan
    units = independent_units(X, np.array(["a", "a", "b", "b", "c", "", ""]))
    assert same_partition(units.labels, [0, 0, 0, 0, 1, 2, 3])
    assert "7 rows count as 4 independent samples" in units.note(np.arange(7))


def test_rows_that_a_coarse_table_repeats_by_chance_stay_independent():
    answers = RNG(0).integers(2, size=(300, 3)).astype(float)
    assert independent_units(answers).labels.max() == 299


@pytest.mark.parametrize("sizes", [[2] * 30, [3] * 4, [8] * 10, [1, 2, 3, 4] * 10], ids=str)
def test_shuffled_replicates_are_found_unless_that_is_turned_off(sizes):
    specimens = RNG(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = RNG(1).normal(size=(len(sizes), 60))[specimens]
    X += 0.3 * RNG(2).normal(size=X.shape)
    labels = independent_units(X).labels
    assert len(set(zip(labels, specimens, strict=True))) == len(sizes)  # none is divided
    assert labels.max() + 1 > 0.8 * len(sizes)
    assert independent_units(X, find_replicates=False).joined is None


@pytest.mark.parametrize("is_measured", [False, True])
def test_noisy_replicates_are_found_by_their_order_or_by_their_common_value(is_measured):
    specimens = np.arange(90) // 3
    if is_measured:
        specimens = RNG(0).permutation(specimens)
    X = RNG(1).normal(size=(30, 40))[specimens] + 1.2 * RNG(2).normal(size=(90, 40))
    y = (RNG(3).normal(size=30) if is_measured else RNG(3).integers(2, size=30))[specimens]
    assert independent_units(X).joined is None
    assert same_partition(independent_units(X, y=y, is_measured=is_measured).labels, specimens)


def test_tight_classes_outliers_and_ordinary_data_are_no_replicates():
    classes = np.arange(30) // 5
    tight = RNG(0).normal(size=(6, 50))[classes] + 0.1 * RNG(1).normal(size=(30, 50))
    strays = RNG(0).normal(size=(40, 30)) + 20 * (np.arange(40) < 8)[:, None]
    wine, cancer = (
        load(return_X_y=True) for load in (datasets.load_wine, datasets.load_breast_cancer)
    )
    for X, y in [(tight, classes), (strays, None), wine, cancer]:
        assert independent_units(X, y=y).joined is None


@pytest.mark.parametrize("name", ["olive_oil", "mayonnaise"])
def test_real_replicates_are_found_without_their_ids(shared, name):
    table = pd.read_csv(shared / f"data/{name}.csv")
    ids, y = table.pop("sample_id"), table.pop(table.columns[0]).to_numpy(str)
    assert same_partition(independent_units(table.to_numpy(), y=y).labels, ids)


def test_a_drift_is_told_from_a_true_marker_in_a_sorted_table():
    classes, rows = np.arange(60) // 20, np.arange(60.0)
    X = RNG(0).normal(size=(60, 6))
    X[:, 1] += 10 * classes
    X[:, 2] -= rows
    X[:, 3] = rows // 5
    X[:, 4] += rows / 20  # follows the rows, but predicts poorly
    assert sorted(order_features(X, classes, is_measured=False)) == [2, 3]
    assert not len(order_features(X, RNG(0).permutation(classes), is_measured=False))
    assert sorted(order_features(X, rows**2, is_measured=True)) == [2, 3]
