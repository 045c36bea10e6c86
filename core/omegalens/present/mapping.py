"""What is said of the mapping under study."""

from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.recipe import Recipe
from omegalens.present.step import Facts, Step


def _methods(recipe: Recipe, facts: Facts) -> list[str]:
    choice, source = recipe.mapping, recipe.source
    words = source.sentence
    if source.is_given:
        space = "untransformed" if choice.file_space == "raw" else "preprocessed"
        words += f", applied to the {space} features"
    elif source.is_regression and recipe.preparation.target_kind == "classes":
        words += " of class indicators"
    if detail := facts.get("mapping"):
        words += f" ({detail})"
    return [f"The linear mapping under study was {words}."]


STEP = Step(
    stage=MAPPED,
    notes=lambda m: (*m.prepared.notes, f"Mapping: {m.fit.description}."),
    facts=lambda mapped, _: {"mapping": mapped.fit.detail},
    methods=_methods,
)
