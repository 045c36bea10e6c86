"""The estimator that a recipe's training settings stand for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.lvq.lvq1.estimator import MatrixLVQ1

if TYPE_CHECKING:
    from omegalens.analysis.recipe import TrainingSettings


def estimator_for(settings: TrainingSettings, seed: int) -> GMLVQ | MatrixLVQ1:
    """An unfitted estimator. It takes the settings that apply to its algorithm."""
    common = {
        "mu": settings.mu,
        "local": settings.local,
        "prototypes_per_class": settings.prototypes_per_class,
        "null_space": settings.null_space,
        "random_state": seed,
    }
    if settings.algorithm == "lvq1":
        lvq1 = MatrixLVQ1(
            update=settings.update, epochs=settings.epochs, balanced=settings.balanced
        )
        return lvq1.set_params(**common)
    rank = None if settings.diagonal else settings.rank
    weights = "balanced" if settings.balanced else None
    estimator = GMLVQ(rank=rank, class_weight=weights, diagonal=settings.diagonal).set_params(
        **common
    )
    return estimator if settings.epochs is None else estimator.set_params(max_iter=settings.epochs)
