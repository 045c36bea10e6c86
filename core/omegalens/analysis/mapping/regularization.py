"""Posterior regularization of the mapping under study."""

from dataclasses import dataclass

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.mapped import MAPPED, Mapped
from omegalens.arrays import Floats
from omegalens.mapping import LinearMap
from omegalens.posterior.lagrange import Search
from omegalens.progress import Progress
from omegalens.validation.quality import Score

_UNCHANGED = 1e-6


@dataclass(frozen=True, eq=False)
class Regularizing:
    mapped: Mapped
    mapping: LinearMap
    strength: float | None
    """γ, or None after a Lagrange search, which finds its own for each output."""
    searches: tuple[Search, ...]
    before: list[Score]
    after: list[Score]

    @property
    def unchanged(self) -> bool:
        change = self.mapping.omega - self.mapped.mapping.omega
        return float((change**2).sum()) <= _UNCHANGED * self.mapped.mapping.squared_norm


def at_strength(mapped: Mapped, strength: float) -> LinearMap:
    """The mapping at γ = `strength`, from the stored SVD."""
    return with_mean_kept(mapped, mapped.shrinkage.omega_at(strength))


def with_mean_kept(mapped: Mapped, omega: Floats) -> LinearMap:
    """The old offset would shift every prediction, unless the fit was uncentred as in S."""
    removed = mapped.mapping.omega - omega
    shift = mapped.prepared.X_train.mean(axis=0) @ removed if mapped.center else 0.0
    return LinearMap(omega, mapped.mapping.offset + shift)


def _run(analysis: Analysis, progress: Progress) -> Regularizing:
    mapped, settings = analysis[MAPPED], analysis.recipe.regularization
    strength, searches = settings.strength, list[Search]()
    if settings.method == "lagrange":
        omega, searches = mapped.shrinkage.search(len(mapped.mapping.omega), progress)
        mapping, strength = with_mean_kept(mapped, omega), None
    else:
        strength = mapped.shrinkage.automatic_strength() if strength is None else strength
        mapping = at_strength(mapped, strength)
    before, after = mapped.scores(mapped.mapping), mapped.scores(mapping)
    return Regularizing(mapped, mapping, strength, tuple(searches), before, after)


REGULARIZED = Stage(
    "regularization",
    _run,
    settings=lambda a: a.recipe.regularization,
    needs=lambda recipe: (MAPPED,),
    effort=0.3,
)
