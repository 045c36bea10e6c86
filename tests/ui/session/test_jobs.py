import threading

import pytest

from omegalens.errors import InputError
from ui.session import jobs
from ui.session.jobs import Job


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


def test_a_cancelled_or_abandoned_job_stops():
    job = Job("key", endless)
    job.cancel()
    assert ended(job.status).value is None
    abandoned = Job("key", endless).status
    assert ended(abandoned).cancelled.is_set()


def test_long_jobs_queue_for_a_slot(monkeypatch):
    monkeypatch.setattr(jobs, "_QUICK_SECONDS", 0)
    monkeypatch.setattr(jobs, "_long_slots", threading.BoundedSemaphore(1))
    first = Job("key", endless)
    wait_for(lambda: jobs._long_slots._value == 0)
    second = Job("key", lambda progress: progress(0.1) or "done")
    wait_for(lambda: second.status.queued)
    first.cancel()
    assert ended(second.status).value == "done"


def test_a_full_server_says_so(monkeypatch):
    monkeypatch.setattr(jobs, "_all_slots", threading.BoundedSemaphore(1))
    first = Job("key", endless)
    with pytest.raises(InputError, match="as many jobs as it can take"):
        Job("key", endless)
    first.cancel()
    ended(first.status)
