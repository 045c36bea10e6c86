"""Formats that are known but not read, each with advice on how to convert it."""

import re
from pathlib import PurePath

from omegalens.errors import InputError
from omegalens.io.file import File

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

_BINARY = re.compile(rb"\0\0|[\x01-\x08\x0e-\x19]")
# What it is, its first bytes, its endings, and the cure.
_FORMATS = [
    ("a Renishaw WiRE file", rb"WDF1", ".wdf", "In WiRE, save it as text (.txt) or as SPC."),
    (
        "a PerkinElmer Spectrum file",
        rb"PEPE",
        ".sp .fsm",
        "In Spectrum, export it as CSV, ASCII or JCAMP-DX.",
    ),
    (
        "an ASD FieldSpec or LabSpec file",
        rb"ASD|as\d",
        ".asd",
        "In ViewSpec Pro, export it as ASCII text.",
    ),
    (
        "a JASCO Spectra Manager file",
        rb"L~S ",
        ".jws",
        "In Spectra Manager, export it as text, CSV or JCAMP-DX.",
    ),
    (
        "an RData or RDS file",
        rb"RD[ABX][23]\n|X\n\0\0\0[\2\3]",
        ".rdata .rda .rds",
        'In R, load it and save the table with write.csv(table, "table.csv").',
    ),
    (
        "an OMNIC series",
        rb"Spectral Exte File",
        "",
        "In OMNIC, split it into .spa files, or export it as CSV.",
    ),
    (
        "a tar, bzip2, xz or 7z archive",
        rb"(?s:.{257})ustar|BZh\d1AY&SY|\xfd7zXZ|7z\xbc\xaf",
        "",
        "Unpack it, or pack its files as a ZIP.",
    ),
]


def refuse_known_format(file: File) -> None:
    """Raise if the first bytes or the ending of a binary file show one of these formats."""
    head, ending = file.content[:512], PurePath(file.name).suffix.lower()
    if not _BINARY.search(head):
        return
    # Newer JASCO files share their container with xls, and differ in the names of its streams.
    if head.startswith(OLE) and "DataInfo\0".encode("utf-16-le") in file.content:
        ending = ".jws"
    for kind, start, endings, cure in _FORMATS:
        if re.match(start, head) or ending in endings.split():
            raise InputError(f"{file.name} is {kind}, which cannot be read. {cure}")
