import pandas as pd
from playwright.sync_api import expect

from omegalens import synthetic
from tests.tables import as_csv


def test_the_slider_opens_at_the_automatic_mark_and_can_return_to_it(app):
    app.open("train").click("More about training")
    box = app.page.get_by_role("spinbutton", name="Exact μ")
    expect(box).to_have_value("")
    rank = app.readout("Effective rank")
    app.press("μ", "Home")
    expect(box).to_have_value("0")
    assert app.readout("Effective rank") != rank
    mark = app.page.locator(".landmark").bounding_box()
    app.page.mouse.click(mark["x"] + mark["width"] / 2, mark["y"] - 9)
    expect(box).to_have_value("")
    assert app.readout("Effective rank") == rank


def test_a_misclassified_sample_is_listed_and_explained_and_so_is_a_new_one(app):
    data = synthetic.clusters(overlap=0.7, samples_per_class=30, noise_features=1)
    app.open("data").upload("mixed.csv", as_csv(data)).go("Train").shows("Misclassified:")
    table = pd.read_csv(app.download("Download out-of-fold predictions"))
    wrong = table[table["class"] != table["predicted"]].sort_values("probability")
    assert len(app.plotted("projection", trace=3)) == len(wrong) > 0
    app.shows(f'It is taken for "{wrong["predicted"].iloc[-1]}"')
    assert sum(app.plotted("decision", field="x")) > 0
    right = table.drop(wrong.index).iloc[0]
    app.select("Explain a sample", f"{right['sample']}: {right['class']}")
    app.shows(f'It is taken for "{right["class"]}"')
    app.click("Prototypes").shows("The leading eigenvectors of Λ")

    predicted = pd.read_csv(app.go("Apply").download("Download predictions"))
    held_out = table["set"] == "held out"
    pd.testing.assert_series_equal(
        predicted["probability"][held_out], table["probability"][held_out]
    )
    app.select("Explain a sample", f"1: {predicted['predicted class'][0]} (row 1)")
    app.shows(f'It is taken for "{predicted["predicted class"][0]}"')


def test_the_slider_of_the_alternatives_moves_through_the_steps(app):
    app.open("train").click("Alternatives").shows("The classes can be told apart in")
    scores = pd.read_csv(
        app.click("The steps and relevances as tables").download("Download alternatives")
    )["score"]
    assert app.readout("Balanced accuracy") == f"{scores[0]:.3f}"
    picture = app.picture(5)
    app.press("Directions removed", "ArrowRight")
    assert app.readout("Balanced accuracy") == f"{scores[1]:.3f}"
    assert app.picture(5) != picture
