"""From version 2 to version 3."""

from typing import Any

from omegalens.saving.codec import Stored

_NEW_FIELDS: dict[str, dict[str, Any]] = {
    "correction": {"digest": ""},
    "read options": {"as_given": True},
    "validation": {"order_features": ()},
}


def migrated_settings(settings: dict[str, Any]) -> dict[str, Any]:
    return settings


def migrate_analysis(objects: list[Stored]) -> None:
    for each in objects:
        vars(each).update(_NEW_FIELDS.get(each.kind, {}))
