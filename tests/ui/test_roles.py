"""Roles and the cohort, as the Data page changes them."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from omegalens import Dataset, InputError, synthetic
from omegalens.io.file import File
from omegalens.present.preview import ROLES, column_table
from tests.analysis.prepare.test_cohort import COHORT, TABLE
from ui.data.roles import with_role
from ui.session.sources import ExampleSource, UploadSource
from ui.session.workspace import on_example


def uploaded(table):
    work = on_example("iris")
    work.load(UploadSource((File("a.csv", table.to_csv(index=False).encode()),)))
    return work


def roles(work):
    return column_table(work.data, work.source.options.drop).set_index("column")["role"]


def give(work, name, role):
    work.load(with_role(work.source, work.data, name, roles(work)[name], role))


@pytest.mark.parametrize("name", ["site", "u"])
def test_a_column_goes_from_any_role_to_any_other(name):
    work = uploaded(TABLE[::4])
    for pair in permutations(ROLES, 2):
        for role in pair:
            give(work, name, role)
            assert roles(work)[name] == role, pair
            is_feature = any(each.startswith(name) for each in work.data.feature_names)
            assert is_feature == (role == "feature")
            assert work.data.has_column(name) or role in ("target", "feature", "left out")
            assert role != "left out" or not work.data.has_column(name)


def test_a_run_of_channels_is_one_line_also_beside_another_feature():
    spectra = synthetic.spectra(samples=20, channels=200)
    X = np.column_stack([np.arange(20) / 8, spectra.X])
    X[0, [1, -1]] = 0.25, np.nan
    table = column_table(Dataset(X, ("fat", *spectra.feature_names)))
    assert table[["column", "gaps", "row 1"]].values.tolist() == [
        ["fat", 0, "0"],
        ["1100 … 2400", 1, "0.25 … "],
    ]
    work = uploaded(pd.DataFrame(spectra.X, columns=spectra.feature_names))
    with pytest.raises(InputError, match="stay features"):
        give(work, "1100 … 2400", "target")


def test_an_example_can_get_another_target_and_no_other_role():
    work = on_example("iris")
    name = work.data.feature_names[0]
    with pytest.raises(InputError, match="only get another target"):
        with_role(work.source, work.data, name, "feature", "left out")
    assert with_role(work.source, work.data, name, "feature", "target").load().target_name == name


def test_a_cohort_is_neither_kept_nor_reset_in_silence():
    work = uploaded(TABLE)
    give(work, "stage", "target")
    for name, value in COHORT.items():
        work.change(f"preparation.{name}", value)
    chosen = work.recipe.preparation
    give(work, "u", "metadata")
    assert (work.recipe.preparation, work.notices) == (chosen, {})
    give(work, "sex", "target")
    now, said = work.recipe.preparation, work.notices["cohort"]
    assert (now.left_out_classes, now.merged_classes, now.kept_rows) == ((), (), ())
    assert (now.test_rows, said.count("is reset")) == (chosen.test_rows, 3)
    assert "“Hold out rows: site=C” still applies" in said
    work.load(ExampleSource("iris"))
    assert not work.recipe.preparation.test_rows
    assert "“Hold out rows: site=C” was for the earlier data" in work.notices["cohort"]
