"""Summaries of many models, small enough to send to a browser however wide the data is."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from omegalens.analysis.mu_path.plane import Plane
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.arrays import Floats, Ints
from omegalens.lvq.span import Span, data_span
from omegalens.lvq.theory import stationary_spectra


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
    held_out_as_trained, on_data_as_trained : (T,) those two before any postprocessing.
    relevances : (T, M, F) the diagonal of each Λ.
    prototypes : (T, K, 2) in the plane.
    forms : (T, K, 6) the squared distance from the plane's point (a, b) to each prototype, in all
        F dimensions, as the coefficients of a², ab, b², a, b and 1.
    sentences : what happened to each model, in plain words. They never quote the user's text.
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
    held_out_as_trained: Floats
    on_data_as_trained: Floats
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


class FrameBuilder:
    """Makes frames of models that were trained in `span`. `codes` are the classes of all rows.

    Throughout, `matrices` are each Λ (T, M, r, r), or its diagonal (T, M, r, 1).

    Attributes
    ----------
    data_basis : (r, s) spans the training samples within `span`; None if they fill it.
    """

    def __init__(
        self, prepared: Prepared, codes: Ints, plane: Plane, span: Span, null_space: str
    ) -> None:
        self._prepared, self._codes, self._plane, self._span = prepared, codes, plane, span
        basis = data_span(prepared.filled().X_train).basis if null_space == "keep" else None
        self.data_basis = None if basis is None else span.from_features(basis)

    def frames(
        self,
        *,
        mu: Floats,
        epochs: Floats,
        prototypes: Floats,
        matrices: Floats,
        eigenvalues: Floats,
        predicted: Ints,
        c: Floats,
        distance: Floats,
    ) -> Frames:
        """Frames without sentences, from `prototypes` (T, K, r) and the classes `predicted` (T, n).

        `c` (T, M, q) are C's lowest eigenvalues, ascending, one for each direction that Λ may use.
        """
        spectra, kappa = stationary_spectra(c, mu[:, None])
        theory = np.zeros_like(eigenvalues)
        theory[..., : c.shape[2]] = spectra
        held_out, on_data = self._accuracy(predicted, self._prepared.test), self.on_data(matrices)
        return Frames(
            mu=mu,
            epochs=epochs,
            eigenvalues=eigenvalues,
            theory=theory,
            kappa=kappa,
            lowest_c=c[..., 0],
            distance=distance,
            training_accuracy=self.training_accuracy(predicted),
            held_out_accuracy=held_out,
            on_data=on_data,
            held_out_as_trained=held_out,
            on_data_as_trained=on_data,
            relevances=np.maximum(self._relevances(matrices), 0.0),
            prototypes=self._plane.coordinates(self._span.points(prototypes)),
            forms=self._forms(prototypes, matrices),
            sentences=(),
        )

    def training_accuracy(self, predicted: Ints) -> Floats:
        """(T,) from the classes `predicted` (T, n) for all rows."""
        return self._accuracy(predicted, self._prepared.train)

    def on_data(self, matrices: Floats) -> Floats:
        """(T,) the share of the trace inside the span of the data, averaged over the metrics."""
        if (basis := self.data_basis) is None:
            return np.ones(len(matrices))
        return np.clip(np.sum(_times(matrices, basis) * basis, axis=(2, 3)).mean(axis=1), 0, 1)

    def _accuracy(self, predicted: Ints, rows: Ints) -> Floats:
        if len(rows) == 0:
            return np.full(len(predicted), np.nan)
        return np.mean(predicted[:, rows] == self._codes[rows], axis=1)

    def _relevances(self, matrices: Floats) -> Floats:
        if (basis := self._span.basis) is not None:
            return np.stack([np.sum(basis @ each * basis, axis=2) for each in matrices])
        if matrices.shape[3] == 1:
            return self._span.to_features(matrices)[..., 0]
        return np.diagonal(matrices, axis1=2, axis2=3)

    def _forms(self, prototypes: Floats, matrices: Floats) -> Floats:
        # The offset from a prototype to the point (a, b) is columns @ (a, b, 1).
        columns = np.empty((*prototypes.shape, 3))
        columns[..., :2] = self._span.from_features(self._plane.basis)
        columns[..., 2] = self._span.coordinates(self._plane.origin) - prototypes
        form = columns.mT @ _times(matrices, columns)
        return form[..., [0, 0, 1, 0, 1, 2], [0, 1, 1, 2, 2, 2]] * [1, 2, 1, 2, 2, 1]


def _times(matrices: Floats, columns: Floats) -> Floats:
    """Λ @ columns, also where only Λ's diagonal is given."""
    return matrices * columns if matrices.shape[3] == 1 else matrices @ columns
