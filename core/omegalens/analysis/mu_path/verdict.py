"""One plain sentence on what became of a model's metrics."""

from dataclasses import dataclass

from omegalens.arrays import Floats
from omegalens.lvq.stationarity import Cause
from omegalens.lvq.theory import effective_rank

# Shares of the trace in the leading direction. Below the first, an ellipse can be seen to close.
_COLLAPSED_SHARE = 0.999
NEARLY_COLLAPSED_SHARE = 0.95

_LEAST_ON_DATA = 0.5  # share of what a Euclidean metric has on the data
_EVEN_RATIO = 0.85  # smallest eigenvalue over the largest
_GOOD_SKILL = 0.6  # share of the way from guessing to no errors
_PARTIAL_SKILL = 0.25
_TOLERABLE_LOSS = 0.05  # of accuracy, against the untrained model
_NEGLIGIBLE_LOSS = 0.01  # of accuracy

_ONE_DIRECTION = "The data varies in one direction only, so Λ has nothing to choose from."
_CAUSES: dict[Cause, str] = {
    "dead prototype": "a prototype wins no sample, so nothing shapes its matrix",
    "few epochs": "training was too short for it to settle",
    "changing winners": "samples still switch prototype, which the theory leaves out",
    "small gap": "C's two lowest eigenvalues are so close that Λ is barely drawn either way",
    "coarse steps": "the last steps of training were too coarse",
}


@dataclass(frozen=True)
class Baselines:
    """Training accuracies without a learned metric, and a Euclidean metric's share on the data."""

    guessing: float
    untrained: float
    on_data: float


@dataclass(frozen=True)
class Lvq1Facts:
    """What is known of one model. Lists have one entry for each metric that wins any sample."""

    mu: float
    metrics: int
    dimensions: int
    largest: list[float]
    smallest: list[float]
    effective_rank: float
    on_data: float
    accuracy: float
    leading_accuracy: float
    """Training accuracy with each Λ cut to its leading direction; NaN if any Λ is spread."""
    negative_c: bool
    mahalanobis: bool
    cause: Cause | None
    """Why it is far from the theory, if it is."""

    @property
    def local(self) -> bool:
        return self.metrics > 1


def after_lvq1(found: Lvq1Facts, baselines: Baselines) -> str:
    """The kind of collapse, or why there is none."""
    if found.dimensions == 1:
        return _ONE_DIRECTION
    if found.on_data < _LEAST_ON_DATA * baselines.on_data:
        return (
            f"{'The metrics have' if found.local else 'Λ has'} settled on directions with no "
            f"data: {1 - found.on_data:.0%} of the weight lies where no training sample varies."
        )
    # With μ, a small eigenvalue is meant to stay. Without, it is on its way to zero.
    if min(found.largest) >= (_COLLAPSED_SHARE if found.mu else NEARLY_COLLAPSED_SHARE):
        return _collapse(found, baselines)
    collapsed = sum(share >= _COLLAPSED_SHARE for share in found.largest)
    state = "Λ has not collapsed"
    if found.local:
        some = f"Only {collapsed} of {found.metrics} metrics collapsed"
        state = some if collapsed else "No metric has collapsed"
    if found.cause is None:
        return f"{state}: {_spread(found)}."
    if found.mu == 0:
        return f"{state}, even at μ = 0: {_CAUSES[found.cause]}."
    return f"{state}, and the theory is not met: {_CAUSES[found.cause]}."


def after_gmlvq(
    spectra: Floats, dimensions: int, unit: str, accuracy: float, early_stop: int | None
) -> str:
    """A GMLVQ model, from the eigenvalues (M, q) that its rank allows. `unit` is a plural.

    `early_stop` is the iteration at which training without μ met its stopping rule.
    """
    M, allowed = spectra.shape
    subject, right = "Each Λ" if M > 1 else "Λ", _correct(accuracy)
    if dimensions == 1:
        return _ONE_DIRECTION
    if allowed == 1:
        return f"{subject} is limited to one direction, so μ has nothing to spread: {right}."
    if (spectra[:, 0] >= _COLLAPSED_SHARE).all():
        return f"{subject} has collapsed on one of its {allowed} {unit}, and {right}."
    if _is_even(spectra):
        like = ", as in the Euclidean metric" if allowed == dimensions else " that it may use"
        return f"{subject} gives nearly the same weight to all {allowed} {unit}{like}: {right}."
    spread = (
        f"{'On average, a Λ' if M > 1 else 'Λ'} spreads its weight over "
        f"{effective_rank(spectra).mean():.2f} of {allowed} {unit}"
    )
    if early_stop is None:
        return f"{spread}, and {right}."
    return (
        f"{spread}. At μ = 0 training stops early against overfitting (iteration {early_stop}); "
        "a small μ trains on, and can narrow Λ more."
    )


def in_training(
    epochs: float, spectra: Floats, accuracy: float, afterwards: str = "nothing"
) -> str:
    """A snapshot whose metrics have the eigenvalues `spectra` (M, r). It allows no conclusion."""
    local, right = len(spectra) > 1, _correct(accuracy)
    when = "In training" if epochs else "Before training"
    if afterwards != "nothing":
        state = "cut to rank one" if afterwards == "rank-one" else afterwards
        return f"{when}, with {'each ' if local else ''}Λ {state}, {right}."
    if epochs == 0 and _is_even(spectra):
        return f"{when}, {'every metric' if local else 'Λ'} is Euclidean, and {right}."
    subject = "a metric's leading direction typically" if local else "Λ's leading direction"
    return f"{when}, {subject} holds {spectra[:, 0].mean():.0%} of the weight, and {right}."


def cut_to_rank_one(before: float, after: float, local: bool) -> str:
    """What the cut did to the training accuracy."""
    cut = f"With {'each' if local else 'the trained'} Λ cut to its leading direction"
    if before - after < _NEGLIGIBLE_LOSS:
        lost = "nothing is lost" if after >= before else "next to nothing is lost"
        return f"{cut}, training accuracy is {after:.1%}, against {before:.1%}: {lost}."
    conclusion = (
        "one direction is too few" if before - after > _TOLERABLE_LOSS else "little is lost"
    )
    return f"{cut}, training accuracy falls from {before:.1%} to {after:.1%}: {conclusion}."


def regularized(on_data: float, local: bool) -> str:
    """What posterior regularization did to a model that had `on_data` of its trace on the data."""
    subject = "the metrics" if local else "Λ"
    if on_data > 0.995:
        return f"Posterior regularization has nothing to remove: {subject} lay on the data already."
    return (
        f"Posterior regularization has brought {subject} back to the data, by removing the "
        f"{1 - on_data:.0%} of the weight that lay where no training sample varies."
    )


def _collapse(found: Lvq1Facts, baselines: Baselines) -> str:
    accuracy = found.leading_accuracy
    skill = (accuracy - baselines.guessing) / (1 - baselines.guessing)
    if skill >= _GOOD_SKILL and accuracy >= baselines.untrained - _TOLERABLE_LOSS:
        kind = "separates the classes"
        if not found.negative_c:
            kind = "has little variance, and here also separates the classes"
    elif found.negative_c:
        kind = "is set by the misclassified samples"
    elif skill >= _PARTIAL_SKILL:
        kind = "has little variance and separates the classes only in part"
    else:
        kind = "merely has little variance"
    subject = "Each Λ" if found.local else "Λ"
    if len(found.largest) < found.metrics:
        subject = "Each Λ in use"
    nearly = "" if min(found.largest) >= _COLLAPSED_SHARE else "nearly "
    state = f"{subject} has {nearly}collapsed on a direction that {kind}"
    if abs(found.accuracy - accuracy) < _NEGLIGIBLE_LOSS:
        return f"{state}: {_correct(found.accuracy)}."
    both = f"{accuracy:.1%} on it alone, {found.accuracy:.1%} with all of Λ"
    return f"{state}. Training accuracy is {both}."


def _spread(found: Lvq1Facts) -> str:
    if found.mu == 0:
        return "C's lowest eigenvalue is repeated, so no one direction wins"
    if found.mahalanobis:
        subject = "one of them" if found.local else "it"
        return f"at this μ {subject} is proportional to C⁻¹, the Mahalanobis metric"
    if all(
        low >= _EVEN_RATIO * top for low, top in zip(found.smallest, found.largest, strict=True)
    ):
        return "at this μ all directions weigh nearly the same, as in the Euclidean metric"
    return (
        f"μ spreads the weight over {found.effective_rank:.2f} of {found.dimensions} directions"
        f"{' on average' if found.local else ''}, as the theory predicts"
    )


def _is_even(spectra: Floats) -> bool:
    return bool((spectra[:, -1] >= _EVEN_RATIO * spectra[:, 0]).all())


def _correct(accuracy: float) -> str:
    return f"{accuracy:.1%} of the training samples are classified correctly"
