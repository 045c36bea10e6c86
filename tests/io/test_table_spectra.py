import numpy as np
import pytest
from numpy.testing import assert_array_equal

from omegalens import InputError
from tests.io.test_tables import notes, parse

AXIS = 1000 + 2.5 * np.arange(30)
X = np.round(np.sin(np.arange(30) / 5 + np.arange(3)[:, None]) + 2, 4)


def lines(*columns):
    return "¶".join(",".join(map(str, row)) for row in zip(*columns, strict=True))


@pytest.mark.parametrize(
    ("pattern", "unit"),
    [
        ("{}", ""),
        ("{} nm", "nm"),
        ("{}nm", "nm"),
        ("X{}", ""),
        ("wl_{}", ""),
        ("Abs {} (cm-1)", "cm⁻¹"),
        ("nm{}", "nm"),
        ("{} µm", "µm"),
    ],
)
def test_axis_headers_with_units_or_prefixes(pattern, unit):
    header = ",".join(["temp1", *(pattern.format(f"{x:g}") for x in AXIS), "brix"])
    data = parse(f"{header}¶{lines([20, 21, 22], *X.T, [11, 12, 14])}")
    assert_array_equal(data.X, X)
    assert_array_equal(data.axis, AXIS)
    assert (data.axis_unit, list(data.metadata)) == (unit, ["temp1", "brix"])


@pytest.mark.parametrize(
    "header",
    [
        "id,fat,Wavelength (nm){blanks}¶,,{axis}",
        "id,fat,{axis}¶,%,{units}",
        "id,fat,{units}¶,,{axis}",
        ",,{counts}¶id,fat,{axis}¶,,{units}",
        ",,{axis}¶id,fat,{units}",
    ],
)
def test_several_header_rows(header):
    header = header.format(
        blanks="," * 29,
        axis=",".join(map(str, AXIS)),
        units=",".join(["nm"] * 30),
        counts=",".join(map(str, range(1, 31))),
    )
    data = parse(f"{header}¶{lines('abc', [5, 6, 7], *X.T)}", target="fat")
    assert_array_equal(data.X, X)
    assert_array_equal(data.axis, AXIS)
    assert (data.axis_unit, data.sample_ids.tolist()) == ("nm", ["a", "b", "c"])


@pytest.mark.parametrize(
    "text",
    [
        f"Wavelength (nm),a,b,c¶fat,5,6,7¶{lines(AXIS, *X)}",
        f"A title¶,a,b,c¶{lines(AXIS, *X)}¶fat,5,6,7¶End",
        f"ID:,a,b,c¶fat,5,6,7¶{lines([f'{x} nm' for x in AXIS], *X)}",
        f",nm,a,b,c¶,fat,5,6,7¶{lines(range(30), AXIS, *X)}",
    ],
)
def test_spectra_in_columns(text):
    data = parse(text, target="fat")
    assert_array_equal(data.X, X)
    assert_array_equal(data.axis, AXIS)
    assert (data.y.tolist(), data.sample_ids.tolist()) == ([5, 6, 7], ["a", "b", "c"])


def test_each_spectrum_beside_its_own_copy_of_the_axis():
    header = "a,,b,¶Wavelength (nm),Abs,Wavelength (nm),Abs¶"
    data = parse(header + lines(AXIS, X[0], AXIS, X[1]))
    assert_array_equal(data.X, X[:2])
    assert (data.sample_ids.tolist(), data.value_unit) == (["a", "b"], "absorbance")
    with pytest.raises(InputError, match="different axes"):
        parse(header + lines(AXIS, X[0], AXIS + 1, X[1]))


@pytest.mark.parametrize(
    ("above", "below", "units"),
    [
        ("", "", ("", "")),
        ("Wavenumber,%T¶", "", ("cm⁻¹", "transmittance")),
        (
            "XUNITS,NANOMETERS¶YUNITS,ABSORBANCE¶NPOINTS,30¶XYDATA¶",
            "¶¶Gain,2",
            ("nm", "absorbance"),
        ),
        ("Laser (nm):,532¶Scans,4¶", "¶>>>End<<<", ("", "")),
        ("30¶", "", ("", "")),
    ],
)
def test_one_spectrum(above, below, units):
    data = parse(above + lines(AXIS, X[0]) + below)
    assert_array_equal(data.X, X[:1])
    assert_array_equal(data.axis, AXIS)
    assert (data.axis_unit, data.value_unit) == units


def test_the_result_is_taken_from_among_dark_and_reference():
    header = "Wave,Sample,Dark,Reference,Reflectance¶[nm],[counts],[counts],[counts],[%]¶"
    data = parse(header + lines(AXIS, X[0], X[1], X[1], X[2]))
    assert_array_equal(data.X, X[2:])
    assert "Took the result" in notes(data)


def test_a_faulty_line_does_not_cut_a_spectrum_short():
    with pytest.raises(InputError, match="line 26"):
        parse(lines([*AXIS[:25], "1o62", *AXIS[26:]], X[0]))


@pytest.mark.parametrize("first", ["id", "", "dose", "year"])
def test_a_sorted_first_column_is_no_axis(first):
    noise = np.random.default_rng(0).normal(size=(2, 30))
    assert len(parse(f"{first},a,b¶{lines(range(1990, 2020), *noise)}").X) == 30


def test_orientation_overrides_the_guess():
    assert parse(lines(AXIS, *X)).X.shape == (3, 30)
    assert parse(lines(AXIS, *X), orientation="rows").X.shape == (30, 4)
