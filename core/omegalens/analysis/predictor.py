"""The fitted models of an analysis, apart from its data, to be applied to new samples."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from omegalens.analysis.classify.decision import Decision, class_scores, decision
from omegalens.analysis.classify.out_of_fold import OUT_OF_FOLD
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.engine import Analysis
from omegalens.analysis.mapping.mapped import MAPPED, Mapped
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.matching import find_columns, set_aside
from omegalens.arrays import Floats, Ints, Labels
from omegalens.checks import check_magnitude
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.linear.least_squares import pseudoinverse
from omegalens.lvq.model import PrototypeModel
from omegalens.lvq.probability import probabilities
from omegalens.mapping import LinearMap
from omegalens.preprocessing.fitted import Preprocessing, check_logarithm
from omegalens.validation.quality import nearest_mean_rule
from omegalens.wording import listed, quoted

_MOST_DIRECTIONS = 3


@dataclass(frozen=True, eq=False)
class Classifier:
    preprocessing: Preprocessing
    model: PrototypeModel
    classes: tuple[str, ...]
    warning: str | None = None
    inverse_temperature: float | None = None
    """Of the probabilities, if they have been calibrated out of fold."""

    def columns(self, X: Floats) -> dict[str, Labels]:
        """The class, how clearly it wins, and a global metric's leading directions."""
        model, Z = self.model, self.preprocessing.apply(X)
        scores = class_scores(model, Z, len(self.classes))
        found = {
            "predicted class": np.array(self.classes)[scores.argmax(axis=1)],
            "margin": scores.max(axis=1),
        }
        if model.n_metrics == 1:
            filled = np.where(np.isnan(Z), model.prototypes.mean(axis=0), Z)
            projected = filled @ model.directions(0, _MOST_DIRECTIONS)
            found |= {f"direction {k + 1}": column for k, column in enumerate(projected.T)}
        if self.inverse_temperature is not None:
            found["probability"] = probabilities(scores, self.inverse_temperature).max(axis=1)
        return found | ({"warning": np.full(len(X), self.warning)} if self.warning else {})


@dataclass(frozen=True, eq=False)
class Projector:
    """A regularized mapping. `readout` turns its outputs into the target, or into class scores."""

    preprocessing: Preprocessing
    mapping: LinearMap
    target_name: str | None
    readout: LinearMap | None
    classes: tuple[str, ...]

    def columns(self, X: Floats) -> dict[str, Labels]:
        outputs = self.mapping.project(self.preprocessing.apply(X))
        projected = {f"output {k + 1}": column for k, column in enumerate(outputs.T)}
        if self.target_name is None:
            return projected
        if self.readout is None:
            return {f"predicted {self.target_name}": outputs[:, 0]}
        scores = self.readout.project(outputs)
        if self.classes:
            return {
                "class by the mapping": np.array(self.classes)[scores.argmax(axis=1)]
            } | projected
        return {f"predicted {self.target_name}": scores[:, 0]} | projected


@dataclass(frozen=True, eq=False)
class Predictor:
    feature_names: tuple[str, ...]
    axis: Floats | None
    axis_unit: str
    classifier: Classifier | None
    projector: Projector | None
    sample_id: str | None = None
    """The column that named the samples of its data."""

    def predict(self, data: Dataset) -> pd.DataFrame:
        """A row for each sample. A column counts its missing values, if any sample has some."""
        parts = [part for part in (self.classifier, self.projector) if part]
        if not parts:
            raise InputError("The analysis holds no model. Train one, or regularize a mapping.")
        kept = parts[0].preprocessing.kept
        X = self._rows(data, kept)
        check_magnitude(X, quoted(data.name), self.feature_names)
        ids = np.arange(1, len(X) + 1) if data.sample_ids is None else data.sample_ids
        columns: dict[str, Labels] = {"sample": ids}
        for part in parts:
            check_logarithm(X, part.preprocessing.steps.log, self.feature_names)
            columns |= part.columns(X)
        if (gaps := np.isnan(X[:, kept]).sum(axis=1)).any():
            columns["missing values"] = gaps
        return pd.DataFrame(columns)

    def decision(self, data: Dataset, row: int) -> Decision:
        """Why the classifier gives one of the samples its class."""
        assert self.classifier
        fitted, model = self.classifier.preprocessing, self.classifier.model
        sample = fitted.apply(self._rows(data, fitted.kept)[[row]])
        names = tuple(self.feature_names[index] for index in fitted.kept)
        is_cut = len(names) < len(self.feature_names)
        axis = fitted.positions if is_cut or self.axis is not None else None
        features = Dataset(model.prototypes, names, axis=axis, axis_unit=self.axis_unit)
        return decision(model, sample, self.classifier.classes, features)

    def _rows(self, data: Dataset, kept: Ints) -> Floats:
        """With all of the model's features; those that are cut stay empty."""
        X = np.full((len(data.X), len(self.feature_names)), np.nan)
        X[:, kept] = self._matched(data, kept.tolist())
        return X

    def _matched(self, data: Dataset, kept: list[int]) -> Floats:
        names = [self.feature_names[index] for index in kept]
        axis = None if self.axis is None else self.axis[kept]
        places = find_columns(names, axis, self.axis_unit, "the model", data)
        aside = set_aside([n for n, at in zip(names, places, strict=True) if at < 0], data)
        lacking = [
            n for n, place in zip(names, places, strict=True) if place < 0 and n not in aside
        ]
        if lacking:
            raise InputError(
                f"{quoted(data.name)} lacks {len(lacking)} of the model's {len(names)} features: "
                f"{listed(lacking)}. Give it columns of these names or axis values."
            )
        pairs = zip(names, places, strict=True)
        return np.column_stack([data.X[:, at] if at >= 0 else aside[name] for name, at in pairs])


def predictor_of(analysis: Analysis) -> Predictor:
    """The models that are fresh."""
    classifier = projector = None
    if analysis.is_fresh(TRAINED):
        trained = analysis[TRAINED]
        classifier = Classifier(
            trained.prepared.preprocessing, trained.model, trained.target.classes
        )
        if analysis.is_fresh(OUT_OF_FOLD):
            factor = analysis[OUT_OF_FOLD].inverse_temperature
            classifier = replace(classifier, inverse_temperature=factor)
    if analysis.is_fresh(REGULARIZED):
        projector = _projector(analysis[MAPPED], analysis[REGULARIZED].mapping)
    data = analysis.data
    named_by = data.understood.get("sample_id")
    return Predictor(data.feature_names, data.axis, data.axis_unit, classifier, projector, named_by)


def _projector(mapped: Mapped, mapping: LinearMap) -> Projector:
    prepared, target = mapped.prepared, mapped.prepared.target
    outputs, readout, classes = mapping.project(prepared.X_train), None, []
    if target is not None and target.values is None:
        present, readout = nearest_mean_rule(outputs, target.codes[prepared.train])
        classes = [target.classes[code] for code in present]
    elif target is not None and target.values is not None and not mapped.predicts_target:
        readout = pseudoinverse(outputs, target.values[prepared.train, None])
    name = None if target is None else target.name
    return Projector(prepared.preprocessing, mapping, name, readout, tuple(classes))
