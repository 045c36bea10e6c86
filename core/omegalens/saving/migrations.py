"""The migrations from each format version to the next, for analyses and for recipes.

A step sees only what is stored, never a class, so it stays true however the classes change.
"""

from typing import Any

from omegalens.errors import InputError
from omegalens.saving import version_1, version_2
from omegalens.saving.codec import VERSION, Stored

# By the version that each migrates from.
_STEPS = {1: version_1, 2: version_2}


def check_version(version: object, name: str) -> None:
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"{name} is from a newer release: it has format version {version}, and this omegalens "
            f"reads up to {VERSION}. Update omegalens."
        )


def migrate_analysis(objects: list[Stored], version: int) -> None:
    for older in range(version, VERSION):
        _STEPS[older].migrate_analysis(objects)


def migrated_settings(settings: dict[str, Any], version: int) -> dict[str, Any]:
    """The settings of a recipe of that version, with that version's defaults written out."""
    for older in range(version, VERSION):
        settings = _STEPS[older].migrated_settings(settings)
    return settings
