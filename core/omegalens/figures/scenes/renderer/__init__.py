"""The JavaScript that draws a scene, with its markup and styles."""

from functools import cache
from importlib import resources

_SHARED = ("pens.js", "marks.js", "panel.js", "words.js", "view.js")


@cache
def source(name: str) -> str:
    return (resources.files(__name__) / name).read_text("utf-8")


def script(entry: str) -> str:
    """The whole renderer, with the `entry` that mounts it in the dashboard or in a file."""
    return "\n".join(map(source, (*_SHARED, entry)))
