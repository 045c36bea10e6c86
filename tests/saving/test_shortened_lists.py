import io
import json
import zipfile
from pathlib import Path

import pytest

import omegalens as ol
from omegalens.io.file import File

FILES = sorted(Path(__file__).parent.rglob("*.omegalens"))
NAMES = {"feature_names", "classes", "features", "column_names", "models", "names", "titles"}
NAMES |= {"columns", "row_counts", "chains", "preprocessings"}
NAMES |= {"samples", "calibration plan", "best chain", "AUC", "sensitivity"}


def fields_and_facts(fields):
    for name, value in fields.items():
        yield name, value
        if isinstance(value, dict) and "map" in value:
            yield from fields_and_facts(value["map"])


def opened_with_a_shortened_list(content, fields=None):
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        members = {name: packed.read(name) for name in packed.namelist()}
    manifest, opened, seen = json.loads(members["manifest.json"]), [], set()
    for entry in manifest["objects"]:
        for name, items in fields_and_facts(entry["fields"]):
            place = entry["kind"], name
            if not isinstance(items, list) or not items or (fields and name not in fields):
                continue
            if place in seen and entry["kind"] == "table":
                continue
            seen.add(place)
            last = items.pop()
            with zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
                for each, member in (members | {"manifest.json": json.dumps(manifest)}).items():
                    new.writestr(each, member)
            items.append(last)
            try:
                ol.load(File("x.omegalens", buffer.getvalue()))
                opened.append(place)
            except ol.InputError as error:
                opened += [] if "is damaged" in str(error) else [place]
    assert len(seen) > 2
    return opened


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_shortened_names_of_an_earlier_release_are_refused(path):
    ol.load(path)
    assert opened_with_a_shortened_list(path.read_bytes(), NAMES) == []


@pytest.mark.parametrize("name", ["every-step", "without-data"])
def test_any_shortened_list_of_this_release_is_refused(name, tmp_path):
    ol.load(Path(__file__).with_name("version-2") / f"{name}.omegalens").save(tmp_path / "a")
    ol.load(tmp_path / "a")
    assert opened_with_a_shortened_list((tmp_path / "a").read_bytes()) == []
