"""What is shown and said of the bands' stability."""

from collections.abc import Iterator

from omegalens.analysis.rank.best_bands import BANDED
from omegalens.analysis.rank.stability import RESAMPLE_FOLDS, STABILITY
from omegalens.analysis.recipe import Recipe
from omegalens.present import bands
from omegalens.present.bands import stand_in, whole_groups
from omegalens.present.step import Facts, Step, StepTable
from omegalens.wording import counted


def _methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    count, rounds = facts.get("resamples"), recipe.bands.repeats
    # Few groups allow few distinct rounds.
    most = "" if rounds == 1 or count == RESAMPLE_FOLDS * rounds else "up to "
    yield (
        f"The stability of a {facts['listed']} is the share of resamples"
        f"{f' ({count} in all)' if count else ''} that found it again. These were the training "
        f"parts of {most}{counted(rounds, 'round')} of cross-validation within the training rows"
        f"{whole_groups(facts)}; each repeated all steps from preprocessing on."
    )
    yield from stand_in(recipe)


STEP = Step(
    stage=STABILITY,
    tables={
        "bands": StepTable(
            bands.STEP.tables["bands"].caption,
            lambda stability, analysis: analysis[BANDED].table(stability.shares),
            printed=True,
        )
    },
    notes=lambda stability: stability.notes,
    facts=lambda stability, _: {"resamples": stability.resamples},
    methods=_methods,
)
