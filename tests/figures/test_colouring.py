from dataclasses import replace

import numpy as np
import pytest

from omegalens import synthetic
from omegalens.analysis.prepare.inspection import INSPECTED
from omegalens.analysis.prepare.preparation import prepare
from omegalens.analysis.recipe import PreparationSettings
from omegalens.figures.charts import preparation, samples
from omegalens.figures.colouring import colouring
from omegalens.figures.theme import GREY
from tests.analyses import analysis_of

DATA = synthetic.clusters(samples_per_class=15, batch_shift=50)
SETTINGS = PreparationSettings(scaling="none", find_replicates=False, excluded=(0,))


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (["b", "a", ""] * 10, ("a", "b", "missing")),
        ([10.0, 2.0] * 15, ("2", "10")),
        (np.arange(30.0), ("1 to 10", "11 to 19", "20 to 29")),
        ([0.5, np.inf] * 15, ("0.5 to 0.5", "missing")),
        ([np.nan] * 30, ("missing",)),
        ([f"{k:02}" for k in range(30)], ("01", "02", "03", "04", "05", "06", "23 others")),
    ],
)
def test_any_column_gives_distinct_colours(values, names):
    data = replace(DATA, metadata={"column": np.array(values)})
    found = colouring(prepare(data, SETTINGS, 0), "column")
    assert found.names == names
    assert len(set(found.colours)) == len(set(found.codes)) == len(names)
    assert (GREY in found.colours) == ("missing" in names)


def test_each_point_has_the_colour_of_its_own_row():
    prepared = prepare(DATA, SETTINGS, 0)
    first, second = samples.overview(prepared, "batch")["data"]
    assert (first["name"], second["name"]) == ("first", "second")
    assert first["y"].max() < second["y"].min() - 20
    assert colouring(prepared, "gone").names == ("A", "B")


def test_a_second_file_may_lack_the_column():
    other = synthetic.clusters(samples_per_class=5, seed=1)
    found = colouring(prepare(DATA, SETTINGS, 0, other), "batch")
    assert [found.names[code] for code in found.codes].count("missing") == 10


def test_the_pictures_of_prepare_follow_the_column_and_keep_its_text_as_text():
    data = replace(synthetic.spectra(samples=30), metadata={"site": np.array(["<a>", "b"] * 15)})
    inspected = analysis_of(data)[INSPECTED]
    for chart in (preparation.before, preparation.after, preparation.outlier_map):
        drawn = chart(inspected, "site")
        assert [trace["name"] for trace in drawn["data"][:2]] == ["&lt;a&gt;", "b"]
        assert "by site" in drawn["layout"]["title"]["text"]
