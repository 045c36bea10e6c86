"""Held-out rows test a model, and have no say in it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import omegalens as ol
from omegalens import synthetic
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.dataset import Dataset
from omegalens.present.steps import STEPS
from tests.analyses import analysis_of, steps_for

SPECTRA = synthetic.spectra(samples=40, channels=24)
QUICK = {
    "calibration": {"folds": 3, "repeats": 1},
    "validation": {"folds": 2, "repeats": 1, "choose_mu": False},
    "bands": {"repeats": 1},
}


def rows_of(data, rows):
    return replace(data, X=data.X[rows], y=data.y[rows], sample_ids=None)


def fitted(record, samples):
    """Every table and prediction, without the rows and columns that score the held-out rows."""
    found = {"predictions": record.predict(samples)}
    for name, table in record.tables.items():
        if "measure" in table:
            table = table[~table["measure"].str.contains("held.out")]
        found[name] = table.drop(columns=table.filter(regex="held.out|verdict").columns)
    return found


def assert_same(one, other):
    assert list(one) == list(other)
    for name in one:
        pd.testing.assert_frame_equal(one[name], other[name], rtol=1e-9, obj=name)


@settings(max_examples=3, phases=[Phase.generate])  # shrinking would take minutes
@given(
    seed=st.integers(0, 99),
    kind=st.sampled_from(["values", "classes"]),
    source=st.sampled_from(["pseudoinverse", "ridge", "pls", "lda", "lvq", "file"]),
    preparation=st.sampled_from(
        [{}, {"scatter": "msc", "scaling": "z-score"}, {"filter": "first", "gaps": "keep"}]
    ),
)
def test_another_held_out_file_changes_nothing_fitted(seed, kind, source, preparation):
    y = SPECTRA.y if kind == "values" else np.where(SPECTRA.y > 0.5, "high", "low")
    data, test = (rows_of(replace(SPECTRA, y=y), rows) for rows in (slice(30), slice(30, None)))
    random = np.random.default_rng(seed)
    X = 3 * random.random(test.X.shape)
    X[0, 3] = np.nan
    other = replace(test, X=X, y=9 * test.y if kind == "values" else random.permutation(test.y))
    chosen = QUICK | {"preparation": preparation, "mapping": {"source": source}}
    given = random.normal(size=24) if source == "file" else None
    records = (
        ol.analyze(data, steps_for(kind), chosen, held_out=second, coefficients=given)
        for second in (test, other)
    )
    assert_same(*(fitted(record, data) for record in records))


@pytest.mark.parametrize("source", ["pls", "lda", "lvq"])
def test_other_values_in_the_rows_of_a_split_change_nothing_fitted(source):
    prepared = analysis_of(SPECTRA)[PREPARED]
    X = SPECTRA.X.copy()
    X[prepared.rows[prepared.test]] *= 5
    chosen = QUICK | {"preparation": {"scaling": "z-score"}, "mapping": {"source": source}}
    # Their folds replace the split.
    pooled = ("validate", "refit", "calibrate", "compare preprocessing")
    steps = [step for step in STEPS if step not in pooled]
    records = (ol.analyze(data, steps, chosen) for data in (SPECTRA, replace(SPECTRA, X=X)))
    assert_same(*(fitted(record, SPECTRA) for record in records))


def test_levels_are_the_tertiles_of_the_training_rows():
    data = Dataset(np.arange(18.0).reshape(9, 2), ("a", "b"), np.arange(9.0), target_name="t")
    second = replace(rows_of(data, slice(3)), y=np.array([-50.0, 4.5, 100.0]))
    target = replace(analysis_of(data), held_out_data=second)[PREPARED].target
    assert target.classes == ("0 to 2", "3 to 5", "6 to 8")
    assert target.codes[-3:].tolist() == [0, 1, 2]


def patients(rare):
    y = np.array(["healthy", "tumour"] * 60 + [rare] * 4)
    groups = np.array([f"p{row // 10}" for row in range(120)] + ["p0"] * 4)
    X = np.random.default_rng(0).normal(size=(124, 3)) + 9 * np.eye(3)[np.unique_inverse(y)[1]]
    return Dataset(X, ("a", "b", "c"), y, groups=groups, target_name="tissue", group_name="patient")


@pytest.mark.parametrize("rare", ["adenoma", "polyp", "ulcer"])
@pytest.mark.parametrize("training", [{}, {"algorithm": "lvq1", "local": True, "mu": 0.1}], ids=str)
def test_a_class_that_is_all_held_out_shifts_no_names_and_is_named(rare, training):
    data = patients(rare)
    seed = next(s for s in range(99) if 0 in analysis_of(data, seed=s)[PREPARED].test)
    record = ol.analyze(data, ["train", "regularize"], {"seed": seed, "training": training})
    for column in ("predicted class", "class by the mapping"):
        assert record.predict(data)[column][:120].tolist() == data.y[:120].tolist()
    trained = analysis_of(data, seed=seed, training__local=True)[TRAINED]
    assert trained.metric_names == ("healthy", "tumour")
    assert f'absent from training, and so never predicted: "{rare}"' in trained.prepared.notes[-1]


@pytest.mark.parametrize("rows", [[-1], [3, 999], [40]])
def test_rows_that_do_not_exist_cannot_be_excluded(rows):
    with pytest.raises(ol.InputError, match=rf"Row {rows[-1]} .* from 0 to 39"):
        ol.analyze(SPECTRA, "prepare", {"preparation": {"excluded": rows}})
