"""An analysis as stages, each of which knows the settings and stages that it depends on."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

from omegalens.analysis.recipe import Recipe
from omegalens.dataset import Dataset
from omegalens.mapping import LinearMap
from omegalens.progress import Progress, cancellable, portion, silent

T = TypeVar("T")


@dataclass(frozen=True, eq=False, kw_only=True)
class Stage(Generic[T]):
    """One computation, and all that its result depends on.

    Attributes
    ----------
    sections : the sections of the recipe that it depends on, with every setting in them.
    ignores : the settings in those sections that it does not depend on, as dotted paths.
    needs : the stages whose results it uses.
    inputs : whatever it takes from outside the recipe.
    effort : its weight in a progress bar.
    """

    name: str
    title: str
    run: Callable[["Analysis", Progress], T]
    sections: tuple[str, ...] = ()
    ignores: Callable[[Recipe], tuple[str, ...]] = lambda recipe: ()
    needs: Callable[[Recipe], tuple["Stage[Any]", ...]] = lambda recipe: ()
    inputs: Callable[["Analysis"], object] = lambda analysis: None
    effort: float = 1.0


@dataclass(frozen=True, eq=False)
class Result:
    key: str
    value: Any


@dataclass(frozen=True)
class Workers:
    """Where folds run: in so many processes, or on a Dask scheduler. No result depends on it."""

    processes: int = 1
    scheduler: str | None = None


@dataclass(frozen=True, eq=False)
class Analysis:
    """Inputs, recipe and results. When its inputs change, a result is kept but is stale."""

    data: Dataset
    recipe: Recipe
    coefficients: LinearMap | None = None
    results: Mapping[str, Result] = field(default_factory=dict)
    workers: Workers = field(default_factory=Workers)
    held_out_data: Dataset | None = None
    """A second file, whose rows are held out in place of a share of `data`."""

    @cached_property
    def coefficients_fingerprint(self) -> str | None:
        if self.coefficients is None:
            return None
        content = self.coefficients.omega.tobytes() + self.coefficients.offset.tobytes()
        return hashlib.sha256(content).hexdigest()

    def key(self, stage: Stage[Any]) -> str:
        """A digest of everything that the stage's result depends on."""
        upstream = [self.key(needed) for needed in stage.needs(self.recipe)]
        ignored = stage.ignores(self.recipe)
        settings = [
            value
            for section in stage.sections
            for path, _, value in self.recipe.setting(section).declared(f"{section}.")
            if path not in ignored
        ]
        return hashlib.sha256(repr((settings, stage.inputs(self), upstream)).encode()).hexdigest()

    def is_fresh(self, stage: Stage[Any]) -> bool:
        return stage.name in self.results and self.results[stage.name].key == self.key(stage)

    def latest(self, stage: Stage[T]) -> T | None:
        """The stage's result, fresh or stale."""
        return self.results[stage.name].value if stage.name in self.results else None

    def if_fresh(self, stage: Stage[T]) -> T | None:
        return self.latest(stage) if self.is_fresh(stage) else None

    def __getitem__(self, stage: Stage[T]) -> T:
        """The stage's fresh result, computed if need be."""
        return self.computed(stage).results[stage.name].value

    def computed(self, stage: Stage[Any], progress: Progress = silent) -> Self:
        """A copy in which the stage is fresh. Only what is stale is run."""
        due = self.due(stage)
        total, done = sum(step.effort for step in due), 0.0
        analysis = self
        for step in due:
            progress(done / total)
            with cancellable(portion(progress, done / total, (done + step.effort) / total)) as part:
                value = step.run(analysis, part)
            analysis = analysis.with_results({step.name: Result(analysis.key(step), value)})
            done += step.effort
        return analysis

    def with_results(self, results: Mapping[str, Result]) -> Self:
        return replace(self, results={**self.results, **results})

    def with_late_results(self, results: Mapping[Stage[Any], Result]) -> Self:
        """A copy with results that may be for earlier settings. Fresh results are kept."""
        return self.with_results({s.name: r for s, r in results.items() if not self.is_fresh(s)})

    def due(self, stage: Stage[Any]) -> list[Stage[Any]]:
        """The stale stages that lead up to this one, in their order."""
        if self.is_fresh(stage):
            return []
        upstream = [step for needed in stage.needs(self.recipe) for step in self.due(needed)]
        return [*dict.fromkeys(upstream), stage]
