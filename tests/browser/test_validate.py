from playwright.sync_api import expect

from omegalens import synthetic
from tests.tables import as_csv


def test_a_long_job_survives_a_touch_a_page_switch_and_a_reload_until_it_is_cancelled(app):
    app.open("data").upload("two.csv", as_csv(synthetic.clusters(overlap=0.6, noise_features=3)))
    app.go("Validate")
    assert float(app.metric("AUC").split()[0]) > 0.9

    page, cancel = app.page, app.page.get_by_role("button", name="Cancel")
    app.click("Permutation test").select("Shuffles", "999")
    page.get_by_role("button", name="Run the permutation test").click()
    expect(cancel).to_be_visible()
    page.get_by_text("Weigh classes equally").click()
    app.shows("Stale")
    page.get_by_text("Weigh classes equally").click()
    for title in ("Theory", "Validate"):
        app.leave_for(title)
        expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    page.reload()
    cancel.click()
    app.shows("The permutation test was cancelled")
    assert "Stale" not in app.main.inner_text()
    assert float(app.metric("AUC").split()[0]) > 0.9


def test_the_positive_class_and_a_finished_test_reach_the_report(app):
    rows = [f"{i % 7 + i % 2},{i % 5},{('case', 'control')[i % 2]}" for i in range(24)]
    app.open("data").upload("cohort.csv", "\n".join(["a,b,diagnosis", *rows]))
    app.go("Validate").shows("ROC of case")
    app.click("More about validation").click("Try smaller panels")
    app.page.get_by_role("button", name="Validate", exact=True).click()
    specificity = app.settle().metric("Specificity")
    app.select("Positive class", "control").click("Permutation test").select("Shuffles", "19")
    app.click("Run the permutation test").go("Report").click("Methods")
    app.shows("“control” as the positive class")
    app.shows("against 19 permutations")

    app.go("Validate")
    assert app.metric("Sensitivity") == specificity
    app.click("Permutation test").click("Remove the test")
    assert "Stale" not in app.main.inner_text()
    app.go("Report").click("Methods").shows("5-fold cross-validation")
    assert "permutations of the labels" not in app.main.inner_text()
