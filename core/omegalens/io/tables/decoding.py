"""Bytes to UTF-8 text whose lines all end in a line feed."""

import re
import unicodedata

from charset_normalizer import from_bytes

from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.wording import quoted

# Of code pages that fit alike, the library takes the first by name. So cp1251 would take Western
# text for Cyrillic; kz1048 has the same Russian letters, and comes after cp1252.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "kz1048"]
_BYTES_TO_SNIFF = 65536
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19]")


def as_utf8(file: File, encoding: str | None) -> tuple[bytes, str]:
    """The file as UTF-8, and the encoding that it was in."""
    content = file.content
    encoding = encoding or _guess(file)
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


def _guess(file: File) -> str:
    # The defaults suit prose: they let a table's signs and units count against valid UTF-8.
    match = from_bytes(
        file.content, steps=4, chunk_size=40, threshold=0.15, cp_isolation=_ENCODINGS
    ).best()
    if match is None:
        raise InputError(
            f"{file.name} is a binary file, or text in an unknown encoding. "
            'Name that, as in encoding="cp1250", or save it as "CSV UTF-8".'
        )
    return match.encoding.replace("ascii", "utf_8").replace("_", "-")
