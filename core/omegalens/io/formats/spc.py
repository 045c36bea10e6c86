"""Galactic (Thermo GRAMS) SPC files."""

import io
import struct

import numpy as np

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.formats.choice import Choice, choose
from omegalens.io.formats.instrument import Spectra, from_spectra
from omegalens.io.limits import CELLS
from omegalens.io.options import ReadOptions

_HEADER = struct.Struct("<BcxbIddIBB")
_HEADER_BYTES, _SUBHEADER_BYTES = 512, 32
_POINTS_AT, _COUNT_AT, _LOG_AT = 4, 24, 248
_MULTIPLE, _RANDOM_ORDER, _OWN_AXES = 0x04, 0x08, 0x40
_UNSUPPORTED = {b"M": "the old SPC format", b"L": "the big-endian SPC format"}
_AXIS_UNITS = {
    **{1: "cm⁻¹", 2: "µm", 3: "nm", 4: "s", 5: "min", 6: "Hz", 7: "kHz", 8: "MHz", 9: "m/z"},
    **{10: "ppm", 13: "cm⁻¹", 14: "eV", 18: "°", 20: "°C", 21: "K", 23: "ms", 26: "GHz"},
}
_VALUE_UNITS = {
    **{1: "interferogram", 2: "absorbance", 3: "Kubelka-Munk", 4: "counts", 5: "V", 9: "mV"},
    **{10: "log(1/R)", 11: "%", 12: "intensity", 13: "relative intensity", 14: "energy"},
    **{128: "transmittance", 129: "reflectance", 131: "emission"},
}


def read_spc(file: File, options: ReadOptions) -> Dataset:
    """Every subfile is a sample, in the order of the file."""
    from spc_io import SpcRaw

    header = _HEADER.unpack_from(file.content)
    flags, version, exponent, points, first, last, count, x_type, y_type = header
    if version in _UNSUPPORTED:
        raise InputError(
            f"{file.name} is in {_UNSUPPORTED[version]}, which cannot be read. "
            "Save it in the new SPC format, as JCAMP-DX or as CSV."
        )
    if not flags & _MULTIPLE:
        count = max(count, 1)
    if flags & _OWN_AXES:
        points = 0  # The field then points to a directory, which is not needed.
    CELLS.check(count * max(points, 1), file.name)
    if not count or _HEADER_BYTES + count * (_SUBHEADER_BYTES + 2 * points) > len(file.content):
        raise InputError(
            f"{file.name} is damaged: its header promises {count:,} × {points:,} values, "
            f"and it has {len(file.content):,} bytes. Export it again."
        )
    # spc-io fails on a log that does not follow the data directly, and on unordered times.
    content = bytearray(file.content)
    content[0] = flags & ~_RANDOM_ORDER
    for offset, value in ((_POINTS_AT, points), (_COUNT_AT, count), (_LOG_AT, 0)):
        struct.pack_into("<I", content, offset, value)
    with _StreamWithoutLog(content) as stream:
        raw = SpcRaw.from_bytes_io(stream)
    CELLS.check(sum(len(subfile.yarray) for subfile in raw.subs), file.name)

    subfiles, choice = raw.subs, Choice()
    if flags & _OWN_AXES:
        if any(not np.array_equal(one.xarray, subfiles[0].xarray) for one in subfiles):
            names = [f"spectrum {number}" for number in range(1, count + 1)]
            choice = choose(file.name, "subfile", names, names, options.sheet)
            subfiles = [subfiles[names.index(choice.name)]]
        axis = subfiles[0].xarray
    else:
        axis = raw.xarray if raw.main_header.ftflgs.TXVALS else np.linspace(first, last, points)
    with np.errstate(invalid="ignore"):
        values = np.array([subfile.yarray for subfile in subfiles], dtype=float)
        axis = np.array(axis, dtype=float)
    if not flags & _MULTIPLE and subfiles[0].yarray.dtype != np.float32:
        # A single spectrum is scaled by the main header's exponent; spc-io takes the subfile's.
        values *= 2.0 ** (exponent - subfiles[0].header.subexp)
    spectra = Spectra(values, axis, _AXIS_UNITS.get(x_type, ""), _VALUE_UNITS.get(y_type, ""))
    return choice.recorded(from_spectra(file.name, spectra, options), "SPC")


class _StreamWithoutLog(io.BytesIO):
    """`read()` without a size gives nothing, or spc-io would warn about the skipped log."""

    def read(self, size: int | None = 0, /) -> bytes:
        return super().read(size)
