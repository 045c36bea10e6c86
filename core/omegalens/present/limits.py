"""What is said of a model's limits."""

from collections.abc import Iterator

from omegalens.analysis.apply.limits import LIMITS
from omegalens.analysis.recipe import Recipe
from omegalens.present.step import Facts, Step
from omegalens.wording import counted


def _methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    yield (
        "A new sample counts as outside the model if its distance within (T²) or off (Q) a PCA of "
        f"the training rows with {counted(facts['limit components'], 'component')} exceeds a "
        "limit set by cross-validation."
    )


STEP = Step(
    stage=LIMITS,
    facts=lambda limits, _: {"limit components": len(limits.domain.variances)},
    methods=_methods,
)
