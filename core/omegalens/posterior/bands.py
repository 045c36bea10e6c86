"""From one score a channel to a short list of bands.

A band is a peak of the smoothed score, as wide as the peak is at half its prominence. Bands are
rows [first, stop) of channel indices, so the direction of the axis plays no part.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks, peak_widths

from omegalens.arrays import Bools, Floats, Ints

_LEAST_PROMINENCE = 0.05  # of the highest peak's


def smoothed(scores: Floats, gaps: Bools, width: float) -> Floats:
    """`scores` (F,) under a Gaussian window with a standard deviation of `width` channels.

    The window stops at the steps marked in `gaps` (F − 1,).
    """
    if width == 0:
        return scores
    stretches = np.split(scores, np.flatnonzero(gaps) + 1)
    return np.concatenate([gaussian_filter1d(stretch, width) for stretch in stretches])


def find_bands(scores: Floats, gaps: Bools, most: int) -> Ints:
    """Up to `most` disjoint bands (k, 2) of `scores` (F,), from the highest peak down.

    Peaks are measured from the median score. No band crosses a step marked in `gaps` (F − 1,).
    """
    # A zero in each gap and at both ends ends any band there, and lets an edge be a peak.
    borders = [0, *(np.flatnonzero(gaps) + 1), len(scores)]
    heights = np.insert(np.maximum(scores - np.median(scores), 0), borders, 0.0)
    channels = np.insert(np.arange(len(scores)), borders, -1)
    rounding = 1e-12 * np.abs(scores).max()
    peaks, _ = find_peaks(heights, prominence=max(_LEAST_PROMINENCE * heights.max(), rounding))
    peaks = peaks[np.argsort(-heights[peaks], kind="stable")]
    _, _, lefts, rights = peak_widths(heights, peaks)

    bands: list[tuple[int, int]] = []
    for left, right in zip(lefts, rights, strict=True):
        first, stop = channels[int(np.ceil(left))], channels[int(right)] + 1
        if all(stop <= other_first or other_stop <= first for other_first, other_stop in bands):
            bands.append((first, stop))
    return np.array(bands[:most], dtype=np.intp).reshape(-1, 2)


def single_features(scores: Floats, most: int) -> Ints:
    """The `most` highest positive scores as bands of one, for features that have no order."""
    best = np.argsort(-scores, kind="stable")[:most]
    best = best[scores[best] > 0]
    return np.column_stack([best, best + 1])


def covered(bands: Ints, channels: int) -> Bools:
    """Which channels lie in one of the bands."""
    at = np.arange(channels)
    return np.any((bands[:, :1] <= at) & (at < bands[:, 1:]), axis=0)


def placed_at_random(bands: Ints, channels: int, random: np.random.Generator) -> Ints:
    """Bands (k, 2) of the same widths that do not overlap, anywhere among the channels."""
    widths = random.permutation(np.diff(bands)[:, 0])
    free = channels - widths.sum()
    before = np.sort(random.choice(free + len(widths), len(widths), replace=False))
    stops = before - np.arange(len(widths)) + widths.cumsum()
    return np.column_stack([stops - widths, stops])


def recurring(bands: Ints, others: Ints) -> Bools:
    """Which `bands` share with one of `others` at least half of the narrower one's channels."""
    shared = np.minimum(bands[:, 1:], others[:, 1]) - np.maximum(bands[:, :1], others[:, 0])
    narrower = np.minimum(np.diff(bands), np.diff(others).T)
    return np.any(2 * shared >= narrower, axis=1)


def runs(used: Bools, gaps: Bools) -> Ints:
    """The bands (k, 2) that the `used` channels form, split at the steps marked in `gaps`."""
    joined = used[:-1] & used[1:] & ~gaps
    first, last = (np.flatnonzero(used & ~np.insert(joined, at, False)) for at in (0, len(joined)))
    return np.column_stack([first, last + 1])
