import base64
import csv
import io
import json
from collections import defaultdict
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from omegalens.examples import load_example
from omegalens.figures.charts.metric import spectrum
from omegalens.io.csv_export import csv_bytes
from omegalens.report.page import report_html
from tests.report.odd_names import FEATURES, FILE, GROUP, TARGET
from tests.report.saved import saved_after


class Report(HTMLParser):
    def __init__(self, saved):
        super().__init__()
        self.tags, self.figures, self.text, self.inside = defaultdict(list), [], "", None
        self.views = []
        self.feed(report_html(saved))
        self.downloads = {
            link["download"]: base64.b64decode(link["href"].partition(",")[2])
            for link in self.tags["a"]
        }

    def handle_starttag(self, tag, attrs):
        self.tags[tag].append(dict(attrs))
        self.inside = dict(attrs).get("type", tag)

    def handle_data(self, data):
        if self.inside == "application/json":
            content = json.loads(data)
            self.views += content.get("scenes", [])
            self.figures += [] if "scenes" in content else [content]
        elif self.inside not in ("script", "style"):
            self.text += data


@pytest.fixture(scope="module")
def report(odd):
    return Report(odd)


def test_every_table_downloads_whole_and_a_cut_is_said(odd, report):
    for name, table in odd.tables.items():
        content = report.downloads[f"omegalens-{name.replace(' ', '-')}.csv"]
        assert content == csv_bytes(table.frame())
    assert f"The first 15 of {len(odd.tables['roc'].frame()):,} rows are shown" in report.text


def test_names_stay_text(odd, report):
    for name in (FILE, TARGET, GROUP, *odd.data.feature_names):
        assert name in report.text
    assert "img" not in report.tags
    assert all(link["href"].startswith("data:") for link in report.tags["a"])
    assert len(report.tags["script"]) == len(report.figures) + len(report.views) + 3
    saving = [button for button in report.tags["button"] if button.get("class") == "download"]
    assert len(saving) == len(report.figures) > 20
    drawn = json.dumps(report.figures)
    assert "&lt;a href" in drawn
    assert not any(markup in drawn for markup in ("<a ", "<img", "$x$", ' %{x}"'))


def test_the_sliders_open_on_the_reports_own_results(odd, report):
    training, alternatives, strength = report.views
    assert alternatives["slider"]["values"] == odd.results["alternatives"].removed[:-1].tolist()
    place, accuracy = training["slider"]["index"], odd.results["train"].accuracy.training
    assert training["slider"]["values"][place] == 0.02
    assert training["replays"][0]["place"] == place
    assert training["readouts"][1]["values"][place] == f"{accuracy:.1%}"
    assert strength["slider"]["name"] == "γ"
    assert "differs from the saved result" not in report.text
    assert "This file holds data" in report.text


def test_the_report_opens_on_a_picture_and_says_if_a_slider_shows_another_model():
    saved = saved_after(load_example("iris"), "train", training__epochs=3)
    page = report_html(replace(saved, recipe=saved.recipe.changed("training.epochs", 1)))
    assert page.index('class="live-view"') < page.index("<h2>Methods")
    assert "differs from the saved result" in page


def test_formulas_are_disarmed_and_negative_numbers_stay_numbers(report):
    text = report.downloads["omegalens-coefficients.csv"].decode("utf-8-sig")
    cells = [c for row in csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC) for c in row]
    assert f"'{FEATURES[3]}" in cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells if isinstance(cell, str))
    assert any(cell < 0 for cell in cells if isinstance(cell, float))


def test_without_the_data_there_are_tables_only(odd, report):
    bare = Report(odd.without_data())
    assert "script" not in bare.tags
    assert "saved without its data" in bare.text
    assert "This file holds data" not in bare.text
    assert len(bare.tags["table"]) == len(report.tags["table"]) == len(odd.tables) + 1


def test_what_was_assumed_or_left_out_is_listed():
    saved = saved_after(load_example("penguins"), "train", preparation__gaps="drop")
    text, notes = Report(saved).text, (*saved.data.notes, *saved.results["prepare"].notes)
    assert "Rows left out for their missing values: 2." in notes
    assert all(note in text for note in notes)
    assert "Kristen Gorman" in text
    assert "Validation" not in text


def test_the_spectrum_shows_the_chosen_metric_and_its_theory(odd):
    bars, theory = spectrum(odd.results["train"], 2)["data"]
    table = odd.tables["eigenvalues"].frame().tail(6)
    assert list(bars["y"]) == list(table["eigenvalue"])
    assert list(theory["y"]) == list(table["theory"])
