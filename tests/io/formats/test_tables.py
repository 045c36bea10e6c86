import numpy as np
import pandas as pd
import pytest

from omegalens.errors import InputError
from omegalens.io.options import Ambiguous
from tests.io.formats.writers import mat5, mat73, ods, read_bytes, saved, xls, xlsx

X = np.array([[1.5, 0.2, 3.1, 0.4], [2.5, 0.7, 1.1, 0.9], [0.5, 0.3, 2.1, 0.1]])
AXIS = np.array([900.0, 800.0, 700.123456789, 600.0])
FAT = np.array([1.25, 2.5, 3.75])
KINDS = np.array(["cow", "goat", "cow"], dtype=object)
ROWS = [["a", "b", "c", "d", "kind"], *([*x, k] for x, k in zip(X.tolist(), KINDS, strict=True))]


def npz(**arrays):
    return saved(np.savez, **{n: a.astype(str) if a is KINDS else a for n, a in arrays.items()})


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_workbook_with_one_sheet_of_data(write):
    data = read_bytes(write({"About": [["Milk"]], "Empty": [], "Data": ROWS}), target="kind")
    np.testing.assert_array_equal(data.X, X)
    assert (data.y.tolist(), data.sheets) == (KINDS.tolist(), ("About", "Data"))
    assert (data.understood["format"], data.understood["sheet"]) == (write.__name__, "Data")
    assert 'left out "About"' in data.notes[0]


def test_workbook_with_two_sheets_of_data():
    content = xlsx({"Train": ROWS, "Test": ROWS[:3]})
    for sheet in (None, "Nothing"):
        with pytest.raises(Ambiguous) as caught:
            read_bytes(content, sheet=sheet)
        assert (caught.value.option, caught.value.choices) == ("sheet", ("Train", "Test"))
    np.testing.assert_array_equal(read_bytes(content, sheet="test").X, X[:2])


@pytest.mark.parametrize("write", [npz, mat5, mat73])
def test_vectors_beside_a_matrix(write):
    content = write(spectra=X, nm=AXIS, fat=FAT, kind=KINDS, other=np.ones(7))
    data = read_bytes(content, target="kind")
    np.testing.assert_array_equal(data.X, X)
    np.testing.assert_array_equal(data.axis, AXIS)
    np.testing.assert_array_equal(data.metadata["fat"], FAT)
    assert (data.y.tolist(), data.axis_unit) == (KINDS.tolist(), "nm")
    assert 'Left out the variables "other".' in data.notes


@pytest.mark.parametrize("hint", [{"target": "fat"}, {"orientation": "columns"}, {}])
def test_samples_in_columns(hint):
    data = read_bytes(npz(X=X.T, wavelengths=AXIS, fat=FAT), **hint)
    np.testing.assert_array_equal(data.X, X)
    np.testing.assert_array_equal(data.axis, AXIS)


def test_a_vector_is_a_feature_only_if_asked():
    content = npz(X=X, fat=FAT)
    np.testing.assert_array_equal(read_bytes(content).X, X)
    assert "fat" in read_bytes(content, features=("fat",)).feature_names
    with pytest.raises(InputError, match=r'"fett".*"fat"'):
        read_bytes(content, target="fett")


def test_a_square_matrix_takes_no_target_for_its_axis():
    assert read_bytes(npz(X=X[:, :3], fat=FAT)).axis is None


def test_two_matrices_need_a_choice():
    content = npz(train=X, test=X[:2] + 1)
    with pytest.raises(Ambiguous, match='"train", "test"'):
        read_bytes(content)
    np.testing.assert_array_equal(read_bytes(content, sheet="test").X, X[:2] + 1)


def test_a_narrow_matrix_holds_reference_values():
    data = read_bytes(npz(spectra=np.hstack([X, X + 1]), Y=X[:, :2]), target="Y 2")
    assert (data.X.shape, data.y.tolist()) == ((3, 8), X[:, 1].tolist())


@pytest.mark.parametrize("write", [mat5, mat73])
def test_dataset_object(write):
    def cell(rows, columns):
        cells = np.empty((2, 2), object)
        (cells[0, 0], cells[0, 1]), (cells[1, 0], cells[1, 1]) = rows, columns
        return cells

    nothing = (np.empty((0, 0)), np.empty((0, 0)))
    fields = {
        "data": X,
        "label": cell((np.array(["m1", "m2", "m3"]), "bottle"), nothing),
        "axisscale": cell(nothing, (AXIS, "Wavelength (nm)")),
        "class": cell((np.array([1.0, 2, 1]), "farm"), nothing),
        "include": cell((np.array([1.0, 3]), nothing[0]), nothing),
    }
    data = read_bytes(write(milk=fields), target="farm")
    np.testing.assert_array_equal(data.X, X)
    np.testing.assert_array_equal(data.axis, AXIS)
    assert (data.y.tolist(), data.sample_ids.tolist()) == ([1, 2, 1], ["m1", "m2", "m3"])
    assert any("1 row as excluded" in note for note in data.notes)


@pytest.mark.parametrize("array", [X, np.asfortranarray(X), X.astype(">f8"), X[0]])
def test_npy(array):
    data = read_bytes(saved(np.save, array))
    np.testing.assert_array_equal(data.X, np.atleast_2d(array))
    assert data.axis is None


@pytest.mark.parametrize(
    ("array", "cause"), [(KINDS, "pickled"), (X * 1j, "complex"), (np.ones((2, 3, 4)), "2, 3, 4")]
)
def test_npy_that_is_no_matrix_of_numbers(array, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(saved(np.save, array))


def test_pickled_member_is_left_out():
    content = saved(np.savez, X=X, kind=KINDS)
    assert any("kind (pickled)" in note for note in read_bytes(content).notes)
    with pytest.raises(InputError, match="pickled"):
        read_bytes(content, target="kind")


def test_parquet():
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0], index=pd.Index(["p", "q", "r"], name="id"))
    data = read_bytes(saved(frame.to_parquet), target="kind")
    np.testing.assert_array_equal(data.X, X)
    assert (data.y.tolist(), data.sample_ids.tolist()) == (KINDS.tolist(), ["p", "q", "r"])
    with pytest.raises(InputError, match='lists or records in "scan"'):
        read_bytes(saved(frame.assign(scan=X.tolist()).to_parquet))


@pytest.mark.parametrize(
    "write",
    [
        lambda: xls({"Data": ROWS}),
        lambda: mat5(X=X),
        lambda: mat73(X=X),
        lambda: saved(np.save, X),
        lambda: saved(pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_parquet),
    ],
    ids=["xls", "mat5", "mat73", "npy", "parquet"],
)
def test_cut_files_are_refused(write):
    content = write()
    with pytest.raises(InputError):
        read_bytes(content[: len(content) * 3 // 4 if len(content) < 1000 else 1000])


def test_bare_matrix_that_starts_with_its_axis():
    axis = np.arange(400, 700, 2.0)
    spectra = np.array([np.sin(axis / 30), np.cos(axis / 20)])
    table = np.vstack([axis, spectra])
    for array, hint in ((table, None), (table[:2].T, None), (table.T, "columns")):
        data = read_bytes(saved(np.save, array), orientation=hint)
        np.testing.assert_array_equal(data.X, spectra[: min(array.shape) - 1])
        np.testing.assert_array_equal(data.axis, axis)
    assert [each.option for each in read_bytes(saved(np.save, table.T)).questions] == [
        "orientation"
    ]
    assert read_bytes(saved(np.save, table.T), orientation="rows").X.shape == (150, 3)
