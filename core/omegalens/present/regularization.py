"""What is shown and said of a regularized mapping."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from omegalens.analysis.engine import Analysis
from omegalens.analysis.mapping.band_search import SELECTED
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.regularization import REGULARIZED, noun_of
from omegalens.analysis.recipe import Recipe
from omegalens.figures.charts import coefficients as charts
from omegalens.posterior import priors
from omegalens.posterior.selection import SUBSAMPLES
from omegalens.posterior.shrinkage import Regularized
from omegalens.present.exports import coefficient_export
from omegalens.present.step import Chart, Facts, Step, StepTable
from omegalens.wording import counted, measured

_UNCHANGED = 1e-6


_PRIORS_IN_WORDS = {
    priors.PLAIN: "treat every channel alike",
    priors.SMOOTH: "are smooth",
    priors.OFFSET: "ignore a baseline's offset, as after a first derivative",
    priors.SLOPE: "ignore a baseline's slope, as after a second derivative",
    priors.BANDS: "lie in a few bands",
}
_NAMED_WEIGHT = 0.2
_KEPT = (
    "The mapping is left as it is: on training rows left out, it predicts better than any "
    "regularized form of it."
)


def on_priors(result: Regularized) -> str | None:
    """Which priors the data chose, if they were learned."""
    if not result.priors:
        return None
    if priors.UNCHANGED in result.priors:
        return _KEPT
    ranked = sorted(result.priors.items(), key=lambda pair: -pair[1])
    named = [
        f"{_PRIORS_IN_WORDS[name]} ({weight:.0%})"
        for name, weight in ranked
        if weight >= _NAMED_WEIGHT
    ]
    if ranked[0][1] < 1.25 / len(ranked) and len(ranked) > 1:
        return "The data favour no kind of coefficients, so all kinds are averaged about equally."
    return f"The data favour coefficients that {', or '.join(named)}."


def rule(recipe: Recipe, target: str | None) -> str:
    """The criterion of the automatic choices, as the end of a sentence."""
    if target and recipe.regularization.against_target:
        return f"predicted “{target}” on training rows left out"
    return "reproduced the mapping's outputs on training rows left out"


def search_in_words(noun: str) -> str:
    if noun == "band":
        return (
            f"learning a prior variance along the axis by the evidence in {SUBSAMPLES} subsamples "
            "of the training rows, and a ridge fit with the mean prior on the channels kept"
        )
    return "the lasso (Tibshirani 1996)"


def _changes(result: Regularized, analysis: Analysis) -> dict[str, tuple[float, float]]:
    """Each measure before and after."""
    mapped = analysis[MAPPED]
    found = {"squared norm": (mapped.mapping.squared_norm, result.mapping.squared_norm)}
    for before, after in zip(*map(mapped.scores, (mapped.mapping, result.mapping)), strict=True):
        found[f"{before.name}, training"] = before.training, after.training
        if before.held_out is not None and after.held_out is not None:
            found[f"{before.name}, held out"] = before.held_out, after.held_out
    return found


def _table(result: Regularized, analysis: Analysis) -> pd.DataFrame:
    # The other methods have no γ in the units of the data.
    is_svd = analysis.recipe.regularization.method == "svd"
    strength = ("strength", None, result.strength if is_svd else None)
    rows = [(measure, *values) for measure, values in _changes(result, analysis).items()]
    return pd.DataFrame([strength, *rows], columns=["measure", "before", "after"])


def _charts(result: Regularized, analysis: Analysis) -> Iterator[Chart]:
    mapped = analysis[MAPPED]
    given, name = mapped.mapping, mapped.fit.description
    before = charts.coefficients(mapped, given, "Before regularizing")
    if np.sum((result.omega - given.omega) ** 2) <= _UNCHANGED * given.squared_norm:
        yield Chart("coefficients", before, f"{name}. Regularizing leaves it as it is.")
        return
    after = charts.coefficients(mapped, result.mapping, "After regularizing")
    yield Chart("coefficients-before", before, f"{name}.")
    yield Chart("coefficients-after", after, "The vertical scale is this figure's own.")
    caption = "Points on the line are distances that regularizing has left as they were."
    yield Chart("distances", charts.distances(mapped, result.mapping), caption)


def _facts(result: Regularized, analysis: Analysis) -> Facts:
    noun = noun_of(analysis[MAPPED].prepared, analysis.recipe.regularization.method)
    return {
        "strength": result.strength,
        "priors": dict(result.priors),
        "before and after": _changes(result, analysis),
        "kept": (noun, len(result.bands), int(np.diff(result.bands).sum())),
    }


def _methods(recipe: Recipe, facts: Facts) -> list[str]:
    settings, strength = recipe.regularization, facts["strength"]
    chosen = f"best {rule(recipe, facts['target'])}"
    if settings.method in SELECTED:
        noun, count, channels = facts["kept"]
        fewest = f"the fewest that {rule(recipe, facts['target'])} nearly as well as any number"
        size = f"as many as {chosen}" if noun == "band" else fewest
        size = size if settings.keep is None else "a share set by the analyst"
        kept = f"{counted(count, noun)}" + (f" ({channels:,} channels)" if noun == "band" else "")
        return [f"Its outputs were reproduced from {kept}, {size}, by {search_in_words(noun)}."]
    if settings.method == "learned":
        return [_learned_methods(recipe, facts)]
    if settings.method == "lagrange":
        how = "a BFGS search on the Lagrangian, stopped when its objective levelled off"
    else:
        how = f"Tikhonov shrinkage in closed form at γ = {strength:.4g}"
        if settings.strength is None:
            how += f", the value that {chosen}"
        elif strength == 0:
            how += ", which gives the least norm for the same training outputs"
    rows = "centred" if recipe.mapping.center else "uncentred"
    kept = "; the intercept was adjusted to keep the mean output" if rows == "centred" else ""
    return [
        f"It was regularized after fitting (Strickert and Seifert) on the {rows} training "
        f"rows, by {how}{kept}."
    ]


def _learned_methods(recipe: Recipe, facts: Facts) -> str:
    factor, by_hand = facts["strength"], recipe.regularization.factor is not None
    if factor == 0:
        return "It was not regularized." if by_hand else _KEPT.replace(" is left", " was left")
    weights = ", ".join(f"{name} {weight:.0%}" for name, weight in facts["priors"].items())
    scaled = f" The analyst then multiplied each strength by {factor:.3g}." if by_hand else ""
    return (
        "It was regularized after fitting (after Strickert and Seifert): its training outputs were "
        "fitted by ridge regression under each of several priors, at the strength that best "
        f"{rule(recipe, facts['target'])}, and the fits were averaged with weights that fall with "
        f"that error ({weights}).{scaled}"
    )


def _conclusion(result: Regularized, analysis: Analysis) -> str:
    """On the first held-out score, or else on the norm: a training score would flatter."""
    changes = _changes(result, analysis)
    tested = next((measure for measure in changes if measure.endswith(", held out")), None)
    measure = tested or "squared norm"
    before, after = (measured(measure, value) for value in changes[measure])
    score = measure.removesuffix(", held out").replace("Accuracy", "accuracy")
    name = f"held-out {score}" if tested else "mapping's squared norm"
    change = f"leaves the {name} at" if before == after else f"takes the {name} from {before} to"
    return f"Regularizing {change} {after}."


def _headlines(recipe: Recipe, facts: Facts) -> dict[str, str]:
    changes = facts["before and after"]
    is_tested = any(measure.endswith(", held out") for measure in changes)
    return {
        f"{measure}, before → after regularizing": " → ".join(measured(measure, v) for v in pair)
        for measure, pair in changes.items()
        if not (is_tested and measure.endswith(", training")) and np.isfinite(pair).all()
    }


STEP = Step(
    stage=REGULARIZED,
    tables={
        "regularization": StepTable(
            "The mapping before and after regularizing.", _table, printed=True
        ),
        "coefficients": StepTable(
            "The regularized mapping. Each title names the data that it applies to.",
            lambda result, analysis: coefficient_export(analysis[MAPPED], result.mapping).table,
        ),
    },
    charts=_charts,
    notes=lambda result: [on_priors(result)],
    facts=_facts,
    methods=_methods,
    conclusion=_conclusion,
    headlines=_headlines,
)
