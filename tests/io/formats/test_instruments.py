import gzip

import numpy as np
import pytest

from omegalens import InputError, read
from omegalens.io.file import File
from omegalens.io.formats.detect import reader_for
from omegalens.io.formats.unsupported import OLE
from omegalens.io.options import Ambiguous
from tests.io.formats import writers
from tests.io.formats.writers import omnic, opus, read_bytes, spc


def test_real_dataset_object(shared):
    data = read_bytes((shared / "formats/mat/dataset_object.mat").read_bytes(), target="P / bar")
    assert (data.X.shape, data.axis_unit) == ((20, 426), "cm⁻¹")
    found = [data.X[0, 0], data.axis[0], data.y[0]]
    np.testing.assert_allclose(found, [9.12025571e-05, 2210.05923765, 7.30728994e-06])


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"OK,a\n1,2",
        b"ASD,WDF1\n1,2",
        b"PAR1,PAR2\n1,2",
        b"##TITLE=mine\na,b\n1,2",
        "Klasse,a\nx,1".encode("utf-16-be"),
        writers.zipped({"a.csv": "1,2"}),
    ],
    ids=range(7),
)
def test_text_and_archives_are_left_to_others(content):
    assert reader_for(File("table.xlsx", content)) is None


def test_a_damaged_archive_is_named_as_damaged():
    with pytest.raises(InputError, match="damaged or cut short"):
        reader_for(File("table.xlsx", b"PK\x03\x04" + bytes(40)))


def test_spc_with_several_spectra():
    data = read_bytes(spc([[1, 2, 3], [4, 5, 6]]), "run.spc")
    assert (data.X.tolist(), data.axis.tolist()) == ([[1, 2, 3], [4, 5, 6]], [400, 550, 700])
    assert (data.axis_unit, data.value_unit) == ("nm", "absorbance")
    assert (data.sample_ids.tolist(), data.understood["format"]) == (["run 1", "run 2"], "SPC")


def test_spc_integers_are_scaled_by_the_main_exponent():
    assert read_bytes(spc([[4, -8, 2]], exponent=30)).X.tolist() == [[1, -2, 0.5]]


def test_options_of_instrument_files():
    data = read_bytes(spc([[1, 2, 3]]), axis_unit="µm", ignore=("550",))
    assert (data.X.tolist(), data.axis.tolist(), data.axis_unit) == ([[1, 3]], [400, 700], "µm")
    with pytest.raises(InputError, match=r'"fat".*table of reference values'):
        read_bytes(spc([[1, 2, 3]]), target="fat")


def test_opus_gives_the_result_unless_asked():
    content = opus({writers.OPUS_ABSORBANCE: [1, 2, 3], writers.OPUS_SAMPLE: [7, 8, 9]})
    data = read_bytes(content, "soil.1")
    assert (data.X.tolist(), data.axis.tolist()) == ([[1, 2, 3]], [4000, 2500, 1000])
    assert (data.axis_unit, data.value_unit, *data.sample_ids) == ("cm⁻¹", "absorbance", "soil.1")
    assert read_bytes(content, sheet="Sample Spectrum").X.tolist() == [[7, 8, 9]]


def test_opus_gives_the_later_of_two_results_also_beside_files_with_one():
    two = opus({writers.OPUS_ABSORBANCE: [1, 2, 3], writers.OPUS_ABSORBANCE | 2**30: [4, 5, 6]})
    files = [File("a.0", two), File("b.0", opus({writers.OPUS_ABSORBANCE: [7, 8, 9]}))]
    for sheet in (None, "Absorbance"):
        assert read(files, sheet=sheet).X.tolist() == [[4, 5, 6], [7, 8, 9]]
    for sheet in ("Absorbance (earlier 1)", "2: Absorbance"):
        assert read_bytes(two, sheet=sheet).X.tolist() == [[1, 2, 3]]


def test_omnic_spectra_and_groups():
    data = read_bytes(omnic([[1, 2, 3]], history=b"with no zero at its end"), "oil.spa")
    assert (data.X.tolist(), data.axis.tolist()) == ([[1, 2, 3]], [4000, 2500, 1000])
    assert (data.axis_unit, data.value_unit, *data.sample_ids) == ("cm⁻¹", "absorbance", "oil")
    group = read_bytes(omnic([[1, 2, 3], [4, 5, 6]]))
    assert (group.X[1].tolist(), group.sample_ids.tolist()) == ([4, 5, 6], ["run 0", "run 1"])


@pytest.mark.parametrize(
    ("name", "start", "called"),
    [
        ("a", b"WDF1", "Renishaw"),
        ("a", b"PEPE2D constant interval", "PerkinElmer"),
        ("a", b"ASD", "ASD"),
        ("a", b"as7", "ASD"),
        ("a", b"L~S ", "JASCO"),
        ("a", OLE + "DataInfo".encode("utf-16-le"), "JASCO"),
        ("a.JWS", OLE, "JASCO"),
        ("a", b"RDX2\nX\n", "RData"),
        ("a", b"X\n\0\0\0\3", "RDS"),
        ("a.RData", b"\xfd7zXZ", "RData"),
        ("a", b"table.csv".ljust(257, b"\0") + b"ustar", "tar"),
    ],
    ids=range(11),
)
def test_formats_that_are_not_read_are_named(name, start, called):
    for content in (start + bytes(600), gzip.compress(start + bytes(600))):
        with pytest.raises(InputError, match=f"{called}.*cannot be read. (In|Unpack)"):
            read(File(name, content))


def test_opus_background_is_no_sample():
    with pytest.raises(Ambiguous, match="background"):
        read_bytes(opus({writers.OPUS_BACKGROUND: [1, 2, 3]}))


@pytest.mark.parametrize(
    "content",
    [spc([[1, 2, 3]]), opus({writers.OPUS_ABSORBANCE: [1, 2, 3]}), omnic([[1, 2, 3]])],
    ids=["spc", "opus", "omnic"],
)
def test_files_cut_anywhere_are_refused(content):
    for end in range(24, len(content), 3):
        with pytest.raises(InputError):
            read_bytes(content[:end])
