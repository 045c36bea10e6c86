"""How many samples were used, and how many were left out for each reason."""

import numpy as np
import pandas as pd

from omegalens.analysis.prepare.preparation import Prepared, unusable_rows

_ONLY_WITH_A_COHORT = ("class left out", "not selected", "group held out")


def sample_table(prepared: Prepared) -> pd.DataFrame:
    """A row for the data, and one for a held-out file. A sample counts under its first reason."""
    settings, rows = prepared.settings, np.arange(len(prepared.data.X))
    used, marked = np.isin(rows, prepared.rows), np.isin(rows, settings.excluded)
    unusable = unusable_rows(prepared.data, prepared.source, prepared.held_out_data, settings)
    others = ~used & ~np.any(list(unusable.values()), axis=0)
    kinds = {
        "samples": np.ones_like(used),
        **unusable,
        "excluded": others & marked,
        "group held out": others & ~marked,
        "used": used,
        "training": np.isin(rows, prepared.rows[prepared.train]),
        "held out": np.isin(rows, prepared.rows[prepared.test]),
    }
    kinds = {k: mask for k, mask in kinds.items() if mask.any() or k not in _ONLY_WITH_A_COHORT}
    files = np.where(rows < len(prepared.source.X), "data", "held-out file")
    return pd.DataFrame(kinds).groupby(files).sum().reset_index(names="source")
