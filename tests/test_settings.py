"""All that follows from a setting's declaration."""

from dataclasses import replace

import numpy as np
import pytest

import omegalens as ol
from omegalens import synthetic
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.sources import SOURCES
from omegalens.preprocessing import table
from omegalens.present.steps import STAGES
from omegalens.report.methods import methods_paragraph
from tests.analyses import analysis_of
from tests.report.saved import saved_after

DATA = synthetic.spectra(samples=30, channels=30)
POSITIVE = replace(DATA, X=DATA.X + 1)
DECLARED = {path: (declared, default) for path, declared, default in Recipe().declared()}
# These act on a finished validation.
IN_NO_DIGEST = ("validation.permutations", "validation.positive_class")
LISTS = {"keep": [[1100, 1500]], "cut": [[1100, 1200]], "excluded": [1], "confounders": ["site"]}
LISTS |= {
    name: ["a=b"] for name in ("left_out_classes", "merged_classes", "kept_rows", "test_rows")
}


def another_value(path, present):
    declared = DECLARED[path][0]
    offered = declared.options or declared.bounds or [LISTS.get(path.split(".")[-1], not present)]
    return next(value for value in offered if value != present)


@pytest.mark.parametrize("path", [path for path in DECLARED if path not in IN_NO_DIGEST])
def test_every_setting_is_in_the_digest_of_a_step(path):
    before = analysis_of(DATA)
    value = another_value(path, before.recipe.setting(path))
    after = replace(before, recipe=before.recipe.changed(path, value))
    assert any(before.key(step) != after.key(step) for step in STAGES.values())


@pytest.mark.parametrize("path", DECLARED)
@pytest.mark.parametrize("value", [{}, float("nan"), -1e301])
def test_a_bad_value_is_named(path, value):
    with pytest.raises(ol.InputError, match=rf"settings\.{path} is .*\. Give "):
        Recipe().changed(path, value)


def test_numbers_and_lists_of_any_kind_give_the_same_recipe():
    given = {"seed": np.int64(3), "training": {"mu": 1}, "preparation": {"cut": [[9, 2]]}}
    plain = {"seed": 3, "training": {"mu": 1.0}, "preparation": {"cut": ((2.0, 9.0),)}}
    assert repr(Recipe().updated(given)) == repr(Recipe().updated(plain))


@pytest.mark.parametrize(
    ("name", "key"),
    [(n, k) for n in ("normalization", *table.TRANSFORMS) for k in table.CHOICES[n]],
)
def test_every_preprocessing_step_acts_and_is_told(name, key):
    saved = saved_after(POSITIVE, "prepare", **{f"preparation__{name}": key})
    assert np.array_equal(saved.results["prepare"].X, POSITIVE.X) == (key == "none")
    assert table.CHOICES[name][key].sentence.partition("{")[0] in methods_paragraph(saved)


def test_every_mapping_is_its_own_and_an_unknown_one_is_refused():
    fitted = [key for key in SOURCES if key != "file"]
    found = [saved_after(DATA, "map", mapping__source=key) for key in fitted]
    assert len({saved.results["map"].mapping.omega.tobytes() for saved in found}) == len(fitted)
    for key, saved in zip(fitted, found, strict=True):
        assert SOURCES[key].sentence in methods_paragraph(saved)
    with pytest.raises(ol.InputError, match="source is 'plsr'"):
        Recipe().changed("mapping.source", "plsr")
