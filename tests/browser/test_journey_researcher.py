import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def workbook(tmp_path):
    """Two samples from each of 36 patients. CRP and IL6 are raised in the 12 cases."""
    random = np.random.default_rng(0)
    ill = np.arange(36) < 12
    patients = random.normal(size=(36, 6)) + 3.5 * np.outer(ill, [1, 1, 0, 0, 0, 0])
    levels = np.exp(patients.repeat(2, axis=0) + 0.2 * random.normal(size=(72, 6)))
    table = pd.DataFrame(levels, columns=["CRP", "IL6", "Na", "K", "Urea", "ALT"]).astype(object)
    table.iloc[[30, 41], 0], table.iloc[[3, 50, 60], 4] = "<LOD", None
    table.insert(0, "Patient", [f"P{k // 2:02}" for k in range(72)])
    table.insert(1, "Diagnosis", np.where(ill, "sepsis", "control").repeat(2))
    table.to_excel(path := tmp_path / "cohort.xlsx", index=False)
    return path


def test_from_a_workbook_to_stable_markers_and_a_methods_paragraph(app, workbook):
    app.open("data").upload(workbook).shows("5 missing values")
    app.select("Group", "Patient").shows("target Diagnosis, grouped by Patient")
    app.go("Prepare").select("Logarithm", "log₁₀ x")
    app.select("Missing values", "Fill with half the minimum").shows("half the training rows")

    app.go("Train").click("Weigh classes equally").go("Validate")
    assert "Near-duplicate" not in app.main.inner_text()
    assert float(app.metric("AUC").split()[0]) > 0.9
    scores = pd.read_csv(app.download("Download scores"))
    assert scores["method"].nunique() == 6
    app.shows("the best baseline")
    markers = pd.read_csv(app.click("Features").download("Download fold relevances"))
    assert set(markers["feature"][:2]) == {"CRP", "IL6"}
    app.shows("2 markers are stable")
    assert markers["FDR"][:2].max() < 0.01
    app.select("Marker", markers["feature"][1]).shows(f"{markers['feature'][1]}, by class")
    assert len(app.plotted("panels", trace=2)) == len(app.plotted("panels"))

    app.click("More about validation").click("Choose μ inside the folds")
    app.click("Permutation test").select("Shuffles", "19").click("Run the permutation test")
    app.shows("p = 0.05")

    report = app.go("Report").download("Download the report").read_text("utf-8")
    assert all(words in report for words in ("Patient", "permutation", "Schneider", "CRP"))
