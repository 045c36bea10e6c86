import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

import omegalens
from omegalens import cli, lvq, posterior
from omegalens.examples import load_example
from omegalens.io import limits
from scripts import settings_table
from tests.tables import as_csv

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / "docs" / page).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.S | re.M)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for key in ("wine", "tecator"):
        (tmp_path / f"{key}.csv").write_text(as_csv(load_example(key)), "utf-8")
    return tmp_path


def test_the_library_examples_run_and_cover_every_public_name(folder):
    code = "\n".join(blocks("library.md", "python"))
    exec(code, {})
    assert (folder / "wine.html").stat().st_size > 0
    types = {"InputError", "MuPath", "Record", "Regularized", "Stationarity", "Validation"}
    assert all(f"ol.{name}(" in code for name in set(omegalens.__all__) - types)
    assert all(f"`{name}`" in text_of("library.md") for name in types)


def test_the_command_and_recipe_examples_run(folder):
    (folder / "recipe.json").write_text(*blocks("saved-files.md", "json"))
    for line in [*blocks("commands.md", "sh")[0].splitlines(), "omegalens run recipe.json"]:
        result = CliRunner().invoke(cli.app, line.split()[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.output
    assert "2nd derivative" in result.output


def test_each_equation_names_a_function_that_exists():
    places = re.findall(r"``(\S+\.py)``: ``(\w+)``", lvq.__doc__ + posterior.__doc__)
    assert len(places) > 15
    for path, name in places:
        source = (ROOT / "core" / "omegalens" / path).read_text("utf-8")
        assert re.search(rf"(def|class) {name}\b", source), (path, name)


def test_every_setting_and_limit_is_documented():
    assert text_of("settings.md").endswith(settings_table.table())
    names = [value.name for value in vars(limits).values() if isinstance(value, limits.Limit)]
    assert [name for name in names if name not in text_of("formats.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings_that_exist(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text("utf-8")):
        titles = re.findall(r"^#+ (.+)", (page.parent / (file or page)).read_text("utf-8"), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in titles]
