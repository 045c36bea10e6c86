"""The methods paragraph's sentences on the linear mapping, its regularization and its bands."""

from omegalens.analysis.mapping.sources import REGRESSIONS
from omegalens.report.wording import counted, joined
from omegalens.saving.saved import Saved

_SOURCES = {
    "pseudoinverse": "a least-squares (pseudoinverse) regression",
    "ridge": "a ridge regression",
    "pls": "a partial least squares (PLS) regression",
    "lda": "a linear discriminant analysis with shrinkage (Ledoit and Wolf 2004)",
    "cmm": "a correlative matrix mapping (Strickert et al. 2010)",
    "lvq": "the root Ω of a trained relevance matrix",
    "file": "given by coefficients fitted elsewhere",
}
_CORRECTIONS = {
    "none": "",
    "offset": ", with the intercept refitted to the training rows",
    "factor": ", and rescaled by a factor fitted to the training rows",
}
_SCORES = {
    "sensitivity": "sensitivity (Strickert and Seifert 2012)",
    "neighbourhood": "loss of neighbourhood quality (Lee and Verleysen 2010)",
    "weight": "coefficient's size times the feature's spread",
    "relevance": "diagonal of Λ",
    "selectivity": "selectivity ratio (Rajalahti et al. 2009)",
    "vip": "variable importance in projection (VIP)",
}


def sentences(saved: Saved) -> list[str]:
    writers = {
        "map": _mapping,
        "regularize": _regularization,
        "rank": _sensitivity,
        "compare": _comparison,
        "bands": _bands,
        "stability": _stability,
        "refit": _refit,
    }
    found = [write(saved) for step, write in writers.items() if step in saved.steps]
    if saved.recipe.mapping.source == "file" and {"stability", "refit"} & set(saved.steps):
        found.append("In every refit, PLS stood in for the given coefficients.")
    return found


def _mapping(saved: Saved) -> str:
    choice, mapped = saved.recipe.mapping, saved.results.get("map")
    source = _SOURCES[choice.source]
    if choice.source == "file":
        is_raw = choice.file_space == "raw"
        source += f", applied to the {'untransformed' if is_raw else 'preprocessed'} features"
        has_one_output = saved.coefficients is not None and saved.coefficients.omega.shape[1] == 1
        if has_one_output and saved.recipe.preparation.target_kind == "values":
            source += _CORRECTIONS[choice.file_correction]
    elif choice.source in REGRESSIONS and saved.recipe.preparation.target_kind == "classes":
        source += " of class indicators"
    if choice.source == "ridge":
        source += ", its penalty chosen by cross-validation on the training rows"
    if choice.source == "pls" and choice.components:
        source += f" with at most {counted(choice.components, 'component')}"
    elif choice.source == "pls":
        source += ", its components counted by cross-validation on the training rows"
    if mapped is not None and (outcome := mapped.description.partition(", ")[2]):
        source += f" ({outcome.removesuffix(' by cross-validation')})"
    return f"The linear mapping under study was {source}."


def _regularization(saved: Saved) -> str:
    settings = saved.recipe.regularization
    rows = "centred" if saved.recipe.mapping.center else "uncentred"
    start = f"It was regularized after fitting (Strickert and Seifert 2012) on the {rows} training "
    if settings.method == "lagrange":
        how = "rows, by a BFGS search on the Lagrangian, stopped when its objective levelled off"
    else:
        strength = saved.tables["regularization"].frame()["after"].iloc[0]
        how = f"rows, by Tikhonov shrinkage in closed form at γ = {strength:.4g}"
        if settings.strength is None:
            how += ", the value that best reproduced its outputs on left-out training samples"
        elif strength == 0:
            how += ", which gives the least norm for the same training outputs"
    kept = "; the intercept was adjusted to keep the mean output" if rows == "centred" else ""
    return f"{start}{how}{kept}."


def _ranked(saved: Saved) -> str:
    return f"the {'regularized' if saved.recipe.ranking.regularized else 'original'} mapping"


def _rows(saved: Saved, step: str) -> str:
    result = saved.results.get(step)
    if result is None or result.row_count == len(result.prepared.train):
        return ""
    return f", on {result.row_count:,} training rows drawn at random"


def _sensitivity(saved: Saved) -> str:
    return (
        f"Features were ranked by their {_SCORES['sensitivity']}: the effect of holding each out "
        f"on the distances under {_ranked(saved)}, with p = {saved.recipe.ranking.p:g}"
        f"{_rows(saved, 'rank')}."
    )


def _comparison(saved: Saved) -> str:
    is_pls = "VIP" in saved.tables["attribute scores"].titles
    others = [key for key in _SCORES if key != "sensitivity" and (is_pls or key != "vip")]
    return f"This ranking was compared with {joined([f'the {_SCORES[key]}' for key in others])}."


def _is_spectral(saved: Saved) -> bool:
    return "peak" in saved.tables["bands"].titles


def _bands(saved: Saved) -> str:
    settings, is_spectral = saved.recipe.bands, _is_spectral(saved)
    automatic = "selectivity" if is_spectral else "sensitivity"
    key = automatic if settings.score == "automatic" else settings.score
    # VIP belongs to the PLS fit, whatever became of its coefficients.
    score = f"{_SCORES[key]} of {'the PLS fit' if key == 'vip' else _ranked(saved)}"
    if key == "sensitivity" and "rank" not in saved.steps:
        score += f", with p = {saved.recipe.ranking.p:g}"
    score += _rows(saved, "bands")
    if not is_spectral:
        return f"The best features, at most {settings.most}, were chosen by the {score}."
    if settings.smoothing:
        score += f", smoothed by a Gaussian window (SD {settings.smoothing:g}% of the channels)"
    return f"Bands, at most {settings.most}, were formed around the highest peaks of the {score}."


def _noun(saved: Saved) -> str:
    return "band" if _is_spectral(saved) else "feature"


def _whole_groups(saved: Saved) -> str:
    return ", with groups kept whole" if saved.group_name else ""


def _stability(saved: Saved) -> str:
    result, rounds = saved.results.get("stability"), saved.recipe.bands.repeats
    # Few groups allow few distinct rounds.
    most = "" if rounds == 1 or (result and result.resamples == 3 * rounds) else "up to "
    total = "" if result is None else f" ({result.resamples} in all)"
    return (
        f"The stability of a {_noun(saved)} is the share of resamples{total} that found it again. "
        f"These were the training parts of {most}{counted(rounds, 'round')} of cross-validation "
        f"within the training rows{_whole_groups(saved)}; each repeated all steps from "
        "preprocessing on."
    )


def _refit(saved: Saved) -> str:
    result = saved.results.get("refit")
    folds = "" if result is None else f"{result.columns.shape[1]}-fold "
    samples, rows = saved.samples, "all usable samples, the held-out ones included"
    if samples is not None and len(samples) > 1 and not samples["in the refit"].iloc[1]:
        rows = "the first file's samples alone"
    return (
        f"Models on the best {_noun(saved)}s alone were scored by {folds}cross-validation of "
        f"{rows}{_whole_groups(saved)}; preprocessing, mapping and {_noun(saved)}s were found "
        "inside each fold."
    )
