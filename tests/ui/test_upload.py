"""An upload through Streamlit's own widget."""

from streamlit.testing.v1 import AppTest

from omegalens.io.file import File


def page():
    import streamlit as st
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    from ui.data.upload import drop_zone

    drop_zone("label", "help", st.session_state.setdefault("taken", []).append)
    # Streamlit reports the bytes that it holds for uploads.
    stats = get_script_run_ctx().uploaded_file_mgr.get_stats()
    st.session_state["held"] = sum(each.byte_length for kind in stats.values() for each in kind)


def test_each_drop_is_handed_over_once_and_then_forgotten():
    app = AppTest.from_function(page, default_timeout=60).run()
    drops = [(File("a.csv", b"1,2"), File("b.csv", b"3,4")), (File("a.csv", b"5,6"),)]
    for files in drops:
        app.file_uploader[0].set_value([(*vars(file).values(), "text/csv") for file in files]).run()
        assert not app.exception
        assert not app.file_uploader[0].value
        assert app.session_state["held"] == 0
    assert app.run().session_state["taken"] == drops
