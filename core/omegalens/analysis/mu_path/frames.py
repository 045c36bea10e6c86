"""Summaries of many models, small enough to send to a browser however wide the data is."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from omegalens.analysis.mu_path.plane import Plane
from omegalens.arrays import Floats, Ints
from omegalens.lvq.span import Span
from omegalens.lvq.theory import StationarySolution, distance_to_theory


@dataclass(frozen=True, eq=False)
class Frames:
    """T models with K prototypes and M metrics, trained in r of the F dimensions.

    Attributes
    ----------
    mu, epochs : (T,).
    eigenvalues, theory : (T, M, r) of each Λ and of the Λ that the theory predicts, descending.
    kappa, lowest_c : (T, M) κ, and the lowest eigenvalue of C.
    distance : (T,) the largest relative distance from a Λ to its prediction; NaN for GMLVQ.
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

    def last(self) -> Self:
        return self.joined([self], np.array([len(self.mu) - 1]))

    def at(self, mu: float) -> Self | None:
        """The one frame at exactly `mu`, if there is one."""
        found = np.flatnonzero(self.mu == mu)
        return self.joined([self], found) if len(found) else None


@dataclass(frozen=True, eq=False)
class FrameBuilder:
    """Makes frames of models that LVQ1 trained in `span`.

    `data_basis` (r, s) spans the training samples within `span`; None if they fill it. `matrices`
    are each Λ (T, M, r, r).
    """

    span: Span
    plane: Plane
    data_basis: Floats | None

    def frames(
        self, prototypes: Floats, matrices: Floats, theory: StationarySolution, **columns: Floats
    ) -> Frames:
        """Frames without sentences, against one `theory` for each model or one for all.

        `prototypes` are (T, K, r). `columns` are the fields that the caller computes itself.
        """
        T, M, r, _ = matrices.shape
        return Frames(
            theory=np.full((T, M, r), theory.spectra),
            kappa=np.full((T, M), theory.kappa),
            lowest_c=np.full((T, M), theory.c[..., 0]),
            distance=distance_to_theory(matrices, theory.matrices).max(axis=1),
            on_data=self.on_data(matrices),
            prototypes=self.plane.coordinates(self.span.points(prototypes)),
            forms=self._forms(prototypes, matrices),
            sentences=(),
            **columns,
        )

    def on_data(self, matrices: Floats) -> Floats:
        """(T,) the share of the trace inside the span of the data, averaged over the metrics."""
        if (basis := self.data_basis) is None:
            return np.ones(len(matrices))
        return np.clip(np.sum(matrices @ basis * basis, axis=(2, 3)).mean(axis=1), 0, 1)

    def _forms(self, prototypes: Floats, matrices: Floats) -> Floats:
        # The offset from a prototype to the point (a, b) is columns @ (a, b, 1).
        columns = np.empty((*prototypes.shape, 3))
        columns[..., :2] = self.span.from_features(self.plane.basis)
        columns[..., 2] = self.span.coordinates(self.plane.origin) - prototypes
        form = columns.mT @ (matrices @ columns)
        return form[..., [0, 0, 1, 0, 1, 2], [0, 1, 1, 2, 2, 2]] * [1, 2, 1, 2, 2, 1]


def accuracy(predicted: Ints, codes: Ints) -> Floats:
    """(T,) the share of each model's `predicted` (T, n) that is right; NaN without samples."""
    return np.mean(predicted == codes, axis=1) if len(codes) else np.full(len(predicted), np.nan)
