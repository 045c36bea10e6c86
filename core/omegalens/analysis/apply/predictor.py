"""The fitted models of an analysis, apart from its data, to be applied to new samples."""

from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from omegalens.analysis.apply.classifier import Classifier
from omegalens.analysis.apply.correction import CORRECTED, Correction, digest_of, fit_correction
from omegalens.analysis.apply.final import FINAL_CALIBRATION, FINAL_CLASSIFIER, final_stages
from omegalens.analysis.apply.intervals import INTERVALS, Interval
from omegalens.analysis.apply.limits import LIMITS, Limits, verdicts
from omegalens.analysis.apply.references import (
    confusion,
    measured_scores,
    reference_column,
    reference_values,
)
from omegalens.analysis.apply.transfer import Transfer, fit_transfer
from omegalens.analysis.classify.decision import Decision, decision
from omegalens.analysis.classify.out_of_fold import OUT_OF_FOLD
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.projector import Projector, projector_of
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.matching import Gathered, Mark, gather, spelt_as
from omegalens.analysis.prepare import cohort
from omegalens.analysis.recipe import PreparationSettings, Recipe
from omegalens.analysis.target import as_labels
from omegalens.arrays import Floats, Labels
from omegalens.checks import check_magnitude
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.progress import checkpoint
from omegalens.validation.quality import rms
from omegalens.wording import listed, quoted

# How much missing values may change a prediction before its sample is marked.
_MOST_MOVED = 0.25  # of an interval's half width; it then still holds 92% of Gaussian errors
_MOST_FLIPPED = 0.1  # share of a row's completions that get another class


@dataclass(frozen=True, eq=False)
class Departure:
    """A sample's `residual` (F,) from the PCA, and the usual `spread` (F,) of residuals."""

    features: Dataset
    residual: Floats
    spread: Floats
    unit: str


@dataclass(frozen=True, eq=False)
class Predictor:
    feature_names: tuple[str, ...]
    axis: Floats | None
    axis_unit: str
    classifier: Classifier | None
    projector: Projector | None
    sample_id: str | None = None
    """The column that named the samples of its data."""
    target_name: str | None = None
    limits: Limits | None = None
    interval: Interval | None = None
    correction: Correction | None = None

    @property
    def has_model(self) -> bool:
        return bool(self.classifier or self.projector)

    @property
    def measurement(self) -> str | None:
        """The title of the column of predicted values, if there is one."""
        return self.projector.measurement if self.projector else None

    @property
    def used_features(self) -> tuple[str, ...]:
        return tuple(self.feature_names[index] for index in self._parts[0].preprocessing.kept)

    @property
    def preparation(self) -> PreparationSettings:
        return cast(PreparationSettings, self._parts[0].preprocessing.steps)

    @property
    def limits_in_use(self) -> Limits | None:
        return self.correction.limits if self.correction else self.limits

    @property
    def interval_in_use(self) -> Correction | Interval | None:
        return self.correction if self.correction and self.correction.half_width else self.interval

    @property
    def transfer(self) -> Transfer | None:
        return self.correction.transfer if self.correction else None

    @property
    def classifier_unit(self) -> str:
        """That of the prepared data, which the limits record; "" without them."""
        limits, classifier = self.limits, self.classifier
        if limits and classifier and limits.preprocessing.steps == classifier.preprocessing.steps:
            return limits.unit
        return ""

    def predict(self, data: Dataset) -> pd.DataFrame:
        """A row for each sample. A column counts its missing values, if any sample has some."""
        gathered = self.gathered(data)
        X, marks = gathered.X, list(gathered.marks)
        ids = np.arange(1, len(X) + 1) if data.sample_ids is None else data.sample_ids
        columns: dict[str, Labels] = {"sample": ids}
        for part in self._parts:
            columns |= part.columns(X)
        if (gaps := np.isnan(X[:, self._parts[0].preprocessing.kept]).sum(axis=1)).any():
            columns["missing values"] = gaps
        if (title := self.measurement) and (correction := self.correction) and correction.has_line:
            columns["uncorrected"] = columns[title]
            columns[title] = correction.slope * columns[title] + correction.intercept
        if title and (interval := self.interval_in_use):
            values, width = columns[title], interval.half_width
            columns |= {"lower": values - width, "upper": values + width}
        measures: dict[str, Labels] = {}
        if limits := self.limits_in_use:
            distances, unlike = limits.distances(X)
            beyond, far = limits.beyond(columns[title]) if title else ({}, [])
            marks += [*unlike, self._gap_mark(X, columns, limits), *far]
            measures = distances | beyond
        return pd.DataFrame(columns | (verdicts(marks) if marks else {}) | measures)

    def _gap_mark(self, X: Floats, columns: dict[str, Labels], limits: Limits) -> Mark:
        """The rows whose prediction depends on what their missing values really were."""
        gaps = np.isnan(X[:, limits.preprocessing.kept])
        title, interval = self.measurement, self.interval_in_use
        classes = [name for name in ("predicted class", "class by the mapping") if name in columns]
        if limits.probes is None or not (interval if title else classes):
            return gaps.sum(axis=1) > limits.most_missing, "too many missing values"
        marked = np.asarray(gaps.all(axis=1))
        for row in np.flatnonzero(gaps.any(axis=1)):
            checkpoint()
            rows = limits.completions(X[row])
            found = {k: v for part in self._parts for k, v in part.columns(rows).items()}
            if title and interval:
                moved = rms(found[title] - columns.get("uncorrected", columns[title])[row])
                slope = abs(self.correction.slope) if self.correction else 1.0
                marked[row] |= slope * moved > _MOST_MOVED * interval.half_width
            else:
                flipped = found[classes[0]] != columns[classes[0]][row]
                marked[row] |= flipped.mean() >= _MOST_FLIPPED
        return marked, "its missing values could change the prediction"

    def scores(self, data: Dataset, table: pd.DataFrame) -> pd.DataFrame | None:
        """Its predictions `table` against the references in `data`; None if there are none."""
        if self.measurement:
            measured = reference_values(self.target_name, data)
            return None if measured is None else measured_scores(table, self.measurement, measured)
        if (true := self._reference_classes(data)) is None:
            return None
        title = "predicted class" if self.classifier else "class by the mapping"
        return confusion(table[title].to_numpy(), true, self._parts[0].classes)

    def is_corrected_by(self, data: Dataset) -> bool:
        """Whether these very samples made the correction, whatever their file is called."""
        if not self.correction or (measured := reference_values(self.target_name, data)) is None:
            return False
        rows = np.isfinite(measured)
        return self.correction.digest == digest_of(self.rows(data)[rows], measured[rows])

    def corrected_by(self, data: Dataset) -> "Predictor":
        """With a slope and bias correction from these references, in place of any earlier one."""
        if not (self.projector and self.measurement):
            raise InputError("Only a predicted measurement can be corrected. Regularize one first.")
        if (measured := reference_values(self.target_name, data)) is None:
            raise InputError(
                f"{quoted(data.name)} holds no reference values. Give them in a column "
                f"{quoted(self.target_name)}."
            )
        rows = np.isfinite(measured)
        X, name = self.rows(data)[rows], data.name or "the references"
        correction = fit_correction(
            self.projector, self.limits, self.interval, X, measured[rows], name, self.transfer
        )
        return replace(self, correction=correction)

    def transfer_by(
        self, first: Dataset, second: Dataset, data: Dataset | None, recipe: Recipe, by_order: bool
    ) -> Transfer:
        """From the standards on both instruments. `data` is the model's own, if it was kept."""
        if not self.projector:
            raise InputError("Only a linear mapping can be transferred. Regularize one first.")
        if data is not None:
            settings = recipe.preparation
            left_out = np.isin(np.arange(len(data.X)), settings.excluded)
            left_out |= cohort.of_left_out_class(data, settings) | cohort.set_apart(data, settings)
            training = self.rows(data)[cohort.matching(data, settings.kept_rows) & ~left_out]
        elif self.limits and self.limits.probes is not None:
            training = self.limits.probe_rows()
        else:
            raise InputError(
                "This model was saved without its data, and does not record how its samples vary. "
                "Run its analysis again, and transfer that."
            )
        found = [self.gathered(each) for each in (first, second)]
        own, other = (
            Dataset(rows.X, sample_ids=each.sample_ids, name=each.name or name)
            for rows, each, name in zip(found, (first, second), ("first", "second"), strict=True)
        )
        transfer = fit_transfer(
            self.projector, self.limits, self.interval, training, (own, other), by_order
        )
        notes = filter(None, [transfer.pairing, *(each.note for each in found)])
        return replace(transfer, pairing=" ".join(notes))

    def rows(self, data: Dataset) -> Floats:
        return self.gathered(data).X

    def gathered(self, data: Dataset) -> Gathered:
        """The samples with the model's features, in its order.

        Features that are cut are NaN. So are values without a logarithm, whose rows are marked.
        """
        # The other levels of an encoded column tell a known level from an unseen one.
        columns = np.array([name.partition(" = ")[0] for name in self.feature_names])
        kept = np.flatnonzero(np.isin(columns, columns[self._parts[0].preprocessing.kept]))
        names = [self.feature_names[index] for index in kept]
        axis = None if self.axis is None else self.axis[kept]
        found = gather(names, axis, self.axis_unit, "the model", data)
        if found.lacking:
            raise InputError(
                f"{quoted(data.name)} lacks {len(found.lacking)} of the model's {len(names)} "
                f"features: {listed(found.lacking)}. Give it columns of these names or axis values."
            )
        check_magnitude(found.X, quoted(data.name), tuple(names))
        floor = max(part.preprocessing.steps.step("log").floor for part in self._parts)
        is_low, marks = floor >= found.X, list(found.marks)
        first = np.where(is_low.any(axis=1), is_low.argmax(axis=1), -1)
        for column in np.unique(first[first >= 0]):
            reason = f"{quoted(names[column])} is at most {floor:g}, and so has no logarithm"
            marks.append((first == column, reason))
        X = np.full((len(data.X), len(self.feature_names)), np.nan)
        X[:, kept] = np.where(is_low, np.nan, found.X)
        return replace(found, X=X, marks=marks)

    def with_features(self, X: Floats) -> Dataset:
        """Rows of the features that are kept, named and placed for figures."""
        fitted = self._parts[0].preprocessing
        names = self.used_features
        is_cut = len(names) < len(self.feature_names)
        if self.classifier and self.classifier.is_panel:
            return Dataset(X, names)
        axis = fitted.positions if is_cut or self.axis is not None else None
        return Dataset(X, names, axis=axis, axis_unit=self.axis_unit)

    def decision(self, data: Dataset, row: int) -> Decision:
        """Why the classifier gives one of the samples its class."""
        classifier = self._parts[0]
        assert isinstance(classifier, Classifier)
        fitted, model = classifier.preprocessing, classifier.model
        classes, features = classifier.classes, self.with_features(model.prototypes)
        labels = self._reference_classes(data)
        own = classes.index(labels[row]) if labels is not None and labels[row] in classes else None
        return decision(model, fitted, self.rows(data)[[row]], classes, features, own)

    def _reference_classes(self, data: Dataset) -> Labels | None:
        """The samples' own classes as the model spells them, if it predicts classes."""
        labels, part = reference_column(self.target_name, data), self._parts[0]
        if labels is None or (settings := self.preparation).target_kind != "classes":
            return None
        names = [*part.classes, *settings.left_out_classes, *dict(settings.merged_classes)]
        return cohort.merged(spelt_as(as_labels(labels), list(dict.fromkeys(names))), settings)

    def departure(self, data: Dataset, row: int) -> Departure:
        """Where one of the samples departs from all that the training samples span."""
        limits = self.limits_in_use
        assert limits
        domain, sample = (
            limits.domain,
            limits.preprocessing.apply(self.rows(data)[[row]], fill=True),
        )
        # The components tell whether numbered channels form a spectrum.
        features = self.with_features((domain.loadings * np.sqrt(domain.variances)).T)
        return Departure(features, domain.residuals(sample)[0], domain.spread, limits.unit)

    @property
    def _parts(self) -> list[Classifier | Projector]:
        if not self.has_model:
            raise InputError("The analysis holds no model. Train one, or regularize a mapping.")
        classifier, projector = self.classifier, self.projector
        if transfer := self.transfer:
            classifier = transfer.shifted(classifier) if classifier else None
            projector = transfer.moved(projector) if projector else None
        return [part for part in (classifier, projector) if part]


def predictor_of(analysis: Analysis) -> Predictor:
    """The fresh models. A final one takes the place of that of the split."""
    fresh, data = analysis.if_fresh, analysis.data
    classifier = projector = None
    limits, interval = fresh(LIMITS), fresh(INTERVALS)
    if trained := fresh(TRAINED):
        out_of_fold = fresh(OUT_OF_FOLD)
        factor = out_of_fold.inverse_temperature if out_of_fold else None
        fitted, classes = trained.prepared.preprocessing, trained.target.classes
        classifier = Classifier(fitted, trained.model, classes, inverse_temperature=factor)
    if regularized := fresh(REGULARIZED):
        projector = projector_of(analysis[MAPPED], regularized.mapping)
    if calibration := fresh(FINAL_CALIBRATION):
        projector, limits, interval = (
            calibration.projector,
            calibration.limits,
            calibration.interval,
        )
    if final := fresh(FINAL_CLASSIFIER):
        classifier, limits = final.classifier, limits if calibration else final.limits
        if final.panel:  # a mapping would ask for all columns
            projector, limits, interval = None, final.limits, None
    return Predictor(
        data.feature_names,
        data.axis,
        data.axis_unit,
        classifier,
        projector,
        sample_id=data.understood.get("sample_id"),
        target_name=data.target_name,
        limits=limits,
        interval=interval,
        correction=fresh(CORRECTED) if projector else None,
    )


def safeguards(analysis: Analysis) -> list[Stage[Any]]:
    """The steps that tell how far to trust the models of the split. Final models bring theirs."""
    finals, has_mapping = final_stages(analysis), analysis.is_fresh(REGULARIZED)
    is_measured = (
        analysis.data.y is not None and analysis.recipe.preparation.target_kind == "values"
    )
    needed: dict[Stage[Any], bool] = {
        LIMITS: not finals and (has_mapping or analysis.is_fresh(TRAINED)),
        INTERVALS: has_mapping and is_measured and FINAL_CALIBRATION not in finals,
    }
    return [stage for stage, is_needed in needed.items() if is_needed]
