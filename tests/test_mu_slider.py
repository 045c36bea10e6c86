import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

import omegalens as ol
from omegalens.analysis.mu_path import path as paths
from omegalens.synthetic import clusters

DATA = clusters(classes=3, samples_per_class=12, dimensions=3, overlap=0.8)
X, Y = DATA.X, np.array(["z", "</script>", "m"])[np.unique(DATA.y, return_inverse=True)[1]]
GAPPY = np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X)


@pytest.fixture(autouse=True)
def few_places(monkeypatch):
    monkeypatch.setattr(paths, "_STRIDES", (16,))


def scene_in(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["scenes"][0]


@pytest.mark.parametrize(
    ("model", "samples"),
    [
        (ol.GMLVQ(mu=0.0123, max_iter=15, slope=2, class_weight={"z": 9, "m": 1}), GAPPY),
        (ol.GMLVQ(diagonal=True, local=True, max_iter=15, random_state=1), X),
        (ol.MatrixLVQ1(0.5, prototypes_per_class={"z": 2, "m": 1, "</script>": 1}, epochs=5), X),
        (
            ol.MatrixLVQ1(local=True, epochs=5, random_state=np.random.RandomState(3)),
            X[:, [0, 1, 1]],
        ),
    ],
)
def test_each_model_is_the_one_shown(model, samples):
    path = ol.mu_path(model, samples, Y)
    scene = scene_in(html.unescape(path._repr_html_()))
    assert not hasattr(model, "classes_")
    assert scene["slider"]["values"] == path.mu.tolist()
    assert path.mu[scene["slider"]["index"]] == path.model(model.mu).mu_
    for place, mu in enumerate(path.mu):
        fitted = path.model(mu)
        assert_allclose(fitted.eigenvalues_, path.eigenvalues[place], atol=1e-9)
        assert scene["readouts"][1]["values"][place] == f"{fitted.score(samples, Y):.1%}"


def test_the_file_has_the_names_as_text_and_says_that_it_holds_the_data(tmp_path):
    frame = pd.DataFrame(X[:, :2], columns=["<b>width", "height"])
    path = ol.mu_path(ol.MatrixLVQ1(epochs=3), frame, Y)
    frame.iloc[:] = 0
    path.to_html(tmp_path / "path.html")
    page = (tmp_path / "path.html").read_text("utf-8")
    plane = scene_in(page)["panels"][0]
    assert plane["x"]["title"].startswith("<b>width")
    assert plane["legend"][0]["label"] == "</script>"
    assert "This file holds data" in page
    assert list(path.model(0).feature_names_in_) == ["<b>width", "height"]
    with pytest.raises(ol.InputError, match="Cannot write"):
        path.to_html(tmp_path / "absent" / "path.html")


def test_bad_input_is_named():
    with pytest.raises(ol.InputError, match="model is a Ridge"):
        ol.mu_path(Ridge(), X, Y)
    with pytest.raises(ol.InputError, match="only one class"):
        ol.mu_path(ol.GMLVQ(), X, np.zeros(len(X)))
    with pytest.raises(ol.InputError, match="mu is -1"):
        ol.mu_path(ol.GMLVQ(mu=-1), X, Y)
