import threading
from types import SimpleNamespace

import pytest

from omegalens import memory
from omegalens.errors import InputError, TransientError
from ui.session import jobs, limits
from ui.session.jobs import Job


@pytest.fixture(autouse=True)
def _idle_server(monkeypatch):
    monkeypatch.setattr(jobs, "_UNNOTICED_WAIT_SECONDS", 0)
    yield
    for status in list(jobs._active):
        status.cancelled.set()
        ended(status)


def endless(progress):
    while True:
        progress(0.5)
        threading.Event().wait(0.01)


def ended(status):
    assert status.ended.wait(30)
    return status


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        threading.Event().wait(0.01)
    pytest.fail("it never happened")


def test_a_job_delivers_its_value():
    job = Job("key", lambda progress: 42)
    assert ended(job.status).value == 42


def test_bad_input_is_quoted_and_faults_are_not():
    def refuse(progress):
        raise InputError("Too few rows.")

    refused, broken = Job("key", refuse), Job("key", lambda progress: {}["secret"])
    assert ended(refused.status).error == "Too few rows."
    assert "secret" not in ended(broken.status).error


@pytest.mark.parametrize("kind", [InputError, TransientError, MemoryError, KeyError])
def test_only_bad_input_is_not_worth_another_try(kind):
    def fail(progress):
        raise kind

    job = Job("key", fail)
    assert ended(job.status).is_final == (kind is InputError)


def test_a_cancelled_or_abandoned_job_stops():
    job = Job("key", endless)
    job.cancel()
    assert ended(job.status).value is None
    abandoned = Job("key", endless).status
    assert ended(abandoned).cancelled.is_set()


@pytest.fixture
def taking_turns(monkeypatch):
    """Starts one of four jobs that share a slot. Its value names who had each turn so far."""
    monkeypatch.setattr(jobs, "_QUICK_SECONDS", 0)
    monkeypatch.setattr(jobs, "_TURN_SECONDS", 0)
    monkeypatch.setattr(limits, "LONG_JOBS", 1)
    turns = []

    def start(browser, done, count=10**6):
        def work(progress):
            for _ in range(count):
                progress(done)
                wait_for(lambda: len(jobs._queue) >= 3 or "end" in turns)
                turns.append(browser)
            seen = turns[turns.index(browser) :]
            turns.append("end")
            return seen

        return Job("key", work, browser)

    return start


def test_long_jobs_take_turns_by_browser(taking_turns):
    greedy = [taking_turns("greedy", 0) for _ in range(3)]
    modest = taking_turns("modest", 0, 5)
    assert ended(modest.status).value == ["modest", "greedy"] * 4 + ["modest"]
    assert all(job.running for job in greedy)


def test_the_job_nearest_its_end_has_three_turns_of_four_and_none_starves(taking_turns):
    held = [taking_turns(name, done) for name, done in (("a", 0), ("b", 1e-6), ("c", 1e-3))]
    near = taking_turns("near", 0.9, 13)
    assert sorted(ended(near.status).value[1:13]) == ["a", "b", "c", *["near"] * 9]
    assert all(job.running for job in held)


def test_a_browser_cannot_fill_the_server_and_all_can_see_their_data(monkeypatch):
    monkeypatch.setattr(limits, "JOBS", 4)
    held = [Job(title, endless, "first") for title in "abc"]
    with pytest.raises(InputError, match="jobs running: a, b, c"):
        Job("key", endless, "first")
    held.append(Job("key", endless, "second"))
    with pytest.raises(InputError, match="as many jobs as it can take"):
        Job("key", endless, "third")
    for browser in ("first", "third"):
        job = Job("key", lambda progress: "data", browser, essential=True)
        assert ended(job.status).value == "data"


def test_a_cancelled_job_counts_until_it_has_ended(monkeypatch):
    monkeypatch.setattr(limits, "JOBS_PER_USER", 1)
    began, release = threading.Event(), threading.Event()
    deaf = Job("key", lambda progress: began.set() or release.wait(30))
    assert began.wait(30)
    deaf.cancel()
    following = Job("key", lambda progress: release.is_set())
    wait_for(lambda: following.status.waiting == "your earlier jobs to end")
    release.set()
    assert ended(following.status).value is True


def test_jobs_together_stay_within_the_memory_budget(monkeypatch):
    monkeypatch.setenv("OMEGALENS_MEMORY_MB", "100")

    def asking(megabytes, then):
        return Job("key", lambda p: memory.require(megabytes * 2**17, "", "") or then(p))

    first = asking(60, endless)
    wait_for(lambda: first.status.done)
    second, small = asking(60, lambda _: first.running), asking(30, lambda _: first.running)
    assert ended(small.status).value is True
    wait_for(lambda: "memory" in (second.status.waiting or ""))
    first.cancel()
    assert ended(second.status).value is False


def test_a_paused_job_goes_on_or_gives_up_its_place_or_expires(monkeypatch):
    monkeypatch.setattr(limits, "JOBS_PER_USER", 1)
    job = Job("key", endless)
    job.pause()
    job.resume()
    job.status.done = 0
    wait_for(lambda: job.status.done)
    job.pause()
    other = Job("key", endless)
    assert ended(job.status).cancelled.is_set()
    monkeypatch.setattr(jobs, "PAUSE_SECONDS", 0)
    other.pause()
    assert ended(other.status).cancelled.is_set()


def test_the_time_left_follows_the_pace_after_the_set_up(monkeypatch):
    status = jobs.Status(_timed_from=(101.0, 0.0), _turn_ends=1e9)
    for now, done, left in [(100.5, 0.2, None), (102.0, 0.25, None), (111.0, 0.4, 30)]:
        monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda now=now: now))
        status.report(done)
        assert status.seconds_left == pytest.approx(left)
