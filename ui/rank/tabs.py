"""The tabs of the Rank page: the sensitivity, other scores beside it, and the refit."""

from typing import TypeVar

import streamlit as st

from omegalens.analysis.engine import Stage
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.rank.best_bands import BANDED
from omegalens.analysis.rank.refit import REFITTED
from omegalens.analysis.rank.sensitivity_ranks import COMPARED, RANKED
from omegalens.figures.charts import ranking
from omegalens.wording import quoted
from ui.session import results
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets import display

T = TypeVar("T")

STAND_IN = "Uploaded coefficients cannot be refitted, so PLS stands in for them."


def subsample_note(score: str, row_count: int, prepared: Prepared) -> None:
    if row_count < len(prepared.train):
        st.caption(
            f"At this size, {plain(quoted(score))} takes at most {row_count:,} rows. They are "
            f"drawn from the {len(prepared.train):,} training rows with seed {prepared.seed}."
        )


def after_bands(stage: Stage[T], doing: str) -> T | None:
    """Waits for the bands, whose job fits the mapping that every tab needs."""
    return results.result(stage, doing, start=workspace().analysis.is_fresh(BANDED))


def sensitivity() -> None:
    if not (ranked := workspace().analysis.latest(RANKED)):
        return
    if ranked.saturated:
        st.info(
            "The sensitivity is saturated. Large coefficients balance one another here, so "
            "holding out almost any one column swamps the mapping, and the scores level off. "
            "Set p = 1, regularize more strongly, or read another score."
        )
    if ranked.unmoved:
        cause = (
            "With one output and p = ½, a score moves only when holding the attribute out makes "
            "two samples swap order; p = 1 avoids that."
            if ranked.by_order
            else "Holding one of them out changes nothing, as when it is constant or has no weight."
        )
        st.caption(f"Attributes that tie at zero, and share a rank: {ranked.unmoved}. {cause}")
    subsample_note("Sensitivity", ranked.row_count, ranked.prepared)
    st.caption(
        "The sensitivity holds one attribute out of the mapping on all channels, and measures what "
        "that does to the distances between the mapped samples."
    )
    display.table(ranked.table(), "ranks", height=320)


def comparison() -> None:
    if not (compared := after_bands(COMPARED, "Computing the other scores")):
        return
    where, agreement = st.columns([6, 5], gap="medium")
    with where:
        display.chart(ranking.all_scores(compared), "scores", height=380)
    with agreement:
        display.chart(ranking.rank_correlations(compared), "correlations", height=380)
    st.caption(
        "**Sensitivity** and **neighbourhood quality** hold out one attribute and look at the "
        "distances, or at which samples stay neighbours. **|Coefficient| × spread** and the "
        "**diagonal of Λ** read the weights, with and without the attribute's scale. The "
        "**selectivity ratio** divides the variance that the output explains by the rest. "
        "**VIP** appears when the mapping is PLS, and describes it before regularizing."
    )
    for name, count in zip(compared.names, compared.row_counts, strict=True):
        subsample_note(name, count, compared.prepared)
    display.table(compared.table(), "all scores", height=280)


def refit() -> None:
    if not (refitted := after_bands(REFITTED, "Refitting in each fold")):
        return
    data = workspace().data
    noun = "bands" if data.looks_like_spectra else "features"
    picture, table = st.columns([3, 2], gap="medium")
    with picture:
        display.chart(ranking.refit(refitted, noun), "refit", height=380)
    with table:
        display.table(refitted.table(), "refit")
    sentences = (
        f"Each of {refitted.columns.shape[1]} folds fits the preprocessing and the mapping and "
        f"chooses its {noun} without its held-out rows, so they can differ from those above.",
        f"A fold that finds fewer {noun} uses all that it finds.",
        "Groups and identical rows stay whole.",
        "Spectra are preprocessed before the bands are cut out." if noun == "bands" else "",
        STAND_IN if refitted.stand_in else "",
        *refitted.notes,
    )
    st.caption(plain(" ".join(filter(None, sentences))))
