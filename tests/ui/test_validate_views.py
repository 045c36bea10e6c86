import pytest
from streamlit.testing.v1 import AppTest

from ui.session.results import time_left


def views(gain):
    from dataclasses import replace

    import numpy as np

    import omegalens as ol
    from ui.validate import classifier

    X, y = np.random.default_rng(0).normal(size=(8, 2)), np.arange(8) % 2
    found = ol.validate(ol.GMLVQ(max_iter=2), X, y, folds=2, repeats=1, panel_sizes=None)
    scores = np.full_like(found.mu.scores, 0.5)
    scores[:, 0] += gain
    classifier.first_repeat(found.methods)
    classifier._train_button(replace(found, mu=replace(found.mu, scores=scores)))


@pytest.mark.parametrize(("gain", "offers"), [(0.0, []), (0.2, ["Train with μ = 0"])])
def test_first_scores_are_shown_and_only_a_better_mu_is_offered(gain, offers):
    page = AppTest.from_function(views, args=(gain,), default_timeout=120).run()
    assert not page.exception
    assert [page.metric[k].label for k in (0, -1)] == ["LVQ", "Logistic regression"]
    assert [button.label for button in page.button] == offers


def test_the_time_left_is_rounded():
    words = [time_left(seconds).strip() for seconds in (None, 1, 23, 200)]
    assert words == ["", "about 5 seconds left", "about 25 seconds left", "about 3 minutes left"]
