"""The steps that can be asked for, and the tables of their results."""

from typing import Any

import pandas as pd

from omegalens.analysis.classify.training import TRAINED, Trained
from omegalens.analysis.classify.validation import VALIDATED
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.exports import coefficient_export
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.regularization import REGULARIZED, Regularizing
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.analysis.prepare.sample_counts import sample_table
from omegalens.analysis.rank.bands import BANDED
from omegalens.analysis.rank.ranking import COMPARED, RANKED
from omegalens.analysis.rank.resampling import REFITTED, STABILITY
from omegalens.lvq.theory import effective_rank
from omegalens.validation.results import Validation

STEPS: dict[str, Stage[Any]] = {
    "prepare": PREPARED,
    "train": TRAINED,
    "validate": VALIDATED,
    "map": MAPPED,
    "regularize": REGULARIZED,
    "rank": RANKED,
    "compare": COMPARED,
    "bands": BANDED,
    "stability": STABILITY,
    "refit": REFITTED,
}
"""The names are those of recipes and saved files, and so can never change."""

Tables = dict[str, pd.DataFrame]


def fresh_steps(analysis: Analysis) -> tuple[str, ...]:
    return tuple(name for name, stage in STEPS.items() if analysis.is_fresh(stage))


def samples_of(analysis: Analysis) -> pd.DataFrame:
    refitted = analysis[REFITTED] if analysis.is_fresh(REFITTED) else None
    return sample_table(analysis[PREPARED], refitted)


def tables(analysis: Analysis) -> Tables:
    """The tables of all fresh results. None has a row for each sample."""
    done, found = fresh_steps(analysis), Tables()
    if done:
        found["samples"] = samples_of(analysis)
    if "train" in done:
        found |= _training(analysis[TRAINED])
    if "validate" in done:
        found |= _validation(analysis[VALIDATED].validation)
    if "regularize" in done:
        found["regularization"] = _regularization(analysis[REGULARIZED])
        found["coefficients"] = coefficient_export(analysis[REGULARIZED], analysis.data).table
    if "rank" in done:
        found["ranks"] = analysis[RANKED].table()
    if "compare" in done:
        found["attribute scores"] = analysis[COMPARED].table()
    if "bands" in done:
        shares = analysis[STABILITY].shares if "stability" in done else None
        found["bands"] = analysis[BANDED].table(shares)
    if "refit" in done:
        found["refit"] = analysis[REFITTED].table()
    return {name: table.reset_index(drop=True) for name, table in found.items()}


def _training(trained: Trained) -> Tables:
    model, names = trained.model, trained.metric_names
    measures = {
        "training accuracy": trained.accuracy.training,
        "held-out accuracy": trained.accuracy.held_out,
        "effective rank": effective_rank(model.eigenvalues).mean(),
        "distance to theory": trained.stationarity.distance,
    }
    rank = model.omega.shape[2]
    spectra = pd.DataFrame(
        {
            "metric": [name for name in names for _ in range(rank)],
            "direction": list(range(1, rank + 1)) * len(names),
            "eigenvalue": model.eigenvalues[:, :rank].ravel(),
            "theory": trained.stationarity.predicted_eigenvalues[:, :rank].ravel(),
        }
    )
    summary = pd.DataFrame({"measure": list(measures), "value": list(measures.values())})
    if len(names) > 1:
        mean = f"mean over the {len(names)} local matrices"
        summary["note"] = [mean if measure == "effective rank" else "" for measure in measures]
    return {"training": summary, "eigenvalues": spectra, "relevances": trained.relevance_table()}


def _validation(validation: Validation) -> Tables:
    found = {
        "scores": validation.summary(),
        "class scores": validation.class_table(),
        "fold scores": validation.fold_table(),
        "confusion": validation.confusion_table(),
        "roc": validation.roc_table(),
        "score against mu": validation.mu_table(),
        "rejection": validation.rejection_table(),
        "fold relevances": validation.relevance_table(),
    }
    if len(validation.panels.sizes):
        found["panels"] = validation.panel_table()
    if test := validation.permutation:
        row = {"observed": test.observed, "shuffles": len(test.null_scores), "p": test.p_value}
        found["permutation test"] = pd.DataFrame([row])
    return found


def _regularization(result: Regularizing) -> pd.DataFrame:
    rows = [
        ("strength", None, result.strength),
        ("squared norm", result.mapped.mapping.squared_norm, result.mapping.squared_norm),
    ]
    for before, after in zip(result.before, result.after, strict=True):
        rows.append((f"{before.name}, training", before.training, after.training))
        if before.held_out is not None:
            rows.append((f"{before.name}, held out", before.held_out, after.held_out))
    return pd.DataFrame(rows, columns=["measure", "before", "after"])
