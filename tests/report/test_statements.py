from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from omegalens.examples import load_example
from omegalens.lvq.gmlvq.cost import Cost
from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.lvq.theory import effective_rank
from omegalens.record import load_saved
from omegalens.report.methods import methods_paragraph
from omegalens.report.page import report_html
from omegalens.report.sections import headlines, sections
from tests.report.saved import saved_after

RELEASED = Path(__file__).parents[1] / "saving" / "version-1"
IRIS = load_example("iris")


def test_each_sample_counts_once_and_the_files_apart():
    X, y = IRIS.X.copy(), IRIS.y.copy()
    y[:3], X[2:7, 0] = "", np.nan
    data = replace(IRIS, X=X, y=y)
    settings = {"preparation__gaps": "drop", "preparation__excluded": (0, 6, 7, 160, 161)}
    saved = saved_after(data, "prepare", held_out=IRIS, **settings)
    for paragraph in map(methods_paragraph, (saved, saved.without_data())):
        assert (
            "142 samples were used, after 3 samples were left out for lack of a target, 4 samples "
            "were left out for missing values and 1 sample was excluded by the analyst. The "
            "held-out file holds 150 samples; 148 samples were used, after 2 samples were excluded"
        ) in paragraph


def test_a_released_file_gives_only_the_counts_that_it_knows():
    assert "were used" not in methods_paragraph(load_saved(RELEASED / "without-data.omegalens"))
    assert "36 samples were used" in methods_paragraph(load_saved(RELEASED / "held-out.omegalens"))


def test_the_refit_names_the_rows_that_it_used():
    saved = saved_after(IRIS, "refit", held_out=IRIS, bands__most=1)
    assert "first file's samples alone" in methods_paragraph(saved.without_data())
    released = replace(saved.results["refit"], folds=np.zeros(300, dtype=int))
    saved = replace(saved, results={**saved.results, "refit": released})
    assert "the held-out ones included" in methods_paragraph(saved.without_data())


def test_the_stated_cost_is_the_one_minimised():
    paragraph = methods_paragraph(saved_after(IRIS, "train"))
    assert "mean Φ((d⁺ − d⁻)/(d⁺ + d⁻)) − μ ln det Λ" in paragraph
    assert "Φ(z) = 1/(1 + exp(−5z))" in paragraph
    rng, codes = np.random.default_rng(0), np.arange(6) % 2
    Z, prototypes, root = (rng.normal(size=(n, 3)) for n in (6, 2, 3))
    matrix = root @ root.T / np.sum(root**2)
    d = np.einsum("nki,ij,nkj->nk", Z[:, None] - prototypes, matrix, Z[:, None] - prototypes)
    z = (d[range(6), codes] - d[range(6), 1 - codes]) / d.sum(axis=1)
    stated = np.mean(1 / (1 + np.exp(-5 * z))) - 0.1 * np.log(np.linalg.det(matrix))
    cost = Cost(Z, codes, np.full(6, 1 / 6), np.arange(2), GMLVQ().slope, False)
    assert cost(prototypes, root[None], 0.1)[0] == pytest.approx(stated - 0.1 * 3 * np.log(3))
    lvq1 = saved_after(IRIS, "train", training__algorithm="lvq1", training__epochs=1)
    assert "mean ψ(x − w)ᵀΛ(x − w) − μ ln det Λ" in methods_paragraph(lvq1)


def test_the_positive_class_is_in_the_headlines_the_methods_and_the_first_roc(odd):
    validation = odd.results["validate"].validation
    name = validation.classes[1]
    saved = replace(odd, recipe=odd.recipe.changed("validation.positive_class", name))
    sensitivity = validation.methods[0].sensitivity[:, 1].mean()
    shown = dict(headlines(saved.without_data()))
    assert shown[f"sensitivity for “{name}”"].startswith(f"{sensitivity:.3f}")
    assert f"“{name}” as the positive class" in methods_paragraph(saved)
    figures = [figure.name for section in sections(saved) for figure in section.charts]
    assert next(figure for figure in figures if figure.startswith("roc")) == "roc-2"


def test_a_local_models_effective_rank_is_called_a_mean(odd):
    mean = effective_rank(odd.results["train"].model.eigenvalues).mean()
    assert dict(headlines(odd))["effective rank"] == f"{mean:.2f} (mean)"


def test_the_baselines_are_whole_and_options_have_plain_labels(odd):
    page = report_html(odd)
    table = page.partition(": class scores. ")[2].partition("</table>")[0]
    assert table.count("<tr>") == 1 + len(odd.tables["class scores"].frame()) > 16
    settings = page.partition(": settings. ")[2].partition("<table>")[2].partition("</table>")[0]
    assert "Prototypes a class: 1" in settings
    assert not any(raw in settings for raw in ("_", "null", "True", "gmlvq"))
    assert "Separator: comma." in page
