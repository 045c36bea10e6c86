import re
from importlib import import_module

from omegalens import posterior


def test_each_equation_names_a_function_that_exists():
    places = re.findall(r"``(\S+)\.py``: ``(\w+)``", posterior.__doc__)
    assert len(places) > 5
    for path, name in places:
        assert hasattr(import_module("omegalens." + path.replace("/", ".")), name), (path, name)
