"""Bytes to UTF-8 text whose lines all end in a line feed."""

import re
import unicodedata
from dataclasses import replace

import chardet

from omegalens.dataset import Dataset, Question
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.wording import listed, quoted

CODE_PAGES = {"Western": "cp1252", "Central European": "cp1250", "Cyrillic": "cp1251"}

# With more code pages to choose from, Western text is often taken for another.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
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
            f"{file.name} is a binary file, or cannot be read in the encoding {quoted(encoding)}. "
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
    """chardet names no encoding for what it takes for binary, which may be padded text."""
    found = chardet.detect(
        file.content,
        max_bytes=len(file.content) or 1,
        include_encodings=_ENCODINGS,
        compat_names=False,
    )["encoding"]
    return (found or "ascii").replace("ascii", "utf-8").removesuffix("-sig")


def asking_about_code_page(data: Dataset, taken: str, given: str | None) -> Dataset:
    """`data` with a question, if a code page was guessed and some of its names depend on that."""
    if given or taken.startswith("utf"):
        return data
    columns = (data.y, data.groups, data.sample_ids, *data.metadata.values())
    cells = (cell for c in columns if c is not None and c.dtype.kind == "U" for cell in c.tolist())
    names = (data.target_name or "", *data.feature_names, *data.metadata, *cells)
    if not (shown := [name for name in dict.fromkeys(names) if not name.isascii()][:3]):
        return data
    first = shown[0].encode(taken, "replace")
    answers = {f"{k}: {first.decode(page, 'replace'):.20}": page for k, page in CODE_PAGES.items()}
    text = f"The file is not UTF-8. As Western text, it has {listed(shown)}. Is that spelt rightly?"
    return replace(data, questions=(Question(text, "encoding", answers), *data.questions))
