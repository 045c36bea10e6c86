"""Features along the horizontal axis of a live scene."""

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.dataset import Dataset, positions
from omegalens.figures.features import axis_title, line_breaks, shows_names, tick_labels
from omegalens.figures.scenes import scene

_MOST_FEATURES = 15


def legible(data: Dataset, merits: Floats) -> tuple[Dataset, Ints]:
    """The features to draw, and their columns: all, or the best of a table with too many names."""
    if data.looks_like_spectra or shows_names(data):
        return data, np.arange(len(merits))
    best = np.argsort(-merits, kind="stable")[:_MOST_FEATURES]
    return Dataset(data.X[:0, best], tuple(data.feature_names[index] for index in best)), best


def feature_scale(data: Dataset) -> scene.Part:
    """`feature_axis` for a live scene."""
    at = positions(data)
    if data.looks_like_spectra:
        return scene.scale(axis_title(data), scene.fixed(at[[0, -1]]))
    limits = scene.fixed([0.3, len(at) + 0.7])
    if not shows_names(data):
        return scene.scale(axis_title(data), limits)
    return scene.scale(
        "", limits, list(zip(at.tolist(), tick_labels(data), strict=True)), slanted=True
    )


def feature_marks(
    data: Dataset, values: scene.Part, colour: str, slot: int = 0, slots: int = 1
) -> scene.Part:
    """`feature_trace` for a live scene. Bars take one of several `slots` side by side."""
    if data.looks_like_spectra:
        return scene.line(
            scene.fixed(positions(data)), values, colour, width=1.6, breaks=line_breaks(data)
        )
    width = 0.8 / slots
    return scene.bars(
        scene.fixed(positions(data) - 0.4 + width * (slot + 0.5)), values, colour, width
    )
