"""The controls that choose the mapping to study."""

import streamlit as st

from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.mapping.mapped import MappingResult, prepared_for
from omegalens.errors import InputError
from omegalens.io.file import File
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets import colour, display, settings


def controls() -> str | None:
    """Draw the controls. Returns any problem with given coefficients, for `require` to show."""
    settings.show("mapping", "front")
    work = workspace()
    source = work.recipe.source
    if (
        source.is_trained
        and work.recipe.training.local
        and (trained := work.analysis.latest(TRAINED))
    ):
        names = dict(enumerate(trained.metric_names))
        settings.widget("mapping.metric", names)
    return _own_coefficients() if source.is_given else None


def require(problem: str | None) -> None:
    """Show the problem, and end the page if it leaves no mapping to study."""
    work = workspace()
    lacking = work.recipe.source.is_given and work.analysis.coefficients is None
    with st.container():
        display.notices(work.notices, "strength", "coefficients")
        if problem:
            st.error(plain(problem + ("" if lacking else " The previous coefficients are kept.")))
        elif lacking:
            st.info(
                "Upload or paste your coefficients in the sidebar: one for each feature, best "
                "beside its name or axis value, and a row called intercept if there is one."
            )
    if lacking:
        colour.overview(prepared_for(work.analysis), 420)
        st.stop()


def offer_correction(mapped: MappingResult) -> None:
    """A button for the correction that would mend given coefficients, or for undoing it."""
    work = workspace()
    labels = {"offset": "Correct the intercept", "factor": "Apply this factor"}
    choice, path = work.recipe.mapping, "mapping.file_correction"
    if mapped.fit.correction and mapped.fit.correction != choice.file_correction:
        st.button(
            labels[mapped.fit.correction], on_click=work.change, args=(path, mapped.fit.correction)
        )
    elif work.recipe.source.is_given and choice.file_correction != "none":
        st.button("Undo the correction", on_click=work.change, args=(path, "none"))


def _own_coefficients() -> str | None:
    work = workspace()

    def take_file() -> None:
        if upload := st.session_state["coefficient upload"]:
            work.coefficient_file = File(upload.name, upload.getvalue())

    def take_text() -> None:
        if pasted := st.session_state["pasted coefficients"].strip():
            # A short text in UTF-8 could be taken for a code page.
            work.coefficient_file = File("The pasted text", pasted.encode("utf-16"))

    help = "One row a feature, best with its name or axis value in front, and an intercept row."
    st.file_uploader("Coefficient file", key="coefficient upload", on_change=take_file, help=help)
    with st.expander("Or paste them"):
        st.text_area("Coefficients", key="pasted coefficients", on_change=take_text, help=help)
    prepared = f"The prepared data ({work.recipe.preparation.space})"
    settings.widget("mapping.file_space", {"raw": "The raw data", "prepared": prepared})
    if work.coefficient_file is None:
        return None
    intercept, problem = work.recipe.mapping.file_intercept, None
    try:
        work.read_coefficients()
    except InputError as error:
        problem = str(error)
    else:
        st.caption(plain(f"In use: {work.coefficient_file.name}."))
        st.caption("Held-out scores are fair only if those rows were not used to fit these.")
    if problem or intercept != "named":
        settings.widget("mapping.file_intercept")
    return problem
