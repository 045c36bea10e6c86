"""What the Prepare page shows: the samples before and after preparation, and their outliers."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.arrays import Ints
from omegalens.errors import InputError
from omegalens.preprocessing.outliers import FEWEST_ROWS, Outliers, find_outliers
from omegalens.progress import Progress
from omegalens.wording import counted, quoted


@dataclass(frozen=True, eq=False)
class Inspection:
    """`outliers` judges the rows of `prepared.X`; it is None with too few training rows."""

    prepared: Prepared
    outliers: Outliers | None

    @property
    def flagged(self) -> Ints:
        """Indices into `prepared.X`, the farthest first."""
        if self.outliers is None:
            return np.empty(0, dtype=np.intp)
        return np.argsort(-self.outliers.excess)[: self.outliers.flagged.sum()]

    def verdict(self) -> str:
        samples, count = counted(len(self.prepared.X), "sample"), len(self.flagged)
        if self.outliers is None:
            return "There are too few training rows to look for outliers."
        if not count:
            return f"None of the {samples} stands out from the rest after this preparation."
        verb, stays = ("stands", "It stays") if count == 1 else ("stand", "They stay")
        return f"{count:,} of {samples} {verb} out from the rest. {stays} in unless excluded."

    def table(self) -> pd.DataFrame:
        """One row a flagged sample, numbered from 1."""
        prepared, flagged = self.prepared, self.flagged
        rows, data = prepared.rows[flagged], prepared.data
        table = pd.DataFrame({"row": rows + 1})
        if data.sample_ids is not None:
            table["sample"] = data.sample_ids[rows]
        if data.y is not None:
            table["target"] = data.y[rows]
        table["set"] = np.where(np.isin(flagged, prepared.test), "held out", "training")
        if self.outliers is not None:
            table["T² / limit"] = self.outliers.t2[flagged].round(2)
            table["Q / limit"] = self.outliers.q[flagged].round(2)
        return table


def inspect(prepared: Prepared) -> Inspection:
    filled = prepared.filled()
    enough = len(filled.train) >= FEWEST_ROWS
    return Inspection(prepared, find_outliers(filled.X_train, filled.X) if enough else None)


def parse_rows(text: str, count: int) -> tuple[int, ...]:
    """Rows counted from 0, from text such as "34, 35, 80-84" that counts from 1 to `count`."""
    rows: list[int] = []
    for part in re.sub(r"\s*(?:-|–|to)\s*", "-", re.sub("[,;]", " ", text)).split():
        match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)
        first, last = sorted((int(match[1]), int(match[2] or match[1]))) if match else (0, 0)
        if not 1 <= first <= last <= count:
            raise InputError(
                f"{quoted(part)} is not among the rows, which run from 1 to {count}. "
                "Write row numbers as in 3, 7, 10-12."
            )
        rows.extend(range(first - 1, last))
    return tuple(rows)


def _run(analysis: Analysis, progress: Progress) -> Inspection:
    return inspect(analysis[PREPARED])


INSPECTED = Stage(
    name="inspection", title="Preparation", run=_run, needs=lambda recipe: (PREPARED,), effort=0.1
)
