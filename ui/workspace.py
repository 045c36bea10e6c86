"""One visitor's data, settings, results and jobs, kept through page switches and reloads."""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field, replace

import streamlit as st

from omegalens.analysis.held_out import joined
from omegalens.analysis.recipe import Recipe, default_recipe
from omegalens.analysis.stages import Analysis
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.reader import read_with
from omegalens.saving.saved import Saved, saved_of
from omegalens.wording import quoted
from ui import limits
from ui.browsers import browser_key
from ui.jobs import Job
from ui.new_samples import NewSamples
from ui.sources import ClusterSource, ExampleSource, SavedSource, Source, SpectraSource


@dataclass
class Workspace:
    source: Source
    analysis: Analysis
    untouched: bool = True
    """Until the visitor changes something, each page shows the example that suits it."""
    wanted: Source | None = None
    """Data that was asked for but is not in use: still to be read, or refused with `problem`."""
    problem: InputError | None = None
    opened: Saved | None = None
    """An analysis that was opened without its data. Its recipe applies once that is loaded."""
    new_samples: NewSamples = field(default_factory=NewSamples)
    coefficient_file: File | None = None
    held_out_file: File | None = None
    jobs: dict[str, Job] = field(default_factory=dict)
    last_seen: float = 0.0

    @property
    def data(self) -> Dataset:
        return self.analysis.data

    @property
    def recipe(self) -> Recipe:
        return self.analysis.recipe

    def ask_for(self, source: Source | None) -> None:
        self.wanted, self.problem = source, None
        self.untouched = self.untouched and source is None

    def load_wanted(self) -> None:
        if self.wanted is not None and self.problem is None:
            try:
                self.load(self.wanted)
            except InputError as error:
                self.problem = error.with_traceback(None)

    def load(self, source: Source) -> None:
        """Switch to other data. If it cannot be read, nothing changes."""
        source, data = source.settle()
        alike, recipe = source.is_like(self.source), source.adapt(default_recipe(data))
        same_samples = alike and not isinstance(source, ClusterSource | SpectraSource)
        file = self.held_out_file if same_samples else None
        held_out = _read_like(file, data, source) if file else None
        if alike:
            same_target = data.target_name == self.data.target_name
            kind = (self.recipe if same_target else recipe).preparation.target_kind
            recipe = self.recipe.changed("preparation.target_kind", kind)
        if not same_samples:
            recipe = replace(recipe, preparation=recipe.preparation.for_other_samples())
        same_features = alike and data.feature_names == self.data.feature_names
        coefficients = self.analysis.coefficients if same_features else None
        if self.opened and self.opened.fingerprint == data.fingerprint:
            recipe, coefficients, self.opened = self.opened.recipe, self.opened.coefficients, None
        self.coefficient_file = self.coefficient_file if alike else None
        self.source, self.held_out_file, self.untouched = source, file, False
        self.analysis = Analysis(
            data, recipe, coefficients, self.analysis.results, held_out_data=held_out
        )
        self.ask_for(None)

    def open(self, saved: Saved) -> None:
        """Go on with a saved analysis. Without its data, only its models and tables are at hand."""
        analysis, self.untouched = saved.analysis(), False
        self.opened = saved if analysis is None else None
        if analysis is not None:
            data = analysis.data
            self.source = SavedSource(data, saved.origin, data.target_name, data.group_name)
            self.analysis, self.jobs = analysis, {}
            self.coefficient_file = self.held_out_file = None
            self.ask_for(None)

    def saved(self) -> Saved:
        """The present work, as it would be saved."""
        other = self.analysis.held_out_data
        origin = replace(self.source.origin, held_out_file=None if other is None else other.name)
        if self.held_out_file is not None:
            origin = replace(origin, held_out_options=None)
        return saved_of(self.analysis, origin)

    def hold_out(self, file: File | None) -> None:
        """Take the held-out rows from a second file, or from a split."""
        held_out = _read_like(file, self.data, self.source) if file else None
        own = tuple(row for row in self.recipe.preparation.excluded if row < len(self.data.X))
        self.change("preparation.excluded", own)
        self.held_out_file, self.analysis = file, replace(self.analysis, held_out_data=held_out)

    def change(self, path: str, value: object) -> None:
        """Set the recipe's setting at a dotted path."""
        self.untouched = False
        self.analysis = replace(self.analysis, recipe=self.recipe.changed(path, value))

    def collect(self) -> None:
        """Take in the results of the jobs that have finished."""
        for name, job in list(self.jobs.items()):
            if job.status.ended.is_set() and job.status.value is not None:
                self.analysis = self.analysis.with_results(job.status.value)
                del self.jobs[name]


def _read_like(file: File, data: Dataset, source: Source) -> Dataset:
    """A held-out file, read as `data` was, and checked against it."""
    options = replace(source.origin.options, target=data.target_name, group=data.group_name)
    try:
        other = read_with(file, options.for_second_file())
    except InputError as error:
        raise InputError(f"In the held-out file {quoted(file.name)}: {error}") from error
    joined(data, other)
    return other


_by_browser: OrderedDict[str, Workspace] = OrderedDict()
_lock = threading.Lock()


def workspace(example: str | None = None) -> Workspace:
    """This tab's workspace. A reloaded or new tab starts from a copy of its browser's latest.

    `example` is what the calling page shows to a visitor who has not begun any work.
    """
    browser = browser_key()
    work: Workspace | None = st.session_state.get("workspace")
    if work is None and (earlier := _by_browser.get(browser or "")):
        work = replace(earlier, jobs=dict(earlier.jobs))
    if work is None or (work.untouched and example and work.source != ExampleSource(example)):
        source = ExampleSource(example or "wine")
        data = source.load()
        work = Workspace(source, Analysis(data, source.adapt(default_recipe(data))))
    st.session_state["workspace"] = work
    work.last_seen = time.monotonic()
    work.collect()
    if browser and not work.untouched:
        _keep(browser, work)
    return work


def _keep(browser: str, work: Workspace) -> None:
    with _lock:
        _by_browser[browser] = work
        _by_browser.move_to_end(browser)
        while len(_by_browser) > limits.KEPT_BROWSERS:
            _by_browser.popitem(last=False)


def forget_absent() -> None:
    """Free the data of browsers that have stayed away, which also cancels their jobs."""
    oldest = time.monotonic() - 60 * limits.KEPT_MINUTES
    with _lock:
        for browser in [key for key, work in _by_browser.items() if work.last_seen < oldest]:
            del _by_browser[browser]
