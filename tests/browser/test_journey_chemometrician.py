import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression

from omegalens import synthetic

DATA = synthetic.spectra(samples=40, channels=80)


@pytest.fixture
def files(tmp_path):
    """One file a spectrum, on a descending axis, and a table of reference values."""
    names = [f"batch-{k:02}" for k in range(len(DATA.X))]
    for name, spectrum in zip(names, DATA.X, strict=True):
        np.savetxt(tmp_path / f"{name}.txt", np.column_stack([DATA.axis, spectrum])[::-1], "%.6f")
    pd.DataFrame({"Sample": names, "Sugar": DATA.y}).to_csv(tmp_path / "lab.csv", index=False)
    return sorted(tmp_path.iterdir())


def test_from_a_folder_and_outside_coefficients_to_exported_bands(app, files):
    app.open("data").upload(files).shows("40 of 40 samples matched")
    app.select("Unit of the axis", "nm").shows("target Sugar")

    pls = PLSRegression(5, scale=False).fit(DATA.X, DATA.y)
    intercept = pls.predict(np.zeros((1, 80))).item()
    rows = [f"{x:.2f},{b}" for x, b in zip(DATA.axis, pls.coef_.ravel(), strict=True)]
    app.go("Regularize").select("Mapping", "Your own coefficients")
    app.upload("pls.csv", "\n".join([f"intercept,{intercept}", *rows]))
    app.page.get_by_role("button", name="Draw other coefficients").click()
    assert np.std(app.settle().plotted("lookalikes")) > np.std(pls.coef_)

    app.press("Strength", "ArrowRight").click("Export")
    predicted = pd.read_csv(app.download("Download predictions"))
    np.testing.assert_allclose(predicted.iloc[:, -2], pls.predict(DATA.X), atol=1e-4)
    b = np.loadtxt(app.download("Download coefficients"), delimiter=",", skiprows=1, usecols=1)
    np.testing.assert_allclose(b[0] + DATA.X[:, ::-1] @ b[1:], predicted.iloc[:, -1], atol=1e-4)

    app.go("Prepare").type("Cut", "1100 to 1150").shows("76 of 80 channels")
    app.go("Rank").shows("use channels that are cut")
    app.select("Mapping", "Pseudoinverse fit").shows("the whole spectrum")
    bands = pd.read_csv(app.download("Download bands")).head(3)
    for centre, _ in synthetic.PLANTED_BANDS:
        assert ((bands["from (nm)"] - 20 < centre) & (centre < bands["to (nm)"] + 20)).any()
    assert bands["frequency"][0] > 0.8
    refit = pd.read_csv(app.click("Refit").download("Download refit"))
    assert refit["Q²"].min() > 0.8
