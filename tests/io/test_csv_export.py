import csv
import io

import numpy as np
import pandas as pd
import pytest

from omegalens import read
from omegalens.io.csv_export import csv_bytes
from omegalens.io.file import File


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", " =1", "-inf"])
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_formulas_stay_text(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text], dtype=dtype)})
    rows = list(csv.reader(io.StringIO(csv_bytes(frame).decode("utf-8-sig"))))
    assert rows == [[f"'{text}"], [f"'{text}"]]
    assert frame.iloc[0, 0] == frame.columns[0] == text


def test_numbers_stay_bare_and_text_is_quoted():
    frame = pd.DataFrame({"name": ["µ;=1", "-200"], "weight": [-0.5, -1e-30], "rank": [1, -2]})
    expected = '\ufeff"name","weight","rank"\n"µ;=1",-0.5,1\n"-200",-1e-30,-2\n'
    assert csv_bytes(frame).decode() == expected


def test_an_export_reads_back_exactly():
    X = np.random.default_rng(0).normal(size=(5, 2))
    X[1, 0] = np.nan
    data = read(File("export.csv", csv_bytes(pd.DataFrame(X, columns=["a", "b"]))))
    np.testing.assert_array_equal(data.X, X)


SIGNS = ["-/-", "+/+", "+/-", "-", "+", "++", "--", "+ / -"]


@pytest.mark.parametrize("text", SIGNS)
def test_signs_alone_are_not_guarded(text):
    assert csv_bytes(pd.DataFrame({text: [text]})).decode("utf-8-sig") == f'"{text}"\n' * 2


def test_labels_and_names_survive_export_and_reading():
    labels = [*SIGNS, "-ve", "+/-A1", "=1+1", "@x", "'=x", "'-/-", "'tis"] * 2
    frame = pd.DataFrame({"-log p": np.arange(len(labels)) / 3, "class": labels})
    data = read(File("export.csv", csv_bytes(frame)), "class")
    assert data.y.tolist() == labels
    assert data.feature_names == ("-log p",)
    assert b"\"'+/-A1" in csv_bytes(frame)
