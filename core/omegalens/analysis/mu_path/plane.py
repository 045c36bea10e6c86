"""The fixed plane in which data of any width is drawn."""

from dataclasses import dataclass

import numpy as np

from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.target import require_variation
from omegalens.arrays import Floats
from omegalens.interruptible import decomposed

_NEGLIGIBLE = 1e-9  # share of the data's size


@dataclass(frozen=True, eq=False)
class Plane:
    """The points `origin` (F,) + `basis` (F, 2) @ (a, b). `description` is "" for two features.

    The basis is orthonormal, but for a zero second column where the data has only one direction.
    """

    origin: Floats
    basis: Floats
    names: tuple[str, str]
    description: str

    def coordinates(self, points: Floats) -> Floats:
        """Project (..., F) to (..., 2)."""
        return (points - self.origin) @ self.basis


def feature_plane(prepared: Prepared) -> Plane:
    """The first two features, with all others at their training means."""
    origin = prepared.filled().X_train.mean(axis=0)
    origin[:2] = 0.0
    width = len(origin)
    first, second = (*prepared.data.feature_names, "")[:2]
    descriptions = {1: "The data has one feature, drawn from left to right.", 2: ""}
    wide = f"The first two of {width} features; regions are drawn with the rest at their means."
    return Plane(origin, np.eye(width, 2), (first, second), descriptions.get(width, wide))


def class_plane(prepared: Prepared) -> Plane:
    """The plane in which the class means spread most, completed by principal components."""
    X = prepared.filled().X_train
    width = X.shape[1]
    if width <= 2:
        return feature_plane(prepared)
    codes = require_variation(prepared.target).codes[prepared.train]
    origin = X.mean(axis=0)
    centred = X - origin
    least = _NEGLIGIBLE * float(np.linalg.norm(centred))
    means = np.array([centred[codes == code].mean(axis=0) for code in np.unique(codes)])
    between = _leading(means - means.mean(axis=0), 2, least)
    within = _leading(centred - centred @ between @ between.T, 2 - between.shape[1], least)
    basis = np.hstack([between, within])
    names = [f"class direction {k + 1}" for k in range(between.shape[1])]
    names += [f"principal component {k + 1}" for k in range(within.shape[1])]
    first, second = (*names, "", "")[:2]
    kind = (
        "their two leading principal components",
        "the line through the class means and the widest direction across it",
        "the plane in which the class means spread most",
    )[between.shape[1]]
    description = f"{width} features, projected on {kind}."
    return Plane(origin, np.pad(basis, ((0, 0), (0, 2 - len(names)))), (first, second), description)


def _leading(rows: Floats, count: int, least: float) -> Floats:
    """(F, at most `count`) the widest directions of `rows`, largest entries positive."""
    if count == 0:
        return np.empty((rows.shape[1], 0))
    _, singular, directions = decomposed(np.linalg.svd, rows, full_matrices=False)
    kept = directions[:count][singular[:count] > least]
    return kept.T * np.sign(kept[np.arange(len(kept)), np.abs(kept).argmax(axis=1)])
