"""What is known of kept work without opening it."""

import hashlib
from dataclasses import dataclass, field

from omegalens.analysis.apply.correction import CORRECTED
from omegalens.present.steps import STAGES, fresh_steps
from omegalens.wording import joined, quoted
from ui.session.sources import ExampleSource
from ui.session.workspace import Workspace


@dataclass(frozen=True)
class Summary:
    """
    Attributes
    ----------
    digest : equal for the copies that new tabs make, until one of them changes.
    is_open : whether the analysis without data is open, or only awaits its data.
    example : the key of the example that the data is, if any.
    notices : what to tell the visitor when the work is restored from the folder.
    """

    title: str
    digest: str
    is_open: bool = False
    example: str | None = None
    notices: dict[str, str] = field(default_factory=dict)


def title_of(work: Workspace) -> str:
    def titled(name: str, steps: tuple[str, ...]) -> str:
        done = ", ".join(STAGES[step].title for step in steps if step != "prepare")
        return f"{quoted(name)} ({done})" if done else quoted(name)

    titles = [titled(work.opened.data_name, work.opened.steps)] if work.opened else []
    if not (work.opened and work.source.is_built_in):
        titles.append(titled(work.data.name, fresh_steps(work.analysis)))
    return joined(titles)


def summary_of(work: Workspace) -> Summary:
    jobs = [job for job in list(work.jobs.values()) if job.running]
    work = work.copy()
    unsaved = [f"{title} (stale)" for title in work.stale_titles()]
    unsaved += [f"{job.stage.title} (unfinished)" for job in jobs if job.stage]
    if samples := work.new_samples.data:
        unsaved.append(f"the samples {quoted(samples.name)} on the Apply page")
    if unsaved:
        work.notices["not back"] = f"Your work is back, except for: {joined(unsaved)}."
    example = work.source.key if isinstance(work.source, ExampleSource) else None
    return Summary(title_of(work), _digest(work), work.opened is not None, example, work.notices)


def _digest(work: Workspace) -> str:
    analysis, model = work.analysis, work.opened or work.awaited
    inputs = (work.data, analysis.held_out_data, work.new_samples.data)
    parts = (
        [data and data.fingerprint for data in inputs],
        (work.recipe, analysis.coefficients_fingerprint, analysis.latest(CORRECTED)),
        sorted((name, result.key) for name, result in analysis.results.items()),
        model and (model.fingerprint, model.recipe, model.steps, model.predictor.correction),
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()
