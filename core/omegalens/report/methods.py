"""The methods paragraph: what was done, from the recipe and the results.

What the results decided, such as the number of folds, is read from the saved tables where they
have it, since an analysis without its data keeps nothing else.
"""

from importlib.metadata import version

import numpy as np
import pandas as pd

from omegalens.analysis.recipe import PreparationSettings, TrainingSettings
from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.preprocessing.ranges import format_ranges
from omegalens.report import mapping_methods
from omegalens.report.wording import counted, credit, joined, positive_of
from omegalens.saving.saved import Saved

_GAPS = {
    "median": "replaced by each feature's median in the training rows",
    "half-minimum": "replaced by half of each feature's least value in the training rows",
    "keep": "skipped in GMLVQ's distances, and replaced by training medians for other methods",
}
_STEPS = {
    "log10": "the logarithm to base 10",
    "log1p": "the transform log(1 + x)",
    "absorbance": "conversion to log₁₀(1/x)",
    "polynomial": "subtraction of a polynomial baseline of degree {degree}",
    "asls": "baseline correction by asymmetric least squares (penalty {penalty:g})",
    "snv": "the standard normal variate (SNV; Barnes et al. 1989)",
    "msc": "multiplicative scatter correction (MSC; Geladi et al. 1985) to the training mean",
    "smooth": "smoothing ({filter})",
    "first": "a first derivative ({filter})",
    "second": "a second derivative ({filter})",
    "centre": "centring on the training rows' means",
    "z-score": "z-scoring with the training rows' means and standard deviations",
}
_REASONS = {
    "no target": "left out for lack of a target",
    "missing values": "left out for missing values",
    "excluded": "excluded by the analyst",
}
_UPDATES = {"lambda": "Λ", "omega": "its root Ω", "symmetric": "its symmetric root Ω"}


def methods_paragraph(saved: Saved) -> str:
    steps = set(saved.steps)
    sentences = _data(saved)
    if steps - {"prepare", "validate"}:
        sentences.append(_split(saved))
    if steps:
        sentences += _preprocessing(saved)
    if steps & {"train", "validate"}:
        sentences += _classifier(saved)
    if "train" in steps:
        sentences += _training(saved)
    if "validate" in steps:
        sentences += _validation(saved)
    sentences += mapping_methods.sentences(saved)
    software = f"omegalens {version('omegalens')}"
    sentences.append(f"The analysis used {software} with seed {saved.recipe.seed}.")
    return " ".join(sentences)


def _data(saved: Saved) -> list[str]:
    data, samples = saved.data, saved.samples
    size = counted(len(saved.predictor.feature_names), "feature")
    if samples is not None:
        size = f"{counted(samples['samples'].iloc[0], 'sample')} with {size}"
    elif data is not None:
        size = f"{counted(len(data.X), 'sample')} with {size}"
    sentences = [f"The data set “{saved.data_name}” holds {size}."]
    if source := credit(saved):
        sentences.append(f"Its source is {source}")
    if target := data.target_name if data else saved.origin.options.target:
        kind = "class label" if saved.recipe.preparation.target_kind == "classes" else "measurement"
        sentences.append(f"The target was the {kind} “{target}”.")
    if samples is None:
        if saved.recipe.preparation.excluded:
            sentences.append("The analyst marked some samples for exclusion.")
        return sentences
    sentences.append(f"{_use(samples.iloc[0])}.")
    if len(samples) > 1:
        second = samples.iloc[1]
        size = counted(second["samples"], "sample")
        sentences.append(f"The held-out file holds {size}; {_use(second)}.")
    return sentences


def _use(counts: "pd.Series[int]") -> str:
    used = f"{_were(counts['used'], 'sample')} used"
    left = [f"{_were(counts[key], 'sample')} {why}" for key, why in _REASONS.items() if counts[key]]
    return f"{used}, after {joined(left)}" if left else f"{used}, and none was left out"


def _were(count: int, noun: str) -> str:
    return f"{counted(count, noun)} {'was' if count == 1 else 'were'}"


def _split(saved: Saved) -> str:
    samples, settings = saved.samples, saved.recipe.preparation
    sizes = ""
    if samples is not None:
        sizes = (
            f" ({samples['training'].sum():,} for training, {samples['held out'].sum():,} held out)"
        )
    if other := saved.origin.held_out_file:
        return f"The samples of a second file, “{other}”, were held out for testing{sizes}."
    if settings.held_out == 0 or (samples is not None and not samples["held out"].any()):
        return "No samples were held out, so a single fit is scored on its training rows alone."
    group = saved.group_name
    units = f"groups (by “{group}”, each kept whole)" if group else "samples"
    strata = "class" if settings.target_kind == "classes" else "tertile of the target"
    has_target = saved.data.y is not None if saved.data else saved.origin.options.target
    within = f" in each {strata}" if has_target else ""
    return f"About {settings.held_out:.0%} of the {units}{within} were held out at random{sizes}."


def _preprocessing(saved: Saved) -> list[str]:
    steps, sentences = saved.recipe.preparation, []
    unit = saved.predictor.axis_unit
    for ranges, fate in ((steps.keep, "selected"), (steps.cut, "removed")):
        if ranges:
            where = f"{format_ranges(ranges)} {unit}".strip()
            sentences.append(f"The channels at {where} were {fate}.")
    sets = [data for data in (saved.data, saved.held_out_data) if data is not None]
    if steps.gaps == "drop":
        if saved.samples is None:  # otherwise they have been counted
            sentences.append("Any samples with missing values were left out.")
    elif not sets or any(np.isnan(data.X).any() for data in sets):
        sentences.append(_gaps(steps, "Missing values" if sets else "Any missing values"))
    details = {
        "degree": steps.baseline_degree,
        "penalty": 10**steps.baseline_stiffness,
        "filter": f"{steps.window} channels, degree {steps.filter_degree}; Savitzky and Golay 1964",
    }
    chosen = (steps.log, steps.baseline, steps.scatter, steps.filter, steps.scaling)
    done = [_STEPS[step].format(**details) for step in chosen if step != "none"]
    mapping = saved.recipe.mapping
    takes_raw = "map" in saved.steps and (mapping.source, mapping.file_space) == ("file", "raw")
    if not done or (takes_raw and not {"train", "validate"} & set(saved.steps)):
        return [*sentences, "The features were neither transformed nor scaled."]
    order = ", in this order," if len(done) > 1 else ""
    return [*sentences, f"Preprocessing consisted{order} of {joined(done)}."]


def _gaps(steps: PreparationSettings, subject: str) -> str:
    fate = "median" if steps.gaps == "keep" and not steps.keeps_gaps else steps.gaps
    return f"{subject} were {_GAPS[fate]}."


def _classifier(saved: Saved) -> list[str]:
    settings, sentences = saved.recipe.training, []
    if saved.recipe.preparation.target_kind == "values":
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


def _training(saved: Saved) -> list[str]:
    return [
        f"One model was fitted to the training rows with {_penalty(saved.recipe.training.mu)}, and "
        "its eigenvalues were compared with those of the stationary Λ (after Biehl et al. 2009)."
    ]


def _validation(saved: Saved) -> list[str]:
    tables, group = saved.tables, saved.group_name
    scores = tables["fold scores"].frame()
    folds, repeats = scores["fold"].max(), scores["repeat"].max()
    rows = "the first file's samples" if saved.origin.held_out_file else "all usable samples"
    sentences = [
        f"Performance was estimated on {rows} by stratified {folds}-fold cross-validation"
        + (f", repeated {repeats} times" if repeats > 1 else "")
        + (f", in which no group (by “{group}”) was split" if group else "")
        + "; preprocessing was fitted anew in each fold."
    ]
    mus = tables["score against mu"].frame()["mu"]
    if len(mus) > 1:
        sentences.append(
            "Each fold chose the strength μ of the penalty on ln det Λ (Schneider et al. 2008) "
            f"from {len(mus)} values between {mus.min():.3g} and {mus.max():.3g}, by balanced "
            "accuracy in an inner cross-validation of its training rows."
        )
    else:
        sentences.append(f"Every fold used {_penalty(mus.iloc[0])}.")
    sentences.append(
        "Nearest class mean, shrinkage LDA (Ledoit and Wolf 2004) and an SVM with a Gaussian "
        "kernel ran on the same folds. "
        "Scores are given as mean and standard deviation over the folds."
    )
    sentences.append(
        f"Sensitivity and specificity take “{positive_of(saved)}” as the positive class."
    )
    if "panels" in tables:
        sentences.append("Smaller panels were retrained on each fold's most relevant features.")
    if "permutation test" in tables:
        shuffles = counted(tables["permutation test"].frame()["shuffles"].iloc[0], "permutation")
        sentences.append(
            f"The balanced accuracy of the first repeat was tested against {shuffles} of the "
            f"labels{', which respected the groups' if group else ''}."
        )
    return sentences
