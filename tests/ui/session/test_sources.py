from dataclasses import replace
from pathlib import Path

import pytest

from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.record import load_saved
from omegalens.saving.saved import Origin
from tests.io.test_collection import THREE, table
from ui.session.sources import UploadSource

ROWS = "".join(f"{k}.5,{k * k}.25,{k % 5}.75,{'xy'[k % 2]},{'uvw'[k % 3]}\n" for k in range(12))
SOURCE = UploadSource(
    (File("a.csv", f"a,b,fat,label,farm\n{ROWS}".encode()),),
    ReadOptions(target="fat", group="farm", ignore=("a",)),
)


@pytest.mark.parametrize(
    ("option", "value"),
    {
        "separator": ",",
        "decimal": ".",
        "orientation": "rows",
        "header": 1,
        "encoding": "cp1252",
    }.items(),
)
def test_confirming_a_reading_option_keeps_the_roles(option, value):
    source, data = SOURCE.changed(option, value).load_with_guesses()
    assert (data.target_name, data.group_name, data.feature_names) == ("fat", "farm", ("b",))
    assert source.options == replace(SOURCE.options, **{option: value})


def test_roles_whose_columns_are_gone_are_given_up():
    source, data = SOURCE.changed("header", 2).load_with_guesses()
    assert (len(data.X), source.options.group, source.options.ignore) == (11, None, ())


def test_a_corrected_table_becomes_the_target():
    source = UploadSource(tuple(THREE))
    for fat in (1.5, 9.5, 1.5):
        added = table(f"sample,fat\na,{fat}\nb,2.5\nc,3.5\n")
        source, data = replace(
            source, files=(*source.files, added), guess_target=True
        ).load_with_guesses()
        assert (data.target_name, data.y[0]) == ("fat", fat)


def test_files_of_an_earlier_analysis_come_back_in_its_order():
    earlier = load_saved(Path(__file__).parents[2] / "saving/version-2/without-data.omegalens")
    names = ["c.txt", "a.txt", "b.txt"]
    for options, rows in ((earlier.origin.options, names), (ReadOptions(), sorted(names))):
        source = UploadSource.of(tuple(THREE), Origin(tuple(names), options))
        assert source.load().sample_ids.tolist() == rows
