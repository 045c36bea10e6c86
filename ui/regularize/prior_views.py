"""Which priors the data chose, and the offer of SNV where that would help."""

import streamlit as st

from omegalens.analysis.mapping.learned_prior import SNV_GAIN
from omegalens.figures.charts.coefficients import prior_weights
from omegalens.posterior.shrinkage import Regularized
from omegalens.present.regularization import on_priors
from ui.session import results
from ui.session.tabs import workspace


def show(result: Regularized) -> None:
    bar, words = st.columns([2, 5], vertical_alignment="center")
    config = {"displayModeBar": False}
    bar.plotly_chart(prior_weights(result.priors), key="priors", height=26, config=config)
    words.caption(on_priors(result))


def offer_snv() -> None:
    work = workspace()
    results.meanwhile(SNV_GAIN)
    if errors := work.analysis.if_fresh(SNV_GAIN):
        st.sidebar.info(
            "SNV would clearly help. It takes the mean error of training rows left out from "
            f"{errors[0]:.3g} to {errors[1]:.3g}."
        )
        help = "It scales each spectrum to the same mean and spread. Prepare can undo it."
        arguments = ("preparation.scatter", "snv")
        st.sidebar.button("Use SNV", on_click=work.change, args=arguments, help=help)
