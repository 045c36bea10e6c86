"""Known tables written in random dialects, and random damage to them."""

import csv
import io
import os
import random
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from omegalens import InputError, read
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.io.tabular import from_text
from tests.io.layouts import LAYOUTS, text_of

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
TITLES = [[], [["Trial 7"]], [["Operator:", "Kim"], ["Scans", "32"], []], [["# v1.2, final"], []]]
FOOTERS = [[], [["End of data"]], [[], ["Exported by", "Kim"]]]
SPLINTERS = [
    *',;\t "\n\r.-#:=0\0',
    "",
    "NA",
    "inf",
    "1e999",
    "1e308",
    "nm",
    "Dark",
    "Mean",
    "1,234",
    "\n\n",
]
FUZZ_SECONDS = float(os.environ.get("FUZZ_SECONDS", "2"))


def write(seed):
    """The bytes of a random table, with its values, labels and axis."""
    pick, rng = random.Random(seed), np.random.default_rng(seed)
    height, width = pick.randint(3, 12), pick.choice([2, 3, 9, 25])
    X = np.round(rng.normal(size=(height, width)) * pick.choice([1, 100, 1e4]), 2)
    X[0] = np.floor(X[0]) + 0.25
    X[pick.randrange(1, height), pick.randrange(width)] = np.nan
    labels = [pick.choice(["None", "NA", "süß", "a, b", "x; y"]) for _ in X[:-2]] + ["süß"] * 2
    decimal, thousands = pick.choice(
        [(".", ""), (",", ""), (".", ","), (",", "."), (",", " "), (".", "'")]
    )
    gap = pick.choice(["", "NA", "n.d.", "<LOD", "#DIV/0!", "NaN"])

    def spell(value):
        marks = str.maketrans({".": decimal, ",": thousands})
        return gap if np.isnan(value) else f"{value:,.2f}".translate(marks)

    axis = pick.choice([None, 900 + 2.5 * np.arange(width), 4000.0 - 4 * np.arange(width)])
    in_columns = axis is not None and width > 2 and pick.random() < 0.4
    suffix = pick.choice(["", " nm"])
    names = [f"Größe {i}" for i in range(width)]
    if axis is not None:
        names = [f"{x:g}{suffix}".replace(".", decimal) for x in axis]
    rows = [["Wavelength" if in_columns else "id", "kind", *names]]
    rows += [[f"s{i}", labels[i], *map(spell, X[i])] for i in range(height)]
    if in_columns:
        rows = [list(row) for row in zip(*rows, strict=True)]
    before, after = [""] * pick.randint(0, 1), [""] * pick.randint(0, 2)
    rows = [before + row + after for row in rows]
    rows.insert(pick.randint(3, len(rows)), pick.choice([[], [""] * 3]))
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=pick.choice(",;\t|"),
        lineterminator=pick.choice(["\n", "\r\n", "\r"]),
        quoting=pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(pick.choice(TITLES) + rows + pick.choice(FOOTERS))
    return text.getvalue(), pick.choice(ENCODINGS), X, labels, axis


@pytest.mark.parametrize("seed", range(120))
def test_a_table_comes_back_from_any_dialect(seed):
    text, encoding, X, labels, axis = write(seed)
    data = from_text(File("data.csv", text.encode(encoding)), ReadOptions(target="kind"))
    assert_array_equal(data.X, X)
    assert_array_equal(data.axis, axis)
    assert data.y.tolist() == labels
    assert data.sample_ids.tolist() == [f"s{i}" for i in range(len(X))]


def damaged(seed):
    pick = random.Random(seed)
    spectrum = "nm,a,b\n" + "".join(f"{400 + i},{i / 7:.2f},{i}\n" for i in range(22))
    text = pick.choice([write(seed)[0], spectrum, spectrum[7:], "1,2\n3,4\n"])
    if seed % 2:
        text = text_of(pick.choice(LAYOUTS)(seed).rows, seed)
    for _ in range(pick.randint(1, 8)):
        start = pick.randint(0, len(text))
        text = text[:start] + pick.choice(SPLINTERS) + text[start + pick.choice([0, 1, 5, 200]) :]
    options = ReadOptions(
        target=pick.choice([None, None, "kind", "a", "group"]),
        header=pick.choice([None, None, None, 0, 1, 3]),
        orientation=pick.choice([None, None, None, "rows", "columns", "long"]),
        extras=pick.choice([None, None, "keep", "drop"]),
        na=pick.choice([None, None, "missing", "label"]),
        decimal=pick.choice([None, None, None, ".", ","]),
        separator=pick.choice([None, None, None, " ", ","]),
    )
    return File("data.csv", text.encode(pick.choice(ENCODINGS))), options


@pytest.mark.filterwarnings("error")
def test_damage_is_read_or_refused():
    deadline, seed = time.monotonic() + FUZZ_SECONDS, 0
    while time.monotonic() < deadline:
        try:
            data = from_text(*damaged(seed := seed + 1))
        except InputError:
            continue
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        assert data.X.shape[1] == len(set(data.feature_names)) > 0, seed
        assert not np.isinf(data.X).any(), seed


def test_a_short_rising_first_sample_is_not_taken_for_the_axis():
    data = read(File("a.csv", b"y,z,1,2,3\n" + b"p,u,0.5,2,4\nq,v,2,1,5\n" * 4), target="y")
    assert data.X[:2].tolist() == [[0.5, 2, 4], [2, 1, 5]]
