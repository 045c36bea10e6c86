"""Bytes to UTF-8 text whose lines all end in a line feed."""

import re
import unicodedata

from charset_normalizer import from_bytes

from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.wording import quoted

# In order of preference.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_32", "utf_16"),
    *("cp1252", "cp1251", "latin_1", "utf_16_le", "utf_16_be"),
]
_BYTES_TO_SNIFF = 65536
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19]")


def as_utf8(file: File, encoding: str | None) -> tuple[bytes, str]:
    """The file as UTF-8, and the encoding that it was in."""
    content = file.content
    encoding = encoding or _guess(content)
    try:
        if encoding != "utf-8" or not content.isascii():
            text = content.decode(encoding).replace("\ufeff", "").replace("\u200b", "")
            content = unicodedata.normalize("NFC", text).encode()
    except (LookupError, ValueError) as error:
        raise InputError(
            f"{file.name} cannot be read in the encoding {quoted(encoding)}. "
            'Choose another, such as "utf-8" or "cp1252", or save it as "CSV UTF-8".'
        ) from error
    return content, encoding


def decode(file: File, encoding: str | None) -> tuple[bytes, str]:
    """Like `as_utf8`, without padding and with plain line feeds. Refuses binary files."""
    content, encoding = as_utf8(file, encoding)
    content = content.rstrip(b"\0\x1a")
    if b"\0" in content:
        # Fixed-width exports pad their text with them.
        content = re.sub(rb'(?<=[^\0])\0+(?=[,;\t"\r\n])', b"", content)
    if b"\0" in content or _CONTROL_BYTE.search(content, 0, _BYTES_TO_SNIFF):
        raise InputError(
            f'{file.name} is a binary file, not a table in text. Save it as "CSV UTF-8".'
        )
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content, encoding


def _guess(content: bytes) -> str:
    # The defaults suit prose. A table has its letters at the top, and its symbols look like noise.
    matches = from_bytes(content, steps=1, chunk_size=4096, threshold=3, cp_isolation=_ENCODINGS)
    # Numbers read alike in every code page, so ties are common. Valid UTF-8 is no accident.
    names = [
        name
        for match in matches
        for name in match.could_be_from_charset
        if name == "utf_8" or not matches[0] < match
    ]
    name = min(names, key=_ENCODINGS.index, default="latin_1")
    return name.replace("ascii", "utf_8").replace("_", "-")
