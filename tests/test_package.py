import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import omegalens

CHECKOUT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def test_importing_loads_neither_streamlit_plotly_nor_numba():
    script = "import sys, omegalens.cli; from omegalens import *; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert {"streamlit", "plotly", "numba"}.isdisjoint(run.stdout.split())


@pytest.mark.parametrize("name", omegalens.__all__)
def test_public_names_are_documented(name):
    assert getattr(omegalens, name).__doc__


def test_the_version_is_the_same_in_both_places():
    assert omegalens.__version__ == PROJECT["version"]


def test_every_dependency_is_pinned_within_its_range():
    lines = (CHECKOUT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if "==" in line)
    for dependency in map(Requirement, PROJECT["dependencies"]):
        assert pins[dependency.name] in dependency.specifier


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    patterns = ("core/**/*.py", "ui/**/*.py", "pages/*.py", "app.py")
    files = [file for pattern in patterns for file in CHECKOUT.glob(pattern)]
    imported = {package for file in files for package in imported_packages(file)}
    declared = {canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"]}
    provided = {
        package
        for package, distributions in packages_distributions().items()
        if declared.intersection(map(canonicalize_name, distributions))
    }
    # The extra "dask" brings `distributed`.
    assert imported - provided - sys.stdlib_module_names == {"omegalens", "ui", "distributed"}
