"""Small tables that show what the data holds."""

import numpy as np
import pandas as pd

from omegalens.analysis.prepare.preparation import Prepared
from omegalens.dataset import Dataset

_ROWS, _FEATURES = 50, 40


def first_rows(data: Dataset) -> pd.DataFrame:
    """The top left corner of the table, with the target in front."""
    corner = data.X[:_ROWS, :_FEATURES]
    ids = np.arange(1, len(corner) + 1) if data.sample_ids is None else data.sample_ids[:_ROWS]
    table = pd.DataFrame(corner, index=ids, columns=list(data.feature_names[:_FEATURES]))
    if data.y is not None:
        table.insert(0, data.target_name or "target", data.y[:_ROWS])
    return table


def class_counts(prepared: Prepared) -> pd.DataFrame:
    """How many rows of each class, or level of a measurement, train and are held out."""
    target = prepared.target
    if target is None:
        return pd.DataFrame()
    size = len(target.classes)
    return pd.DataFrame(
        {
            "class" if target.values is None else "level": target.classes,
            "train": np.bincount(target.codes[prepared.train], minlength=size),
            "held out": np.bincount(target.codes[prepared.test], minlength=size),
        }
    )
