"""The independent units of a data set, found once for all its preparations."""

from weakref import WeakKeyDictionary

from omegalens.analysis.recipe import PreparationSettings
from omegalens.dataset import Dataset
from omegalens.resampling.units import Units, independent_units

_FOUND: WeakKeyDictionary[Dataset, dict[tuple[bool, bool], Units]] = WeakKeyDictionary()


def units_of(data: Dataset, settings: PreparationSettings) -> Units:
    """From the rows as read, so that no preprocessing changes the split."""
    is_measured, search = key = settings.target_kind == "values", settings.find_replicates
    found = _FOUND.setdefault(data, {})
    if key not in found:
        found[key] = independent_units(
            data.X, data.groups, data.y, is_measured=is_measured, find_replicates=search
        )
    return found[key]
