"""How many samples were used, and how many were left out for each reason."""

import numpy as np
import pandas as pd

from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.target import known


def sample_table(prepared: Prepared) -> pd.DataFrame:
    """A row for the data, and one for a held-out file. A sample counts under its first reason."""
    data, rows = prepared.data, np.arange(len(prepared.data.X))
    used = np.isin(rows, prepared.rows)
    no_target = np.zeros_like(used) if data.y is None else ~known(data.y)
    gappy = ~no_target & np.isnan(data.X).any(axis=1) & (prepared.settings.gaps == "drop")
    kinds = {
        "samples": np.ones_like(used),
        "no target": no_target,
        "missing values": gappy,
        "excluded": ~(used | no_target | gappy),
        "used": used,
        "training": np.isin(rows, prepared.rows[prepared.train]),
        "held out": np.isin(rows, prepared.rows[prepared.test]),
    }
    files = np.where(rows < len(prepared.source.X), "data", "held-out file")
    return pd.DataFrame(kinds).groupby(files).sum().reset_index(names="source")
