"""Seeded data whose structure is known: Gaussian clusters, and spectra built from bands."""

from itertools import combinations
from string import ascii_uppercase

import numpy as np

from omegalens import memory
from omegalens.arrays import Floats, Ints
from omegalens.checks import check_range, checked_count
from omegalens.dataset import Dataset
from omegalens.errors import InputError

PLANTED_BANDS = ((1210.0, 20.0), (1720.0, 25.0))
"""The bands that the concentration drives, as (centre, standard deviation) in nm."""

INTERFERENT_BANDS = ((1450.0, 40.0), (1940.0, 45.0), (2250.0, 35.0))
"""The bands that vary independently of the concentration, in the same form."""

BATCHES = ("first", "second")

_PLANTED_HEIGHTS = (0.6, 1.0)
_WAVELENGTHS = (1100.0, 2400.0)
_SECOND_SHIFT, _SECOND_GAIN, _SECOND_BASELINE = 4.0, 1.05, 0.08  # nm, a factor, and absorbance
_FEWEST_CHANNELS = 20
_MAX_SEPARATION = 10.0  # Mahalanobis distance between clusters, at overlap 0
_CLASS_NAMES = np.array(list(ascii_uppercase))


def clusters(
    *,
    classes: int = 2,
    clusters_per_class: int = 1,
    samples_per_class: int = 100,
    dimensions: int = 2,
    elongation: float = 4.0,
    rotation: float = 30,
    twist: float = 0,
    overlap: float = 0.2,
    label_noise: float = 0.0,
    noise_features: int = 0,
    batch_shift: float = 0.0,
    batch_agreement: float = 0.9,
    seed: int = 0,
) -> Dataset:
    """Elongated Gaussian clusters, labelled "A", "B" and so on.

    The centres lie on a ring in the first two dimensions, with the classes alternating. The
    first two lie on a line parallel to the first axis. With a fixed seed, changing a shape
    moves the same points instead of drawing new ones.

    Parameters
    ----------
    classes, clusters_per_class, samples_per_class : a class's clusters share its samples evenly.
    dimensions : the number of features that have the clusters' shape.
    elongation : the standard deviation along a cluster's longest axis. The shortest has 1, and
        both lie in the first two dimensions. The others are spaced geometrically between them.
    rotation : degrees between the short axis and the line through the first two centres.
        0 gives cigars side by side, and 90 gives cigars end to end.
    twist : degrees added to the rotation for each further cluster.
    overlap : from 0, where the nearest clusters of different classes are 10 standard deviations
        (Mahalanobis) apart, to 1, where they are 1 apart.
    label_noise : the share of the samples that get another class's label.
    noise_features : further features that are the same for all classes. They spread as widely
        as the longest axis, so that the short axis stays the direction of least spread.
    batch_shift : above 0, the samples come from two batches that lie this far apart along the
        second dimension. The metadata "batch" holds "first" or "second".
    batch_agreement : the share of each class that is in its own batch: the first for A, the second
        for B, and so on in turn. At 0.5 the batch says nothing of the class, and at 1 it says all.
    """
    checked_count(classes, "classes", 2, len(_CLASS_NAMES))
    checked_count(clusters_per_class, "clusters_per_class", 1)
    checked_count(samples_per_class, "samples_per_class", 1)
    checked_count(dimensions, "dimensions", 2)
    check_range(elongation, "elongation", 1, 1e6)
    check_range(rotation, "rotation", -360, 360)
    check_range(twist, "twist", -360, 360)
    check_range(overlap, "overlap", 0, 1)
    check_range(label_noise, "label_noise", 0, 1)
    checked_count(noise_features, "noise_features", 0)
    check_range(batch_shift, "batch_shift", 0, 1e6)
    check_range(batch_agreement, "batch_agreement", 0, 1)
    checked_count(seed, "seed", 0, 2**64)
    if samples_per_class < clusters_per_class:
        raise InputError(
            f"samples_per_class is {samples_per_class}, too few to fill {clusters_per_class} "
            "clusters a class. Ask for more samples or fewer clusters."
        )

    # One stream for each purpose, so that no setting disturbs the draws of another.
    for_points, for_noise, for_labels, for_batches = np.random.default_rng(seed).spawn(4)
    samples = classes * samples_per_class
    memory.require_for_data((samples, dimensions + noise_features), 4, "Generating")
    labels = np.repeat(np.arange(classes), samples_per_class)
    membership = labels + classes * (np.arange(samples) % samples_per_class % clusters_per_class)

    ascending = np.geomspace(1.0, elongation, dimensions)
    deviations = np.concatenate([ascending[[0, -1]], ascending[1:-1]])
    X = for_points.standard_normal((dimensions, samples)).T * deviations
    turns = _rotations(np.radians(rotation + twist * np.arange(classes * clusters_per_class)))
    centres = _centres(turns * deviations[:2], classes, _MAX_SEPARATION ** (1 - overlap))
    X[:, :2] = np.einsum("nij,nj->ni", turns[membership], X[:, :2]) + centres[membership]
    noise = elongation * for_noise.standard_normal((noise_features, samples)).T
    metadata = {}
    if batch_shift:
        rank = np.concatenate([for_batches.permutation(samples_per_class) for _ in range(classes)])
        batches = (labels + (rank >= round(batch_agreement * samples_per_class))) % 2
        X[:, 1] += batch_shift * (batches - 0.5)
        metadata["batch"] = np.array(BATCHES)[batches]

    return Dataset(
        X=np.ascontiguousarray(np.hstack([X, noise])),
        feature_names=(
            *(f"x{k + 1}" for k in range(dimensions)),
            *(f"noise{k + 1}" for k in range(noise_features)),
        ),
        y=_CLASS_NAMES[_mislabel(labels, classes, label_noise, for_labels)],
        metadata=metadata,
        name="Synthetic clusters",
        target_name="class",
    )


def spectra(
    *,
    samples: int = 80,
    channels: int = 200,
    noise: float = 0.01,
    classes: int = 0,
    instrument: int = 1,
    seed: int = 0,
) -> Dataset:
    """Absorbance spectra from 1100 to 2400 nm in which only known bands carry the target.

    The concentration, from 0 to 1, scales `PLANTED_BANDS`. Each of `INTERFERENT_BANDS` has a
    random height of its own, and each spectrum a slightly shifted and tilted baseline.

    Parameters
    ----------
    samples, channels : the shape of X.
    noise : the standard deviation of the noise on each channel. The tallest band reaches 1.
    classes : 0 for the concentration as the target. From 2 up, that many equally frequent
        levels of it, with "A" the lowest.
    instrument : 2 gives the same samples, row for row, as another instrument measures them. Its
        bands lie 4 nm higher, its signal is 5% larger, its baseline is bent, and its noise is
        its own.
    """
    checked_count(samples, "samples", 2)
    checked_count(channels, "channels", _FEWEST_CHANNELS, 100_000)
    check_range(noise, "noise", 0, 1e6)
    checked_count(classes, "classes", 0, len(_CLASS_NAMES))
    checked_count(instrument, "instrument", 1, 2)
    checked_count(seed, "seed", 0, 2**64)
    if classes == 1 or classes > samples:
        raise InputError(
            f"classes is {classes}, with {samples} samples. Give 0 for a numeric target, "
            "or at least 2 classes and no more classes than samples."
        )

    memory.require_for_data((samples, channels), 4, "Generating")
    for_amounts, for_baseline, *for_noise = np.random.default_rng(seed).spawn(4)
    axis = np.linspace(*_WAVELENGTHS, channels)
    amounts = for_amounts.uniform(size=(samples, 1 + len(INTERFERENT_BANDS)))
    concentration = amounts[:, 0].copy()
    shift, tilt = for_baseline.normal(scale=0.02, size=(samples, 2)).T
    at, across = axis - _SECOND_SHIFT * (instrument - 1), np.linspace(-1, 1, channels)
    X = (
        np.outer(concentration, np.array(_PLANTED_HEIGHTS) @ _bands(PLANTED_BANDS, at))
        + amounts[:, 1:] @ _bands(INTERFERENT_BANDS, at)
        + (0.2 + shift)[:, None]
        + np.outer(0.05 + tilt, across)
    )
    if instrument == 2:
        X = _SECOND_GAIN * X + _SECOND_BASELINE * (1 - across**2)
    X += noise * for_noise[instrument - 1].standard_normal((samples, channels))
    ranks = np.argsort(np.argsort(concentration))
    return Dataset(
        X=X,
        feature_names=tuple(f"{wavelength:g}" for wavelength in axis),
        y=_CLASS_NAMES[ranks * classes // samples] if classes else concentration,
        axis=axis,
        name="Synthetic spectra" + (", second instrument" if instrument == 2 else ""),
        target_name="concentration level" if classes else "concentration",
        axis_unit="nm",
        value_unit="absorbance",
    )


def _rotations(angles: Floats) -> Floats:
    """One 2 × 2 rotation for each angle, (K, 2, 2)."""
    cos, sin = np.cos(angles), np.sin(angles)
    return np.moveaxis(np.array([[cos, -sin], [sin, cos]]), -1, 0)


def _centres(shapes: Floats, classes: int, separation: float) -> Floats:
    """(K, 2) a ring whose nearest clusters of different classes are `separation` apart.

    Cluster k has covariance shapes[k] shapes[k]ᵀ, and a distance uses the pair's mean covariance.
    """
    count = len(shapes)
    angles = 2 * np.pi * (np.arange(count) - 0.5) / count
    ring = np.column_stack([np.sin(angles), -np.cos(angles)])
    covariances = shapes @ shapes.transpose(0, 2, 1)
    a, b = np.array([(i, j) for i, j in combinations(range(count), 2) if (j - i) % classes]).T
    gaps = (ring[a] - ring[b])[:, :, None]
    squared = np.sum(gaps * np.linalg.solve((covariances[a] + covariances[b]) / 2, gaps), axis=1)
    return ring * separation / np.sqrt(squared.min())


def _mislabel(labels: Ints, classes: int, share: float, rng: np.random.Generator) -> Ints:
    """`labels` with a share moved to other classes. A larger share moves those and more."""
    rank = rng.permutation(len(labels))
    others = (labels + rng.integers(1, classes, len(labels))) % classes
    return np.where(rank < round(share * len(labels)), others, labels)


def _bands(bands: tuple[tuple[float, float], ...], axis: Floats) -> Floats:
    """Gaussian profiles of height 1, (bands, channels)."""
    return np.array([np.exp(-0.5 * ((axis - centre) / width) ** 2) for centre, width in bands])
