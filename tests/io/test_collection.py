import io
import itertools
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from typer.testing import CliRunner

from omegalens import InputError, cli, read
from omegalens.io.account import account_of
from omegalens.io.file import File
from omegalens.io.reader import read_with
from omegalens.saving import recipes

AXIS = np.arange(1000.0, 1100, 2)


def spectrum(name, slope, axis=AXIS):
    return File(name, "".join(f"{x}\t{slope * x}\n" for x in axis).encode())


def table(text):
    return File("values.csv", text.encode())


def zipped(files, name="all.zip"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(file.name, file.content)
    return File(name, buffer.getvalue())


def test_spectra_are_interpolated_and_joined_and_what_does_not_match_is_listed():
    files = [
        spectrum("a.1.txt", 1.5),
        spectrum("B.txt", 2.5, AXIS[::-1] + 1),
        spectrum("c.txt", 3.5),
        table("sample,fat,kind\nb,20.5,x\na.1,10.5,y\nd,40.5,y\n"),
    ]
    data = read(files, target="fat")
    np.testing.assert_array_equal(data.axis, AXIS[1:])
    np.testing.assert_allclose(data.X, np.outer([1.5, 2.5, 3.5], AXIS[1:]))
    np.testing.assert_array_equal(data.y, [10.5, 20.5, np.nan])
    assert data.metadata["kind"].tolist() == ["y", "x", ""]
    notes = " ".join(data.notes)
    assert "1 file interpolated" in notes
    assert 'Without a row in "values.csv": "c.txt"' in notes
    assert 'without a sample: "d"' in notes


def test_a_folder_and_its_archive_read_alike_and_subfolders_can_be_classes(tmp_path):
    files = [spectrum(f"run/{kind}/{k}.txt", k + 0.5) for kind in ("old", "ripe") for k in (1, 2)]
    files += [File("run/.DS_Store", b"\0\1"), File("run/README.txt", b"Measured on Monday.")]
    for file in files:
        (tmp_path / file.name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / file.name).write_bytes(file.content)
    from_folder, from_zip = read(tmp_path, "folder"), read(zipped(files), "folder")
    assert from_folder.y.tolist() == from_zip.y.tolist() == ["old", "old", "ripe", "ripe"]
    np.testing.assert_array_equal(from_folder.X, from_zip.X)
    assert '"run/README.txt" is left out' in from_zip.notes[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("no,y\n1,0.5\n2,0.75\n3,0.25\n", [0.5, 0.75, 0.25]),
        ("file;y\n003.txt;c\n001.txt;a\n002.txt;b\n", list("abc")),
    ],
)
def test_a_table_may_hold_numbered_samples_or_labels_alone(text, expected):
    files = [spectrum(f"00{k}.txt", k + 0.5) for k in (1, 2, 3)]
    assert read([*files, table(text)], target="y").y.tolist() == expected


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (table("name,y\na,1.5\na,2.5\nb,3.5\n"), 'several rows for "a"'),
        (spectrum("far.txt", 1.5, AXIS + 500), "far.txt covers 1500 to 1598"),
        (spectrum("c.txt", 1.5), "Add a table of reference values"),
    ],
)
def test_what_cannot_be_combined_is_named(extra, cause):
    with pytest.raises(InputError, match=cause):
        read([spectrum("a.txt", 1.5), spectrum("b.txt", 2.5), extra], target="y")


def test_the_reference_folder(shared):
    data = read(shared / "formats" / "folder", target="Bsi")
    assert len(data.X) == 28
    assert dict(zip(data.sample_ids, data.y, strict=True))["NANB3A2-10.5.0.txt"] == 8.03
    assert np.isfinite(data.y).all()


@pytest.mark.parametrize(
    ("limit", "value"), [("FILES", "2"), ("CELLS", "120"), ("UNPACKED_MB", "1"), ("FILE_MB", "1")]
)
def test_each_limit_is_adjustable_and_named(monkeypatch, limit, value):
    archive = zipped([*(spectrum(f"{k}.txt", 1.5) for k in range(3)), File("x.bin", bytes(2**21))])
    assert len(read(archive).X) == 3
    monkeypatch.setenv(f"OMEGALENS_{limit}", value)
    with pytest.raises(InputError, match=f"OMEGALENS_{limit}"):
        read(archive)


UNDER_A_CAP = """
import resource, sys
from omegalens import InputError, read
with open("/proc/self/statm") as statm:
    cap = int(statm.read().split()[0]) * resource.getpagesize() + 150 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        read(path)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_huge_files_are_refused_before_the_memory_is_spent(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(5 * 2**30)
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as big:
        big.writestr("zeros.csv", bytes(250 * 2**20))
    # This one declares 10 bytes for the same content.
    content = bytearray((tmp_path / "big.zip").read_bytes())
    size = content.rindex(b"PK\x01\x02") + 24
    content[size : size + 4] = (10).to_bytes(4, "little")
    (tmp_path / "lying.zip").write_bytes(content)
    paths = [tmp_path / name for name in ("huge.csv", "big.zip", "lying.zip")]
    run = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, text=True
    )
    assert run.stderr == ""
    huge, big, lying = run.stdout.splitlines()
    assert "OMEGALENS_FILE_MB" in huge
    assert "OMEGALENS_FILE_MB" in big
    assert "damaged" in lying


TABLE = (
    "name,a,b,same,one,kind\np,1.5,2,1.5,7,x\nq,2.5,,2.5,7,y\nr,1.5,2,1.5,7,x\ns,4.5,3,4.5,7,x\n"
)


def test_inspect_prints_the_account(tmp_path):
    (path := tmp_path / "t.csv").write_text(TABLE)
    run = CliRunner().invoke(cli.app, ["inspect", str(path), "--target", "kind", "--json"])
    account = json.loads(run.output)
    assert account["classes"] == {"x": 3, "y": 1}
    facts = [
        account["facts"][key]
        for key in ("Constant columns", "Duplicate columns", "Duplicate rows", "Gaps")
    ]
    assert facts == ['1: "one"', '1: "same"', "1: 3", "1 in 1 row"]
    text = CliRunner().invoke(cli.app, ["inspect", str(path), "--ignore", "b"]).output
    assert "4 samples × 3 features" in text
    assert "b: left out, 1 missing" in text
    failed = CliRunner().invoke(cli.app, ["inspect", str(path), "--target", "knd"])
    assert (failed.exit_code, failed.output.count("\n")) == (2, 1)


def test_a_target_that_is_an_id_or_a_measurement_is_pointed_out():
    assert "looks like an id" in account_of(read(table(TABLE), "name")).warnings[0]
    assert "looks like a measurement" in account_of(read(table(TABLE), "a"), True).warnings[0]
    assert account_of(read(table(TABLE), "kind")).warnings == []


THREE = [spectrum("a.txt", 1.5), spectrum("b.txt", 2.5, AXIS + 1), spectrum("c.txt", 3.5, AXIS - 1)]


def test_the_order_of_files_changes_nothing():
    files = [*THREE, table("sample,fat\na,1.5\nb,2.5\nc,3.5\n")]
    orders = [*map(list, itertools.permutations(files)), [files[2], zipped(files[:2]), files[3]]]
    assert len({read(order, "fat").content_digest for order in orders}) == 1
    assert read(files[::-1], "fat").y.tolist() == [1.5, 2.5, 3.5]
    assert read(files[::-1], "fat", as_given=True).y.tolist() == [3.5, 2.5, 1.5]


@pytest.mark.parametrize(("version", "excluded"), [(1, "c.txt"), (2, "c.txt"), (3, "a.txt")])
def test_a_recipe_excludes_the_row_that_its_version_meant(version, excluded):
    recipe = {"omegalens_recipe": version, "settings": {"preparation": {"excluded": [0]}}}
    instructions = recipes.from_json(File("r.json", json.dumps(recipe).encode()))
    assert read_with(THREE[::-1], instructions.read).sample_ids[0] == excluded


@pytest.mark.parametrize(
    ("first", "second", "values", "gaps", "replaced"),
    [
        ("a,1.5\nb,2.5\nc,3.5", "a,4.5\nb,5.5\nc,3.5", [4.5, 5.5, 3.5], "0 gaps", "2 values"),
        ("a,1.5\nb,2.5", "c,3.5", [1.5, 2.5, 3.5], "1 gap", "0 values"),
        ("a,1.5\nb,2.5\nc,3.5", "a,\nb,7.5", [1.5, 7.5, 3.5], "0 gaps", "1 value"),
        ("a,1.5\nb,two\nc,three", "b,2.5\nc,3.5", [1.5, 2.5, 3.5], "0 gaps", "2 values"),
        ("a,x\nb,y", "b,long\nc,x", ["x", "long", "x"], "1 gap", "1 value"),
    ],
)
def test_a_further_table_fills_and_corrects(first, second, values, gaps, replaced):
    data = read([*THREE, *(table(f"sample,fat\n{rows}\n") for rows in (first, second))], "fat")
    assert (data.y.tolist(), list(data.metadata)) == (values, [])
    assert f"fills {gaps} and replaces {replaced}; 3 of 3 samples" in " ".join(data.notes)


def test_one_table_of_samples_takes_any_number_of_tables_of_labels():
    samples = File("all.csv", b"sample,u,v\na,1.5,7.5\nb,2.5,3.5\nc,0.5,4.5\n")
    labels = [table(f"sample,kind\n{rows}\n") for rows in ("a,x\nb,x", "c,y", "b,y")]
    assert read([samples, *labels], "kind").y.tolist() == ["x", "y", "y"]


def test_tables_taken_as_given_keep_their_own_columns():
    tables = [table(f"sample,fat\na,{fat}\nb,2.5\nc,3.5\n") for fat in (1.5, 9.5)]
    data = read([*THREE, *tables], "fat", as_given=True)
    assert (data.y[0], data.metadata["fat (values.csv)"][0]) == (1.5, 9.5)
