"""Which reader a file needs, judged by its content."""

import re
from collections.abc import Callable
from functools import partial

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.archive import is_zip, open_zip
from omegalens.io.file import File
from omegalens.io.formats import renishaw
from omegalens.io.formats.arff import read_arff
from omegalens.io.formats.geo import read_geo
from omegalens.io.formats.jcamp import read_jcamp
from omegalens.io.formats.matlab import read_matlab
from omegalens.io.formats.numpy_files import read_npy, read_npz
from omegalens.io.formats.omnic import read_omnic
from omegalens.io.formats.opus import read_opus
from omegalens.io.formats.parquet import read_parquet
from omegalens.io.formats.spc import read_spc
from omegalens.io.formats.unsupported import OLE, refuse_known_format
from omegalens.io.formats.workbook import read_workbook
from omegalens.io.options import ReadOptions
from omegalens.wording import quoted

Reader = Callable[[File, ReadOptions], Dataset]

_HEAD = 8192
_SIGNATURES: dict[bytes, tuple[str, Reader]] = {
    b"\x0a\x0a\xfe\xfe": ("Bruker OPUS", read_opus),
    b"\x93NUMPY": ("npy", read_npy),
    b"Spectral Data File\r\n\0": ("Thermo OMNIC", read_omnic),
    b"PAR1\x15": ("Parquet", read_parquet),
}
_MATLAB_VERSIONS = (b"\0\x01IM", b"\0\x02IM", b"\x01\0MI", b"\x02\0MI")
_JCAMP_START = re.compile(r"\s*(\$\$[^\r\n]*[\r\n]\s*)*##[^=\r\n]*=")
_ARFF_START = re.compile(rb"(?:\s|%[^\r\n]*+)*+@relation\b", re.IGNORECASE)
_JCAMP_LABEL = re.compile(r"##(JCAMP(DX)?|XYDATA|XYPOINTS|NTUPLES|PEAKTABLE)=", re.IGNORECASE)


def reader_for(file: File) -> Reader | None:
    """None for plain text and ordinary archives. This and the reader raise only InputError."""
    found = _format_of(file)
    return None if found is None else partial(_guarded, *found)


def _format_of(file: File) -> tuple[str, Reader] | None:
    content = file.content
    for signature, found in _SIGNATURES.items():
        if content.startswith(signature):
            return found
    if is_zip(file):
        return _zipped_format(file)
    if content[124:128] in _MATLAB_VERSIONS and b"\0" not in content[:4]:
        return "MATLAB", read_matlab
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return "Parquet", read_parquet
    refuse_known_format(file)
    if content.startswith(OLE):
        return "an xls workbook", partial(read_workbook, "xls")
    # SPC has no signature but a version byte. Text never holds three zero bytes in a row.
    if content[1:2] in (b"K", b"L", b"M") and b"\0\0\0" in content[:256]:
        return "SPC", read_spc
    head = content[:_HEAD].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1")
    if _JCAMP_START.match(head) and _JCAMP_LABEL.search(re.sub(r"[ \t_/-]", "", head)):
        return "JCAMP-DX", read_jcamp
    if head.lstrip('"\r\n').startswith(("!Series_", "!Sample_", "!series_matrix")):
        return "a GEO series matrix", read_geo
    if renishaw.HEADER.match(content):
        return "a Renishaw export", renishaw.read_renishaw
    if _ARFF_START.match(head.encode("latin-1") + content[_HEAD : 2**20]):
        return "ARFF", read_arff
    return None


def _zipped_format(file: File) -> tuple[str, Reader] | None:
    with open_zip(file) as archive:
        names = archive.namelist()
    if "xl/workbook.xml" in names:
        return "an xlsx workbook", partial(read_workbook, "xlsx")
    if "xl/workbook.bin" in names:
        return "an xlsb workbook", partial(read_workbook, "xlsb")
    if "content.xml" in names and "mimetype" in names:
        return "an ods workbook", partial(read_workbook, "ods")
    if names and all(name.endswith(".npy") for name in names):
        return "npz", read_npz
    return None


def _guarded(kind: str, reader: Reader, file: File, options: ReadOptions) -> Dataset:
    try:
        return reader(file, options)
    except InputError:
        raise
    except Exception as error:  # Libraries meet damaged bytes with errors of every kind.
        raise InputError(
            f"{file.name} looks like {kind}, but is damaged or of an unsupported kind: "
            f"{quoted(str(error) or type(error).__name__)}. Save it again, or export it as CSV."
        ) from error
