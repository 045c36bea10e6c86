"""Repeated, nested cross-validation of a matrix LVQ classifier."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline

from omegalens import memory
from omegalens.checks import check_progress, checked_count, generator
from omegalens.errors import InputError
from omegalens.lvq.base import PrototypeClassifier, prototype_labels
from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.lvq.gmlvq.solver import OMEGA_COPIES
from omegalens.lvq.size import require_memory
from omegalens.progress import Progress, silent, with_checkpoints
from omegalens.resampling.folds import Folds, class_folds
from omegalens.resampling.row_order import on_order_features, order_features
from omegalens.validation.candidates import candidate_mus, candidate_sizes
from omegalens.validation.markers import pooled_relevances
from omegalens.validation.nested import FoldOutcome, Procedure
from omegalens.validation.parallel import Task, run_tasks
from omegalens.validation.results import MuCurve, Panels, PermutationTest, Validation
from omegalens.validation.scoring import chance_limit, performance, rejection
from omegalens.validation.study import Part, Study, checked_study
from omegalens.validation.svm import MOST_SVM_ROWS, MOST_TUNING_ROWS
from omegalens.validation.tuning import TIE
from omegalens.validation.verdicts import on_markers, stable_markers

UNTUNED_BASELINES = "the SVM and PLS-DA were not tuned."
_SCORES_HELD = 8  # arrays of samples × classes in one fold
_DATA_HELD = 6  # copies: the whole, the fold and its inner folds
_KERNELS_HELD = 4  # by the SVM
_MOST_FOLDS, _MOST_REPEATS, _MOST_PERMUTATIONS = 100_000, 1000, 100_000


@with_checkpoints
def validate(
    model: PrototypeClassifier | Pipeline,
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    preprocessing: Any = None,
    mus: Literal["auto"] | Sequence[float] | None = "auto",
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
    """Score a model on rows that had no part in its preprocessing, tuning or training.

    Nearest class mean, shrinkage LDA, an SVM with a Gaussian kernel and PLS-DA run on the same
    folds. The last two are tuned in each fold's inner folds.

    Parameters
    ----------
    model : a `GMLVQ` or `MatrixLVQ1`, or a `Pipeline` that ends in one. Copies are trained; it
        stays as it is.
    X, y : samples (n, F), in which NaN marks a gap, and their classes (n,).
    groups : (n,) the patient or specimen of each row. A group is never split between folds,
        nor are identical rows. Without groups, likely replicates stay together too.
    preprocessing : a scikit-learn transformer, fitted anew inside every fold, inner ones too.
    mus : the values from which each fold chooses μ, by balanced accuracy in three inner folds;
        ties go to the smaller. "auto" is 0 and five values from a collapsed metric to a nearly
        Euclidean one. None keeps the model's μ.
    folds, repeats : stratified folds, drawn `repeats` times. A small class lowers `folds`.
        Every repeat is another split; where there are no more, there are fewer repeats.
    permutations : how often the first repeat is run again with shuffled classes, for a p-value.
        Groups swap their classes as wholes; a group of mixed classes is shuffled within.
    panel_sizes : numbers of features. Each fold keeps those that contribute most to the distances
        between its prototypes and trains again, at the μ that it chose; and likewise with those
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
    study = checked_study(X, y, groups, feature_names, _seeded(preprocessing, seed))
    scores = (_SCORES_HELD + 2 * repeats) * len(study.codes) * len(study.classes)
    memory.require(
        scores,
        f"Validating {len(study.classes):,} classes on {len(study.codes):,} samples",
        "Use a target with fewer classes, or fewer repeats.",
    )
    plan = class_folds(study.classes[study.codes], study.units, folds, repeats, seed)
    progress(0.0)
    whole = study.whole()
    _require_memory(model, study, whole, plan.count * len(plan.assignment), scores)
    procedure = Procedure(
        study,
        _seeded(model, seed),
        candidate_mus(mus, model, study),
        candidate_sizes(panel_sizes, len(whole.features)),
        plan.count,
        seed,
    )

    splits = plan.splits()
    tasks: list[Task[Any]] = [partial(procedure.fold, train, test) for train, test in splits]
    tasks += [partial(procedure.null_score, i) for i in range(permutations)]
    efforts = [procedure.fits_a_fold] * len(splits) + [procedure.fits_a_permutation] * permutations
    done = run_tasks(tasks, efforts=efforts, n_jobs=n_jobs, scheduler=scheduler, progress=progress)
    validation = _assembled(procedure, plan, whole, done[: len(splits)])
    return replace(validation, permutation=_tested(validation, done[len(splits) :]))


def permutation_test(
    validation: Validation,
    model: PrototypeClassifier,
    X: ArrayLike,
    y: ArrayLike,
    *,
    permutations: int,
    groups: ArrayLike | None = None,
    preprocessing: Any = None,
    feature_names: Sequence[str] | None = None,
    random_state: int = 0,
    n_jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> PermutationTest | None:
    """The test that `validate` would have added to `validation`, given the same arguments."""
    permutations = checked_count(permutations, "permutations", 0, _MOST_PERMUTATIONS)
    seed, mus = _seed(random_state), tuple(validation.mu.mus.tolist())
    study = checked_study(X, y, groups, feature_names, _seeded(preprocessing, seed))
    procedure = Procedure(study, _seeded(model, seed), mus, (), validation.folds, seed)
    tasks = [partial(procedure.null_score, i) for i in range(permutations)]
    scores = run_tasks(tasks, n_jobs=n_jobs, scheduler=scheduler, progress=progress)
    return _tested(validation, scores)


def _require_memory(
    model: PrototypeClassifier, study: Study, whole: Part, folds: int, scores: int
) -> None:
    """Each fit asks for itself, but knows nothing of what the validation holds meanwhile."""
    settings, n = model.get_params(), len(study.X)
    # Settings of the wrong kind are left for the fit to refuse.
    rank = settings.get("rank")
    require_memory(
        whole.train.shape,
        prototype_labels(settings["prototypes_per_class"], study.classes),
        local=settings["local"] is True,
        keep_null_space=settings["null_space"] == "keep",
        diagonal=settings.get("diagonal") is True,
        rank=rank if isinstance(rank, int) else None,
        history=OMEGA_COPIES if isinstance(model, GMLVQ) else 0,
        folds=folds,
        beside=_DATA_HELD * study.X.size + _KERNELS_HELD * min(n, MOST_SVM_ROWS) ** 2 + scores,
    )


def _tested(validation: Validation, null_scores: list[float]) -> PermutationTest | None:
    if not null_scores:
        return None
    observed = validation.methods[0].balanced_accuracy[: validation.folds].mean()
    null = np.array(null_scores)
    p_value = (1 + np.sum(null >= observed - TIE)) / (1 + len(null))
    return PermutationTest(float(observed), null, float(p_value))


def _check_transformer(preprocessing: Any) -> None:
    is_one = all(hasattr(preprocessing, m) for m in ("fit_transform", "transform", "get_params"))
    if preprocessing is not None and (not is_one or isinstance(preprocessing, type)):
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
    procedure: Procedure,
    plan: Folds,
    whole: Part,
    outcomes: list[FoldOutcome],
) -> Validation:
    study = procedure.study
    truths = [study.codes[test] for _, test in plan.splits()]
    scores = {name: [outcome.scores[name] for outcome in outcomes] for name in outcomes[0].scores}
    methods = tuple(performance(name, truths, scores[name]) for name in scores)
    kept = set(whole.features) if set(whole.features) <= set(study.features) else study.features
    suspects = order_features(study.X, study.codes, is_measured=False)
    validation = Validation(
        classes=tuple(map(str, study.classes.tolist())),
        assignment=plan.assignment,
        methods=methods,
        mu=MuCurve(
            np.array(procedure.mus),
            np.array([outcome.mu_scores for outcome in outcomes]),
            np.array([outcome.mu for outcome in outcomes]),
        ),
        rejection=rejection(truths, scores["LVQ"]),
        relevances=pooled_relevances(study, whole, [outcome.metric for outcome in outcomes]),
        panels=Panels(
            np.array(procedure.panel_sizes, dtype=np.intp),
            np.array([outcome.panel_scores for outcome in outcomes]),
            np.array([outcome.f_test_panel_scores for outcome in outcomes]),
        ),
        permutation=None,
        notes=_notes(procedure, plan, outcomes),
        chance_limit=chance_limit(study.codes, study.units),
        order_features=tuple(study.features[k] for k in suspects if study.features[k] in kept),
    )
    doubts = [on_order_features(validation.order_features)]
    doubts += [] if stable_markers(validation) else [on_markers(validation)]
    return replace(validation, notes=(*validation.notes, *filter(None, doubts)))


def _notes(procedure: Procedure, plan: Folds, outcomes: list[FoldOutcome]) -> tuple[str, ...]:
    study = procedure.study
    notes = [*filter(None, [study.unit_note]), *plan.notes]
    if any(outcome.had_gaps for outcome in outcomes):
        methods = "the baselines" if procedure.takes_gaps else "every method"
        notes.append(
            f"For {methods}, gaps were filled with the medians of each fold's training rows."
        )
    if forced := sum(not outcome.could_choose for outcome in outcomes):
        notes.append(
            f"In {forced} of {len(outcomes)} folds a class was too small for inner validation, so "
            f"{'the smallest μ was used, and ' if len(procedure.mus) > 1 else ''}"
            f"{UNTUNED_BASELINES}"
        )
    if max(len(train) for train, _ in plan.splits()) > MOST_SVM_ROWS:
        notes.append(
            f"To stay quick, the SVM was tuned on {MOST_TUNING_ROWS} rows and trained on "
            f"{MOST_SVM_ROWS:,} of each fold, drawn evenly from the classes. It may do better on "
            "all of them."
        )
    return tuple(notes)
