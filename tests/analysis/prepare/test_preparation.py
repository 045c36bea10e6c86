import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from omegalens import InputError
from omegalens.analysis.classify.validation import VALIDATED
from omegalens.analysis.prepare.inspection import INSPECTED, inspect, parse_rows
from omegalens.analysis.prepare.preparation import PREPARED, prepare
from omegalens.analysis.recipe import PreparationSettings, ValidationSettings
from omegalens.dataset import Dataset
from omegalens.examples import load_example
from omegalens.figures.charts import preparation as figures
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.io.reader import read
from tests.analyses import analysis_of
from ui.session.sources import ExampleSource, UploadSource
from ui.session.workspace import Workspace

MEAT = load_example("tecator")
STEPS = PreparationSettings(
    target_kind="values", cut=((900, 920),), scatter="msc", filter="first", excluded=(3,)
)


def test_cut_data_matches_the_columns_and_every_change_is_told():
    prepared = prepare(MEAT, STEPS, 0)
    kept = (MEAT.axis < 900) | (MEAT.axis > 920)
    assert_array_equal(prepared.data.axis, MEAT.axis[kept])
    assert len(prepared.data.feature_names) == prepared.X.shape[1] == kept.sum()
    assert prepared.space == "MSC, 1st derivative, z-scored"
    for words in ("cut 900 to 920 nm", "Rows excluded: 4.", "11 channels, degree 2"):
        assert words in " ".join(prepared.notes)

    raw = prepared.raw()
    assert raw.space == "raw"
    assert_array_equal(raw.X, np.delete(MEAT.X, 3, axis=0)[:, kept])
    assert_array_equal(raw.train, prepared.train)
    assert_allclose(prepared.mean_spectrum, raw.X_train.mean(axis=0))


def test_the_preprocessor_reproduces_the_steps_from_the_training_rows():
    prepared = prepare(MEAT, STEPS, 0)
    fitted = clone(prepared.preprocessor()).fit(prepared.unprocessed[prepared.train])
    assert_allclose(fitted.transform(prepared.unprocessed), prepared.X)
    assert tuple(fitted.get_feature_names_out(MEAT.feature_names)) == prepared.data.feature_names


def test_validation_cuts_inside_its_folds_and_leaves_a_second_file_out():
    few = replace(MEAT, X=MEAT.X[:45], y=MEAT.y[:45], sample_ids=None)
    quick = ValidationSettings(folds=2, repeats=1, choose_mu=False, panels=False)
    analysis = analysis_of(few, preparation__keep=((900, 920),), validation=quick)
    validated = replace(analysis, held_out_data=few)[VALIDATED]
    assert len(validated.prepared.X) == 45
    relevant = validated.validation.relevances.by_fold.any(axis=0)
    assert_array_equal(relevant, (MEAT.axis >= 900) & (MEAT.axis <= 920))


def test_excluding_a_row_moves_no_other_across_the_split():
    fewer, all_rows = (prepare(MEAT, replace(STEPS, excluded=rows), 0) for rows in ((3, 9), ()))
    assert set(fewer.rows[fewer.test]) == set(all_rows.rows[all_rows.test]) - {3, 9}


def test_settings_survive_json():
    assert repr(PreparationSettings(**json.loads(json.dumps(asdict(STEPS))))) == repr(STEPS)


def test_a_second_file_is_matched_by_axis_value_and_takes_no_part_in_the_fit():
    axis = MEAT.axis[::-1] + 0.01
    other = Dataset(2 * MEAT.X[:5, ::-1], tuple(map(str, axis)), MEAT.y[:5], axis, name="b")
    alone = analysis_of(MEAT, preparation__held_out=0.0, preparation__scaling="centre")
    both = replace(alone, held_out_data=other)
    assert both.key(PREPARED) != alone.key(PREPARED)
    prepared = both[PREPARED]
    assert_array_equal(prepared.X_train, alone[PREPARED].X)
    assert_allclose(prepared.X[prepared.test], 2 * MEAT.X[:5] - MEAT.X.mean(axis=0))
    assert_array_equal(prepared.raw().test, prepared.test)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"feature_names": ("a", "c")}, r'lacks 1 \("b"\) and adds 1 \("c"\)'),
        ({"y": None}, "lacks the target"),
        ({"y": np.arange(8.0)}, "numbers in both files"),
        ({"y": np.array(list("pqpqpqpr"))}, '"r" is among the held-out rows'),
    ],
)
def test_a_mismatch_in_the_second_file_is_named(change, message):
    data = Dataset(np.eye(8, 2), ("a", "b"), np.array(list("pq" * 4)))
    with pytest.raises(InputError, match=message):
        prepare(data, PreparationSettings(), 0, replace(data, **change))


def test_the_wine_spectra_that_the_paper_drops_are_flagged(shared):
    wine = read(shared / "data" / "wine_spectra_train.csv", target="alcohol")
    inspected = analysis_of(wine, preparation__keep=((3, 256),))[INSPECTED]
    assert {34, 35, 84} <= set(inspected.table()["row"])
    assert len(inspected.flagged) <= 6
    assert inspected.prepared.data.axis[0] == 3


def test_rows_are_typed_from_one():
    assert parse_rows("1, 3 - 5 9", 9) == (0, 2, 3, 4, 8)
    with pytest.raises(InputError, match=r'"10" is not among the rows.*1 to 9'):
        parse_rows("10", 9)


def test_figures_of_many_spectra_are_small_say_so_and_break_at_cuts():
    many = replace(MEAT, X=np.tile(MEAT.X, (20, 1)), y=np.tile(MEAT.y, 20), sample_ids=None)
    inspected = inspect(prepare(many, STEPS, 0))
    for figure in (figures.before(inspected), figures.after(inspected)):
        assert sum(len(trace["y"]) for trace in figure["data"]) < 150_000
        assert "of 4,299 samples" in figure["layout"]["title"]["text"]
    assert np.nanmax(np.diff(figure["data"][0]["x"])) < 3


def test_rows_ranges_and_the_held_out_file_stay_with_their_samples():
    file = File("a.csv", b"y,z,1,2,3\n" + b"p,u,0.5,2,4\nq,v,2,1,5\n" * 4)
    source = UploadSource((file,), ReadOptions(target="y"))
    work = Workspace(source, analysis_of(source.load()))
    work.hold_out(file)
    work.change("preparation.excluded", (1, 9))
    work.change("preparation.cut", ((1, 1),))
    work.load(source.changed("target", "z"))
    assert work.analysis.held_out_data.target_name == "z"
    assert work.recipe.preparation.excluded == (1, 9)
    work.hold_out(None)
    assert work.recipe.preparation.excluded == (1,)
    work.hold_out(file)
    work.load(ExampleSource("coffee"))
    settings = work.recipe.preparation
    assert (settings.excluded, settings.cut, work.analysis.held_out_data) == ((), (), None)
