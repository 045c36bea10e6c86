"""The files in a ZIP or gzip archive, unpacked in memory and within the limits."""

import gzip
import io
import zipfile
import zlib
from contextlib import suppress
from unicodedata import normalize

from omegalens.errors import InputError
from omegalens.io import limits
from omegalens.io.file import File, is_system_file

# Only these methods can be unpacked a bounded piece at a time.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_UTF8_FLAG = 0x800
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


def is_zip(file: File) -> bool:
    return file.content.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def open_zip(file: File) -> zipfile.ZipFile:
    """The archive, once its directory shows it to be within the limits."""
    # Python reads the whole directory at once, so its entries are counted first.
    limits.FILES.check(file.content.count(b"PK\x01\x02") / 2, file.name)
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.content))
    except _FAULTS as error:
        raise _damaged(file, error) from error
    size = sum(entry.file_size for entry in archive.infolist())
    limits.UNPACKED_MB.check(size / limits.MEGABYTE, file.name)
    return archive


def open_document(file: File) -> zipfile.ZipFile:
    """A workbook or npz file. It holds no system files to skip, so every entry counts."""
    archive = open_zip(file)
    limits.FILES.check(len(archive.infolist()), file.name)
    return archive


def member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, file: File) -> bytes:
    """An entry's bytes: no more than it declares, whatever it would expand to."""
    if entry.flag_bits & 1 or entry.compress_type not in _METHODS:
        raise InputError(
            f"{file.name} is encrypted or packed in an unusual way. Pack it as an ordinary ZIP."
        )
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)
    except _FAULTS as error:
        raise _damaged(file, error) from error


def unpack(file: File) -> list[File]:
    archive = open_zip(file)
    entries = [e for e in archive.infolist() if e.filename.strip("/.") and not e.is_dir()]
    entries = sorted(
        (e for e in entries if not is_system_file(e.filename)), key=lambda e: e.filename
    )
    if not entries:
        raise InputError(f"{file.name} holds no files. Pack the data into it.")
    limits.FILES.check(len(entries), file.name)
    for entry in entries:
        limits.FILE_MB.check(entry.file_size / limits.MEGABYTE, entry.filename)
    return [File(_name(entry), member(archive, entry, file)) for entry in entries]


def _name(entry: zipfile.ZipInfo) -> str:
    """A Mac writes UTF-8 without the flag that says so, and accents apart from their letters."""
    with suppress(UnicodeError):
        if not entry.flag_bits & _UTF8_FLAG:
            return normalize("NFC", entry.filename.encode("cp437").decode())
    return normalize("NFC", entry.filename)


def gunzipped(file: File) -> File:
    """What a gzip file holds, under the same name. Any other file is given back."""
    if not file.content.startswith(b"\x1f\x8b"):
        return file
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(file.content)) as stream:
            # gzip declares its size only modulo 2³², so the bytes are counted.
            while unpacked.write(stream.read(limits.MEGABYTE)):
                if unpacked.tell() > limits.UNPACKED_MB.value * limits.MEGABYTE:
                    break
    except _FAULTS as error:
        raise _damaged(file, error) from error
    limits.UNPACKED_MB.check(unpacked.tell() / limits.MEGABYTE, file.name)
    return File(file.name, unpacked.getvalue())


def _damaged(file: File, error: Exception) -> InputError:
    return InputError(f"{file.name} is damaged or cut short ({error}). Save or copy it again.")
