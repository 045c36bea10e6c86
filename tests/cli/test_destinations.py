import json
from pathlib import Path

import pytest

from omegalens.cli import running
from tests.cli.test_commands import command, files  # noqa: F401

TRAIN = "train iris.csv --target species"
MODEL = Path(__file__).parents[1] / "saving" / "version-1.omegalens"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("predict m.omegalens iris.csv --out iris.csv", "overwrite"),
        ("predict m.omegalens iris.csv --out m.omegalens", "overwrite"),
        ("predict m.omegalens iris.csv --correct m.omegalens", "overwrite"),
        ("predict m.omegalens iris.csv --correct x --out x", "both name"),
        ("predict m.omegalens iris.csv --standards iris.csv nir.csv --out nir.csv", "overwrite"),
        ("predict m.omegalens x --standards x x --transfer m.omegalens", "overwrite"),
        ("predict m.omegalens iris.csv --transfer x", "needs standards"),
        ("predict m.omegalens folder --out folder/a.csv", "overwrite"),
        ("predict m.omegalens folder --out nir.csv", "overwrite"),
        (f"{TRAIN} --out folder/../iris.csv", "overwrite"),
        (f"{TRAIN} --out ~/iris.csv", "overwrite"),
        (f"{TRAIN} --report soft", "overwrite"),
        (f"{TRAIN} --report hard", "overwrite"),
        (f"{TRAIN} --test-file nir.csv --out nir.csv", "overwrite"),
        ("rank nir.csv --coefficients iris.csv --report iris.csv", "overwrite"),
        ("calibrate nir.csv --target concentration --out x --report folder/../x", "both name"),
        ("run r.json --out r.json", "overwrite"),
        ("run r.json --out iris.csv", "overwrite"),
        ("run r.json --report nir.csv", "overwrite"),
        ("run m.omegalens --out m.omegalens", "overwrite"),
        (f"{TRAIN} --out absent/x", "does not exist"),
        (f"{TRAIN} --out x --report folder", "is a folder"),
        (f"{TRAIN} --out nir.csv/x", "Cannot write"),
        (f"{TRAIN} --out {'x' * 300}", "Cannot write"),
    ],
    ids=lambda text: text[:60],
)
def test_a_bad_output_is_refused_before_any_data_is_read(line, cause, tmp_path, monkeypatch):
    for home in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(home, str(tmp_path))
    for reader in ("read_with", "read_new_samples"):
        monkeypatch.delattr(running, reader)
    Path("m.omegalens").write_bytes(MODEL.read_bytes())
    Path("folder").mkdir()
    Path("folder/a.csv").write_text("1,2")
    try:
        Path("folder/b.csv").symlink_to(tmp_path / "nir.csv")
        Path("soft").symlink_to("iris.csv")
    except OSError:
        pytest.skip("needs symbolic links, which Windows allows only in developer mode")
    Path("hard").hardlink_to("iris.csv")
    recipe = {"omegalens_recipe": 2, "files": ["iris.csv"], "held_out_file": "nir.csv"}
    Path("r.json").write_text(json.dumps(recipe))

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = contents()
    assert cause in command(line, status=2)
    assert contents() == before


def test_an_earlier_output_is_replaced():
    Path("m.omegalens").write_text("old")
    command(f"{TRAIN} --mu 0.01 --out m.omegalens")
    assert Path("m.omegalens").read_bytes().startswith(b"PK")
