"""Repeated cross-validation of a matrix LVQ classifier."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline

from omegalens import memory
from omegalens.arrays import Floats, Ints
from omegalens.checks import check_progress, checked_count, generator
from omegalens.errors import InputError
from omegalens.lvq.base import PrototypeClassifier, prototype_labels
from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.lvq.gmlvq.solver import OMEGA_COPIES
from omegalens.lvq.size import require_memory
from omegalens.progress import Progress, preliminary, silent, with_checkpoints
from omegalens.resampling.folds import Folds, class_folds
from omegalens.resampling.row_order import order_features, row_order_caution
from omegalens.validation.candidates import candidate_mus, candidate_sizes
from omegalens.validation.fold_data import FoldData, ValidationData, checked_data
from omegalens.validation.markers import pooled_relevances
from omegalens.validation.nested import FoldResult, NestedValidation
from omegalens.validation.parallel import Task, run_tasks
from omegalens.validation.results import MuCurve, Panels, Performance, PermutationTest, Validation
from omegalens.validation.scoring import (
    chance_limit,
    fold_scores,
    inverse_temperature,
    performance,
    rejection,
)
from omegalens.validation.svm import MOST_SVM_ROWS, MOST_TUNING_ROWS
from omegalens.validation.tuning import TIE
from omegalens.validation.verdicts import marker_verdict, stable_markers

UNTUNED_BASELINES = "were not tuned."
_CURVE_PREDICTIONS = 150  # the curves take as many repeats as hold out this many rows
_SCORE_COPIES = 8  # arrays of samples × classes in one fold
_DATA_COPIES = 6  # all rows, the fold and its inner folds
_KERNEL_COPIES = 4  # of the SVM
_MOST_FOLDS, _MOST_REPEATS, _MOST_PERMUTATIONS = 100_000, 1000, 100_000


@with_checkpoints
def validate(
    model: PrototypeClassifier | Pipeline,
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    preprocessing: Any = None,
    confounders: ArrayLike | None = None,
    mus: Literal["auto"] | Sequence[float] | None = None,
    folds: int = 5,
    repeats: int = 3,
    permutations: int = 0,
    panel_sizes: Literal["auto"] | Sequence[int] | None = "auto",
    feature_names: Sequence[str] | None = None,
    random_state: Any = 0,
    n_jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Validation:
    """Score a model on rows that were not used in its preprocessing, tuning or training.

    Nearest class mean, shrinkage LDA, an SVM with a Gaussian kernel, PLS-DA and logistic
    regression run on the same folds. The last three are tuned in each fold's inner folds.

    Parameters
    ----------
    model : a `GMLVQ` or `MatrixLVQ1`, or a `Pipeline` that ends in one. Copies are trained; it
        stays as it is.
    X, y : samples (n, F), in which NaN marks a gap, and their classes (n,).
    groups : (n,) the patient or specimen of each row. A group is never split between folds,
        nor are identical rows. Without groups, likely replicates stay together too.
    preprocessing : a scikit-learn transformer, fitted anew inside every fold, inner ones too.
    confounders : (n, k) numbers that the model must not use, with a 0/1 column for each batch.
        Every fold projects their directions out of the preprocessed rows.
    mus : None scores the model's own μ. Otherwise the values from which each fold chooses μ, by
        balanced accuracy in three inner folds; ties go to the smaller. "auto" is 0 and five
        values from a collapsed metric to a nearly Euclidean one. With None, `mu_table()` still
        has the score at such values. It and the panels then come from the last repeat, or below
        150 rows from as many repeats as hold out 150.
    folds, repeats : stratified folds, drawn `repeats` times. A small class lowers `folds`.
        Every repeat is another split; where there are no more, there are fewer repeats.
    permutations : how often the first repeat is run again with shuffled classes, for a p-value.
        Whole groups swap their classes; in a group of mixed classes, the rows swap theirs.
    panel_sizes : numbers of features. Each fold keeps those that contribute most to the distances
        between its prototypes and trains again, with the same setting of μ; and likewise with those
        of the highest ANOVA F. None skips this.
    feature_names : (F,) by default the columns of a data frame, or x0, x1, and so on.
    random_state : seed for the folds and permutations, and for whatever in `model` and
        `preprocessing` has none.
    n_jobs : worker processes, or -1 for one a core.
    scheduler : the address of a Dask scheduler to run on instead; needs the `dask` extra.
        The results do not depend on where they are computed.
    progress : called with the share done; it cancels the work by raising.

    Returns
    -------
    A frozen result. Read its `notes`, then `summary()`, `class_table()`, `fold_table()`,
    `roc_table()`, `confusion_table()`, `mu_table()`, `rejection_table()`, `relevance_table()`,
    `lambda_table()`, `panel_table()` and `permutation`.
    """
    _check_transformer(preprocessing)
    while isinstance(model, Pipeline) and len(model):
        if len(model) > 1:
            first = model[:-1]
            preprocessing = first if preprocessing is None else make_pipeline(preprocessing, first)
        model = model[-1]
    if not isinstance(model, PrototypeClassifier):
        raise InputError(
            f"model is {model!r}. Give a GMLVQ() or a MatrixLVQ1(), or a Pipeline that ends in one."
        )
    check_progress(progress)
    folds = checked_count(folds, "folds", 2, _MOST_FOLDS)
    repeats = checked_count(repeats, "repeats", 1, _MOST_REPEATS)
    permutations = checked_count(permutations, "permutations", 0, _MOST_PERMUTATIONS)
    seed = _seed(random_state)
    data = checked_data(X, y, groups, feature_names, _seeded(preprocessing, seed), confounders)
    scores = (_SCORE_COPIES + 2 * repeats) * len(data.codes) * len(data.classes)
    memory.require(
        scores,
        f"Validating {len(data.classes):,} classes on {len(data.codes):,} samples",
        "Use a target with fewer classes, or fewer repeats.",
    )
    plan = class_folds(data.classes[data.codes], data.units, folds, repeats, seed)
    progress(0.0)
    whole = data.all_rows()
    _require_memory(model, data, whole, plan.count * len(plan.assignment), scores)
    nested = NestedValidation(
        data,
        _seeded(model, seed),
        candidate_mus(mus, model, data),
        mus is not None,
        candidate_sizes(panel_sizes, len(whole.features)),
        plan.count,
        seed,
    )

    splits = plan.splits()
    # The curves cost many fits. They come last, so that the first scores come early.
    curve_folds = plan.count * math.ceil(_CURVE_PREDICTIONS / len(data.codes))
    with_curves = [nested.searches or i >= len(splits) - curve_folds for i in range(len(splits))]
    tasks: list[Task[Any]] = [
        partial(nested.fold, *split, flag) for split, flag in zip(splits, with_curves, strict=True)
    ]
    tasks += [partial(nested.null_score, i) for i in range(permutations)]
    efforts = [
        *map(nested.fits_per_fold, with_curves),
        *[nested.fits_per_permutation] * permutations,
    ]

    def show_first_repeat(results: Sequence[FoldResult]) -> None:
        if len(results) == plan.count < len(splits) and (show := preliminary.get()):
            show(_performances(data, splits[: plan.count], results))

    done = run_tasks(
        tasks,
        efforts=efforts,
        n_jobs=n_jobs,
        scheduler=scheduler,
        progress=progress,
        on_results=show_first_repeat,
    )
    validation = _assembled(nested, plan, whole, done[: len(splits)])
    return replace(validation, permutation=_permutation_result(validation, done[len(splits) :]))


def permutation_test(
    validation: Validation,
    model: PrototypeClassifier,
    X: ArrayLike,
    y: ArrayLike,
    *,
    permutations: int,
    groups: ArrayLike | None = None,
    preprocessing: Any = None,
    confounders: ArrayLike | None = None,
    feature_names: Sequence[str] | None = None,
    random_state: int = 0,
    n_jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> PermutationTest | None:
    """The test that `validate` would have added to `validation`, given the same arguments."""
    permutations = checked_count(permutations, "permutations", 0, _MOST_PERMUTATIONS)
    seed, mus = _seed(random_state), tuple(validation.mu.mus.tolist())
    data = checked_data(X, y, groups, feature_names, _seeded(preprocessing, seed), confounders)
    searches, folds = validation.mu.searched, validation.folds
    nested = NestedValidation(data, _seeded(model, seed), mus, searches, (), folds, seed)
    tasks = [partial(nested.null_score, i) for i in range(permutations)]
    scores = run_tasks(tasks, n_jobs=n_jobs, scheduler=scheduler, progress=progress)
    return _permutation_result(validation, scores)


def searched_mu(
    model: PrototypeClassifier,
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    preprocessing: Any = None,
    confounders: ArrayLike | None = None,
    feature_names: Sequence[str] | None = None,
    random_state: int = 0,
    n_jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> float | str:
    """The μ that the search of `validate(mus="auto")` chooses on all rows."""
    seed = _seed(random_state)
    data = checked_data(X, y, groups, feature_names, _seeded(preprocessing, seed), confounders)
    mus = candidate_mus("auto", model, data)
    nested = NestedValidation(data, _seeded(model, seed), mus, True, (), 0, seed)
    return run_tasks([nested.final_mu], n_jobs=n_jobs, scheduler=scheduler, progress=progress)[0]


def _require_memory(
    model: PrototypeClassifier, data: ValidationData, whole: FoldData, folds: int, scores: int
) -> None:
    """Check the memory for one fit together with all that the validation holds meanwhile."""
    settings, n = model.get_params(), len(data.X)
    # Settings of the wrong kind are left for the fit to refuse.
    rank = settings.get("rank")
    require_memory(
        whole.train.shape,
        prototype_labels(settings["prototypes_per_class"], data.classes),
        local=settings["local"] is True,
        keep_null_space=settings["null_space"] == "keep",
        diagonal=settings.get("diagonal") is True,
        rank=rank if isinstance(rank, int) else None,
        history=OMEGA_COPIES if isinstance(model, GMLVQ) else 0,
        folds=folds,
        beside=_DATA_COPIES * data.X.size + _KERNEL_COPIES * min(n, MOST_SVM_ROWS) ** 2 + scores,
    )


def _permutation_result(validation: Validation, null_scores: list[float]) -> PermutationTest | None:
    if not null_scores:
        return None
    observed = validation.methods[0].balanced_accuracy[: validation.folds].mean()
    null = np.array(null_scores)
    p_value = (1 + np.sum(null >= observed - TIE)) / (1 + len(null))
    return PermutationTest(float(observed), null, float(p_value))


def _check_transformer(preprocessing: Any) -> None:
    flage = all(hasattr(preprocessing, m) for m in ("fit_transform", "transform", "get_params"))
    if preprocessing is not None and (not flage or isinstance(preprocessing, type)):
        raise InputError(
            f"preprocessing is {preprocessing!r}. "
            "Give a scikit-learn transformer, such as StandardScaler()."
        )


def _seed(random_state: Any) -> int:
    return int(generator(random_state).integers(2**31))


def _seeded(estimator: Any, seed: int) -> Any:
    """A copy that has `seed` wherever it had no seed."""
    if estimator is None:
        return None
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))


def _assembled(
    nested: NestedValidation, plan: Folds, whole: FoldData, results: list[FoldResult]
) -> Validation:
    data = nested.data
    truths = [data.codes[test] for _, test in plan.splits()]
    methods = _performances(data, plan.splits(), results)
    margins = [result.scores["LVQ"] for result in results]
    kept = set(whole.features) if set(whole.features) <= set(data.features) else data.features
    suspects = order_features(data.X, data.codes, is_measured=False)
    by_row = np.empty((*plan.assignment.shape, len(data.classes)))
    for index, (_, test) in enumerate(plan.splits()):
        by_row[index // plan.count, test] = margins[index]
    validation = Validation(
        classes=tuple(map(str, data.classes.tolist())),
        assignment=plan.assignment,
        methods=methods,
        mu=_mu_curve(nested, results, methods[0].balanced_accuracy),
        rejection=rejection(truths, margins),
        relevances=pooled_relevances(data, whole, [result.metric for result in results]),
        panels=_panels(nested, truths, results),
        permutation=None,
        notes=_notes(nested, plan, results),
        chance_limit=chance_limit(data.codes, data.units),
        order_features=tuple(data.features[k] for k in suspects if data.features[k] in kept),
        inverse_temperature=inverse_temperature(truths, margins, len(data.codes)),
        margins=by_row,
    )
    cautions = [row_order_caution(validation.order_features)]
    cautions += [] if stable_markers(validation) else [marker_verdict(validation)]
    return replace(validation, notes=(*validation.notes, *filter(None, cautions)))


def _performances(
    data: ValidationData, splits: Sequence[tuple[Ints, Ints]], results: Sequence[FoldResult]
) -> tuple[Performance, ...]:
    truths = [data.codes[test] for _, test in splits]
    return tuple(
        performance(name, truths, [result.scores[name] for result in results])
        for name in results[0].scores
    )


def _mu_curve(nested: NestedValidation, results: list[FoldResult], own_scores: Floats) -> MuCurve:
    mus, used = np.array(nested.mus), np.array([result.mu for result in results])
    scores = np.array([result.mu_scores for result in results if result.mu_scores])
    if not nested.searches:
        # An automatic μ differs a little from fold to fold. Its point stands at the median.
        own = np.median(used)
        others = ~np.isclose(mus, own, atol=0)
        place = np.searchsorted(mus[others], own)
        mus = np.insert(mus[others], place, own)
        scores = np.insert(scores[:, others], place, own_scores[-len(scores) :], axis=1)
    return MuCurve(mus, scores, used, nested.searches)


def _panels(nested: NestedValidation, truths: list[Ints], results: list[FoldResult]) -> Panels:
    curved = [i for i, result in enumerate(results) if result.mu_scores]
    truths, results = [truths[i] for i in curved], [results[i] for i in curved]

    def scores(by_size: Iterable[Sequence[Floats]]) -> Floats:
        found = [fold_scores(truths, margins) for margins in by_size]
        return np.reshape(found, (-1, len(truths))).T

    ours = list(zip(*(result.panel_margins for result in results), strict=True))
    by_f_test = zip(*(result.f_test_panel_margins for result in results), strict=True)
    factors = [inverse_temperature(truths, margins, len(nested.data.codes)) for margins in ours]
    sizes = np.array(nested.panel_sizes, dtype=np.intp)
    return Panels(sizes, scores(ours), scores(by_f_test), np.array(factors))


def _notes(nested: NestedValidation, plan: Folds, results: list[FoldResult]) -> tuple[str, ...]:
    data = nested.data
    notes = [*filter(None, [data.unit_note]), *plan.notes]
    if any(result.had_gaps for result in results):
        methods = "the baselines" if nested.takes_gaps else "every method"
        notes.append(
            f"For {methods}, gaps were filled with the medians of each fold's training rows."
        )
    if untuned := sum(not result.had_inner_folds for result in results):
        notes.append(
            f"In {untuned} of {len(results)} folds a class was too small for inner validation, so "
            f"{'the smallest μ was used, and ' if nested.searches and len(nested.mus) > 1 else ''}"
            f"the SVM, PLS-DA and logistic regression {UNTUNED_BASELINES}"
        )
    if max(len(train) for train, _ in plan.splits()) > MOST_SVM_ROWS:
        notes.append(
            f"To stay quick, the SVM was tuned on {MOST_TUNING_ROWS} rows and trained on "
            f"{MOST_SVM_ROWS:,} of each fold, drawn evenly from the classes. It may do better on "
            "all of them."
        )
    return tuple(notes)
