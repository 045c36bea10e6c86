"""The pages in their groups, with the badge for example data and the links to the next step."""

from pathlib import Path

import streamlit as st

from ui import streamlit_internals

_PAGES = Path(__file__).resolve().parents[1] / "pages"
GROUPS = {
    "Learn": ("playground", "theory"),
    "Your data": ("data", "prepare"),
    "Classify samples": ("train",),
    "Interpret a linear model": ("regularize", "rank"),
    "Test and use": ("validate", "apply", "report"),
}
_NEXT = {
    "playground": {"theory": "why Λ collapses", "data": "bring your own samples"},
    "theory": {"playground": "watch it being trained", "data": "bring your own samples"},
    "data": {"prepare": "exclude rows, fill gaps and preprocess"},
    "prepare": {"train": "to classify samples", "regularize": "to interpret a linear model"},
    "train": {"validate": "how well it does on samples that it has not seen"},
    "validate": {"apply": "predict new samples", "rank": "find the features that matter"},
    "regularize": {"rank": "find the bands that matter", "validate": "test its predictions"},
    "rank": {"apply": "predict new samples", "report": "keep all this in one file"},
    "apply": {"report": "keep all this in one file"},
    "report": {"data": "begin with other data"},
}
# Until a visitor chooses data, these pages show an example that suits them, and say so.
_KIND_OF_EXAMPLE = {
    "train": "with classes",
    **dict.fromkeys(("prepare", "regularize", "rank"), "with spectra"),
}


def chosen_page() -> tuple[str, st.Page]:
    """Draw the menu, and return the page that is asked for with its name."""
    first, *rest = (name for names in GROUPS.values() for name in names)
    pages = {name: st.Page(_file(name), title=name.title()) for name in rest}
    # The first page is served at the root, and also under its name.
    pages[first] = st.Page(_file(first), title=first.title(), url_path="home", default=True)
    menu = {group: [pages[name] for name in names] for group, names in GROUPS.items()}
    alias = st.Page(_file(first), title=first.title(), url_path=first, visibility="hidden")
    next(iter(menu.values())).append(alias)
    page = st.navigation(menu, position="top")
    return page.url_path or first, page


def mark_example(name: str = "") -> None:
    """Say so if the data on the page of that name is not the visitor's own."""
    from ui.session.tabs import workspace

    if name in ("playground", "theory", "data"):
        return
    work = workspace()
    if not work.source.is_built_in:
        return
    if work.opened and name in ("apply", "report"):  # the others cannot show it without its data
        return
    why = (
        f" {_KIND_OF_EXAMPLE[name]}, for this page"
        if work.untouched and name in _KIND_OF_EXAMPLE
        else ""
    )
    st.html(streamlit_internals.in_top_bar("example"))  # where it takes no height from the pictures
    with st.container(key="example", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f":orange-badge[An example{why}]", width="content")
        st.page_link(_file("data"), label="**Use my data**")


def next_steps(name: str) -> None:
    with st.container(key="next", horizontal=True, vertical_alignment="center"):
        for page, why in _NEXT[name].items():
            st.page_link(_file(page), label=f"Next: **{page.title()}**, {why} →")


def _file(name: str) -> Path:
    return _PAGES / f"{name}.py"
