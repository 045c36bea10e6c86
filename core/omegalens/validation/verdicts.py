"""What a validation shows, in sentences that are true of its numbers as they are printed."""

import numpy as np

from omegalens.validation.results import TOP, Validation
from omegalens.wording import counted, joined, listed, quoted

STABLE_FREQUENCY = 0.8
_LEAST_RELATIVE_CONTRIBUTION = 0.5  # of an even share, 1/F


def baseline_verdict(validation: Validation) -> str:
    """How LVQ compares with the baseline of the highest balanced accuracy."""
    lvq, *baselines = validation.methods
    best = max(baselines, key=lambda method: method.balanced_accuracy.mean())
    ours, theirs = (round(float(m.balanced_accuracy.mean()), 3) for m in (lvq, best))
    spread = max(round(float(m.balanced_accuracy.std(ddof=1)), 3) for m in (lvq, best))
    rival, gap = f"the best baseline, {best.method}", round(abs(ours - theirs), 3)
    if gap == 0:
        return f"LVQ is level with {rival}, at a balanced accuracy of {ours:.3f}."
    return (
        f"LVQ scores {'above' if ours > theirs else 'below'} {rival} ({ours:.3f} against "
        f"{theirs:.3f}), {'but' if gap <= spread else 'and'} the difference is "
        f"{'within' if gap <= spread else 'larger than'} the spread over the folds ({spread:.3f})."
    )


def stable_markers(validation: Validation) -> tuple[str, ...]:
    """The features that rank high in most folds, by descending contribution.

    Folds share rows, so some recur even with shuffled labels. A model must therefore beat
    guessing to have any.
    """
    if validation.order_features or validation.coinciding or not beats_guessing(validation):
        return ()
    found = validation.relevances
    shares = found.merits.mean(axis=0)
    # Among few features, even a useless one is in the top five.
    matters = shares >= _LEAST_RELATIVE_CONTRIBUTION / len(shares)
    is_stable = matters & (found.top_frequency(TOP) >= STABLE_FREQUENCY)
    return tuple(found.features[i] for i in np.argsort(-shares, kind="stable") if is_stable[i])


def marker_verdict(validation: Validation) -> str | None:
    """Which markers are stable, or why none is. None for a result from version 1."""
    if validation.chance_limit is None:
        return None
    if validation.order_features:
        suspects = listed(validation.order_features)
        return f"No marker counts as stable while {suspects} can stand for the order of the rows."
    if validation.coinciding:
        columns = listed(validation.coinciding)
        return f"No marker counts as stable: this data cannot tell the classes from {columns}."
    if not beats_guessing(validation):
        return (
            "No marker is stable: LVQ's balanced accuracy, "
            f"{validation.methods[0].balanced_accuracy.mean():.3f}, is within reach of guessing "
            f"(up to {validation.chance_limit:.3f} on these samples), so its ranking may be chance."
        )
    rule = f"among the {TOP} largest contributions in at least {STABLE_FREQUENCY:.0%} of the folds"
    if not (names := stable_markers(validation)):
        return (
            f"No marker is stable: none that carries weight is {rule}. The model beats guessing, "
            "but no single feature stands out in it."
        )
    verb = "is stable, carrying" if len(names) == 1 else "are stable, each carrying"
    listing = joined([quoted(name) for name in names])
    return f"{counted(len(names), 'marker')} {verb} weight and ranking {rule}: {listing}."


def beats_guessing(validation: Validation) -> bool:
    limit = validation.chance_limit
    score = float(validation.methods[0].balanced_accuracy.mean())
    return limit is not None and round(score, 3) > round(limit, 3)
