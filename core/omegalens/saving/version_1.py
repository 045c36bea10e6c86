"""From version 1 to version 2."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from omegalens.saving.codec import Stored

# What a recipe that leaves a setting out asks for, and what version 1 did where it had no
# setting. Two more follow from the data.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "preparation": {"held_out": 0.25, "gaps": "median", "log": "none", "baseline": "none"}
    | {"baseline_degree": 2, "baseline_stiffness": 5.0, "scatter": "none", "filter": "none"}
    | {"window": 11, "filter_degree": 2},
    "training": {"algorithm": "gmlvq", "mu": 0.0, "local": False, "prototypes_per_class": 1}
    | {"update": "lambda", "null_space": "drop", "diagonal": False, "balanced": False},
    "validation": {"folds": 5, "repeats": 3, "choose_mu": True, "panels": True, "permutations": 0},
    "mapping": {"source": "pseudoinverse", "file_space": "raw", "center": True},
    "regularization": {"method": "svd", "against_target": False},
    "ranking": {"p": 0.5, "regularized": True},
    "bands": {"score": "automatic", "most": 5, "smoothing": 1.0, "repeats": 10, "peaks": True},
}
_NEW_FIELDS: dict[str, dict[str, Any]] = {
    "origin": {"held_out_options": None},
    "read options": {"expected": (), "extras": None, "na": None},
    "dataset": {"questions": ()},
    "predictor": {"sample_id": None, "limits": None, "interval": None, "correction": None},
    "classifier": {"warning": None, "inverse_temperature": None},
    "validation": {"chance_limit": None},
    "fold relevances": {"contributions": None},
    "panels": {"f_test_scores": None},
    "banded": {"small": None, "sensitivities": None},
    "stability": {"notes": ()},
}


def migrated_settings(settings: dict[str, Any]) -> dict[str, Any]:
    given = {name: settings.get(name, {}) for name in _DEFAULTS}
    return settings | {n: _DEFAULTS[n] | v for n, v in given.items() if isinstance(v, dict)}


def migrate_analysis(objects: list[Stored]) -> None:
    analysis = objects[-1]
    for each in objects:
        if not _axes_agree(each, _AXES.get(each.kind, "")) or not _is_whole(each):
            raise ValueError(f"the arrays of its {each.kind} do not fit together")
    for each in objects:
        vars(each).update({name: _settings_as_maps(value) for name, value in vars(each).items()})
        vars(each).update(_NEW_FIELDS.get(each.kind, {}) | vars(each))
        if each.kind == "mapped":
            own = {n: getattr(each, n) for n in ("mapping", "description", "importances", "notes")}
            detail = each.description.partition(", ")[2]
            each.fit = Stored(kind="fit", **own, detail=detail, correction=None)
        elif each.kind == "prototype model":  # version 1 wrote out a diagonal Ω in full
            each.root, each.diagonal = each.omega, False
        elif each.kind == "stationarity":
            each.predicted_root, each.diagonal = each.predicted_omega, False
        elif each.kind == "regularized":
            each.omega, each.offset = each.mapping.omega, each.mapping.offset
            each.bands = np.array([[0, len(each.omega)]])
            each.strength = np.nan if each.strength is None else each.strength
    analysis.recipe = migrated_settings(analysis.recipe)
    if ranked := analysis.results.get("rank"):
        ranked.p, ranked.reason = analysis.recipe["ranking"]["p"], None
    named = analysis.predictor.projector or analysis.data
    analysis.predictor.target_name = named.target_name if named else analysis.origin.options.target
    analysis.facts = _facts(analysis)
    _mend_class_names(analysis)


def _settings_as_maps(value: Any) -> Any:
    if isinstance(value, Stored) and value.kind.endswith(("recipe", "settings")):
        return {name: each for name, each in vars(value).items() if name != "kind"}
    return value


def _facts(analysis: Stored) -> dict[str, Any]:
    """Version 1 kept what its results decided only in their tables."""
    tables = {
        name: pd.DataFrame(dict(zip(table.titles, table.columns, strict=True)))
        for name, table in analysis.tables.items()
    }
    facts: dict[str, Any] = {"p": analysis.recipe["ranking"]["p"]}
    if "training" in tables:
        facts["training"] = dict(tables["training"].dropna().to_numpy())
    if "scores" in tables:
        own, classes = (tables[n].query("method == 'LVQ'") for n in ("scores", "class scores"))
        facts["scores"] = {m: (mean, sd) for _, m, mean, sd in own.to_numpy() if m != "accuracy"}
        facts["class scores"] = {name: {} for name in classes["class"]}
        for _, measure, name, mean, sd in classes.query("measure != 'AUC'").to_numpy():
            facts["class scores"][name][measure] = mean, sd
        facts["folds"], facts["repeats"] = tables["fold scores"][["fold", "repeat"]].max()
        facts["mus"] = tables["score against mu"]["mu"].tolist()
        test = tables.get("permutation test")
        facts["permutation test"] = None if test is None else test.to_dict("records")[0]
    if "regularization" in tables:
        strength, *rows = tables["regularization"].to_numpy()
        facts["strength"] = strength[2]
        facts["before and after"] = {measure: (before, after) for measure, before, after in rows}
    if "attribute scores" in tables:
        facts["compared"] = list(tables["attribute scores"])[2:]
    if "bands" in tables:
        is_spectral, score = "peak" in tables["bands"], analysis.recipe["bands"]["score"]
        automatic = "selectivity" if is_spectral else "sensitivity"
        facts["listed"] = "band" if is_spectral else "feature"
        facts["band score"] = automatic if score == "automatic" else score
    return facts


def _mend_class_names(analysis: Stored) -> None:
    """Version 1 numbered only the classes that a model had met, but named them from all."""
    classifier, projector = analysis.predictor.classifier, analysis.predictor.projector
    if classifier is None or len(np.unique(classifier.model.labels)) == len(classifier.classes):
        return
    if trained := analysis.results.get("train"):
        met = np.unique(trained.target.codes[trained.prepared.train])
    elif projector and projector.classes:
        met = np.flatnonzero(np.isin(classifier.classes, projector.classes))
    else:
        classifier.warning = "The names may be shifted: a class was absent. Train it again."
        return
    classifier.model.labels = met[classifier.model.labels]


# Version 1 lists no shapes, so a shortened array shows only beside the others.
# A letter for each axis of a field. Within one object, a letter stands for one length.
_AXES = {
    "dataset": "X:nF feature_names:F y:n axis:F sample_ids:n groups:n metadata:n",
    "preprocessing": "kept:F fill:F reference:F shift:F scale:F",
    "prototype model": "prototypes:KF labels:K omega:MFr",
    "linear map": "omega:Fu offset:u",
    "classifier": "preprocessing.kept:F model.prototypes:KF",
    "projector": "preprocessing.kept:F mapping.omega:Fu readout.omega:uC",
    "predictor": "feature_names:F axis:F classifier.preprocessing.axis:F "
    "projector.preprocessing.axis:F",
    "target": "codes:n values:n",
    "prepared": "rows:n X:nF target.codes:n preprocessing.kept:F data.X:NF whole.X:NG "
    "preprocessing.axis:G source.X:OG",
    "history": "epochs:T eigenvalues:TMr error:T prototypes:TKF",
    "stationarity": "predicted_omega:MFq predicted_eigenvalues:MF c_eigenvalues:Mr kappa:M "
    "distances:M",
    "trained": "prepared.X:nF target.codes:n model.prototypes:KF model.omega:MFq "
    "history.prototypes:TKF history.eigenvalues:TMr stationarity.predicted_omega:MFq "
    "stationarity.c_eigenvalues:Mr",
    "performance": "confusion:SCC class_auc:SC false_positive_rates:G roc:SCG",
    "mu curve": "mus:U scores:SU chosen:S",
    "rejection": "shares:R accuracy:SR",
    "fold relevances": "features:F by_fold:SF anova_f:F leading:L mean_lambda:LL stand_ins:L "
    "stand_in_correlations:L",
    "validation": "mu.chosen:S rejection.accuracy:SR relevances.by_fold:SF panels.scores:SP "
    "panels.sizes:P",
    "mapped": "prepared.X:nF mapping.omega:Fu importances:F column_names:u",
    "regularized": "mapped.mapping.omega:Fu mapping.omega:Fu",
    "ranked": "prepared.X:nF sensitivities:F",
    "compared": "prepared.X:nF names:k scores:kF row_counts:k",
    "banded": "mapped.prepared.X:nF mapping.omega:Fu scores:F",
    "refitted": "target.codes:n predictions:mn columns:mS folds:n",
}


def _axes_agree(owner: object, axes: str) -> bool:
    lengths: dict[str, int] = {}
    for path, letters in (entry.split(":") for entry in axes.split()):
        value = reduce(lambda held, name: getattr(held, name, None), path.split("."), owner)
        for array in value.values() if isinstance(value, Mapping) else [value]:
            if array is None:
                continue
            shape = np.shape(array)  # type: ignore[arg-type]
            pairs = zip(letters, shape, strict=False)
            if len(shape) != len(letters) or any(lengths.setdefault(a, n) != n for a, n in pairs):
                return False
    return True


def _is_whole(each: Stored) -> bool:
    """For the lengths that no second array shares."""
    match each.kind:
        case "prototype model":
            traces = np.sum(each.omega**2, axis=(1, 2))
            return len(traces) in (1, len(each.labels)) and np.allclose(traces, 1, 0, 1e-9)
        case "projector":
            return not each.classes or len(each.classes) == len(each.readout.offset)
        case "prepared":
            return len(each.train) + len(each.test) == len(each.rows)
        case "validation":
            return all(m.confusion.sum() == each.assignment.size for m in each.methods)
        case "banded":
            has_gaps = each.gaps is None or each.gaps.shape == (len(each.scores) - 1,)
            return has_gaps and each.bands.shape[1:] == (2,)
        case "trained":
            spanned, settings = each.history.eigenvalues.shape[2], each.settings
            rank = settings.rank if settings.algorithm == "gmlvq" else None
            return each.model.omega.shape[2] in (spanned, rank)
        case "refitted":
            return each.columns.shape[1] == len(np.unique(each.folds))
        case "table":
            return len({column.shape for column in each.columns}) <= 1
        case "analysis":
            return _results_are_whole(each)
    return True


def _results_are_whole(saved: Stored) -> bool:
    results, pairs = saved.results, []
    if (classifier := saved.predictor.classifier) and saved.recipe.training.local:
        pairs.append((len(classifier.model.omega), len(classifier.model.labels)))
    if "validate" in results and (test := results["validate"].validation.permutation):
        pairs.append((len(test.null_scores), saved.recipe.validation.permutations))
    if "bands" in results and "bands" in saved.tables:
        pairs.append((len(results["bands"].bands), len(saved.tables["bands"].columns[0])))
    if "bands" in results and "stability" in results:
        pairs.append((len(results["bands"].bands), len(results["stability"].shares)))
    return all(found == wanted for found, wanted in pairs)
