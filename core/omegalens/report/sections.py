"""What the report says, in its order: the data, then each result that is present."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

import pandas as pd

from omegalens.io.account import account_of
from omegalens.report import illustrations
from omegalens.report.illustrations import Illustration
from omegalens.report.wording import counted, credit, positive_of
from omegalens.saving.saved import Saved

CAPTIONS = {
    "samples": "The samples used and left out. Each counts once, under its first reason.",
    "training": "The trained model. The distance to the theory is relative, in the Frobenius norm.",
    "eigenvalues": "The eigenvalues of Λ, trained and as the theory predicts them.",
    "relevances": "The diagonal of Λ, the most relevant feature first.",
    "scores": "Held-out scores: mean and standard deviation over the folds.",
    "class scores": "Held-out scores of each class against the rest.",
    "fold relevances": "Relevances over the folds. Low to high spans 95% of them; top frequency is "
    "the share in which a feature is among the best five; its stand-in correlates with it most.",
    "panels": "Balanced accuracy with each fold's most relevant features alone.",
    "permutation test": "The balanced accuracy of the first repeat, against shuffled labels.",
    "score against mu": "Balanced accuracy at each μ, and the share of folds that chose it.",
    "confusion": "Shares of each true class, and counts in an average repeat.",
    "rejection": "Accuracy when a share of the most uncertain samples is set aside.",
    "fold scores": "The scores of every fold.",
    "roc": "The true positive rate at each false positive rate.",
    "regularization": "The mapping before and after regularizing.",
    "coefficients": "The regularized mapping. Each title names the data that it applies to.",
    "bands": "The bands or features that matter most.",
    "refit": "Cross-validated models on the best bands or features alone.",
    "ranks": "The features by their sensitivity.",
    "attribute scores": "Every score of every feature.",
}
_MOST_CLASSES = 30


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    notes: Sequence[str]
    illustrations: Sequence[Illustration]
    tables: Sequence[str]
    """Names of the saved tables."""


def sections(saved: Saved) -> list[Section]:
    results, order = saved.results, list(CAPTIONS)

    def tables(first: str, last: str) -> list[str]:
        names = order[order.index(first) : order.index(last) + 1]
        return [name for name in names if name in saved.tables]

    prepared, trained = results.get("prepare"), results.get("train")
    validated, regularized = results.get("validate"), results.get("regularize")
    found = [
        Section(
            "Data",
            _data_notes(saved),
            illustrations.of_data(prepared) if prepared else [],
            tables("samples", "samples"),
        ),
        Section(
            "The learned metric",
            _said([trained.stop_reason, trained.stationarity.cause]) if trained else [],
            illustrations.of_training(trained) if trained else [],
            tables("training", "relevances"),
        ),
        Section(
            "Validation",
            validated.validation.notes if validated else [],
            illustrations.of_validation(validated.validation, positive_of(saved))
            if validated
            else [],
            tables("scores", "roc"),
        ),
        Section(
            "The mapping and its regularization",
            regularized.mapped.notes if regularized else [],
            illustrations.of_regularization(regularized) if regularized else [],
            tables("regularization", "coefficients"),
        ),
        Section(
            "The features that matter",
            _ranking_notes(saved),
            illustrations.of_ranking(saved),
            tables("bands", "attribute scores"),
        ),
    ]
    return [section for section in found if section.notes or section.tables]


def headlines(saved: Saved) -> list[tuple[str, str]]:
    """The few numbers to quote, each with its label."""
    found: list[tuple[str, str]] = []
    if "scores" in saved.tables:
        own = saved.tables["scores"].frame().query("method == 'LVQ' and measure != 'accuracy'")
        for measure, mean, sd in own[["measure", "mean", "sd"]].itertuples(index=False):
            found.append((f"{measure}, cross-validated", f"{mean:.3f} ± {sd:.3f}"))
        table, positive = saved.tables["class scores"].frame(), positive_of(saved)
        own = table[table["class"] == positive].query("method == 'LVQ' and measure != 'AUC'")
        for measure, mean, sd in own[["measure", "mean", "sd"]].itertuples(index=False):
            found.append((f"{measure} for “{positive}”", f"{mean:.3f} ± {sd:.3f}"))
    if "permutation test" in saved.tables:
        found.append(("permutation p", f"{saved.tables['permutation test'].frame()['p'][0]:.3g}"))
    if "training" in saved.tables:
        table = saved.tables["training"].frame()[["measure", "value"]].dropna()
        mean = " (mean)" if saved.recipe.training.local else ""
        found += [
            (measure, f"{value:.2f}{mean}" if measure == "effective rank" else f"{value:.3g}")
            for measure, value in table.itertuples(index=False)
        ]
    if "regularization" in saved.tables:
        table = saved.tables["regularization"].frame().dropna()
        held_out = table["measure"].str.contains("held out|norm")
        shown = table[held_out] if held_out.sum() > 1 else table
        for measure, before, after in shown.itertuples(index=False):
            found.append((f"{measure}: before → after regularizing", f"{before:.3g} → {after:.3g}"))
    return found


def _said(notes: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, notes)))


def _data_notes(saved: Saved) -> list[str]:
    data, prepared = saved.data, saved.results.get("prepare")
    notes = [f"Source: {source}"] if (source := credit(saved)) else []
    if data is None:
        left_out = "This analysis was saved without its data, so the report has tables only."
        return [*notes, left_out, f"The data's SHA-256 fingerprint is {saved.fingerprint}."]
    samples, features = data.X.shape
    notes.insert(0, f"{counted(samples, 'sample')} with {counted(features, 'feature')}.")
    if data.axis is not None:
        unit = data.axis_unit or "(unit not given)"
        notes.append(f"The axis runs from {data.axis[0]:g} to {data.axis[-1]:g} {unit}.")
    if prepared and (target := prepared.target):
        counts = pd.Series(target.codes).value_counts()
        sizes = [f"{name} ({counts[k]:,})" for k, name in enumerate(target.classes)]
        more = f" and {len(sizes) - _MOST_CLASSES} more" if len(sizes) > _MOST_CLASSES else ""
        kind = "Classes" if target.values is None else "Levels"
        notes.append(f"{kind} of “{target.name}”: {', '.join(sizes[:_MOST_CLASSES])}{more}.")
    if data.groups is not None:
        notes.append(f"{counted(len(set(data.groups)), 'group')}, by “{data.group_name}”.")
    if data.understood:
        layout = takewhile(lambda pair: pair[0] != "Axis", account_of(data).facts.items())
        facts = [f"{label}: {fact}." for label, fact in layout]
        if column := data.understood.get("sample_id"):
            facts.append(f"Sample names: from “{column}”.")
        notes.append(f"How the file was read. {' '.join(facts)}")
    notes += data.notes
    if other := saved.held_out_data:
        notes += [f"In “{other.name}”: {note}" for note in other.notes]
    # A method that cannot skip gaps fills them, and the rows that it saw say so.
    seen = [saved.results[step].prepared for step in ("train", "map") if step in saved.results]
    return _said(
        [*notes, *(note for rows in filter(None, [prepared, *seen]) for note in rows.notes)]
    )


def _ranking_notes(saved: Saved) -> list[str]:
    notes = []
    if (ranked := saved.results.get("rank")) and ranked.saturated:
        notes.append(
            "The sensitivity is saturated: holding out almost any feature swamps the mapping, so "
            "its scores level off."
        )
    if ranked and ranked.unmoved:
        notes.append(
            f"Features whose sensitivity is zero, and which share a rank: {ranked.unmoved}."
        )
    for step in ("stability", "refit"):
        if result := saved.results.get(step):
            notes += result.notes
    return _said(notes)
