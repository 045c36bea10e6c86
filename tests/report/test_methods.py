import numpy as np
import pytest

from omegalens.examples import load_example
from omegalens.mapping import LinearMap
from omegalens.report.citations import REFERENCES, cited_in
from omegalens.report.methods import methods_paragraph
from omegalens.saving.saved import Origin
from tests.report.odd_names import GROUP
from tests.report.saved import saved_after


def cited(paragraph):
    return {short for short, full in REFERENCES.items() if full in cited_in(paragraph)}


@pytest.mark.parametrize("with_data", [True, False])
def test_it_states_the_folds_that_were_run_and_their_groups(odd, with_data):
    paragraph = methods_paragraph(odd if with_data else odd.without_data())
    assert odd.recipe.validation.folds == 10  # but a class has only six groups
    assert f"stratified 6-fold cross-validation, in which no group (by “{GROUP}”)" in paragraph
    assert (
        "Every fold used the penalty on ln det Λ (Schneider et al. 2008) at μ = 0.02" in paragraph
    )
    assert "a relevance matrix Λ for each prototype" in paragraph
    assert "1 permutation of the labels" in paragraph


def test_the_automatic_mu_is_stated_with_its_rule():
    paragraph = methods_paragraph(saved_after(load_example("iris"), "train"))
    assert "at μ = 0.0075," in paragraph
    assert "0.03 divided by the number of directions" in paragraph


def test_only_the_methods_used_are_named_and_cited():
    iris = load_example("iris")
    plain = methods_paragraph(saved_after(iris, "train"))
    assert cited(plain) == {
        "Sato and Yamada 1996",
        "Schneider et al. 2008",
        "Schneider et al. 2009",
        "Biehl et al. 2009",
    }
    assert not any(word in plain for word in ("cross-validation", "Missing", "regularized"))
    mapped = methods_paragraph(saved_after(iris, "regularize", mapping__source="lda"))
    assert cited(mapped) == {"Ledoit and Wolf 2004", "Strickert and Seifert"}
    assert "LVQ" not in mapped


def test_preprocessing_is_told_in_its_order_with_the_strength_that_was_found():
    saved = saved_after(
        load_example("tecator"),
        "bands",
        preparation__filter="second",
        preparation__window=15,
        preparation__scatter="snv",
        preparation__cut=((850, 860),),
        preparation__excluded=(4,),
        preparation__held_out=0.7,
        regularization__method="svd",
    )
    paragraph, prepared = methods_paragraph(saved), saved.results["prepare"]
    words = (
        "Tecator AB, recorded on an Infratec",
        "1 sample was excluded",
        f"({len(prepared.train)} for training, {len(prepared.test)} held out)",
        "850 to 860 nm were removed",
        "(SNV",
        "second derivative (15 channels, degree 2",
        f"γ = {saved.results['regularize'].strength:.4g}, the value that best",
        "The bands that carry the mapping were found",
    )
    places = [paragraph.index(word) for word in words]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("gaps", "words"),
    [("drop", "were left out"), ("keep", "skipped"), ("half-minimum", "half of each feature's")],
)
def test_the_fate_of_missing_values_is_told(gaps, words):
    saved = saved_after(load_example("penguins"), "prepare", preparation__gaps=gaps)
    assert words in methods_paragraph(saved)


def test_a_file_named_like_an_example_gets_no_credit():
    iris = load_example("iris")
    assert "Fisher" in methods_paragraph(saved_after(iris))
    assert "Fisher" not in methods_paragraph(saved_after(iris, origin=Origin((iris.name,))))


@pytest.mark.parametrize(("space", "is_scaled"), [("raw", False), ("prepared", True)])
def test_preprocessing_that_given_coefficients_bypass_is_not_claimed(space, is_scaled):
    saved = saved_after(
        load_example("iris"),
        "regularize",
        coefficients=LinearMap(np.ones((4, 1)), np.zeros(1)),
        mapping__source="file",
        mapping__file_space=space,
    )
    assert ("z-scoring" in methods_paragraph(saved)) == is_scaled
