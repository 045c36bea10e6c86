import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

import omegalens as ol
from omegalens.io.file import File

FILES = sorted(Path(__file__).parent.rglob("*.omegalens"))


def shortened(content):
    """The file, again and again, with one array one shorter along one axis."""
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        members = {name: packed.read(name) for name in packed.namelist()}
    for name in sorted(set(members) - {"manifest.json"}):
        array = np.load(io.BytesIO(members[name]))
        for axis in np.flatnonzero(array.shape):
            np.save(short := io.BytesIO(), np.delete(array, -1, axis))
            with zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
                for each, member in (members | {name: short.getvalue()}).items():
                    new.writestr(each, member)
            yield (name, array.shape, int(axis)), File("x.omegalens", buffer.getvalue())


def verdicts(content):
    for place, file in shortened(content):
        try:
            ol.load(file)
        except ol.InputError as error:
            yield place, str(error)
        else:
            yield place, "opened"


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_shortened_array_of_an_earlier_release_is_refused(path):
    found = dict(verdicts(path.read_bytes()))
    assert len(found) > 10
    assert [place for place, verdict in found.items() if "is damaged" not in verdict] == []


@pytest.mark.parametrize("with_data", [True, False])
def test_a_shortened_array_of_this_release_is_refused(with_data, tmp_path):
    data = ol.load(Path(__file__).with_name("version-1.omegalens")).data
    ol.analyze(data, ["train", "rank"]).save(path := tmp_path / "a", with_data=with_data)
    assert {"is damaged" in verdict for _, verdict in verdicts(path.read_bytes())} == {True}
