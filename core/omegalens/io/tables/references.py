"""Which columns of an export are no samples, but what its result was computed from."""

import re
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from omegalens.arrays import Floats
from omegalens.dataset import Question
from omegalens.io.tables.questions import about_extras
from omegalens.wording import listed

MOST_COLUMNS = 8

_TOLERANCE = 0.01  # of the result's spread, since exports round their numbers
_FEWEST_POINTS = 8
_QUALIFIERS = r"([\W_]+(ref(erence)?|spectrum|scan|signal|current|counts|data|intensity|raw))*"
# A word alone, or in brackets after a quantity, as in "Rad. (Ref.)". Jaz writes only initials.
_ROLES = {
    role: re.compile(rf"\W*({words}){_QUALIFIERS}(\W*[\[(].*)?\W*|.*\(({words})\.?\).*", re.I)
    for role, words in {
        "reference": "dark|ref(erence)?|white|background|blank",
        "measured": "sample|target|raw|scope|signal|intensity|counts",
    }.items()
}
_RESULT = re.compile(
    r"absor|\babs\b|transm|reflect|result|process|correct|irrad|ratio\b|%\s?[tr]\b|\./ref", re.I
)
_INITIALS = {"D": "reference", "R": "reference", "S": "measured", "P": "result"}


def _roles(titles: Sequence[str]) -> list[str]:
    if {"D", "S", "P"} <= set(titles):
        return [_INITIALS.get(title, "") for title in titles]
    return [
        next((role for role, pattern in _ROLES.items() if pattern.fullmatch(title)), "")
        or ("result" if names_a_result(title) else "")
        for title in titles
    ]


def names_a_result(title: str) -> bool:
    """True for "Absorbance", "Processed spectrum" and the like."""
    return _RESULT.search(title) is not None


def names_one_measurement(titles: Sequence[str]) -> bool:
    """True if each title names a part of one measurement, as "Dark", "Sample" and "Result" do."""
    roles = _roles(titles[: MOST_COLUMNS + 1])
    one = roles.count("measured") == 1 or len(roles) - roles.count("reference") == 1
    # "Reference" beside "Sample" is a usual pair of samples.
    is_distinctive = len(roles) > 2 or any("(" in title for title in titles)
    return (
        len(roles) <= MOST_COLUMNS
        and all(roles)
        and "reference" in roles
        and one
        and is_distinctive
    )


def without_references(
    titles: Sequence[str], values: Floats, extras: str | None
) -> tuple[list[int], list[str], tuple[Question, ...]]:
    """The spectra to keep, with notes and questions. `values` has points of each, or no rows."""
    every, roles = range(len(titles)), _roles(titles)
    if extras == "keep":
        return list(every), [], ()
    result, inputs = _computed(values, roles)
    named = [column for column in every if roles[column] == "reference"]
    dropped = {*inputs, *(named if extras == "drop" else ())}
    kept = [column for column in every if column not in dropped] or list(every)
    if names_one_measurement(titles):
        # The best is a result that follows from the others; the sample's own signal is the last.
        kept = [max(every, key=lambda c: (c == result, roles[c] == "result", c not in named, -c))]
    taken, unused = (listed([titles[c] for c in every if (c in kept) == k]) for k in (True, False))
    if not unused:
        text = f"Are the spectra called {listed([titles[c] for c in named])} samples?"
        return kept, [], (about_extras(text, True),) * (0 < len(named) < len(titles) and not extras)
    reason = "from which it follows" if inputs else "which are named as references or raw signals"
    note = f"Took the result, {taken}, and left out {unused}, {reason}."
    if extras:
        return kept, [f"Left out {unused}, as asked."], ()
    is_sure = not set(inputs).isdisjoint(named)
    return kept, [note], () if is_sure else (about_extras(f"{note} Are they samples?", False),)


def _computed(values: Floats, roles: Sequence[str]) -> tuple[int | None, tuple[int, ...]]:
    """A column that is (sample − dark) / (reference − dark) or its like, and those columns."""
    count = len(values)
    if count < 3 or values.shape[1] < _FEWEST_POINTS:
        return None, ()
    used = [*permutations(range(count), 2), *permutations(range(count), 3)]
    padded = np.vstack([values, np.zeros(values.shape[1])])
    sample, reference, dark = padded[np.array([(*each, count)[:3] for each in used]).T]
    # Any two samples can have their difference beside them, so this one needs the name as well.
    subtracts = np.array([[len(each) == 2 and roles[each[1]] == "reference"] for each in used])
    with np.errstate(all="ignore"):
        ratio = (sample - dark) / (reference - dark)
        difference = np.where(subtracts, sample - reference, np.nan)
        forms = np.array([ratio, 100 * ratio, -np.log10(ratio), difference])
        # If a = b / c, then c = b / a. Of the two, the result is the one so named, or the later.
        for column in sorted(range(count), key=lambda c: (roles[c] != "result", -c)):
            own = values[column]
            errors = _distance(forms, own).min(axis=0)
            errors[[column in each for each in used]] = np.inf
            inputs, spread = used[errors.argmin()], _distance(own, np.median(np.nan_to_num(own)))
            # Over a flat reference, a replicate would pass for the ratio.
            limit = min(_TOLERANCE * spread, _distance(values[list(inputs)], own).min() / 10)
            if errors.min() < limit and roles[column] != "reference":
                return column, inputs
    return None, ()


def _distance(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.median(np.nan_to_num(np.abs(one - other), nan=np.inf), axis=-1))
