"""The methods paragraph's sentences on the classifier, its training and its validation."""

from omegalens.analysis.recipe import Recipe, TrainingSettings
from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.lvq.gmlvq.solver import AUTOMATIC_STRENGTH
from omegalens.lvq.lvq1.schedule import AUTOMATIC_SHARE
from omegalens.present.preparation import validated_samples
from omegalens.present.step import Facts
from omegalens.validation.markers import EUCLIDEAN_WEIGHT
from omegalens.validation.positive import positive_index
from omegalens.wording import counted

_UPDATES = {"lambda": "Λ", "omega": "its root Ω", "symmetric": "its symmetric root Ω"}


def _classifier(recipe: Recipe) -> list[str]:
    settings, sentences = recipe.training, []
    if recipe.preparation.target_kind == "values":
        sentences.append("For classification, the target was cut at its tertiles into levels.")
    is_gmlvq = settings.algorithm == "gmlvq"
    matrix = "relevance matrix Λ"
    if is_gmlvq and settings.diagonal:
        matrix = f"diagonal {matrix} (Hammer and Villmann 2002)"
    elif is_gmlvq and settings.rank:
        matrix += f" of rank at most {settings.rank} (Bunte et al. 2008)"
    matrix = f"a {matrix} for each prototype" if settings.local else f"one global {matrix}"
    if is_gmlvq:
        name = "generalized matrix LVQ (GMLVQ; Sato and Yamada 1996; Schneider et al. 2009)"
        how = "Its cost was minimised by L-BFGS"
        how += f" in at most {counted(settings.epochs, 'iteration')}" if settings.epochs else ""
    else:
        name = "matrix LVQ1 (Kohonen 1997; Biehl et al. 2009)"
        how = f"It was trained sample by sample, with updates of {_UPDATES[settings.update]}"
        how += f", for {counted(settings.epochs, 'epoch')}" if settings.epochs else ""
    prototypes = counted(settings.prototypes_per_class, "prototype")
    weights = ", with all classes weighted equally" if settings.balanced else ""
    sentences += [f"The classifier was {name}, with {prototypes} per class and {matrix}."]
    sentences += [f"{how}{weights}.", _gmlvq_cost(settings) if is_gmlvq else _lvq1_cost(settings)]
    if is_gmlvq and settings.local:
        sentences.append(
            "If there were fewer samples for each local matrix than dimensions, all started from "
            "one that was trained globally."
        )
    if settings.null_space == "keep":
        sentences.append("Λ could keep weight in directions in which the data do not vary.")
    return sentences


def _gmlvq_cost(settings: TrainingSettings) -> str:
    penalty = "μ Σ ln det Λ" if settings.local else "μ ln det Λ"
    mean = "weighted mean" if settings.balanced else "mean"
    limited = settings.rank and not settings.diagonal
    return (
        f"The cost function was E = mean Φ((d⁺ − d⁻)/(d⁺ + d⁻)) − {penalty}, where d⁺ and d⁻ are "
        "the squared distances (x − w)ᵀΛ(x − w) to the nearest prototype of the right and of a "
        f"wrong class, Φ(z) = 1/(1 + exp(−{GMLVQ().slope:g}z)), and Λ has trace 1"
        f"{'; the determinant is that of its nonzero eigenvalues' if limited else ''}. "
        f"So μ has no unit, and weighs against the {mean} over the samples, not their sum, with no "
        f"factor ½{'; Σ adds up the local matrices' if settings.local else ''}."
    )


def _lvq1_cost(settings: TrainingSettings) -> str:
    whose = "each Λ" if settings.local else "Λ"
    rows = "the samples that its prototype wins" if settings.local else "the samples"
    return (
        f"LVQ1 has no overall cost function, but for fixed winners the updates of {whose} descend "
        "the cost mean ψ(x − w)ᵀΛ(x − w) − μ ln det Λ at trace 1, where w is the nearest "
        "prototype, and ψ is +1 if its class is right and −1 if not. So μ has the squared unit of "
        f"the preprocessed features, and weighs against the mean over {rows}, with no factor ½."
    )


def _penalty(mu: float) -> str:
    if mu == 0:
        return "no penalty on Λ (μ = 0)"
    return f"the penalty on ln det Λ (Schneider et al. 2008) at μ = {mu:.4g}"


def automatic_mu_rule(settings: TrainingSettings) -> str:
    if settings.algorithm == "gmlvq":
        whose = "all matrices together" if settings.local else "Λ"
        rule = f"{AUTOMATIC_STRENGTH:g} divided by the number of directions that {whose} could use"
    else:
        rule = f"{AUTOMATIC_SHARE:g} times the median variance of the preprocessed features"
    return f"μ was not tuned, but set to {rule}."


def of_training(recipe: Recipe, facts: Facts) -> list[str]:
    is_automatic = recipe.training.mu == "auto"
    mu = facts["mu"] if is_automatic else float(recipe.training.mu)
    return [
        *_classifier(recipe),
        f"One model was fitted to the training rows with {_penalty(mu)}, and "
        "its eigenvalues were compared with those of the stationary Λ (after Biehl et al. 2009).",
        *[automatic_mu_rule(recipe.training)] * is_automatic,
    ]


def positive_of(recipe: Recipe, facts: Facts) -> str | None:
    classes = list(facts["class scores"])
    index = positive_index(classes, recipe.validation.positive_class)
    return None if index is None else str(classes[index])


def _averaging(facts: Facts) -> str:
    if facts.get("steadied"):
        return (
            f". To steady the ranking, {EUCLIDEAN_WEIGHT:.0%} of that came from the Euclidean "
            "distances between the class means."
        )
    return ", averaged over its fits at all values of μ." if len(facts["mus"]) > 1 else "."


def of_validation(recipe: Recipe, facts: Facts) -> list[str]:
    folds, repeats, mus, group = (facts[name] for name in ("folds", "repeats", "mus", "group"))
    rows = validated_samples(recipe, facts)
    sentences = [
        *_classifier(recipe),
        f"Performance was estimated on {rows} by stratified {folds}-fold cross-validation"
        + (f", repeated {repeats} times" if repeats > 1 else "")
        + (f", in which no group (by “{group}”) was split" if group else "")
        + "; preprocessing was fitted anew in each fold.",
    ]
    if len(mus) > 1:
        sentences.append(
            "Each fold chose the strength μ of the penalty on ln det Λ (Schneider et al. 2008) "
            f"from {len(mus)} values between {min(mus):.3g} and {max(mus):.3g}, by balanced "
            "accuracy in an inner cross-validation of its training rows."
        )
    elif recipe.training.mu == "auto" and not recipe.validation.choose_mu:
        sentences.append(f"The folds used {_penalty(mus[0])} (their median).")
        sentences.append(automatic_mu_rule(recipe.training))
    else:
        sentences.append(f"Every fold used {_penalty(mus[0])}.")
    if facts.get("baselines tuned"):
        sentences.append(
            "Nearest class mean, shrinkage LDA (Ledoit and Wolf 2004), an SVM with a Gaussian "
            "kernel and PLS-DA ran on the same folds, with all classes weighted equally. The SVM's "
            "penalty and kernel width, and the number of PLS components, were chosen by balanced "
            "accuracy in an inner cross-validation of each fold's training rows"
            + (", where the classes were large enough." if facts["untuned folds"] else ".")
        )
    else:
        sentences.append(
            "Nearest class mean, shrinkage LDA (Ledoit and Wolf 2004) and an SVM with a Gaussian "
            "kernel ran on the same folds."
        )
    if facts.get("logistic regression"):
        sentences.append(
            "A further baseline was logistic regression on z-scores, with a ridge penalty that "
            "was chosen in the same way."
        )
    sentences.append("Scores are given as mean and standard deviation over the folds.")
    if positive := positive_of(recipe, facts):
        sentences.append(f"Sensitivity and specificity take “{positive}” as the positive class.")
    else:
        sentences.append("Sensitivity and specificity are given for each class against the rest.")
    if facts.get("ranked by contribution"):
        sentences.append(
            "Features were ranked in each fold by their contribution to the distances between "
            "prototypes of different classes" + _averaging(facts)
        )
        if recipe.validation.panels:
            sentences.append(
                "Smaller panels were retrained on each fold's leading features and, for "
                "comparison, on those with the highest ANOVA F in its training rows."
            )
            if (used := facts.get("panel repeats", repeats)) < repeats:
                sentences.append(f"The panels were scored in {used} of the {repeats} repeats.")
    elif recipe.validation.panels:
        sentences.append("Smaller panels were retrained on each fold's most relevant features.")
    if tests := facts.get("marker tests"):
        sentences.append(tests)
    return sentences
