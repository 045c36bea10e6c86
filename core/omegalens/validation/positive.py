"""The class that sensitivity, specificity and the ROC curve are about."""

import re
from collections.abc import Sequence

from omegalens.errors import InputError
from omegalens.wording import listed, quoted

_CONTROL = re.compile(
    r"controls?|ctrl?|ctl|hc|healthy?|normal|benign|wt|wild|wildtype|sham|mock|placebo|vehicle"
    r"|qc|blanks?|pool(ed)?|reference|baseline|naive|un(treated|affected|infected|exposed)"
)
_NEGATION = re.compile(r"no|not|non.*|never|without|free|absent|false|neg|.*negatives?|0+(\.0+)?")
_LEVEL = re.compile(" to ".join([r"-?\d+(\.\d+)?(e[+-]\d+)?"] * 2))
_BARE_CONTROLS = ("n", "-1", "+/+", "con", "ref", "other", "others", "rest")


def positive_class(classes: Sequence[str], chosen: str | None = None) -> str | None:
    """`chosen`, or else the one class whose name is less like a control's than all others.

    If the classes are ranges of a measurement, such as "2.5 to 10", it is the highest range.
    It is None if the names do not decide it.
    """
    if chosen is None:
        if all(map(_LEVEL.fullmatch, classes)):
            return max(classes, key=lambda level: [float(end) for end in level.split(" to ")])
        likeness = [_likeness_to_control(name) for name in classes]
        is_evident = likeness.count(min(likeness)) == 1
        return classes[likeness.index(min(likeness))] if is_evident else None
    if chosen not in classes:
        raise InputError(
            f"The positive class is {quoted(chosen)}, but the classes are {listed(classes)}. "
            "Name one of them, or leave it out."
        )
    return chosen


def positive_index(classes: Sequence[str], chosen: str | None) -> int | None:
    """The index of the positive class. A `chosen` name that is not among `classes` is ignored."""
    positive = positive_class(classes, chosen if chosen in classes else None)
    return None if positive is None else classes.index(positive)


def _likeness_to_control(name: str) -> int:
    """From 0 to 3, so that "non-healthy" and "triple negative" are positive beside "healthy"."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).strip().casefold().replace("−", "-")
    whole = name.strip().casefold()
    words = {whole, *re.findall(r"[^\W\d_]+|\d+(?:\.\d+)?", f"{text} {whole}")}
    is_control = text in _BARE_CONTROLS or any(map(_CONTROL.fullmatch, words))
    has_minus = text.endswith(("-", "-ve", "(-)")) and "/" not in text
    if has_minus or any(map(_NEGATION.fullmatch, words)):
        return 1 if is_control else 2
    return 3 if is_control else 0
