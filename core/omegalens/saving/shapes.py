"""Whether the arrays of a file fit together, for files whose manifest lists no shapes."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from omegalens.saving.schema import KINDS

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
_NAMES = {kind: name for name, kind in KINDS.items()}


def check_shapes(objects: Iterable[Any]) -> None:
    """Raise a `ValueError` that names the first object with an array that does not fit."""
    for each in objects:
        kind = _NAMES[type(each)]
        if not _axes_agree(each, _AXES.get(kind, "")) or not _is_whole(each, kind):
            raise ValueError(f"the arrays of its {kind} do not fit together")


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


def _is_whole(each: Any, kind: str) -> bool:
    """For the lengths that no second array shares."""
    match kind:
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


def _results_are_whole(saved: Any) -> bool:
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
