"""Summaries of many models, small enough to send to a browser however wide the data is."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from omegalens.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Frames:
    """T models with K prototypes and M metrics, trained in r of the F dimensions.

    Attributes
    ----------
    mu, epochs : (T,).
    eigenvalues, theory : (T, M, r) of each Λ and of the Λ that the theory predicts, descending.
    kappa, lowest_c : (T, M) κ, and the lowest eigenvalue of C.
    distance : (T,) the largest relative distance from a Λ to its prediction.
    training_accuracy, held_out_accuracy : (T,); NaN if nothing is held out.
    on_data : (T,) share of the trace inside the span of the data, averaged over the metrics.
    relevances : (T, M, F) the diagonal of each Λ.
    prototypes : (T, K, 2) in the plane.
    forms : (T, K, 6) the squared distance from the plane's point (a, b) to each prototype, in all
        F dimensions, as the coefficients of a², ab, b², a, b and 1.
    sentences : what happened to each model, in plain words that hold no text of the user's.
    """

    mu: Floats
    epochs: Floats
    eigenvalues: Floats
    theory: Floats
    kappa: Floats
    lowest_c: Floats
    distance: Floats
    training_accuracy: Floats
    held_out_accuracy: Floats
    on_data: Floats
    relevances: Floats
    prototypes: Floats
    forms: Floats
    sentences: tuple[str, ...]

    @classmethod
    def joined(cls, parts: Sequence[Self], order: Ints | None = None) -> Self:
        """The frames of all `parts` in turn, or those of them at the positions in `order`."""
        chosen = slice(None) if order is None else order
        columns: dict[str, Any] = {
            field.name: np.concatenate([getattr(part, field.name) for part in parts])[chosen]
            for field in fields(cls)
        }
        columns["sentences"] = tuple(columns["sentences"].tolist())
        return cls(**columns)
