from dataclasses import asdict
from pathlib import Path

import pytest

import omegalens as ol
from omegalens import InputError, load
from omegalens.analysis.classify.validation import VALIDATED, VALIDATION_TEST, final_mu
from omegalens.examples import load_example
from omegalens.present.classifier_methods import of_validation
from omegalens.progress import silent
from omegalens.saving.migrations import migrated_settings
from omegalens.saving.saved import Origin, saved_of
from omegalens.validation.positive import positive_class
from tests.analyses import analysis_of, changed

RELEASED = Path(__file__).parents[2] / "saving" / "version-1"


@pytest.fixture(scope="module")
def bare():
    settings = {"validation__folds": 2, "validation__repeats": 2, "validation__panels": False}
    return analysis_of(load_example("iris"), training__epochs=3, **settings)


@pytest.mark.parametrize(
    ("case", "control"),
    [
        *(("AD", name) for name in ("control", "Healthy", "NORMAL", "benign", "negative", "no")),
        *(("AD", name) for name in ("wild type", "Wild-Type", "WT", "non-AD", "NonAD", "Ctrl_2")),
        *(("AD", name) for name in ("healthy donor", "HealthyControl", "False", "untreated")),
        ("1", "0"),
        ("abnormal", "normal"),
        ("HIV+", "HIV-"),
        ("-/-", "+/+"),
        ("non-healthy", "healthy"),
        ("triple negative", "normal"),
    ],
)
def test_a_control_is_not_the_positive_class(case, control):
    assert positive_class((case, control)) == positive_class((control, case)) == case


@pytest.mark.parametrize(
    "levels",
    [
        ("0.9 to 9.2", "9.3 to 20", "20.1 to 49"),
        ("-30 to -9", "-8 to -1", "-0.5 to 0"),
        ("1e-05 to 900", "950 to 9000", "1.2e+04 to 3e+05"),
    ],
)
def test_the_highest_level_of_a_measurement_is_positive(levels):
    assert positive_class(sorted(levels)) == positive_class(levels) == levels[-1]


def test_the_methods_claim_only_what_was_done(bare, tmp_path):
    new = ("PLS-DA", "by their contribution", "highest ANOVA F", "logistic regression", "To steady")
    saved = saved_of(changed(bare, validation__panels=True).computed(VALIDATED), Origin())
    for each in (saved, saved.without_data()):
        assert all(words in " ".join(of_validation(each.recipe, each.all_facts())) for words in new)
    for name in ("held-out", "without-data"):
        load(RELEASED / f"{name}.omegalens").report(tmp_path / "report.html")
        page = (tmp_path / "report.html").read_text("utf-8")
        assert "most relevant features" in page
        assert not any(words in page for words in (*new, "F test"))


def test_the_search_for_mu_is_an_option_that_older_recipes_keep(bare):
    assert not bare[VALIDATED].validation.mu.searched
    assert final_mu(bare, silent) == "auto"
    assert final_mu(changed(bare, training__mu=0.2), silent) == 0.2
    assert not changed(bare.computed(VALIDATED), training__mu=0.2).is_fresh(VALIDATED)
    searching = changed(bare, validation__choose_mu=True)
    curve = searching[VALIDATED].validation.mu
    assert curve.searched
    assert final_mu(searching, silent) in curve.mus
    assert migrated_settings({}, 2)["validation"]["choose_mu"]
    assert not migrated_settings({"validation": {"choose_mu": False}}, 2)["validation"]["choose_mu"]


def test_a_report_shows_what_orders_the_markers_and_claims_no_new_baseline(tmp_path):
    old = load(RELEASED.with_name("version-2") / "validation.omegalens")
    old.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(f">{title}</th>" in page for title in ("contribution", "relevance mean"))
    assert "Mann–Whitney" not in page
    assert "logistic regression" not in page
    assert "To steady" not in page


def test_a_positive_class_that_is_none_is_refused_and_another_computes_nothing(bare):
    with pytest.raises(InputError, match="rose"):
        ol.analyze(bare.data, "validate", {"validation": {"positive_class": "rose"}})
    assert changed(bare.computed(VALIDATED), validation__positive_class="setosa").is_fresh(
        VALIDATED
    )


def test_a_test_added_later_runs_no_fold_again_and_an_unfinished_one_is_not_claimed(bare):
    asked = changed(bare.computed(VALIDATED), validation__permutations=2)
    assert asked.due(VALIDATION_TEST) == [VALIDATION_TEST]
    tested = saved_of(asked.computed(VALIDATION_TEST), Origin())
    whole = ol.analyze(bare.data, "validate", asdict(asked.recipe))
    assert whole.tables["permutation test"].equals(tested.tables["permutation test"].frame())
    assert tested.recipe.validation.permutations == 2

    saved = saved_of(asked, Origin())
    assert "validate" in saved.steps
    assert "permutation test" not in saved.tables
    assert saved.recipe.validation.permutations == 0
