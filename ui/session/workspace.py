"""One visitor's data, settings, results and jobs, kept through page switches and reloads."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from omegalens.analysis.apply.correction import CORRECTED, with_correction
from omegalens.analysis.apply.final import FINAL_CALIBRATION
from omegalens.analysis.engine import Analysis
from omegalens.analysis.mapping.given import on_all_features
from omegalens.analysis.prepare.cohort import NO_COHORT, OF_COLUMNS, check_cohort
from omegalens.analysis.prepare.held_out import joined
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.analysis.recipe import Recipe, default_recipe, following_target
from omegalens.dataset import Dataset, positions
from omegalens.errors import InputError
from omegalens.io.coefficients import read_for_kept_or_all
from omegalens.io.collection import with_roles
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.io.reader import read_with
from omegalens.preprocessing.steps import kept_channels
from omegalens.present.steps import STAGES
from omegalens.saving.saved import Saved, saved_of
from omegalens.wording import quoted
from ui.session.jobs import Job
from ui.session.new_samples import NewSamples
from ui.session.problems import problem_of
from ui.session.sources import DataSource, ExampleSource, SavedSource, UploadSource

_KIND = "preparation.target_kind"


@dataclass
class Workspace:
    source: DataSource
    analysis: Analysis
    untouched: bool = True
    """Until the visitor changes something, each page shows the example that suits it."""
    wanted: DataSource | None = None
    """Data that was asked for but is not in use: still to be read, or refused with `problem`."""
    problem: InputError | None = None
    opened: Saved | None = None
    """An analysis that was opened without its data. Apply and Report are about it."""
    awaited: Saved | None = None
    """What was `opened` before other data was loaded. Loading its data restores its settings."""
    new_samples: NewSamples = field(default_factory=NewSamples)
    standards: tuple[NewSamples, ...] = (NewSamples(), NewSamples())
    """For a transfer: on the model's instrument, and on the other."""
    coefficient_file: File | None = None
    coefficients_from: tuple[File, str] | None = None
    """The file that the coefficients in use were read from, and where its intercept was."""
    held_out_file: File | None = None
    notices: dict[str, str] = field(default_factory=dict)
    """Why a setting or an upload no longer holds, until it is made again."""
    colour_by: str | None = None
    """The metadata column that colours the samples on every page, in place of the target."""
    of_other_data: frozenset[str] = frozenset()
    """The keys of results that are kept only in case their data returns."""
    jobs: dict[str, Job] = field(default_factory=dict)
    paused: dict[str, Job] = field(default_factory=dict)
    """Jobs for earlier settings, which go on if those come back soon."""

    @property
    def data(self) -> Dataset:
        return self.analysis.data

    @property
    def recipe(self) -> Recipe:
        return self.analysis.recipe

    @property
    def holds_upload(self) -> bool:
        """Whether any of it came from the visitor's files."""
        samples = (each.data for each in (self.new_samples, *self.standards))
        given = (self.opened, self.analysis.coefficients, self.held_out_file, *samples)
        return not self.source.is_built_in or any(each is not None for each in given)

    def copy(self) -> "Workspace":
        """With the results of finished jobs, and without the jobs."""
        ended = [job.status.value for job in list(self.jobs.values())]
        analysis = self.analysis
        for results in filter(None, ended):
            analysis = analysis.with_late_results(results)
        return replace(self, analysis=analysis, jobs={}, paused={}, notices=dict(self.notices))

    def ask_for(self, source: DataSource | None) -> None:
        self.wanted, self.problem = source, None
        self.untouched = self.untouched and source is None

    def load_wanted(self) -> None:
        """Read the `wanted` data. If other data is asked for meanwhile, this one is discarded."""
        if (wanted := self.wanted) is None or self.problem is not None:
            return
        try:
            source, data = wanted.load_with_guesses()
            if self.wanted is wanted:
                self._switch_to(source, data)
        except (
            Exception
        ) as error:  # or the Data page would stop here on every run, with no controls
            if self.wanted is wanted:
                self.problem = problem_of(error, "Try the data in another format.")

    def load(self, source: DataSource) -> None:
        """Switch to other data. If it cannot be read, nothing changes."""
        self._switch_to(*source.load_with_guesses())

    def _switch_to(self, source: DataSource, data: Dataset) -> None:
        recipe, shared = (
            source.starting_recipe(default_recipe(data)),
            _shared_columns(self.data, data),
        )
        # Files that are read another way, such as transposed, can be other data altogether.
        alike = source.is_like(self.source) and bool(shared or not isinstance(source, UploadSource))
        earlier, is_same_data = self.analysis, data.content_digest == self.data.content_digest
        alike = alike or (is_same_data and not self.source.is_built_in)
        same_samples = alike and bool(shared) and all(shared)
        same_features = alike and data.feature_names == self.data.feature_names
        file = self.held_out_file if same_samples else None
        held_out = self.analysis.held_out_data if same_samples else None
        if held_out is not None:
            held_out = _read_like(file or held_out, data, source)
        notices, given = dict(self.notices) if alike else {}, self.analysis.coefficients
        lasting: Collection[str] = ()
        if alike:
            same_target = data.target_name == self.data.target_name
            lasting = NO_COHORT if same_target else OF_COLUMNS
            kind = (self.recipe if same_target else recipe).preparation.target_kind
            recipe = following_target(self.recipe.changed(_KIND, kind), self.recipe)
            if not same_samples:
                recipe = recipe.changed("preparation.excluded", ())
            if not same_features:
                recipe = recipe.changed("preparation.keep", ()).changed("preparation.cut", ())
            if not (same_samples and same_features and same_target):
                recipe = _with_automatic_strength(recipe, notices, "data or target")
            if given is not None and not same_features:
                notices["coefficients"] = "The features changed, so upload the coefficients again."
        recipe = _with_cohort(recipe, self.recipe, lasting, data, held_out, notices)
        if not same_features:
            given = self.coefficient_file = self.coefficients_from = None
        model = self.opened or self.awaited
        returned = model if model and model.fingerprint == data.content_digest else None
        correction = returned.predictor.correction if returned else None
        if returned:
            recipe, given = returned.recipe, returned.coefficients
            notices.pop("opened", None)
            notices.pop("cohort", None)
            if (second := returned.origin.held_out_file) and held_out is None:
                recipe = _without_held_out_rows(recipe, data)
                notices["held out"] = (
                    f"The saved analysis held out {quoted(second)}. Until that is uploaded again "
                    "on the Prepare page, a split takes its place."
                )
                if correction:
                    notices["held out"] += (
                        f" That gives another model, so the {correction.title} is left out. "
                        "To predict with it, open the saved analysis again."
                    )
                    correction = None
        elif self.opened:
            notices["opened"] = (
                f"The opened analysis of {quoted(self.opened.data_name)} was closed when this data "
                "was loaded. Its settings return with its own data and target."
            )
        self.opened, self.awaited = None, None if returned else model
        self.source, self.held_out_file, self.untouched = source, file, False
        if not alike:
            self.of_other_data = frozenset(result.key for result in earlier.results.values())
        self.analysis = Analysis(data, recipe, given, self.analysis.results, held_out_data=held_out)
        if returned:
            is_final = FINAL_CALIBRATION.name in returned.steps
            self.analysis = with_correction(self.analysis, correction, awaits_calibration=is_final)
            if correction and is_final:
                notices["opened"] = (
                    "The saved correction belongs to the model on all rows. Both return when you "
                    "validate again."
                )
        elif is_same_data and replace(self.analysis, data=earlier.data).is_fresh(CORRECTED):
            # The data may have another name, which changes no model.
            self.analysis = with_correction(self.analysis, earlier.latest(CORRECTED))
        self.notices = notices
        self.collect()
        self.paused = {}  # which cancels them
        self.ask_for(None)

    def open(self, saved: Saved) -> None:
        """Go on with a saved analysis. Without its data, only its models and tables are at hand."""
        analysis, self.untouched = saved.analysis(), False
        self.opened, self.awaited = saved if analysis is None else None, None
        self.notices.pop("opened", None)
        if analysis is not None:
            data = analysis.data
            self.source = SavedSource(data, saved.origin, data.target_name, data.group_name)
            self.analysis, self.jobs, self.paused, self.notices = analysis, {}, {}, {}
            self.coefficient_file = self.coefficients_from = self.held_out_file = None
            self.ask_for(None)

    def close_opened(self) -> None:
        self.opened = self.awaited = None

    def saved(self) -> Saved:
        """The present work, as it would be saved."""
        other = self.analysis.held_out_data
        origin = replace(self.source.origin, held_out_file=None if other is None else other.name)
        if self.held_out_file is not None:
            origin = replace(origin, held_out_options=None)
        return saved_of(self.analysis, origin)

    def stale_titles(self) -> list[str]:
        """The results that `saved` leaves out, except the preparation, which is always redone."""
        stages = (stage for stage in (*STAGES.values(), CORRECTED) if stage is not PREPARED)
        own = {name for name, r in self.analysis.results.items() if r.key not in self.of_other_data}
        return [s.title for s in stages if s.name in own and not self.analysis.is_fresh(s)]

    def hold_out(self, file: File | None) -> None:
        """Take the held-out rows from a second file, or from a split."""
        held_out = _read_like(file, self.data, self.source) if file else None
        recipe = _without_held_out_rows(self.recipe, self.data)
        recipe = _with_cohort(recipe, recipe, NO_COHORT, self.data, held_out, self.notices)
        self.analysis = replace(self.analysis, recipe=recipe, held_out_data=held_out)
        self.held_out_file, self.untouched = file, False
        self.notices.pop("held out", None)

    def change(self, path: str, value: object) -> None:
        """Set the recipe's setting at a dotted path."""
        self.untouched = False
        recipe, given = self.recipe.changed(path, value), self.analysis.coefficients
        if path == _KIND:
            recipe, second = following_target(recipe, self.recipe), self.analysis.held_out_data
            recipe = _with_cohort(recipe, recipe, NO_COHORT, self.data, second, self.notices)
        if path.removeprefix("preparation.") in NO_COHORT:
            self.notices.pop("cohort", None)
        if path == "regularization.method" and recipe != self.recipe:
            recipe = recipe.changed("regularization.keep", None)  # its scale differs by method
        if path == "regularization.strength":
            self.notices.pop("strength", None)
        elif recipe != self.recipe and _alters_strength(path):
            cause = "mapping" if path.startswith("mapping") else "preprocessing"
            recipe = _with_automatic_strength(recipe, self.notices, cause)
        if given is not None and path in ("preparation.keep", "preparation.cut"):
            kept = kept_channels(positions(self.data), self.recipe.preparation)
            given = on_all_features(given, kept, self.data.X.shape[1])
        self.analysis = replace(self.analysis, recipe=recipe, coefficients=given)

    def read_coefficients(self) -> None:
        """Read `coefficient_file` only once: after another cut, its rows could match otherwise."""
        file, intercept = self.coefficient_file, self.recipe.mapping.file_intercept
        if file is None or self.coefficients_from == (file, intercept):
            return
        kept = self.analysis[PREPARED].data
        given = read_for_kept_or_all(file, kept, self.data, intercept)
        self.analysis = replace(self.analysis, coefficients=given)
        self.coefficients_from = file, intercept
        self.change("mapping.file_correction", "none")
        recipe = _with_automatic_strength(self.recipe, self.notices, "mapping")
        self.analysis = replace(self.analysis, recipe=recipe)
        self.notices.pop("coefficients", None)

    def collect(self) -> None:
        """Take in the results of finished jobs, and pause the jobs that are out of date."""
        current, paused = {}, {}
        for name, job in (self.paused | self.jobs).items():
            is_current = job.stage is None or job.key == self.analysis.key(job.stage)
            if job.status.value is not None:
                self.analysis = self.analysis.with_late_results(job.status.value)
            elif is_current and (name in self.jobs or job.running):
                job.resume()
                current[name] = job
            elif job.running:
                job.pause()
                paused[name] = job
        if (current, paused) != (self.jobs, self.paused):
            self.jobs, self.paused = current, paused

    def cancel_jobs(self) -> None:
        for job in list((self.paused | self.jobs).values()):
            job.cancel()


def _shared_columns(old: Dataset, new: Dataset) -> list[bool]:
    """For each feature that both have, whether its values are the same."""
    places = {name: index for index, name in enumerate(old.feature_names)}
    return [
        np.array_equal(old.X[:, places[name]], column, equal_nan=True)
        for name, column in zip(new.feature_names, new.X.T, strict=True)
        if name in places
    ]


def _without_held_out_rows(recipe: Recipe, data: Dataset) -> Recipe:
    own = tuple(row for row in recipe.preparation.excluded if row < len(data.X))
    return recipe.changed("preparation.excluded", own)


def _with_cohort(
    recipe: Recipe,
    before: Recipe,
    lasting: Collection[str],
    data: Dataset,
    held_out: Dataset | None,
    notices: dict[str, str],
) -> Recipe:
    """With those `lasting` settings of the cohort `before` that still fit, and a notice if not."""
    recipe = recipe.updated({"preparation": NO_COHORT})
    reset: list[str] = []
    kept: list[str] = []
    for name, declared, value in before.preparation.declared():
        if name in NO_COHORT and value:
            tried = recipe.changed(f"preparation.{name}", value)
            fits = name in lasting and _fits(tried, data, held_out)
            recipe = tried if fits else recipe
            (kept if fits else reset).append(f"“{declared.label}: {declared.in_words(value)}”")
    said = [f"{each} was for the earlier data or target, and is reset." for each in reset]
    if reset or lasting is OF_COLUMNS:  # as after a change of target
        said += [f"{each} still applies." for each in kept]
    notices.pop("cohort", None)
    if said:
        notices["cohort"] = " ".join(said)
    return recipe


def _fits(recipe: Recipe, data: Dataset, held_out: Dataset | None) -> bool:
    try:
        check_cohort(data, recipe.preparation, (joined(data, held_out) if held_out else data).y)
    except InputError:
        return False
    return True


def _alters_strength(path: str) -> bool:
    """Whether a setting changes what γ acts on, and not just which rows train."""
    chooses_rows = path.removeprefix("preparation.") in ("held_out", "excluded", *OF_COLUMNS)
    return path.startswith(("preparation", "mapping")) and not chooses_rows


def _with_automatic_strength(recipe: Recipe, notices: dict[str, str], cause: str) -> Recipe:
    if (strength := recipe.regularization.strength) is not None:
        notices["strength"] = (
            f"γ is automatic again: the {strength:.3g} that you set was for the earlier {cause}."
        )
    return recipe.changed("regularization.strength", None)


def _read_like(second: File | Dataset, data: Dataset, source: DataSource) -> Dataset:
    """A held-out file, or the samples saved from one, with the roles of the columns of `data`."""
    roles = ReadOptions(target=data.target_name, group=data.stated_group)
    try:
        if isinstance(second, Dataset):
            other = with_roles(second, roles)
        else:
            options = replace(source.origin.options, target=roles.target, group=roles.group)
            other = read_with(second, options.for_second_file(data.feature_names))
    except InputError as error:
        raise InputError(f"In the held-out file {quoted(second.name)}: {error}") from error
    joined(data, other)
    return other


def on_example(key: str) -> Workspace:
    source = ExampleSource(key)
    data = source.load()
    return Workspace(source, Analysis(data, source.starting_recipe(default_recipe(data))))
