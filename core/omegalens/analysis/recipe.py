"""Every setting of an analysis."""

from dataclasses import field
from functools import reduce
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

from omegalens.analysis.attribute_scores import SCORES
from omegalens.analysis.sources import SOURCES, MappingSource
from omegalens.dataset import Dataset
from omegalens.preprocessing.steps import Steps
from omegalens.settings import SettingsSection, setting

# A class or value may be given as a number, and a pair as "site=A", as the commands do.
_Text = Annotated[
    str,
    Field(min_length=1),
    BeforeValidator(lambda given: f"{given:.15g}" if type(given) in (int, float) else given),
]
_Pair = Annotated[
    tuple[_Text, _Text],
    BeforeValidator(lambda given: tuple(given.split("=", 1)) if isinstance(given, str) else given),
]
TextPairs = tuple[_Pair, ...]


def _pairs_in_words(pairs: TextPairs) -> str:
    return ", ".join(map("=".join, pairs))


class PreparationSettings(Steps):
    target_kind: str = setting(
        "classes",
        "Treat the target as",
        "Classes are told apart; a measurement is predicted by regression. "
        "The default is guessed from the target's values.",
        options={"classes": "Classes", "values": "Measurement"},
        group=None,
    )
    left_out_classes: tuple[_Text, ...] = setting(
        (),
        "Classes left out",
        "Classes whose rows take no part, named as in the data.",
        group=None,
        flag="--leave-out-class",
        empty="none",
        wording=", ".join,
    )
    merged_classes: TextPairs = setting(
        (),
        "Merged classes",
        "Each is a class and its new name, as in stage1=early. Classes of one name become one.",
        group=None,
        flag="--merge-class",
        empty="none",
        wording=_pairs_in_words,
    )
    kept_rows: TextPairs = setting(
        (),
        "Keep rows",
        "Each is a column and a value, as in sex=F. A row needs one of each column's values.",
        group=None,
        flag="--keep-rows",
        empty="all",
        wording=_pairs_in_words,
    )
    test_rows: TextPairs = setting(
        (),
        "Hold out rows",
        "Each is a column and a value, as in site=B. These rows test the model in place of a "
        "random share, and stay out of validation and of the final model.",
        group=None,
        flag="--test-rows",
        empty="none",
        wording=_pairs_in_words,
    )
    held_out: float = setting(
        0.25,
        "Share held out",
        "These rows test the model and take no part in its fit. Groups stay whole.",
        bounds=(0, 0.95),
        slider=(0.0, 0.9, 0.05),
        group=None,
        when=lambda recipe: not recipe.preparation.test_rows,
        flag="--held-out",
    )
    find_replicates: bool = setting(
        True,
        "Keep likely replicates together",
        "Without groups, rows that are as alike as replicates count as one sample in every split.",
        group=None,
    )
    excluded: tuple[int, ...] = setting(
        (),
        "Excluded rows",
        "Rows, counted from 0. Those of a held-out file follow those of the data.",
        group=None,
        empty="none",
        wording=lambda rows: ", ".join(str(row + 1) for row in rows),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "excluded", tuple(sorted(set(self.excluded))))


class TrainingSettings(SettingsSection):
    algorithm: str = setting(
        "gmlvq",
        "Method",
        "GMLVQ minimises a cost and classifies better. LVQ1 is the rule that the theory is about.",
        options={"gmlvq": "GMLVQ", "lvq1": "Matrix LVQ1"},
        group="front",
        flag="--method",
    )
    local: bool = setting(
        False,
        "Metric",
        "One matrix Λ for all prototypes (global), or one for each (local).",
        options={False: "Global", True: "Local"},
        group="front",
        flag="--local",
    )
    balanced: bool = setting(
        False,
        "Weigh classes equally",
        "A rare class then counts as much as a common one.",
        group="front",
        flag="--balanced",
    )
    prototypes_per_class: int = setting(
        1,
        "Prototypes a class",
        "More can follow a class that has several clusters.",
        bounds=(1, 1000),
        slider=(1, 8, 1),
        flag="--prototypes",
    )
    mu: float | Literal["auto"] = setting(
        "auto",
        "Exact μ",
        "0 lets Λ collapse; more spreads it. Automatic (auto) suits most data.",
        bounds=(0, 1e300),
        flag="--mu",
        wording=lambda mu: "automatic" if mu == "auto" else str(mu),
    )
    update: str = setting(
        "lambda",
        "Update rule",
        "LVQ1 steps Λ itself, its root Ω, or a symmetric Ω. All three rest at the same Λ.",
        options={"lambda": "Λ", "omega": "Ω", "symmetric": "Symmetric"},
        when=lambda recipe: recipe.training.algorithm == "lvq1",
    )
    diagonal: bool = setting(
        False,
        "Diagonal Λ",
        "GMLVQ learns one weight a feature, and none for their pairs.",
        when=lambda recipe: recipe.training.algorithm == "gmlvq",
    )
    rank: int | None = setting(
        None,
        "Rank of Λ",
        "The most directions that GMLVQ's Λ may use.",
        bounds=(1, 10**7),
        when=lambda recipe: recipe.training.algorithm == "gmlvq" and not recipe.training.diagonal,
        empty="full",
    )
    epochs: int | None = setting(
        None, "Epochs", "Passes through the training rows, at most.", bounds=(1, 10**7)
    )
    null_space: str = setting(
        "drop",
        "Directions without data",
        "With more features than samples, Λ drifts to such directions if they are kept.",
        options={"drop": "Leave out", "keep": "Keep"},
    )


class FoldSettings(SettingsSection):
    folds: int = setting(
        5,
        "Folds",
        "Each is held out in turn.",
        bounds=(2, 10**5),
        slider=(2, 10, 1),
        flag="--folds",
    )
    repeats: int = setting(
        3, "Repeats", "Each draws new folds.", bounds=(1, 1000), slider=(1, 20, 1), flag="--repeats"
    )


class ValidationSettings(FoldSettings):
    choose_mu: bool = setting(
        False,
        "Choose μ inside the folds",
        "Each fold searches for μ in its training rows, in place of the model's own μ. This is "
        "slower, and seldom better than the automatic μ.",
    )
    panels: bool = setting(True, "Try smaller panels", "Retrains on each fold's best features.")
    permutations: int = setting(
        0,
        "Shuffles",
        "For a permutation test, the labels are shuffled and validated this often.",
        bounds=(0, 10**5),
        group=None,
        flag="--permutations",
    )
    positive_class: str | None = setting(
        None,
        "Positive class",
        "The class that sensitivity, specificity and the ROC curve are about.",
        group=None,
        flag="--positive-class",
        empty="the one that is no control, if evident",
    )


class CalibrationSettings(FoldSettings):
    permutations: int = setting(
        0,
        "Shuffles",
        "For a permutation test, the target is shuffled and validated this often.",
        bounds=(0, 10**5),
        group=None,
        flag="--permutations",
    )


def _is_given(recipe: "Recipe") -> bool:
    return recipe.source.is_given


class MappingSettings(SettingsSection):
    source: str = setting(
        "pseudoinverse",
        "Mapping",
        "A model fitted here, the metric of the Train page, or a model fitted elsewhere. "
        "For classes, the default is the metric.",
        options={key: source.label for key, source in SOURCES.items()},
        group="front",
        flag="--mapping",
    )
    components: int | None = setting(
        None,
        "Components",
        "Of PLS. Empty chooses them by cross-validation.",
        bounds=(1, 1000),
        group="front",
        when=lambda recipe: recipe.source.has_components,
    )
    metric: int = setting(
        0,
        "Metric of",
        "With local metrics, each prototype has its own.",
        bounds=(0, 10**5),
        group=None,
        wording=lambda index: f"prototype {index + 1}",
    )
    file_space: str = setting(
        "raw",
        "They were fitted on",
        "Coefficients belong to the preprocessing they were fitted with. Set that on Prepare.",
        options={"raw": "The raw data", "prepared": "The prepared data"},
        group=None,
        when=_is_given,
    )
    file_intercept: str = setting(
        "named",
        "The intercept is",
        "For a list without names that has one value more than there are features.",
        options={"named": "Named, or absent", "first": "The first value", "last": "The last value"},
        group=None,
        when=_is_given,
    )
    file_correction: str = setting(
        "none",
        "Correction",
        "Fits the intercept of given coefficients, or a factor for them, on the training rows.",
        options={"none": "None", "offset": "Correct the intercept", "factor": "Apply this factor"},
        group=None,
        when=_is_given,
    )
    center: bool = setting(
        True,
        "Centre the data",
        "Gives the mapping an intercept. The paper's wine example does without.",
    )


class RegularizationSettings(SettingsSection):
    method: str = setting(
        "svd",
        "Keep",
        "The learned prior suits spectra, and is their default. The paper's method treats every "
        "channel alike. A few bands or channels give a small model with nearly the same outputs.",
        options={
            "learned": "All channels, with a learned prior",
            "svd": "All channels, as in the paper",
            "bands": "A few bands",
            "channels": "A few channels",
            "lagrange": "All channels, by the Lagrange search",
        },
        group=None,
        flag="--method",
    )
    strength: float | None = setting(
        None,
        "Strength γ",
        "Of the paper's method, in squared units of the prepared data. More gives smoother "
        "coefficients.",
        bounds=(0, 1e300),
        group=None,
        flag="--strength",
    )
    factor: float | None = setting(
        None,
        "Strength of the learned prior",
        "A multiple of the strength that predicts best. 0 leaves the mapping as it is.",
        bounds=(0, 1e300),
        group=None,
    )
    keep: float | None = setting(
        None,
        "Share kept",
        "The largest share of the channels that a few bands or channels may take.",
        bounds=(1e-9, 1),
        group=None,
        flag="--keep",
    )
    against_target: bool = setting(
        True,
        "Choose against the target",
        "Automatic choices then aim to predict the target on training rows left out. Otherwise "
        "they aim to reproduce the mapping's own outputs.",
    )


class RankingSettings(SettingsSection):
    p: float | None = setting(
        None,
        "Power p",
        "For the sensitivity: ½ looks at distances between mapped samples, 1 at their squares. "
        "Automatic takes ½, unless that saturates or ties.",
        options={None: "Automatic", 0.5: "½", 1.0: "1"},
        bounds=(0, 1000),
        group="front",
        flag="--p",
    )
    regularized: bool = setting(
        True, "Regularize it first", "The scores are of the mapping on all channels, after γ."
    )


def _by_peaks(recipe: "Recipe") -> bool:
    return recipe.bands.by_peaks


class BandSettings(SettingsSection):
    most: int | None = setting(
        None,
        "Longest list",
        "The most bands or features to use. Empty takes all that are found, or five peaks.",
        bounds=(1, 100),
    )
    peaks: bool = setting(
        False,
        "Take the peaks of a score",
        "In place of regularizing. Peaks miss bands that matter only together.",
    )
    score: str = setting(
        "automatic",
        "Form bands from",
        "The score whose peaks are taken. Choosing one turns peaks on. Automatic takes the "
        "selectivity ratio for spectra, and the sensitivity for other tables.",
        options={"automatic": "Automatic"} | {key: score.label for key, score in SCORES.items()},
        group=None,
        when=_by_peaks,
    )
    smoothing: float = setting(
        1.0,
        "Smoothing (% of channels)",
        "Of the score. More merges nearby peaks.",
        bounds=(0, 100),
        slider=(0.0, 5.0, 0.1),
        when=_by_peaks,
    )
    repeats: int = setting(
        10,
        "Resampling rounds",
        "For the stability. Each splits the rows into three parts, and leaves out each in turn.",
        bounds=(1, 1000),
        slider=(1, 50, 1),
    )

    @property
    def by_peaks(self) -> bool:
        return self.peaks or self.score != "automatic"


class FinalSettings(SettingsSection):
    all_rows: bool = setting(
        True,
        "Use all rows once validated",
        "After a validation or calibration, new samples are predicted by the same procedure fitted "
        "on all usable rows. Otherwise they are predicted by the model of the split.",
        group=None,
    )
    panel: int | None = setting(
        None,
        "Panel",
        "The final classifier uses only this many of the best markers, and asks for no others.",
        bounds=(1, 10**7),
        group=None,
        flag="--panel",
        empty="all features",
    )


class Recipe(SettingsSection):
    seed: int = setting(
        0,
        "Seed",
        "Decides the split, the folds and the order of training.",
        bounds=(0, 2**32 - 1),
        flag="--seed",
    )
    preparation: PreparationSettings = field(default_factory=PreparationSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)
    validation: ValidationSettings = field(default_factory=ValidationSettings)
    mapping: MappingSettings = field(default_factory=MappingSettings)
    regularization: RegularizationSettings = field(default_factory=RegularizationSettings)
    calibration: CalibrationSettings = field(default_factory=CalibrationSettings)
    ranking: RankingSettings = field(default_factory=RankingSettings)
    bands: BandSettings = field(default_factory=BandSettings)
    final: FinalSettings = field(default_factory=FinalSettings)

    @property
    def source(self) -> MappingSource:
        return SOURCES[self.mapping.source]

    @property
    def maps_raw_data(self) -> bool:
        """Whether the mapping acts on the data as read, and not on the prepared data."""
        return self.source.is_given and self.mapping.file_space == "raw"

    def setting(self, path: str) -> Any:
        """The setting at a dotted path, such as "training.mu"."""
        return reduce(getattr, path.split("."), self)

    def changed(self, path: str, value: object) -> Self:
        """A copy with the setting at a dotted path replaced."""
        section, _, name = path.partition(".")
        return self.updated({section: {name: value} if name else value})


def default_recipe(data: Dataset) -> Recipe:
    """Channels of a spectrum share a unit and stay as they are; a table's columns do not."""
    preparation = PreparationSettings(
        target_kind="classes" if data.target_looks_like_classes else "values",
        scaling="none" if data.looks_like_spectra else "z-score",
        gaps="neighbours" if data.looks_like_spectra else "median",
    )
    source = default_source(preparation.target_kind)
    method = "learned" if data.looks_like_spectra else "svd"
    return Recipe(
        preparation=preparation,
        mapping=MappingSettings(source=source),
        regularization=RegularizationSettings(method=method),
    )


def default_source(target_kind: str) -> str:
    return "lvq" if target_kind == "classes" else "pseudoinverse"


def following_target(recipe: Recipe, before: Recipe) -> Recipe:
    """If the mapping was the default for the target in `before`, take the new target's default."""
    if recipe.mapping.source != default_source(before.preparation.target_kind):
        return recipe
    return recipe.changed("mapping.source", default_source(recipe.preparation.target_kind))
