"""Getting a stage's result onto a page: computed in the background, and marked while stale."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from omegalens.analysis.engine import Stage, Workers
from omegalens.errors import InputError
from omegalens.progress import Progress
from ui.session import limits
from ui.session.jobs import Job
from ui.session.workspace import workspace
from ui.widgets.text import plain

T = TypeVar("T")

_PATIENCE_SECONDS = 1.0


def result(stage: Stage[T], doing: str, *, start: bool = True, mark_stale: bool = True) -> T | None:
    """The stage's latest result, under a notice if it is stale; None while there is none.

    With `start`, stale work is redone unasked, unless the visitor cancelled just this work.
    `doing` labels the progress bar.
    """
    work = workspace()
    job = work.jobs.get(stage.name)
    due = job is None or job.key != work.analysis.key(stage)
    if start and due and not work.analysis.is_fresh(stage):
        begin(stage).status.ended.wait(_PATIENCE_SECONDS)
        work.collect()

    with st.container():  # always there, so that what follows keeps its place on the page
        if job := work.jobs.get(stage.name):
            _report(job, stage, doing, is_current=job.key == work.analysis.key(stage))
        latest = work.analysis.latest(stage)
        if mark_stale and latest is not None and not work.analysis.is_fresh(stage):
            st.warning("Stale: the results below belong to earlier data or settings.")
    return latest


def meanwhile(stage: Stage[Any], *, start: bool = True) -> None:
    """Work on a stage that the page can do without: never waited for, and only if there is room."""
    work = workspace()
    job = work.jobs.get(stage.name)
    if job and job.key != work.analysis.key(stage):
        job = None
        del work.jobs[stage.name]  # which cancels it
    # One place stays free for what the visitor asks for.
    has_room = _running() < max(1, limits.JOBS_PER_USER - 1)
    if start and has_room and job is None and not work.analysis.is_fresh(stage):
        with suppress(InputError):  # the server is full
            job = begin(stage)
    if job:
        _report(job, stage, stage.title, is_current=True)


def begin(stage: Stage[Any]) -> Job:
    """Start the stage with the present settings, in place of any earlier job for it."""
    work = workspace()
    work.jobs.pop(stage.name, None)
    if _running() >= limits.JOBS_PER_USER:
        raise InputError(
            f"You have {limits.JOBS_PER_USER} jobs running: {', '.join(work.jobs)}. "
            "Wait for one, or cancel it on its page."
        )
    analysis = replace(work.analysis, workers=Workers(limits.FOLD_PROCESSES, limits.SCHEDULER))

    def new_results(progress: Progress) -> object:
        results = analysis.computed(stage, progress).results
        return {step: results[step.name] for step in analysis.due(stage)}

    job = work.jobs[stage.name] = Job(analysis.key(stage), new_results)
    return job


def _running() -> int:
    return sum(job.running for job in workspace().jobs.values())


def _report(job: Job, stage: Stage[Any], doing: str, is_current: bool) -> None:
    if job.running or job.status.value is not None:
        _progress(stage.name, doing)
    elif is_current and job.status.error:
        st.error(plain(job.status.error))
    elif is_current:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{doing} was cancelled.")
            if st.button("Start again", key=f"again {stage.name}"):
                begin(stage)
                st.rerun()


@st.fragment(run_every=0.5)
def _progress(name: str, doing: str) -> None:
    # Looked up by name: Streamlit keeps a fragment's arguments, which would keep the job alive.
    job = workspace().jobs.get(name)
    if job is None or not job.running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        waiting = "Waiting in the queue: the server is busy with other long jobs."
        st.progress(job.status.done, waiting if job.status.queued else f"{doing}…")
        st.button("Cancel", key=f"cancel {name}", on_click=job.cancel)
