import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KNeighborsClassifier

from omegalens import InputError
from omegalens.synthetic import INTERFERENT_BANDS, PLANTED_BANDS, clusters, spectra


def principal_axes(points):
    variances, axes = np.linalg.eigh(np.cov(points.T))
    return np.sqrt(variances), axes


def degrees_between(a, b):
    return np.degrees(np.arccos(min(abs(a @ b) / np.linalg.norm(a) / np.linalg.norm(b), 1)))


@pytest.mark.parametrize(
    ("make", "changes"),
    [
        (
            clusters,
            {"classes": 3, "clusters_per_class": 2, "samples_per_class": 9, "dimensions": 3}
            | {"elongation": 2, "rotation": 0, "twist": 9, "overlap": 1, "label_noise": 0.1}
            | {"noise_features": 1, "seed": 1},
        ),
        (spectra, {"samples": 9, "channels": 50, "noise": 0, "classes": 2, "seed": 1}),
    ],
)
def test_data_repeat_and_every_parameter_changes_them(make, changes):
    assert make().fingerprint == make().fingerprint
    for name, value in changes.items():
        assert make(**{name: value}).fingerprint != make().fingerprint, name


def test_clusters_have_the_sizes_and_names_asked_for():
    data = clusters(classes=3, clusters_per_class=2, samples_per_class=7, noise_features=1)
    assert data.X.shape == (21, 3)
    assert data.feature_names == ("x1", "x2", "noise1")
    assert data.y.tolist() == ["A"] * 7 + ["B"] * 7 + ["C"] * 7


def test_axes_are_spaced_geometrically_and_noise_is_as_wide_as_the_longest():
    data = clusters(dimensions=4, elongation=8, noise_features=1, samples_per_class=5000)
    assert_allclose(principal_axes(data.X[data.y == "A"])[0], [1, 2, 4, 8, 8], rtol=0.04)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(("rotation", "twist"), [(0, 0), (30, 45), (90, -20)])
def test_rotation_and_twist_turn_the_short_axis(classes, rotation, twist):
    data = clusters(classes=classes, rotation=rotation, twist=twist, samples_per_class=5000)
    a, b = data.X[data.y == "A"], data.X[data.y == "B"]
    for points, angle in ((a, rotation), (b, rotation + twist)):
        short = principal_axes(points)[1][:, 0]
        assert degrees_between(short, b.mean(0) - a.mean(0)) == pytest.approx(angle, abs=2)


def test_classes_alternate_on_a_ring():
    data = clusters(clusters_per_class=3, elongation=1, overlap=0, samples_per_class=3000)
    centres = np.array([data.X[data.y == name][k::3].mean(0) for k in range(3) for name in "AB"])
    assert_allclose(np.linalg.norm(centres, axis=1), 10, rtol=0.02)
    assert_allclose(np.linalg.norm(centres - np.roll(centres, 1, 0), axis=1), 10, rtol=0.02)


@pytest.mark.parametrize(
    "shape", [{}, {"rotation": 90}, {"twist": 90}, {"classes": 4, "clusters_per_class": 2}]
)
def test_overlap_runs_from_separated_to_mixed(shape):
    def error(overlap):
        train, test = (
            clusters(overlap=overlap, seed=seed, samples_per_class=300, **shape) for seed in (0, 1)
        )
        return 1 - KNeighborsClassifier(1).fit(train.X, train.y).score(test.X, test.y)

    assert error(0) < 0.005
    assert error(0) < error(0.6) < error(1)
    assert error(1) > 0.15


@pytest.mark.parametrize(
    "nudge", [{"elongation": 4.01}, {"rotation": 30.1}, {"twist": 0.1}, {"overlap": 0.201}]
)
def test_a_small_change_of_shape_moves_the_same_points(nudge):
    assert_allclose(clusters(**nudge).X, clusters().X, atol=0.1)


def test_further_features_leave_the_first_two_alone():
    assert_array_equal(clusters(dimensions=5, noise_features=2).X[:, :2], clusters().X)


def test_label_noise_moves_that_share_of_labels_and_no_point():
    clean, some, more = (clusters(classes=3, label_noise=share) for share in (0, 0.1, 0.3))
    assert np.mean(some.y != clean.y) == 0.1
    assert_array_equal(more.y[some.y != clean.y], some.y[some.y != clean.y])
    assert_array_equal(more.X, clean.X)


def test_only_planted_bands_follow_the_concentration():
    data = spectra(samples=1000)
    assert (data.target_name, data.axis_unit) == ("concentration", "nm")
    for bands, correlation in ((PLANTED_BANDS, 1), (INTERFERENT_BANDS, 0)):
        for centre, _ in bands:
            channel = data.X[:, np.argmin(abs(data.axis - centre))]
            assert np.corrcoef(channel, data.y)[0, 1] == pytest.approx(correlation, abs=0.1)
            assert channel.std() > 0.1


def test_noise_has_the_size_asked_for():
    assert np.std(spectra(noise=0.05).X - spectra(noise=0).X) == pytest.approx(0.05, rel=0.03)


def test_classes_are_levels_of_the_concentration():
    levels = spectra(classes=4).y[np.argsort(spectra().y)]
    assert_array_equal(levels, np.repeat(list("ABCD"), 20))


@pytest.mark.parametrize(
    ("make", "bad"),
    [
        (clusters, {"classes": 1}),
        (clusters, {"classes": 27}),
        (clusters, {"classes": 2.5}),
        (clusters, {"samples_per_class": 2, "clusters_per_class": 3}),
        (clusters, {"dimensions": 1}),
        (clusters, {"elongation": 0.5}),
        (clusters, {"rotation": np.nan}),
        (clusters, {"twist": "a"}),
        (clusters, {"overlap": 1.1}),
        (clusters, {"label_noise": -0.1}),
        (clusters, {"noise_features": -1}),
        (clusters, {"seed": -1}),
        (spectra, {"samples": 1}),
        (spectra, {"channels": 3}),
        (spectra, {"noise": np.inf}),
        (spectra, {"classes": 1}),
        (spectra, {"classes": 5, "samples": 4}),
    ],
)
def test_bad_arguments_are_named(make, bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        make(**bad)


@pytest.mark.parametrize("agreement", [0.5, 0.9, 1.0])
def test_a_batch_moves_the_same_points_and_agrees_with_the_classes_as_asked(agreement):
    plain, data = clusters(classes=3), clusters(classes=3, batch_shift=6, batch_agreement=agreement)
    second = data.metadata["batch"] == "second"
    shares = [second[data.y == name].mean() for name in "ABC"]
    assert_allclose(shares, [1 - agreement, agreement, 1 - agreement])
    assert_allclose(data.X - plain.X, np.outer(second - 0.5, [0, 6]))
    assert not plain.metadata


def test_the_second_instrument_measures_the_same_samples():
    first, second = (spectra(channels=1301, noise=0, instrument=k) for k in (1, 2))
    assert_array_equal(first.y, second.y)
    bend = 0.08 * (1 - np.linspace(-1, 1, 1301) ** 2)
    assert_allclose((second.X - bend)[:, 4:] / 1.05, first.X[:, :-4], atol=0.001)
    noises = [(spectra(instrument=k).X - spectra(instrument=k, noise=0).X).ravel() for k in (1, 2)]
    assert abs(np.corrcoef(noises)[0, 1]) < 0.05
