"""What the data cannot determine about a mapping."""

from dataclasses import dataclass

import numpy as np

from omegalens.analysis.mapping.mapped import MappingResult
from omegalens.mapping import LinearMap

_MINIMAL, _NEARLY_MINIMAL = 1e-6, 1e-3
_LOOKALIKES = 3
_ADDED_NORM = 2.0  # the norm of what is added, over that of the mapping


@dataclass(frozen=True, eq=False)
class Lookalikes:
    """Other coefficients, and the most that any of them moves an output of each kind of row."""

    mappings: tuple[LinearMap, ...]
    training_change: float
    held_out_change: float | None


def verdict(mapped: MappingResult) -> str:
    """How much is undetermined, in plain words."""
    free, share = mapped.shrinkage.free_dimensions, mapped.shrinkage.undetermined_share
    features = len(mapped.mapping.omega)
    if free == 0:
        return (
            "The training rows determine every coefficient, though some only barely: γ damps those."
        )
    opening = f"The training rows leave {free:,} of {features:,} directions open"
    if share < _MINIMAL:
        return f"{opening}, and this mapping uses none of them: it is minimal already."
    if share < _NEARLY_MINIMAL:
        return f"{opening}, but they hold under 0.1% of this mapping's ‖ω‖²: it is nearly minimal."
    return f"{opening}, and {share:.1%} of this mapping's ‖ω‖² lies in them, undetermined."


def lookalikes(mapped: MappingResult, draw: int) -> Lookalikes:
    """Mappings that differ from the given one in undetermined directions alone."""
    given, prepared = mapped.mapping, mapped.prepared
    random = np.random.default_rng(draw)
    mappings = []
    for _ in range(_LOOKALIKES):
        free = mapped.shrinkage.undetermined_part(random.normal(size=given.omega.shape))
        size = _ADDED_NORM * np.linalg.norm(given.omega) / np.linalg.norm(free)
        mappings.append(mapped.shrinkage.with_mean_kept(given.omega + size * free))
    changes = np.abs([other.project(prepared.X) - given.project(prepared.X) for other in mappings])
    held_out = float(changes[:, prepared.test].max()) if len(prepared.test) else None
    return Lookalikes(tuple(mappings), float(changes[:, prepared.train].max()), held_out)
