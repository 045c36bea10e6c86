"""Each lesson's answer holds for the models that the playground trains, whatever the seed."""

import numpy as np
import pytest

from omegalens.analysis.mu_path.path import replay
from omegalens.figures.scenes.scene import nearest_place
from omegalens.lessons.clusters import path_for
from omegalens.lessons.table import DEFAULTS, ON_CLUSTERS, for_lesson
from omegalens.lessons.views import scene_for
from omegalens.lvq.theory import effective_rank
from tests.lessons.scenes import numbers, readout

every_seed = pytest.mark.parametrize("seed", range(5))


def shown(key, seed, **changes):
    """A lesson's path, its frames, and the place of the frame that it opens on."""
    settings = for_lesson(key) | {"seed": seed} | changes
    path = path_for(settings)
    return path, path.frames, nearest_place(settings["mu"], path.frames.mu)


def ellipse(frames, place, prototype=0):
    """A metric in the plane: its leading direction in degrees, and its long over its short axis."""
    aa, ab, bb = frames.forms[place, prototype, :3]
    (small, large), vectors = np.linalg.eigh([[aa, ab / 2], [ab / 2, bb]])
    angle = np.degrees(np.arctan2(vectors[1, 1], vectors[0, 1]))
    return angle, np.sqrt(large / max(small, 1e-12))


def degrees_apart(first, second):
    return abs((first - second + 90) % 180 - 90)


def test_the_lessons_come_in_teaching_order():
    order = "collapse spreading mahalanobis local mixed rank-one wide batch"
    assert " ".join(ON_CLUSTERS) == order


@every_seed
def test_collapse_picks_the_short_axis_and_not_the_line_between_the_classes(seed):
    _, frames, at = shown("collapse", seed)
    leading, _ = ellipse(frames, at)
    across, up = frames.prototypes[at, 1] - frames.prototypes[at, 0]
    assert effective_rank(frames.eigenvalues[at, 0]) < 1.01
    assert degrees_apart(leading, for_lesson("collapse")["rotation"]) < 5
    assert degrees_apart(leading, np.degrees(np.arctan2(up, across))) > 40
    assert frames.training_accuracy[at] > 0.97
    assert "collapsed on a direction that has little variance, and" in frames.sentences[at]
    plane = scene_for(for_lesson("collapse") | {"seed": seed})["panels"][0]
    arrows = {m["label"]: numbers(m["ends"]) for m in plane["marks"] if m["kind"] == "arrow"}
    turns = {name: np.degrees(np.arctan2(d - b, c - a)) for name, (a, b, c, d) in arrows.items()}
    assert degrees_apart(leading, turns["b"]) < 3 < 40 < degrees_apart(leading, turns["a"])


@every_seed
def test_most_of_the_replay_is_spent_while_lambda_collapses(seed):
    largest = replay(shown("collapse", seed)[0], 0.0).eigenvalues[:, 0, 0]
    assert largest[0] == 0.5
    assert np.mean(largest < 0.99) > 0.5


@pytest.mark.parametrize("key", ON_CLUSTERS)
def test_the_far_right_is_euclidean_and_a_sentence_quotes_its_readout(key):
    for seed in range(5):
        spectrum = shown(key, seed)[1].eigenvalues[-1, 0]
        assert spectrum[-1] > 0.85 * spectrum[0]
    scene = scene_for(for_lesson(key) | {"metric": "local"}, replayed=True)
    for sentence, value in zip(
        scene["sentences"], readout(scene, "Training accuracy"), strict=True
    ):
        assert "classified correctly" not in sentence or f"{value} of the training" in sentence


@pytest.mark.parametrize(("choice", "words"), [("rank-one", "rank one"), ("regularized",) * 2])
def test_after_postprocessing_no_figure_calls_the_model_trained(choice, words):
    for key in ("rank-one", "wide"):
        for panel in scene_for(for_lesson(key) | {"afterwards": choice})["panels"]:
            labels = [panel["title"], *(entry["label"] for entry in panel["legend"])]
            assert any(words in label for label in labels)
            assert all("trained" not in label or "theory" in label for label in labels)


@every_seed
def test_mu_spreads_the_spectrum_up_to_the_euclidean_metric_and_costs_accuracy(seed):
    _, frames, at = shown("spreading", seed)
    ranks = np.array([effective_rank(spectrum[0]) for spectrum in frames.eigenvalues])
    assert ranks[at] < 1.02
    assert np.diff(ranks).min() > -0.01
    assert frames.eigenvalues[-1, 0] == pytest.approx([0.25] * 4, abs=0.025)
    assert ellipse(frames, -1)[1] < 1.1
    assert frames.training_accuracy[-1] < frames.training_accuracy[at] - 0.08
    assert "has collapsed" in frames.sentences[at]
    assert "Euclidean" in frames.sentences[-1]


def test_the_mahalanobis_lesson_opens_on_its_point():
    path, frames, at = shown("mahalanobis", for_lesson("mahalanobis")["seed"])
    assert frames.mu[at] == path.mahalanobis[0]


@every_seed
def test_at_the_mahalanobis_point_the_ellipse_has_the_shape_of_the_clusters(seed):
    path, frames, at = shown("mahalanobis", seed)
    point = nearest_place(path.mahalanobis[0], frames.mu)
    X, codes = path.prepared.X_train, path.target.codes[path.prepared.train]
    within = np.vstack([X[codes == code] - X[codes == code].mean(axis=0) for code in (0, 1)])
    inverse = np.linalg.inv(np.cov(within.T))
    expected = np.array([inverse[0, 0], 2 * inverse[0, 1], inverse[1, 1]]) / np.trace(inverse)
    assert abs(at - point) <= 1
    assert frames.training_accuracy[point] == 1
    assert frames.forms[point, 0, :3] == pytest.approx(expected, abs=0.01)
    assert ellipse(frames, point - 3)[1] > ellipse(frames, point)[1] > ellipse(frames, point + 3)[1]
    assert "Mahalanobis" in frames.sentences[point]


@every_seed
def test_local_metrics_turn_to_their_clusters_and_beat_the_global_one(seed):
    _, one, at_one = shown("local", seed)
    _, each, at_each = shown("local", seed, metric="local")
    settings = for_lesson("local")
    for k in range(3):
        short_axis = settings["rotation"] + k * settings["twist"]
        assert degrees_apart(ellipse(each, at_each, k)[0], short_axis) < 5
    assert each.training_accuracy[at_each] > one.training_accuracy[at_one] + 0.1
    assert each.held_out_accuracy[at_each] > one.held_out_accuracy[at_one] + 0.05
    assert one.sentences[at_one].startswith("Λ has not collapsed")
    assert each.sentences[0].startswith("Each Λ has collapsed")
    assert "separates the classes:" in each.sentences[0]
    assert each.training_accuracy[-1] == pytest.approx(one.training_accuracy[-1], abs=0.03)


@every_seed
def test_mixed_clusters_give_c_a_negative_eigenvalue_until_each_has_a_prototype(seed):
    path, frames, at = shown("mixed", seed)
    assert frames.lowest_c.max() < -5
    assert effective_rank(frames.eigenvalues[at, 0]) < 1.01
    assert np.isnan(path.mahalanobis).all()
    assert "set by the misclassified samples" in frames.sentences[at]
    _, cured, at = shown("mixed", seed, prototypes=2)
    assert cured.lowest_c.min() > 0


@every_seed
def test_the_rank_one_cut_loses_what_the_small_eigenvalue_told_apart(seed):
    _, whole, at = shown("rank-one", seed)
    _, cut, _ = shown("rank-one", seed, afterwards="rank-one")
    assert whole.eigenvalues[at, 0, 0] > 0.8
    assert whole.held_out_accuracy[at] > 0.95
    assert cut.training_accuracy[at] < 0.8
    assert cut.held_out_accuracy[at] < 0.8
    assert "has not collapsed" in whole.sentences[at]
    assert all("one direction is too few" in sentence for sentence in cut.sentences)
    alone, both = cut.training_accuracy[0], whole.training_accuracy[0]
    assert whole.sentences[0].startswith("Λ has nearly collapsed")
    assert f"{alone:.1%} on it alone, {both:.1%} with all of Λ" in whole.sentences[0]


@pytest.mark.parametrize(("key", "choice"), [("rank-one", "rank-one"), ("wide", "regularized")])
def test_a_replay_concludes_only_at_its_end(key, choice):
    path, frames, at = shown(key, 0, afterwards=choice)
    snapshots = replay(path, frames.mu[at])
    *during, last = snapshots.sentences
    assert last == frames.sentences[at]
    for sentence, accuracy in zip(during, snapshots.training_accuracy, strict=False):
        assert sentence.startswith(("Before training, with Λ", "In training, with Λ"))
        assert sentence.endswith(
            f"{accuracy:.1%} of the training samples are classified correctly."
        )


@pytest.mark.parametrize("key", [None, *ON_CLUSTERS])
def test_lambda_is_said_to_have_collapsed_only_where_the_ellipses_are_open(key):
    path = path_for(for_lesson(key) if key else DEFAULTS)
    for place, sentence in enumerate(path.frames.sentences):
        if "has collapsed" in sentence:
            assert ellipse(path.frames, place)[1] > 30
        if path.frames.mu[place] in path.mahalanobis:
            assert sentence.startswith("Λ has not collapsed")
    assert key or "has collapsed" in path.frames.sentences[0]


@every_seed
def test_on_wide_data_lambda_drifts_off_and_regularization_brings_it_back(seed):
    _, drifted, at = shown("wide", seed)
    _, back, _ = shown("wide", seed, afterwards="regularized")
    assert drifted.on_data[at] < 0.1
    assert back.on_data[at] == pytest.approx(1)
    assert back.training_accuracy[at] == drifted.training_accuracy[at]
    lead = drifted.relevances[:, 0, 0] / drifted.relevances[:, 0, 1:].max(axis=1)
    assert lead.max() < 1.1
    assert lead[at] < 0.8 or seed != for_lesson("wide")["seed"]
    assert not back.relevances[:, 0].argmax(axis=1).any()
    assert back.relevances[at, 0, 0] > 3 * back.relevances[at, 0, 1:].max()
    scene = scene_for(for_lesson("wide") | {"seed": seed, "afterwards": "regularized"})
    features = scene["panels"][2]
    assert features["x"]["ticks"][numbers(features["marks"][0]["y"])[at].argmax()][1] == "x1"
    assert "directions with no data" in drifted.sentences[at]
    assert "back to the data" in back.sentences[at]


@every_seed
def test_lambda_locks_onto_the_batch_and_lets_go(seed):
    _, locked, at = shown("batch", seed)
    _, freed, _ = shown("batch", seed, batch="removed")
    assert degrees_apart(ellipse(locked, at)[0], 90) < 15
    assert degrees_apart(ellipse(freed, 0)[0], 0) < 10
    assert locked.training_accuracy[at] == pytest.approx(0.9, abs=0.01)
    assert locked.held_out_accuracy.max() < 0.3
    assert 0.7 < freed.training_accuracy[0] < locked.training_accuracy[at] - 0.02
    assert freed.held_out_accuracy[0] == pytest.approx(freed.training_accuracy[0], abs=0.08)
    scene = scene_for(for_lesson("batch") | {"seed": seed})
    assert readout(scene, "Batches swapped")[at] == f"{locked.held_out_accuracy[at]:.1%}"


def test_the_regions_hold_for_the_samples_as_measured():
    path, frames, _ = shown("batch", 0, batch="removed")
    a, b = path.prepared.X_train.T
    distances = frames.forms[0] @ [a * a, a * b, b * b, a, b, np.ones_like(a)]
    right = path.trainer.labels[distances.argmin(axis=0)] == path.target.codes[path.prepared.train]
    assert right.mean() == frames.training_accuracy[0]


def test_a_batch_that_coincides_with_the_classes_is_not_said_to_be_removed():
    changes = {"batch": "removed", "batch_agreement": 1.0, "samples_per_class": 8}
    assert "cannot be found" in scene_for(for_lesson("batch") | changes)["panels"][0]["note"]
