import pandas as pd

from omegalens import synthetic
from tests.tables import as_csv


def test_a_saved_analysis_opens_in_another_browser_and_predicts_the_same(visitor):
    first, second = visitor(), visitor()
    new = as_csv(synthetic.spectra(samples=20, channels=40, seed=5))
    first.open("data").upload("nir.csv", as_csv(synthetic.spectra(samples=30, channels=40)))
    first.go("Regularize").press("Strength", "End")
    norms = first.readout("‖ω‖²")
    first.go("Apply").upload("new.csv", new, label="new samples")
    expected = pd.read_csv(first.download("Download predictions"))
    content = first.go("Report").download("Save the analysis").read_bytes()

    second.open("apply").upload("cut.omegalens", content[:900], label="Open a saved")
    second.shows("damaged")
    second.upload("nir.omegalens", content, label="Open a saved")
    second.upload("new.csv", new, label="new samples")
    pd.testing.assert_frame_equal(pd.read_csv(second.download("Download predictions")), expected)
    assert len(expected) == 20
    assert second.go("Regularize").readout("‖ω‖²") == norms


def test_one_row_with_an_empty_cell_is_predicted_under_its_name_and_cleared(visitor):
    rows = "".join(f"{i % 2 + i / 50},{i % 5}.5,t{i},{'ab'[i % 2]}\n" for i in range(30))
    user = visitor()
    user.open("data").upload("t.csv", "size,mass,tube,class\n" + rows)
    user.set_role(1, "name")
    user.go("Apply").upload("new.csv", "size,mass,tube\n1.2,,x7\n", label="new samples")
    found = pd.read_csv(user.download("Download predictions"))
    assert found[["sample", "predicted class", "missing values"]].values.tolist() == [
        ["x7", "b", 1]
    ]
    user.click("Clear the samples")
    user.shows("its own samples")
