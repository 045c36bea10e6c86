"""Thermo OMNIC files: one spectrum (.spa), or a group of them (.spg)."""

import struct

import numpy as np

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.formats.choice import Choice, numbered_if_repeated
from omegalens.io.formats.instrument import Spectra, from_spectra
from omegalens.io.limits import CELLS
from omegalens.io.options import ReadOptions

_ENTRY = struct.Struct("<BxII6x")
_COUNT_AT, _DIRECTORY_AT = 294, 304
_HEADER, _VALUES = 2, 3
_AXIS_UNITS = {"cm^-1": "cm⁻¹", "nm": "nm", "um": "µm"}


def read_omnic(file: File, options: ReadOptions) -> Dataset:
    from spectrochempy_omnic import OMNICReader

    class Reader(OMNICReader):
        history = None  # The library would keep that of every file, in a list of its class.

    is_group = _count_spectra(file) > 1
    # The library reads text up to a zero, and past the end of the file if it finds none.
    with np.errstate(all="ignore"):
        omnic = Reader(file.content + bytes(1024), suffix="spg" if is_group else "spa")
        values = np.array(omnic.data, dtype=float)
    titles = [title.partition("\n")[0] for title in omnic.y_labels[1]] if is_group else []
    unit = _AXIS_UNITS.get(omnic.x_units, "")
    spectra = Spectra(values, omnic.x, unit, omnic.title, numbered_if_repeated(titles))
    return Choice().recorded(from_spectra(file.name, spectra, options), "Thermo OMNIC")


def _count_spectra(file: File) -> int:
    """Checks the directory, since the library trusts the places and sizes in it."""
    content = file.content
    (listed,) = struct.unpack_from("<H", content, _COUNT_AT)
    points, sizes, is_whole = [], [], True
    for number, at in enumerate(range(_DIRECTORY_AT, len(content), _ENTRY.size)):
        key, start, size = _ENTRY.unpack_from(content, at)
        if key < _HEADER and number >= listed:
            break
        if key in (_HEADER, _VALUES):
            is_whole &= start + size <= len(content)
        if key == _HEADER:
            points.append(int.from_bytes(content[start + 4 : start + 8], "little"))
        elif key == _VALUES:
            sizes.append(size // 4)
    if not is_whole or not points or points != sizes:
        raise InputError(
            f"{file.name} is cut off or damaged: it does not hold the points that it promises. "
            "Copy it again, or save it again in OMNIC."
        )
    CELLS.check(sum(points), file.name)
    return len(points)
