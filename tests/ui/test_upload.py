from types import SimpleNamespace

from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from omegalens.io.file import File
from ui.data import upload


def test_an_upload_is_handed_over_and_leaves_streamlits_store(monkeypatch):
    store, taken, state = MemoryUploadedFileManager("/upload"), [], {}
    store.add_file("tab", UploadedFileRec("id", "a.csv", "text/csv", b"1,2"))
    assert store.get_files("tab", ["id"])

    def drop(label, key, on_change, **options):
        state[key] = [SimpleNamespace(name="a.csv", file_id="id", getvalue=lambda: b"1,2")]
        on_change()

    context = SimpleNamespace(uploaded_file_mgr=store, session_id="tab")
    monkeypatch.setattr(upload, "st", SimpleNamespace(session_state=state, file_uploader=drop))
    monkeypatch.setattr(upload, "get_script_run_ctx", lambda: context)
    upload.drop_zone("label", "help", taken.extend)
    assert taken == [File("a.csv", b"1,2")]
    assert store.get_files("tab", ["id"]) == []
