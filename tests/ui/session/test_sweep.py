"""What becomes of tabs that reload, stay away, or outlast the server."""

import errno
import os
import stat
import time
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from omegalens import synthetic
from omegalens.analysis.apply.correction import CORRECTED, with_correction
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.classify.validation import VALIDATED, VALIDATION_TEST
from omegalens.analysis.recipe import ValidationSettings
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.saving import container
from tests.tables import as_csv
from tests.ui.session.test_jobs import ended, endless
from tests.ui.session.test_workspace import corrected, with_model
from ui import streamlit_internals
from ui.session import autosave, folder, limits, sweep, tabs
from ui.session import kept as kept_module
from ui.session.jobs import Job
from ui.session.kept import delete_kept, kept_work, open_kept
from ui.session.sources import UploadSource
from ui.session.tab_key import TabKey, known_sessions
from ui.session.workspace import on_example

TABLE = as_csv(synthetic.clusters(samples_per_class=10, dimensions=3)).encode()
A, B, C = "a" * 32, "b" * 32, "c" * 32


class Server:
    """Stands in for Streamlit's runtime, with a clock that the test sets."""

    def __init__(self):
        self.now, self.connected, self.closed, self.count = 0, set(), [], 0

    def open(self, browser, key=A, earlier=None, work="", upload=None):
        self.count += 1
        self.connected.add(session := str(self.count))
        known_sessions.add(session)
        tab = tabs.tab_for(browser, TabKey(key, earlier, work), session)
        tab.work = tab.work or on_example("iris")
        if upload:
            tab.work.load(UploadSource((File(upload, TABLE),)))
        return tab

    def reload(self, tab):
        self.connected.discard(tab.session)
        return self.open(tab.browser, tab.key, tab.key, "its work")

    def sweep_at(self, *times):
        for self.now in times:
            sweep.close_departed()
            sweep.forget_absent()

    def leave(self, tab):
        self.sweep_at(self.now + 1)
        self.connected.discard(tab.session)
        self.sweep_at(self.now, self.now + 100)


@pytest.fixture
def server(monkeypatch):
    server = Server()
    for module in (sweep, tabs, kept_module):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: server.now))
    monkeypatch.setattr(streamlit_internals, "is_connected", server.connected.__contains__)
    monkeypatch.setattr(streamlit_internals, "close_session", server.closed.append)
    monkeypatch.setattr(tabs.st, "toast", lambda text: None)
    monkeypatch.setattr(limits, "ABANDONED_SECONDS", 100)
    for state in (tabs.TABS, known_sessions, sweep._absent_since):
        state.clear()
    return server


@pytest.fixture
def kept(server, tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "FOLDER", folder.WorkFolder(tmp_path))
    return folder.FOLDER


def test_a_job_outlives_an_idle_tab_and_a_short_absence_but_not_a_long_one(server):
    tab = server.open("browser")
    job = tab.work.jobs["train"] = Job("key", endless)
    server.sweep_at(1000)
    server.connected.clear()
    server.sweep_at(1000, 1099)
    assert job.running
    assert server.closed == []
    server.sweep_at(1100)
    assert ended(job.status).cancelled.is_set()
    assert server.closed == ["1"]


def test_a_job_stays_with_its_tab_unless_that_is_closed(server):
    tab = server.open("browser", upload="a.csv")
    job = tab.work.jobs["train"] = Job("key", endless)
    assert server.reload(tab).work.jobs == {"train": job}
    server.sweep_at(0, 1000)
    assert server.closed == ["1"]
    assert server.open("browser", B, earlier=A).work.jobs == {}
    server.connected.remove(tab.session)
    assert server.open("browser", C, earlier=A).work.jobs == {"train": job}
    assert job.running
    job.cancel()


def test_another_browser_gets_nothing_for_a_tabs_key(server, kept):
    server.open("mine", upload="a.csv")
    autosave.write_changed(kept)
    assert server.open("other", A, A, "its work").own_work is None
    assert server.open("other", B).own_work is None


def test_examples_are_given_up_before_uploads_and_open_tabs_never(server, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_BROWSERS", 2)
    idle, old = server.open("idle", upload="idle.csv"), server.open("old", upload="old.csv")
    server.leave(old)
    for name in ("first", "second", "untouched"):
        tab = server.open(name)
        if name != "untouched":
            tab.work.change("seed", 1)
        server.leave(tab)
    assert [browser for browser, _ in tabs.TABS] == ["idle", "old", "second"]
    for name in ("new", "newer"):
        server.leave(server.open(name, upload="new.csv"))
    assert [browser for browser, _ in tabs.TABS] == ["idle", "new", "newer"]
    server.sweep_at(10**6)
    assert [browser for browser, _ in tabs.TABS] == ["idle"]
    assert server.reload(old).lost == "its work"
    assert (server.reload(idle).work.data.name, idle.lost) == ("idle.csv", "")


def test_closed_tabs_keep_to_their_share_of_the_memory(server, monkeypatch):
    first, second = (server.open(name, upload="a.csv") for name in ("first", "second"))
    monkeypatch.setattr(sweep.memory, "budget", lambda: 3 * sweep._size(first))
    server.leave(first)
    server.leave(second)
    assert list(tabs.TABS.values()) == [second]


def test_the_folder_gets_each_change_once_and_a_result_that_no_page_has_seen(server, kept):
    tab = server.open("browser", upload="a.csv")
    server.open("browser with an untouched example")
    autosave.write_changed(kept)
    [file] = kept.path.iterdir()
    if os.name == "posix":  # Windows has no such modes
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "browser" not in file.name
    first = file.stat().st_ino
    autosave.write_changed(kept)
    assert file.stat().st_ino == first

    trained = tab.work.analysis.computed(TRAINED).results[TRAINED.name]
    job = tab.work.jobs["train"] = Job("key", lambda progress: {TRAINED: trained})
    ended(job.status)
    autosave.write_changed(kept)
    tabs.TABS.clear()
    for back in (server.reload(tab), (tabs.TABS.clear(), server.open("browser", B))[1]):
        assert (back.work.data.name, back.lost) == ("a.csv", "")
        assert back.work.analysis.is_fresh(TRAINED)


def test_a_damaged_file_counts_as_lost_work(server, kept):
    tab = server.open("browser", upload="a.csv")
    autosave.write_changed(kept)
    [file] = kept.path.iterdir()
    file.write_bytes(file.read_bytes()[:500])
    tabs.TABS.clear()
    assert server.reload(tab).lost == "its work"


def test_the_folder_keeps_to_its_age_and_size_and_touches_nothing_else(kept, monkeypatch):
    def put(name, megabytes, days):
        (file := kept.path / name).write_bytes(bytes(int(megabytes * 2**20)))
        os.utime(file, (time.time() - 86_400 * days,) * 2)
        return name

    monkeypatch.setattr(limits, "WORK_FOLDER_MB", 1)
    put(f"{C}-{A}.omegalens", 0.1, 15)
    put(f".{A}-aaaaaaa.0123abcd.part", 0.1, 0)
    put(f"{B}-{A}.omegalens", 0.4, 3)
    stay = {
        put("mine.omegalens", 2, 100),
        put(f"{A}-{A}.omegalens", 0.1, 13),
        put(f"{B}-{B}.omegalens", 0.4, 2),
        put(f"{B}-{C}.omegalens", 0.4, 1),
    }
    kept.prune()
    assert {file.name for file in kept.path.iterdir()} == stay


def test_work_that_the_folder_cannot_take_is_said_to_be_unkept(server, kept, monkeypatch):
    tab = server.open("browser", upload="a.csv")
    autosave.write_changed(kept)
    monkeypatch.setattr(limits, "WORK_FOLDER_MB", 0)
    tab.work.change("seed", 1)
    autosave.write_changed(kept)
    assert "more than the folder's 0 MB" in tab.write_problem
    assert list(kept.path.iterdir()) == []
    monkeypatch.setattr(limits, "WORK_FOLDER_MB", 1)
    kept.path.rmdir()
    tab.work.change("seed", 2)
    autosave.write_changed(kept)
    assert tab.write_problem == "The server cannot write to its folder."


def test_a_full_disk_keeps_the_earlier_file_and_is_tried_again(server, kept, monkeypatch):
    tab = server.open("browser", upload="a.csv")
    autosave.write_changed(kept)
    tab.work.change("seed", 1)
    with monkeypatch.context() as full:
        full.setattr(os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
        autosave.write_changed(kept)
    assert (kept.read("browser", A).recipe.seed, tab.write_problem) == (0, autosave._UNWRITABLE)
    autosave.write_changed(kept)
    assert (kept.read("browser", A).recipe.seed, tab.write_problem) == (1, None)


def test_a_tab_is_told_when_its_file_is_given_up(server, kept):
    tab = server.open("browser", upload="a.csv")
    autosave.write_changed(kept)
    os.utime(*kept.path.iterdir(), (0, 0))
    kept.prune()
    autosave.write_changed(kept)
    assert "to make room" in tab.write_problem
    tab.work.change("seed", 1)
    autosave.write_changed(kept)
    assert (kept.holds("browser", A), tab.write_problem) == (True, None)


def test_the_folder_gets_a_permutation_test_that_no_page_has_seen(server, kept):
    work = server.open("browser", upload="a.csv").work
    work.change("validation", ValidationSettings(folds=2, repeats=1, choose_mu=False, panels=False))
    work.change("validation.permutations", 2)
    for stage in (VALIDATED, VALIDATION_TEST):
        work.analysis = work.analysis.computed(stage)
        autosave.write_changed(kept)
    assert kept.read("browser", A).recipe.validation.permutations == 2


def restarted(server, kept, tab):
    autosave.write_changed(kept)
    tabs.TABS.clear()
    back = server.reload(tab)
    autosave.write_changed(kept)
    return back


def test_a_restart_finds_a_correction_made_replaced_or_removed(server, kept):
    tab = server.open("browser")
    tab.work = with_model()
    autosave.write_changed(kept)
    for bias in (1.0, 2.0):
        formula = corrected(tab.work, bias).analysis[CORRECTED].formula
        tab = restarted(server, kept, tab)
        assert tab.work.analysis[CORRECTED].formula == formula
    tab.work.analysis = with_correction(tab.work.analysis, None)
    assert restarted(server, kept, tab).work.analysis.latest(CORRECTED) is None


@pytest.mark.parametrize("upload", [None, "own.csv"])
def test_a_restart_keeps_an_opened_model_beside_the_data(server, kept, upload):
    tab, model = server.open("browser", upload=upload), corrected(with_model())
    name, formula = tab.work.data.name, model.analysis[CORRECTED].formula
    tab.work.open(model.saved().without_data())
    tab = restarted(server, kept, tab)
    assert (tab.work.data.name, tab.work.opened.predictor.correction.formula) == (name, formula)
    assert tab.work.source.is_built_in == (upload is None)
    tab.work.load(UploadSource((File("other.csv", TABLE),)))
    tab = restarted(server, kept, tab)
    assert tab.work.opened is None
    tab.work.load(model.source)
    assert tab.work.analysis[CORRECTED].formula == formula


def test_a_restart_names_what_did_not_come_back(server, kept):
    tab = server.open("browser", upload="a.csv")
    tab.work.change("validation", ValidationSettings(folds=2, repeats=1, choose_mu=False))
    tab.work.analysis = tab.work.analysis.computed(VALIDATED)
    tab = restarted(server, kept, tab)
    work = tab.work
    assert work.notices == {}
    work.change("validation.folds", 3)
    work.new_samples = work.new_samples.replaced_by((File("new.csv", TABLE),), ReadOptions())
    job = work.jobs["train"] = Job(work.analysis.key(TRAINED), endless, stage=TRAINED)
    tab = restarted(server, kept, tab)
    job.cancel()
    sent = restarted(server, kept, tab).work.notices["not back"]  # until it is dismissed
    for part in (f"{VALIDATED.title} (stale)", f"{TRAINED.title} (unfinished)", '"new.csv"'):
        assert part in sent


def titles(browser):
    return sorted(each.title for each in kept_work(browser))


@pytest.mark.parametrize("place", ["memory", "folder", "both"])
def test_a_browser_opens_and_deletes_its_closed_tabs_work_alone(server, kept, place):
    for browser, key, name in (("mine", A, "a.csv"), ("mine", B, "b.csv"), ("other", A, "x.csv")):
        server.open(browser, key, upload=name)
    server.open("mine", "d" * 32, earlier=A)  # a copy, which is listed with its original
    assert titles("mine") == []
    server.connected.clear()
    if place != "memory":
        autosave.write_changed(kept)
    if place == "folder":
        tabs.TABS.clear()
    tab = server.open("mine", C, upload="c.csv")
    assert titles("mine") == ['"a.csv"', '"b.csv"']

    [first] = (each for each in kept_work("mine") if each.title == '"a.csv"')
    open_kept(tab, first)
    assert tab.work.data.name == "a.csv"
    assert titles("mine") == ['"a.csv"', '"b.csv"', '"c.csv"']

    for each in kept_work("mine"):
        delete_kept("mine", each)
    autosave.write_changed(kept)
    assert (titles("mine"), titles("other")) == ([], ['"x.csv"'])
    assert list(kept.summaries("mine")) == [C]
    with pytest.raises(InputError, match="is gone"):
        open_kept(tab, first)
    assert tab.work.data.name == "a.csv"


def test_a_file_without_a_summary_is_listed_and_opens(server, kept):
    kept._file("browser", A).write_bytes(container.to_bytes(with_model().saved()))
    [found] = kept_work("browser")
    open_kept(tab := server.open("browser", B, earlier=B), found)
    assert tab.work.data.name == "a.csv"
