"""The recipe in plain words."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from omegalens.analysis.recipe import Recipe
from omegalens.preprocessing.ranges import format_ranges

# Where a field's own name is not plain enough.
_LABELS = {
    "keep": "ranges kept",
    "cut": "ranges cut",
    "gaps": "missing values",
    "log": "logarithm",
    "baseline_stiffness": "baseline penalty (log₁₀)",
    "scatter": "scatter correction",
    "filter": "Savitzky-Golay filter",
    "window": "filter window (channels)",
    "target_kind": "target treated as",
    "held_out": "share held out",
    "excluded": "rows excluded",
    "mu": "μ",
    "local": "a matrix for each prototype",
    "update": "LVQ1 updates",
    "null_space": "directions without data",
    "epochs": "epochs or iterations",
    "rank": "limit on the rank",
    "diagonal": "diagonal matrix",
    "balanced": "classes weighted equally",
    "choose_mu": "μ chosen inside the folds",
    "panels": "smaller panels",
    "components": "PLS components",
    "metric": "metric taken from LVQ",
    "file_space": "given coefficients apply to",
    "file_intercept": "their intercept",
    "file_correction": "their correction",
    "center": "rows centred",
    "strength": "strength γ",
    "p": "power p",
    "regularized": "of the regularized mapping",
    "most": "most bands",
    "smoothing": "smoothing (% of the channels)",
}
_VALUES = {
    "gaps": {"half-minimum": "half the minimum", "keep": "kept", "drop": "samples left out"},
    "log": {"log10": "log₁₀", "log1p": "log(1 + x)", "absorbance": "log₁₀(1/x)"},
    "baseline": {"asls": "asymmetric least squares"},
    "scatter": {"snv": "SNV", "msc": "MSC"},
    "filter": {"smooth": "smoothing", "first": "first derivative", "second": "second derivative"},
    "scaling": {"centre": "centring"},
    "target_kind": {"values": "a measurement"},
    "update": {"lambda": "Λ", "omega": "Ω", "symmetric": "a symmetric Ω"},
    "null_space": {"drop": "dropped", "keep": "kept"},
    "algorithm": {"gmlvq": "GMLVQ", "lvq1": "matrix LVQ1"},
    "source": {
        "pls": "PLS",
        "lda": "LDA",
        "cmm": "correlative matrix mapping",
        "lvq": "the trained LVQ",
        "file": "given coefficients",
    },
    "file_space": {"raw": "the raw data", "prepared": "the preprocessed data"},
    "file_intercept": {"named": "found by name", "first": "first row", "last": "last row"},
    "method": {"svd": "closed form", "lagrange": "Lagrangian search"},
    "score": {"vip": "VIP", "selectivity": "selectivity ratio"},
}


def settings_table(recipe: Recipe) -> pd.DataFrame:
    rows = []
    for section, values in asdict(recipe).items():
        if isinstance(values, dict):
            values = "; ".join(
                f"{_LABELS.get(name, name.replace('_', ' '))}: {_plain(name, value)}"
                for name, value in values.items()
            )
        rows.append((section, str(values)))
    return pd.DataFrame(rows, columns=["section", "settings"])


def _plain(name: str, value: Any) -> str:
    if value is None:
        return "none" if name == "rank" else "automatic"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if name in ("keep", "cut"):
        return format_ranges(value) if value else {"keep": "all", "cut": "none"}[name]
    if name == "excluded":
        return ", ".join(str(row + 1) for row in value) or "none"
    if name == "metric":
        return str(value + 1)
    return _VALUES.get(name, {}).get(value, str(value))
