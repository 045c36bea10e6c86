"""Every setting of an analysis, and its seed."""

from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Literal, Self

from omegalens.dataset import Dataset
from omegalens.preprocessing.steps import Steps


@dataclass(frozen=True, kw_only=True)
class PreparationSettings(Steps):
    target_kind: Literal["classes", "values"] = "classes"
    held_out: float = 0.25
    excluded: tuple[int, ...] = ()
    """Rows, counted from 0. Those of a held-out file follow those of the data."""

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "excluded", tuple(sorted({int(row) for row in self.excluded})))


@dataclass(frozen=True)
class TrainingSettings:
    mu: float = 0.0
    local: bool = False
    prototypes_per_class: int = 1
    update: Literal["lambda", "omega", "symmetric"] = "lambda"
    null_space: Literal["drop", "keep"] = "drop"
    epochs: int | None = None
    """Passes through the data; for GMLVQ, the most iterations."""
    algorithm: Literal["gmlvq", "lvq1"] = "gmlvq"
    rank: int | None = None
    """For GMLVQ, unless it is `diagonal`. `update` is for LVQ1."""
    diagonal: bool = False
    balanced: bool = False


@dataclass(frozen=True)
class ValidationSettings:
    folds: int = 5
    repeats: int = 3
    choose_mu: bool = True
    panels: bool = True
    permutations: int = 0
    positive_class: str | None = None
    """The class that sensitivity and specificity are about, or None to go by the names."""


@dataclass(frozen=True)
class MappingSettings:
    source: Literal["pseudoinverse", "ridge", "pls", "lda", "cmm", "lvq", "file"] = "pseudoinverse"
    components: int | None = None
    """Of PLS, or None to choose by cross-validation."""
    metric: int = 0
    file_space: Literal["raw", "prepared"] = "raw"
    file_intercept: Literal["named", "first", "last"] = "named"
    center: bool = True
    file_correction: Literal["none", "offset", "factor"] = "none"


@dataclass(frozen=True)
class RegularizationSettings:
    strength: float | None = None
    """γ, or None for the automatic choice."""
    method: Literal["svd", "lagrange"] = "svd"


@dataclass(frozen=True)
class RankingSettings:
    p: float = 0.5
    regularized: bool = True


@dataclass(frozen=True)
class BandSettings:
    score: Literal[
        "automatic", "sensitivity", "neighbourhood", "weight", "relevance", "selectivity", "vip"
    ] = "automatic"
    most: int = 5
    smoothing: float = 1.0
    """The standard deviation of the window that smooths the score, in percent of the channels."""
    repeats: int = 10
    """Of the three resamples that measure stability."""


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    preparation: PreparationSettings = field(default_factory=PreparationSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)
    validation: ValidationSettings = field(default_factory=ValidationSettings)
    mapping: MappingSettings = field(default_factory=MappingSettings)
    regularization: RegularizationSettings = field(default_factory=RegularizationSettings)
    ranking: RankingSettings = field(default_factory=RankingSettings)
    bands: BandSettings = field(default_factory=BandSettings)

    def setting(self, path: str) -> Any:
        """The setting at a dotted path, such as "training.mu"."""
        return reduce(getattr, path.split("."), self)

    def changed(self, path: str, value: object) -> Self:
        """A copy with the setting at a dotted path replaced."""
        section, _, name = path.partition(".")
        new: Any = replace(getattr(self, section), **{name: value}) if name else value
        return replace(self, **{section: new})


def default_recipe(data: Dataset) -> Recipe:
    """Channels of a spectrum share a unit and stay as they are; a table's columns do not."""
    preparation = PreparationSettings(
        target_kind="classes" if data.target_looks_like_classes else "values",
        scaling="none" if data.looks_like_spectra else "z-score",
    )
    return Recipe(preparation=preparation)
