"""What validation finds. S counts all folds (repeats × folds), C the classes, F the features.
T counts the last folds, from which the curves come; with a search for μ that is all of them.

`sd` is the standard deviation over the folds. Folds share training rows, so it describes their
spread and is no standard error.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omegalens.arrays import Floats, Ints
from omegalens.wording import counted

TOP = 5
_INTERVAL = (0.025, 0.975)


@dataclass(frozen=True, eq=False)
class Performance:
    """One method on the held-out rows of every fold."""

    method: str
    confusion: Ints
    """(S, C, C) counts, the true class first."""
    class_auc: Floats
    """(S, C) each class against the rest."""
    false_positive_rates: Floats
    """(G,) the grid of `roc`."""
    roc: Floats
    """(S, C, G) true positive rates."""

    @property
    def sensitivity(self) -> Floats:
        """(S, C)"""
        return self._hits / self.confusion.sum(axis=2)

    @property
    def specificity(self) -> Floats:
        """(S, C)"""
        members = self.confusion.sum(axis=2)
        others = members.sum(axis=1, keepdims=True) - members
        return 1 - (self.confusion.sum(axis=1) - self._hits) / others

    @property
    def balanced_accuracy(self) -> Floats:
        """(S,)"""
        return self.sensitivity.mean(axis=1)

    @property
    def accuracy(self) -> Floats:
        """(S,)"""
        return self._hits.sum(axis=1) / self.confusion.sum(axis=(1, 2))

    @property
    def auc(self) -> Floats:
        """(S,) the mean over the classes."""
        return self.class_auc.mean(axis=1)

    @property
    def _hits(self) -> Ints:
        return np.diagonal(self.confusion, axis1=1, axis2=2)


@dataclass(frozen=True, eq=False)
class MuCurve:
    mus: Floats
    """(U,) ascending."""
    scores: Floats
    """(T, U) held-out balanced accuracy. Its best value is optimistic: do not report that."""
    chosen: Floats
    """(S,) the μ of each fold's model."""
    searched: bool
    """Whether each fold chose among `mus` in its training rows, rather than keep the model's μ."""

    @property
    def shares(self) -> Floats:
        """(U,) of the folds that used each μ. An automatic μ counts at its median."""
        if self.searched:
            return np.mean(self.chosen[:, None] == self.mus, axis=0)
        return (self.mus == np.median(self.chosen)).astype(float)


@dataclass(frozen=True, eq=False)
class Rejection:
    shares: Floats
    """(R,) the share of samples set aside, the most uncertain first."""
    accuracy: Floats
    """(S, R) on the rest."""


@dataclass(frozen=True, eq=False)
class Relevances:
    """Local metrics are averaged over their prototypes."""

    features: tuple[str, ...]
    by_fold: Floats
    """(S, F) the diagonal of Λ; 0 where a fold's preprocessing dropped the feature."""
    anova_f: Floats
    """(F,) on all rows."""
    leading: Ints
    """(L,) at most 30 features, by descending mean of `merits`."""
    mean_lambda: Floats
    """(L, L) among the leading features."""
    stand_ins: Ints
    """(L,) the feature that correlates most with each leading one, or −1 if none does."""
    stand_in_correlations: Floats
    """(L,) Pearson's r, with its sign."""
    contributions: Floats | None
    """(S, F) shares of the distances between the classes' prototypes, steadied as in
    `NestedValidation.fold`. Version 1 had none."""

    @property
    def merits(self) -> Floats:
        """(S, F) what the features were ranked by."""
        return self.by_fold if self.contributions is None else self.contributions

    def top_frequency(self, k: int) -> Floats:
        """(F,) the share of folds in which a feature is among the best k."""
        ranks = np.argsort(np.argsort(-self.merits, axis=1, kind="stable"), axis=1)
        return np.mean((ranks < k) & (self.merits > 0), axis=0)


@dataclass(frozen=True, eq=False)
class Panels:
    sizes: Ints
    """(P,) ascending; empty if no panels were asked for."""
    scores: Floats
    """(T, P) held-out balanced accuracy of a model on the fold's best features."""
    f_test_scores: Floats | None
    """(T, P) the same, with the features of highest ANOVA F in the fold. Version 1 had none."""
    inverse_temperatures: Floats | None
    """(P,) as `Validation.inverse_temperature`, for the models behind `scores`."""


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """Each score is that of one round of folds, with every choice made inside them."""

    observed: float
    null_scores: Floats
    p_value: float


def p_in_words(p_value: float, shuffles: float) -> str:
    """Says so if p is at its lower limit of 1/(shuffles + 1), since it may really be far less."""
    lowest = ", the lowest that so many can give" if p_value * (shuffles + 1) < 1.5 else ""
    return f"{p_value:.3g} from {counted(int(shuffles), 'shuffle')}{lowest}"


@dataclass(frozen=True, eq=False)
class Validation:
    """The outcome of `validate`. `print(v.summary())` gives the figures to report."""

    classes: tuple[str, ...]
    assignment: Ints
    """(repeats, n) the fold in which each row was held out."""
    methods: tuple[Performance, ...]
    """LVQ first, then the baselines."""
    mu: MuCurve
    rejection: Rejection
    relevances: Relevances
    panels: Panels
    permutation: PermutationTest | None
    notes: tuple[str, ...]
    chance_limit: float | None
    """The balanced accuracy that guessing rarely exceeds on these samples. Version 1 had none."""
    order_features: tuple[str, ...]
    """Features that predict the classes only because they follow the order of the rows."""
    inverse_temperature: float | None
    """Turns LVQ's relative margins into probabilities; fitted out of fold. Older files had none."""
    margins: Floats | None = None
    """(repeats, n, C) LVQ's relative margins for each row while it was held out."""
    coinciding: tuple[str, ...] = ()
    """Columns, such as a batch, that the data cannot tell from the classes."""

    @property
    def repeats(self) -> int:
        return len(self.assignment)

    @property
    def folds(self) -> int:
        return int(self.assignment.max()) + 1

    def summary(self) -> pd.DataFrame:
        """Columns: method, measure (balanced accuracy, accuracy, AUC), mean, sd."""
        values = [[m.balanced_accuracy, m.accuracy, m.auc] for m in self.methods]
        return self._by_method(values, 2, measure=["balanced accuracy", "accuracy", "AUC"])

    def fold_table(self) -> pd.DataFrame:
        """Columns: method, repeat, fold (both from 1), balanced accuracy, accuracy, AUC, mu."""
        table = _grid(
            method=[m.method for m in self.methods],
            repeat=range(1, self.repeats + 1),
            fold=range(1, self.folds + 1),
        )
        table["balanced accuracy"] = np.ravel([m.balanced_accuracy for m in self.methods])
        table["accuracy"] = np.ravel([m.accuracy for m in self.methods])
        table["AUC"] = np.ravel([m.auc for m in self.methods])
        return table.assign(mu=pd.Series(self.mu.chosen))

    def class_table(self) -> pd.DataFrame:
        """Columns: method, measure (sensitivity, specificity, AUC), class, mean, sd."""
        values = [[m.sensitivity, m.specificity, m.class_auc] for m in self.methods]
        measures = ["sensitivity", "specificity", "AUC"]
        return self._by_method(values, 2, **{"measure": measures, "class": self.classes})

    def roc_table(self) -> pd.DataFrame:
        """Columns: method, class, false positive rate, and the true positive rate's mean, sd."""
        axes = {"class": self.classes, "false positive rate": self.methods[0].false_positive_rates}
        return self._by_method([m.roc for m in self.methods], 1, **axes)

    def confusion_table(self) -> pd.DataFrame:
        """Columns: method, true, predicted, mean, sd (shares of the true class), count.

        The count is that of one repeat, in which every row is held out once, on average.
        """
        counts = np.array([m.confusion for m in self.methods])
        shares = counts / counts.sum(axis=3, keepdims=True)
        table = self._by_method(shares, 1, true=self.classes, predicted=self.classes)
        return table.assign(count=counts.sum(axis=1).ravel() / self.repeats)

    def mu_table(self) -> pd.DataFrame:
        """Columns: mu, mean, sd (balanced accuracy), chosen (the share of folds that used it)."""
        return _spread(self.mu.scores, 0, mu=self.mu.mus).assign(chosen=self.mu.shares)

    def rejection_table(self) -> pd.DataFrame:
        """Columns: rejected (a share), mean, sd (accuracy)."""
        return _spread(self.rejection.accuracy, 0, rejected=self.rejection.shares)

    def panel_table(self) -> pd.DataFrame:
        """Columns: size, mean, sd (balanced accuracy), F test mean, F test sd."""
        table = _spread(self.panels.scores, 0, size=self.panels.sizes)
        if (scores := self.panels.f_test_scores) is not None:
            table["F test mean"], table["F test sd"] = scores.mean(0), scores.std(0, ddof=1)
        return table

    def relevance_table(self, top: int = TOP) -> pd.DataFrame:
        """Columns: feature, mean, sd, low, high, top frequency, ANOVA F, stand-in, correlation,
        contribution, contribution sd, contribution low, contribution high.

        `mean` to `high` describe Λ's diagonal, and low to high holds the middle 95% of the folds.
        The largest contributions come first, and the frequency counts the folds in which the
        feature is among the `top` largest.
        """
        found = self.relevances
        table = _spread(found.by_fold, 0, feature=found.features)
        table["low"], table["high"] = np.quantile(found.by_fold, _INTERVAL, axis=0)
        table["top frequency"] = found.top_frequency(top)
        table["ANOVA F"] = found.anova_f
        names = [found.features[i] if i >= 0 else None for i in found.stand_ins]
        table["stand-in"] = pd.Series(names, index=found.leading)
        table["correlation"] = pd.Series(found.stand_in_correlations, index=found.leading)
        if (shares := found.contributions) is not None:
            table["contribution"], table["contribution sd"] = shares.mean(0), shares.std(0, ddof=1)
            table[["contribution low", "contribution high"]] = np.quantile(shares, _INTERVAL, 0).T
        order = np.argsort(-found.merits.mean(axis=0), kind="stable")
        return table.iloc[order].reset_index(drop=True)

    def lambda_table(self) -> pd.DataFrame:
        """The mean Λ of the leading features, with their names on both axes."""
        names = [self.relevances.features[i] for i in self.relevances.leading]
        return pd.DataFrame(self.relevances.mean_lambda, index=names, columns=names)

    def _by_method(self, values: object, fold_axis: int, **axes: object) -> pd.DataFrame:
        methods = [m.method for m in self.methods]
        return _spread(np.asarray(values), fold_axis, method=methods, **axes)


def _grid(**axes: object) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([np.asarray(a) for a in axes.values()], names=list(axes))
    return index.to_frame(index=False)


def _spread(values: Floats, fold_axis: int, **axes: object) -> pd.DataFrame:
    return _grid(**axes).assign(
        mean=values.mean(axis=fold_axis).ravel(), sd=values.std(axis=fold_axis, ddof=1).ravel()
    )
