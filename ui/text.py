"""Escaping users' text wherever Streamlit reads Markdown."""

import re

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Links, icons, emoji and arrows are recognised after escapes are undone; a word joiner stops that.
_STILL_ACTIVE = re.compile(r"(?i)(?<=www)(?=\.)|(?<=:)(?=\S)|(?=@)|(?<=[-<>~])(?=[->=])")


def plain(words: str) -> str:
    """Markdown that shows `words` as they are."""
    return _PUNCTUATION.sub(r"\\\1", _STILL_ACTIVE.sub("\u2060", " ".join(words.split())))
