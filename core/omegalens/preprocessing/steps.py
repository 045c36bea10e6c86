"""The choice of preprocessing steps."""

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.errors import InputError
from omegalens.preprocessing.ranges import Ranges, format_ranges, within
from omegalens.preprocessing.table import CHOICES, TRANSFORMS, PreprocessingStep, labels
from omegalens.settings import SettingsSection, setting


class Steps(SettingsSection):
    keep: Ranges = setting(
        (),
        "Keep",
        "Ranges on the axis, each as its two ends, or as text such as 1900-2000 nm.",
        group=None,
        flag="--keep-range",
        empty="all",
        wording=format_ranges,
    )
    cut: Ranges = setting(
        (),
        "Cut",
        "Ranges to leave out.",
        group=None,
        flag="--cut-range",
        empty="nothing",
        wording=format_ranges,
    )
    normalization: str = setting(
        "none",
        "Normalization",
        "Removes each sample's dilution, as of urine. It comes before the logarithm.",
        options=labels("normalization"),
        group="dilution",
    )
    log: str = setting(
        "none",
        "Logarithm",
        "For values that span orders of magnitude; log₁₀(1/x) turns reflectance to absorbance.",
        options=labels("log"),
    )
    gaps: str = setting(
        "median",
        "Missing values",
        "Neighbouring channels suit spectra, and half the minimum values below a detection limit.",
        options=labels("gaps"),
    )
    baseline: str = setting(
        "none",
        "Baseline",
        "A polynomial removes offset, slope and bend. The other follows the foot of the peaks.",
        options=labels("baseline"),
        group="more for spectra",
    )
    baseline_degree: int = setting(
        2,
        "Baseline degree",
        "Of the polynomial; 1 is a line.",
        bounds=(0, 20),
        group="more for spectra",
        when=lambda recipe: recipe.preparation.baseline == "polynomial",
    )
    baseline_stiffness: float = setting(
        5.0,
        "Stiffness",
        "The logarithm of the roughness penalty. Higher gives a straighter baseline.",
        bounds=(0, 12),
        slider=(1.0, 9.0, 0.5),
        group="more for spectra",
        when=lambda recipe: recipe.preparation.baseline == "asls",
    )
    scatter: str = setting(
        "none",
        "Scatter correction",
        "SNV standardizes each spectrum. MSC fits it to the mean training spectrum.",
        options=labels("scatter"),
        group="spectra",
    )
    filter: str = setting(
        "none",
        "Savitzky-Golay filter",
        "Fits a polynomial around each channel. No window reaches across a cut.",
        options=labels("filter"),
        group="spectra",
    )
    window: int = setting(
        11,
        "Window",
        "An odd number of channels. Wider is smoother.",
        bounds=(1, 10_001),
        slider=(3, 61, 2),
        group="more for spectra",
        when=lambda recipe: recipe.preparation.filter != "none",
    )
    filter_degree: int = setting(
        2,
        "Degree",
        "Of the filter's polynomial. Lower is smoother.",
        bounds=(0, 20),
        group="more for spectra",
        when=lambda recipe: recipe.preparation.filter != "none",
    )
    scaling: str = setting(
        "z-score",
        "Scaling",
        "Centring gives each feature mean 0 on the training rows; z-score also spread 1. "
        "Pareto divides by the root of the spread. Spectra start without any.",
        options=labels("scaling"),
        group="front",
        flag="--scaling",
    )
    confounders: tuple[str, ...] = setting(
        (),
        "Adjust for",
        "Columns that the model must not use, such as a batch or age. Their directions are "
        "projected out, and new samples do not need them.",
        group=None,
        flag="--confounder",
        empty="nothing",
        wording=", ".join,
    )

    def __post_init__(self) -> None:
        for name in ("keep", "cut"):
            object.__setattr__(self, name, tuple((min(r), max(r)) for r in getattr(self, name)))

    def step(self, name: str) -> PreprocessingStep:
        return CHOICES[name][getattr(self, name)]

    @property
    def chosen(self) -> list[PreprocessingStep]:
        """The steps that change the values, in their order."""
        return [step for name in CHOICES if (step := self.step(name)).word]

    @property
    def derivative(self) -> int:
        return {"first": 1, "second": 2}.get(self.filter, 0)

    @property
    def baseline_penalty(self) -> float:
        return 10**self.baseline_stiffness

    @property
    def keeps_gaps(self) -> bool:
        """Gaps stay NaN only if no step mixes channels."""
        return self.gaps == "keep" and not self.mixes_features

    @property
    def mixes_features(self) -> bool:
        mixing = {self.normalization, self.baseline, self.scatter, self.filter}
        return bool(self.confounders) or mixing != {"none"}

    @property
    def is_linear(self) -> bool:
        return all(self.step(name).transposed for name in ("normalization", *TRANSFORMS))

    @property
    def space(self) -> str:
        """What the steps make of the data, in a few words for axis titles."""
        words = [step.word for step in self.chosen] + ["adjusted"] * bool(self.confounders)
        return ", ".join(words) or "raw"


def kept_channels(axis: Floats, steps: Steps) -> Ints:
    """The indices of the channels that the ranges leave, in the axis's own order."""
    kept = (within(axis, steps.keep) if steps.keep else True) & ~within(axis, steps.cut)
    if not kept.any():
        raise InputError(
            f"The ranges leave no channel of the axis, which runs from {axis.min():g} to "
            f"{axis.max():g}. On the Prepare page, keep more or cut less."
        )
    return np.flatnonzero(kept)
