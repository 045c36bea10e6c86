import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from omegalens import InputError
from omegalens.resampling.folds import class_folds, measured_folds


def partitions(plan):
    return {
        frozenset(frozenset(np.flatnonzero(row == fold)) for fold in range(plan.count))
        for row in plan.assignment
    }


@pytest.mark.parametrize("seed", range(20))
def test_patients_with_both_classes_are_split_anew_and_evenly(seed):
    sizes = np.random.default_rng(seed).integers(20, 200, 24)
    y, groups = np.repeat(np.arange(24) % 2, sizes), np.repeat(np.arange(24) // 2, sizes)
    plan = class_folds(y, groups, 5, 3, seed)
    assert len(partitions(plan)) == 3
    assert not plan.notes
    for train, test in plan.splits():
        assert set(groups[train]).isdisjoint(groups[test])
    for _, test in plan.splits()[5:]:  # the first repeat is scikit-learn's
        np.testing.assert_allclose(np.bincount(y[test]) / np.bincount(y), 0.2, atol=0.11)
    np.testing.assert_array_equal(
        class_folds(y, groups, 5, 1, seed).assignment[0], plan.assignment[0]
    )


GROUPS = np.repeat(np.arange(4), 4)


@pytest.mark.parametrize(
    ("plan", "distinct"),
    [
        (lambda: class_folds(GROUPS % 2, GROUPS, 2, 9, 0), 2),
        (lambda: class_folds(np.arange(16) % 2, GROUPS, 2, 9, 0), 3),
        (lambda: class_folds(np.arange(16) % 2, GROUPS, 4, 9, 0), 1),
        (lambda: class_folds(np.arange(6) % 2, None, 3, 9, 0), 6),
        (lambda: measured_folds(16, GROUPS, 2, 9, 0), 3),
        (lambda: measured_folds(5, None, 5, 9, 0), 1),
    ],
)
def test_all_distinct_splits_are_found_and_no_more(plan, distinct):
    plan = plan()
    assert len(plan.assignment) == len(partitions(plan)) == distinct
    assert "instead of 9" in plan.notes[-1]


def test_ungrouped_rows_keep_scikit_learns_folds():
    y = np.arange(30) % 3
    seeds = np.random.SeedSequence(7).generate_state(3)
    for row, seed in zip(class_folds(y, None, 5, 3, 7).assignment, seeds, strict=True):
        folds = StratifiedKFold(5, shuffle=True, random_state=seed).split(y, y)
        assert all((row[test] == fold).all() for fold, (_, test) in enumerate(folds))


@pytest.mark.parametrize(
    ("groups", "words"), [(3 - GROUPS, "group equals the class"), (GROUPS // 2, "in one group")]
)
def test_groups_that_are_the_classes_are_named(groups, words):
    with pytest.raises(InputError, match=words):
        class_folds(GROUPS, groups, 3, 1, 0)
