"""Real data sets that come with the package. CREDITS.md gives their sources and terms."""

from dataclasses import dataclass, replace
from importlib import resources

from sklearn import datasets

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.io.tabular import from_cells, from_text


@dataclass(frozen=True)
class Example:
    """What to say about a data set, and what its table cannot say itself.

    `target` is the default target. `file` is None for the sets that scikit-learn supplies.
    `metadata` names the columns of numbers that are not features.
    """

    title: str
    description: str
    credit: str
    target: str
    file: str | None = None
    metadata: tuple[str, ...] = ()
    axis_unit: str = ""
    value_unit: str = ""


EXAMPLES: dict[str, Example] = {
    "iris": Example(
        title="Iris flowers",
        description="150 flowers of three species, each with four measurements.",
        credit="Edgar Anderson and R. A. Fisher (1936), through scikit-learn.",
        target="species",
    ),
    "wine": Example(
        title="Wine cultivars",
        description="178 wines from three cultivars, with 13 chemical values in different units.",
        credit="M. Forina and colleagues, Genoa, through scikit-learn.",
        target="cultivar",
    ),
    "breast_cancer": Example(
        title="Breast cancer",
        description="569 benign or malignant tumours, with 30 measurements of their cell nuclei.",
        credit="W. Wolberg, W. N. Street and O. Mangasarian, Wisconsin, through scikit-learn.",
        target="diagnosis",
    ),
    "digits": Example(
        title="Handwritten digits",
        description="1797 images of the ten digits, 8 × 8 pixels each.",
        credit="E. Alpaydin and C. Kaynak, through scikit-learn.",
        target="digit",
    ),
    "penguins": Example(
        title="Palmer penguins",
        description="344 penguins of three species, with four body measurements and a few gaps.",
        credit="Kristen Gorman, Palmer Station LTER; Allison Horst and Alison Hill. CC0.",
        target="species",
        file="penguins.csv",
        metadata=("year",),
    ),
    "tecator": Example(
        title="Tecator meat spectra",
        description="215 near-infrared spectra of meat in 100 channels, with fat, water, protein. "
        "The dashboard starts with SNV, and without the 22 rows that repeat others.",
        credit="Tecator AB, recorded on an Infratec Food and Feed Analyzer. Public domain.",
        target="fat",
        file="tecator.csv",
        axis_unit="nm",
        value_unit="absorbance",
    ),
    "coffee": Example(
        title="Coffee spectra",
        description="60 infrared spectra of coffee from three origins, in 1841 channels.",
        credit="Pau Cabaneros, from chemotools. MIT licence.",
        target="origin",
        file="coffee_origin.csv",
    ),
}

# These make text of the classes that scikit-learn only numbers.
_CLASS_NAMES = {"wine": "cultivar {ordinal}", "digits": "digit {name}"}


def load_example(key: str, target: str | None = None) -> Dataset:
    """The example with its default target, or with any other column as the target."""
    if key not in EXAMPLES:
        raise InputError(f"There is no example {key!r}. Choose from {', '.join(EXAMPLES)}.")
    example = EXAMPLES[key]
    options = ReadOptions(target=target or example.target, ignore=example.metadata, header=1)
    if example.file is None:
        data = from_cells(example.title, _scikit_learn_rows(key), options)
    else:
        content = (resources.files(__name__) / "data" / example.file).read_bytes()
        data = from_text(File(example.title, content), options)
    return replace(data, axis_unit=example.axis_unit, value_unit=example.value_unit, understood={})


def _scikit_learn_rows(key: str) -> list[list[object]]:
    """As cells, so that choosing another target works as it does for a file."""
    bunch, pattern = getattr(datasets, f"load_{key}")(), _CLASS_NAMES.get(key, "{name}")
    classes = [pattern.format(name=c, ordinal=i + 1) for i, c in enumerate(bunch.target_names)]
    rows: list[list[object]] = [[EXAMPLES[key].target, *bunch.feature_names]]
    for label, values in zip(bunch.target, bunch.data.tolist(), strict=True):
        rows.append([classes[label], *values])
    return rows
