"""The statistics of single markers, against SciPy and on targets that mean nothing."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import omegalens as ol
from omegalens.validation.marker_tests import marker_tests

RANDOM = np.random.default_rng(0)
X = RANDOM.lognormal(size=(60, 8)).round(1) + 0.1  # with ties
ROWS = np.arange(60)
QUICK = {"validation": {"folds": 2, "repeats": 1, "panels": False}, "final": {"all_rows": False}}


def test_two_classes_with_gaps_and_repeated_patients():
    codes, units = (ROWS >= 21).astype(int), ROWS // 3
    values = X * np.where(codes, 3, 1)[:, None]
    values[:4, 0] = values[50:, 1] = np.nan
    table = marker_tests(values, codes, units).table(["a", "b"])
    for k, found in table.iterrows():
        patients = np.ma.median(np.ma.masked_invalid(values[:, k].reshape(20, 3)), axis=1)
        a, b = patients[:7].compressed(), patients[7:].compressed()
        u, p = stats.mannwhitneyu(b, a, use_continuity=False, method="asymptotic")
        effect, fold = 2 * u / len(a) / len(b) - 1, stats.gmean(b) / stats.gmean(a)
        expected = [fold, b.mean() - a.mean(), effect, p, len(a) + len(b)]
        assert_allclose(found.drop(["direction", "FDR"]).astype(float), expected)
    assert set(table["direction"]) == {"higher in b"}
    assert_allclose(table["FDR"], stats.false_discovery_control(table["p-value"]))
    turned = marker_tests(values, codes, units).table(["a", "b"], positive=0)
    assert set(turned["direction"]) == {"lower in a"}
    assert_allclose(turned["fold change"] * table["fold change"], 1)


def test_of_several_classes_the_one_that_stands_out_is_named():
    codes = ROWS % 3
    values = X[:, :2] * np.array([[1, 1], [9, 1], [1, 0.1]])[codes]
    table = marker_tests(values, codes, ROWS).table("abc")
    assert table["direction"].tolist() == ["higher in b", "lower in c"]
    assert_allclose(table["p-value"], stats.kruskal(*(values[codes == k] for k in range(3)))[1])
    fold = stats.gmean(values[codes == 1, 0]) / stats.gmean(values[codes != 1, 0])
    assert table["fold change"][0] == pytest.approx(fold)


def test_pairs_are_compared_within_their_group():
    values = np.random.default_rng(1).lognormal(size=(30, 1, 4)) * np.array([[1], [1.1]])
    values = (values * np.random.default_rng(2).lognormal(0, 0.1, (30, 2, 4))).reshape(60, 4)
    values[0] = np.nan
    found, before, after = marker_tests(values, ROWS % 2, ROWS // 2), values[2::2], values[3::2]
    w, p = stats.wilcoxon(after, before, method="asymptotic")
    sign = np.where(found.marked, 1, -1)
    assert_allclose(found.p_values, p)
    assert_allclose(sign * found.effects, 1 - 4 * w / (29 * 30))
    assert_allclose(found.fold_changes**sign, stats.gmean(after / before))
    assert set(found.counts) == {29}


def test_what_is_not_defined_stays_empty():
    values = np.column_stack([X[:, 0] - 1, np.ones(60), np.where(ROWS % 2, X[:, 1], np.nan)])
    table = marker_tests(values, ROWS % 2, ROWS).table("ab")
    assert np.isnan(table["fold change"][0])
    assert table["difference"][0] == pytest.approx(X[1::2, 0].mean() - X[::2, 0].mean())
    assert table["FDR"].notna().tolist() == [True, False, False]
    assert table["direction"][1:].tolist() == ["unclear in b", ""]


def test_no_direction_contradicts_its_fold_change():
    table = marker_tests(np.array([[3, 4, 5, 1, 2, 900.0]]).T, ROWS[:6] // 3, ROWS[:6]).table("ab")
    assert table["effect size"][0] < 0 < table["fold change"][0] - 1
    assert table["direction"][0] == "unclear in b"


def test_a_batch_is_no_marker_once_it_is_adjusted_for():
    codes, batch = ROWS % 2, (ROWS % 2 ^ (ROWS < 12))[:, None] * 1.0
    values = np.random.default_rng(0).lognormal(0, 0.3, (60, 2)) * 5**batch
    values[:, 1] *= 2.0**codes
    assert marker_tests(values, codes, ROWS).p_values[0] < 0.001
    table = marker_tests(values, codes, ROWS, batch).table("ab")
    assert table["p-value"][0] > 0.05 > 50 * table["p-value"][1]
    assert_allclose(table["fold change"], [1, 2], rtol=0.2)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("mixed", [0, 0.2, 1])
def test_meaningless_targets_with_repeated_patients_give_few_discoveries(classes, mixed):
    random, any_found, small = np.random.default_rng(0), [], []
    for _ in range(40):
        units = np.repeat(np.arange(40), random.integers(1, 6, 40))
        values = random.lognormal(size=(40, 100))[units] * random.lognormal(
            0, 0.2, (len(units), 100)
        )
        own, whole = (random.integers(classes, size=n) for n in (len(units), 40))
        codes = np.where(units < 40 * mixed, own, whole[units])
        table = marker_tests(values, codes, units).table("abc"[:classes])
        any_found.append(table["FDR"].min() <= 0.05)
        small.append(np.mean(table["p-value"] <= 0.05))
    assert sum(any_found) <= stats.binom.ppf(0.95, 40, 0.05)
    assert 0.03 < np.mean(small) < 0.06


def test_the_table_ignores_filling_logarithm_and_scaling_and_is_saved(tmp_path):
    values = X * np.where(ROWS % 2, 1, 4)[:, None]
    values[:6, 0] = np.nan
    data = ol.Dataset(values, y=np.array(["case", "control"])[ROWS % 2])
    steps = {"log": "log10", "scaling": "pareto", "gaps": "half-minimum"}
    ol.analyze(data, "validate", QUICK | {"preparation": steps}).save(tmp_path / "a")
    record = ol.load(tmp_path / "a")
    found = record.tables["fold relevances"].set_index("feature").loc["x1"]
    assert (found["direction"], found["samples"]) == ("higher in case", 54)
    fold = stats.gmean(values[6::2, 0]) / stats.gmean(values[7::2, 0])
    assert found["fold change"] == pytest.approx(fold)
    record.report(tmp_path / "a.html")
    assert "tested alone by the Mann–Whitney test" in (tmp_path / "a.html").read_text("utf-8")
    two_sites = replace(data, metadata={"site": np.array(["north", "south"])[ROWS % 2]})
    assert ol.analyze(two_sites, "validate", QUICK).tables["fold relevances"]["FDR"].isna().all()
