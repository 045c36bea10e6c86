"""Remove from a linear mapping what the data cannot determine."""

import streamlit as st

from omegalens.analysis.apply.predictor import predictor_of
from omegalens.analysis.mapping import audit
from omegalens.analysis.mapping.band_search import SELECTED
from omegalens.analysis.mapping.projector import projector_of
from omegalens.analysis.mapping.slider import SLIDER, RegularizationPath
from omegalens.figures.charts import coefficients as figures
from omegalens.figures.scenes.selection import selection_scene
from omegalens.figures.scenes.strength import strength_scene
from omegalens.present.cautions import cautions
from omegalens.present.exports import exported, prediction_table
from omegalens.present.regularization import rule
from ui import live
from ui.apply.safeguards import add_final_models, model_line
from ui.regularize import mapping_choice, prior_views
from ui.session import results
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets import display, settings

work = workspace(example="tecator")


def show_audit(path: RegularizationPath) -> None:
    mapped = path.mapped
    st.text(audit.verdict(mapped))
    if mapped.shrinkage.free_dimensions == 0:
        return
    if st.button("Draw other coefficients that predict the same"):
        st.session_state["draw"] = st.session_state.get("draw", 0) + 1
    if draw := st.session_state.get("draw"):
        others = audit.lookalikes(mapped, draw)
        changes = f"No training output differs by more than {others.training_change:.1g}."
        if others.held_out_change is not None:
            changes += f" Held-out outputs differ by up to {others.held_out_change:.3g}."
        st.text(changes)
        display.chart(figures.lookalikes(mapped, others), "lookalikes", 360)


def show_columns(path: RegularizationPath) -> None:
    st.caption("A rotation of the outputs changes no distance. These columns are free of it.")
    display.chart(figures.standardized(path.mapped, path.result.mapping), "standardized", 360)


def show_distances(path: RegularizationPath) -> None:
    display.chart(figures.distances(path.mapped, path.result.mapping), "distances", 360)


def show_export(path: RegularizationPath) -> None:
    if not work.analysis.is_fresh(SLIDER):
        st.caption("The export is offered once the results are up to date.")
        return
    if not add_final_models():
        return
    predictor, names = predictor_of(work.analysis), path.mapped.column_names
    projector = predictor.projector or projector_of(path.mapped, path.result.mapping)
    correction = predictor.correction
    export = exported(projector, predictor.feature_names, names, correction)
    st.caption(plain(model_line()))
    use = f"Output = intercept + the sum of coefficient × value, on the {export.space} data."
    if export.space != "raw":
        use += " A step of the preprocessing is not linear, so there are none for the raw data."
    if path.noun:
        use += " This is the small model: all its other coefficients are 0."
    if predictor.transfer:
        use += " They are for the other instrument, by the transfer made on Apply."
    if correction and correction.has_line:
        use += f" They include the correction made on Apply, to {correction.formula}."
    st.caption(plain(use))
    display.table(export.table, "coefficients", 240)
    display.table(prediction_table(path.mapped, path.result.mapping), "predictions", 240)
    st.caption("These predictions are those of the model of the split, without any correction.")


def keep_control() -> None:
    options = {
        "learned": "All channels, learned prior",
        "svd": "All channels, as in the paper",
        "bands": "A few bands",
        "channels": "A few channels",
    }
    method = work.recipe.regularization.method
    if not work.data.looks_like_spectra:
        few = method if method in SELECTED else "bands"
        options = {"svd": "All features, as in the paper", few: "A few features"}
    if method == "lagrange":
        options = {method if key == "svd" else key: label for key, label in options.items()}
    settings.widget("regularization.method", options, kind=st.radio)


def lagrange_control() -> None:
    method, key = work.recipe.regularization.method, "lagrange search"
    if method in ("svd", "lagrange"):
        st.session_state[key] = method == "lagrange"
        other = "svd" if method == "lagrange" else "lagrange"
        help = "The paper's own search is slower, and finds a strength of its own."
        arguments = ("regularization.method", other)
        st.toggle("Lagrange search", key=key, help=help, on_change=work.change, args=arguments)


with st.sidebar:
    st.header("Regularize")
    keep_control()
    problem = mapping_choice.controls()
    with st.expander("More about regularizing"):
        settings.show("regularization")
        settings.show("mapping")
        lagrange_control()

mapping_choice.require(problem)
if path := results.result(SLIDER, "Regularizing"):
    automatic = path.values[path.automatic_place]
    setting = "keep" if path.noun else "factor" if path.result.priors else "strength"

    def release(value: float) -> None:
        work.change(f"regularization.{setting}", None if value == automatic else value)

    with st.container(gap="xsmall"):
        display.data_line(path.mapped.prepared)
        display.cautions(cautions(work.analysis, SLIDER))
        mapping_choice.offer_correction(path.mapped)
        if path.result.priors:
            prior_views.show(path.result)
        elif not path.searched:
            chosen = rule(work.recipe, work.data.target_name)
            by_hand = "Choosing another by its held-out score makes that score too good."
            place = f"is the place that best {chosen}"
            if path.noun and path.noun != "band":  # the lasso stops short of its best
                place = f"keeps the fewest that {chosen} nearly as well as any"
            st.caption(plain(f"“Automatic” {place}. {by_hand}"))
    height = "clamp(360px, 100vh - 345px, 700px)"
    live.show(
        (selection_scene if path.noun else strength_scene)(path), "strength", release, height=height
    )
    if path.result.priors and work.analysis.is_fresh(SLIDER):
        prior_views.offer_snv()
    views = {
        "Audit": show_audit,
        "Standardized columns": show_columns,
        "Pairwise distances": show_distances,
        "Export": show_export,
    }
    display.tabs(views, path, key="regularize view")
