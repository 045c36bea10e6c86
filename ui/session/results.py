"""Getting a stage's result onto a page: computed in the background, and marked while stale."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from omegalens.analysis.engine import Stage, Workers
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.errors import InputError
from omegalens.progress import Progress
from omegalens.wording import counted
from ui.session import limits
from ui.session.jobs import PAUSE_SECONDS, Job, titles_of
from ui.session.tabs import cancel_jobs_of_closed_tabs, this_tab, workspace
from ui.text import plain

T = TypeVar("T")
ShowPreliminary = Callable[[Any], None]

_WAIT_BEFORE_PROGRESS_SECONDS = 1.0


def result(
    stage: Stage[T],
    doing: str,
    *,
    start: bool = True,
    mark_stale: bool = True,
    show_preliminary: ShowPreliminary | None = None,
) -> T | None:
    """The stage's latest result, under a notice if it is stale; None while there is none.

    With `start`, a stale result is computed again, unless the visitor cancelled that very job.
    `doing` labels the progress bar, under which `show_preliminary` draws a job's first result.
    """
    work = workspace()
    if start and stage.name not in work.jobs and not work.analysis.is_fresh(stage):
        begin(stage).status.ended.wait(_WAIT_BEFORE_PROGRESS_SECONDS)
        work.collect()

    with st.container():  # always there, so that what follows keeps its place on the page
        if job := work.jobs.get(stage.name):
            _show_job(job, stage, doing, show_preliminary)
        elif stage.name in work.paused:
            st.caption(
                "The job for the earlier settings is paused. It goes on if you change them back "
                f"within {PAUSE_SECONDS:.0f} seconds."
            )
        latest = work.analysis.latest(stage)
        if mark_stale and latest is not None and not work.analysis.is_fresh(stage):
            st.warning("Stale: the results below belong to earlier data or settings.")
    return latest


def meanwhile(stage: Stage[Any], *, start: bool = True) -> None:
    """Compute a stage that the page can do without, if a job is free. The page does not wait."""
    work = workspace()
    job = work.jobs.get(stage.name)
    # One place stays free for what the visitor asks for.
    has_room = len(titles_of(this_tab().browser)) < max(1, limits.JOBS_PER_USER - 1)
    if start and has_room and job is None and not work.analysis.is_fresh(stage):
        with suppress(InputError):  # the server is full
            job = begin(stage)
    if job:
        _show_job(job, stage, stage.title)


def begin(stage: Stage[Any]) -> Job:
    """Start the stage with the present settings, in place of any earlier job for it."""
    work, browser = workspace(), this_tab().browser
    for jobs in (work.jobs, work.paused):
        if earlier := jobs.pop(stage.name, None):
            earlier.cancel()
    if len(titles_of(browser)) >= limits.JOBS_PER_USER:
        cancel_jobs_of_closed_tabs(browser)
    analysis = replace(work.analysis, workers=Workers(limits.FOLD_PROCESSES, limits.SCHEDULER))

    def new_results(progress: Progress) -> object:
        results = analysis.computed(stage, progress).results
        return {step: results[step.name] for step in analysis.due(stage)}

    job = Job(analysis.key(stage), new_results, browser, stage, essential=stage is PREPARED)
    work.jobs[stage.name] = job
    return job


def _show_job(job: Job, stage: Stage[Any], doing: str, show: ShowPreliminary | None = None) -> None:
    if not job.status.ended.is_set() or job.status.value is not None:
        _progress(stage.name, doing, show)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.status.error:
            st.error(plain(job.status.error))
        else:
            st.text(f"{doing} was cancelled.")
        if not job.status.is_final and st.button("Start again", key=f"again {stage.name}"):
            begin(stage)
            st.rerun()


@st.fragment(run_every=0.5)
def _progress(name: str, doing: str, show: ShowPreliminary | None) -> None:
    # Looked up by name: Streamlit keeps a fragment's arguments, which would keep the job alive.
    job = workspace().jobs.get(name)
    if job is None or job.status.ended.is_set():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        words = f"{doing}…{time_left(job.status.seconds_left)}"
        words = f"Waiting for {job.status.waiting}." if job.status.waiting else words
        st.progress(job.status.done, words if job.running else "Cancelling…")
        st.button(
            "Cancel", f"cancel {name}", on_click=job.status.cancelled.set, disabled=not job.running
        )
    if show and job.running and job.status.preliminary is not None:
        show(job.status.preliminary)


def time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 58:
        return f" about {5 * max(1, round(seconds / 5))} seconds left"
    return f" about {counted(round(seconds / 60), 'minute')} left"
