"""The methods paragraph: what was done, from the recipe and the facts of the results."""

from importlib.metadata import version

from omegalens.examples import EXAMPLES
from omegalens.present.steps import STEPS
from omegalens.saving.saved import Saved
from omegalens.wording import counted


def methods_paragraph(saved: Saved) -> str:
    recipe, facts = saved.recipe, saved.all_facts()
    size = counted(len(saved.predictor.feature_names), "feature")
    if "samples" in facts:
        size = f"{counted(facts['samples'][0]['samples'], 'sample')} with {size}"
    sentences = [f"The data set “{saved.data_name}” holds {size}."]
    if source := credit(saved):
        sentences.append(f"Its source is {source}")
    if facts["target"]:
        kind = "class label" if recipe.preparation.target_kind == "classes" else "measurement"
        sentences.append(f"The target was the {kind} “{facts['target']}”.")
    for step in saved.steps:
        sentences += STEPS[step].methods(recipe, facts)
    if transfer := saved.predictor.transfer:
        sentences.append(
            f"The mapping was transferred to another instrument by {transfer.origin}: it was "
            "fitted again to its own outputs, with a penalty on its response to the standards' "
            "differences. The scores are those before the transfer."
        )
    if (correction := saved.predictor.correction) and correction.has_line:
        sentences.append(
            f"Predictions were corrected for slope and bias, to {correction.formula}, from "
            f"{correction.origin}; their interval is then ± {correction.half_width:.3g}. The "
            f"scores{'' if facts.get('coefficients corrected') else ' and coefficients'} are those "
            "before the correction."
        )
    software = f"The analysis used omegalens {version('omegalens')} with seed {recipe.seed}."
    return " ".join([*dict.fromkeys(sentences), software])


def credit(saved: Saved) -> str | None:
    """The source of a bundled example. An upload may share its name, but comes from a file."""
    if saved.origin.files:
        return None
    return next((e.credit for e in EXAMPLES.values() if e.title == saved.data_name), None)
