from dataclasses import replace

import numpy as np
import pytest

from omegalens import synthetic
from omegalens.analysis.prepare.inspection import INSPECTED
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.figures.charts import preparation, samples
from tests.analyses import analysis_of

TABLE = synthetic.clusters(samples_per_class=300, dimensions=3)


@pytest.mark.parametrize(("excluded", "shown"), [((), 500), (range(250, 450), 400)])
def test_boxes_are_drawn_from_some_of_the_rows(excluded, shown):
    analysis = analysis_of(TABLE)
    recipe = analysis.recipe.changed("preparation.excluded", tuple(excluded))
    for chart in (preparation.before, preparation.after):
        [boxes] = chart(replace(analysis, recipe=recipe)[INSPECTED])["data"]
        assert len(boxes["x"]) == len(boxes["y"]) == 3 * shown


def test_hundreds_of_classes_are_drawn_as_one_trace():
    ids = replace(TABLE, y=np.array([f"p{row // 2}" for row in range(600)]))
    assert len(samples.overview(analysis_of(ids)[PREPARED])["data"]) == 1


def test_boxes_are_drawn_from_some_of_the_columns_that_a_cut_leaves():
    wide = synthetic.clusters(samples_per_class=5, dimensions=60)
    inspected = analysis_of(wide, preparation__cut=((1.0, 10.0),))[INSPECTED]
    [boxes] = preparation.after(inspected)["data"]
    assert np.array_equal(boxes["y"][[0, 29]], inspected.prepared.X[0, [0, 49]])
