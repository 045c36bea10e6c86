"""Finding the feature that a name or an axis value stands for."""

from collections.abc import Sequence

import numpy as np

from omegalens.axis import matching_positions
from omegalens.dataset import Dataset
from omegalens.io.tables.cells import is_finite_number


def find_features(keys: Sequence[str], data: Dataset) -> list[int | None]:
    """The index of each key's feature, or None. Axis values may be rounded."""
    by_name = {name: index for index, name in enumerate(data.feature_names)}
    return [by_name[key] if key in by_name else _on_axis(key, data) for key in keys]


def _on_axis(key: str, data: Dataset) -> int | None:
    if data.axis is None or not is_finite_number(key):
        return None
    last_digit = 10.0 ** -len(np.format_float_positional(float(key)).partition(".")[2])
    [place] = matching_positions(np.array([float(key)]), data.axis, 0.51 * last_digit)
    return None if place < 0 else int(place)
