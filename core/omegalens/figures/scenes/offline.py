"""Scenes as HTML files that need no server and no network."""

import json
from collections.abc import Sequence
from functools import partial

import jinja2

from omegalens.figures.scenes import renderer
from omegalens.figures.scenes.scene import Scene


def templates(*packages: str) -> jinja2.Environment:
    """The templates in `packages`, which may import "offline.html" and extend "page.html"."""
    loaders = [jinja2.PackageLoader(name, ".") for name in (*packages, renderer.__name__)]
    found = jinja2.Environment(loader=jinja2.ChoiceLoader(loaders), autoescape=True)
    found.trim_blocks, found.globals["script"] = True, renderer.script
    found.policies["json.dumps_function"] = partial(
        json.dumps, ensure_ascii=False, separators=(",", ":")
    )
    return found


_TEMPLATES = templates()


def holds(data_name: str) -> str:
    """What a file says of itself if it was made from somebody's data."""
    return (
        f"This file holds data from “{data_name}”: samples, names and the models made from them. "
        "Pass it on only to those who may see that data."
    )


def live_page(title: str, scenes: Sequence[Scene], chosen: int = 0) -> str:
    """One view: a single scene, or one for each option of its switch, opening on `chosen`."""
    name = scenes[0]["data"]
    return _TEMPLATES.get_template("page.html").render(
        title=title, scenes=scenes, chosen=chosen, holds=name is not None and holds(name)
    )
