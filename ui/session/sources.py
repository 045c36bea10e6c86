"""Where a visitor's data comes from. A source can be loaded again, with another target."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from omegalens import synthetic
from omegalens.analysis.recipe import Recipe
from omegalens.dataset import Dataset
from omegalens.examples import load_example
from omegalens.io.collection import with_roles
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.io.reader import read_with, read_with_first_that_fits
from omegalens.io.targets import suggest_target
from omegalens.saving.saved import Origin

_shared_example = lru_cache(maxsize=16)(load_example)


class DataSource:
    is_built_in = True

    def load(self) -> Dataset:
        raise NotImplementedError

    def load_with_guesses(self) -> tuple["DataSource", Dataset]:
        """This source with its guesses, such as the target, as options; and its data."""
        return self, self.load()

    def starting_recipe(self, recipe: Recipe) -> Recipe:
        """The settings to start from."""
        return recipe

    @property
    def origin(self) -> Origin:
        """What a recipe needs to read the data again; nothing for data that is no file."""
        return Origin()

    def is_like(self, other: "DataSource") -> bool:
        """Whether this is `other` with other options, so that the settings can stay."""
        return type(other) is type(self)


@dataclass(frozen=True)
class ExampleSource(DataSource):
    key: str
    target: str | None = None

    def load(self) -> Dataset:
        return _shared_example(self.key, self.target)

    def changed(self, option: str, value: Any) -> "ExampleSource":
        return replace(self, **{option: value})

    def starting_recipe(self, recipe: Recipe) -> Recipe:
        if self.key != "tecator":
            return recipe
        # Some rows occur twice, and a held-out row with a copy in training would score too well.
        X = self.load().X
        repeated = np.setdiff1d(range(len(X)), np.unique(X, axis=0, return_index=True)[1])
        recipe = recipe.changed("preparation.excluded", repeated.tolist())
        return recipe.updated(
            {"preparation": {"scatter": "snv"}, "regularization": {"method": "bands"}}
        )

    def is_like(self, other: DataSource) -> bool:
        return isinstance(other, ExampleSource) and other.key == self.key


@dataclass(frozen=True)
class UploadSource(DataSource):
    is_built_in = False

    files: tuple[File, ...]
    options: ReadOptions = field(default_factory=ReadOptions)
    guess_target: bool = True
    has_new_layout: bool = False
    """After a change of layout, the columns that `options` names may be gone."""

    @classmethod
    def of(cls, files: tuple[File, ...], awaited: Origin | None) -> "UploadSource":
        """Orders the files as an awaited analysis read them, so that it recognises its data."""
        names = awaited.files if awaited and awaited.options.as_given else ()
        if len(files) == 1 or any(file.name not in names for file in files):
            return cls(files)
        ordered = sorted(files, key=lambda file: names.index(file.name))
        return cls(tuple(ordered), ReadOptions(as_given=True))

    def load(self) -> Dataset:
        return read_with(self.files, self.options)

    def load_with_guesses(self) -> tuple[DataSource, Dataset]:
        data, options = self._read_with_remaining_roles()
        if self.guess_target and data.y is None and (target := suggest_target(data)):
            options = replace(options, target=target)
            data = read_with(self.files, options)
        return UploadSource(self.files, options, guess_target=False), data

    def _read_with_remaining_roles(self) -> tuple[Dataset, ReadOptions]:
        attempts = [own := self.options]
        if self.has_new_layout:
            no_column = "" if own.group == "" else None
            attempts += [
                replace(own.layout(), target=target, group=group, as_given=own.as_given)
                for target in (own.target, None)
                for group in (own.group, no_column)
            ]
        return read_with_first_that_fits(self.files, attempts)

    @property
    def origin(self) -> Origin:
        return Origin(tuple(file.name for file in self.files), self.options)

    def changed(self, option: str, value: Any) -> "UploadSource":
        """With one option set. Columns keep their roles if another layout still has them."""
        options = replace(self.options, **{option: value})
        if options.layout() == self.options.layout():
            return replace(self, options=options)
        return UploadSource(self.files, options, has_new_layout=True)

    def is_like(self, other: DataSource) -> bool:
        """Files may have been added, such as reference values."""
        return isinstance(other, UploadSource) and other.files == self.files[: len(other.files)]


@dataclass(frozen=True)
class SavedSource(DataSource):
    """The data of a saved analysis. Its files are gone, but target and group can be changed."""

    is_built_in = False

    data: Dataset
    saved_origin: Origin
    target: str | None
    group: str | None

    def load(self) -> Dataset:
        if (self.target, self.group) == (self.data.target_name, self.data.group_name):
            return self.data
        data = with_roles(self.data, ReadOptions(target=self.target, group=self.group or None))
        is_as_saved = self.group == self.data.group_name
        return replace(data, questions=self.data.questions) if is_as_saved else data

    @property
    def origin(self) -> Origin:
        origin, second = self.saved_origin, self.saved_origin.held_out_options
        group = origin.options.group if self.group == self.data.group_name else self.group or ""
        return replace(
            origin,
            options=replace(origin.options, target=self.target, group=group),
            held_out_options=second and replace(second, target=self.target, group=group),
        )

    def changed(self, option: str, value: Any) -> "SavedSource":
        if option == "target" and value is not None and value == self.group:
            return replace(self, target=value, group="")
        return replace(self, **{option: value})

    def is_like(self, other: DataSource) -> bool:
        return isinstance(other, SavedSource) and other.data is self.data


@dataclass(frozen=True)
class ClusterSource(DataSource):
    settings: dict[str, Any]

    def load(self) -> Dataset:
        return synthetic.clusters(**self.settings)

    def starting_recipe(self, recipe: Recipe) -> Recipe:
        return recipe.changed("preparation.scaling", "none")


@dataclass(frozen=True)
class SpectraSource(DataSource):
    settings: dict[str, Any]

    def load(self) -> Dataset:
        return synthetic.spectra(**self.settings)
