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
    sources = _sources(values, roles)
    inputs = {column for columns in sources.values() for column in columns}
    named = [column for column in every if roles[column] == "reference"]
    if names_one_measurement(titles):
        # The best is a result that follows from the others; the sample's own signal is the last.
        rank = [(c in sources, roles[c] == "result", roles[c] == "measured", -c) for c in every]
        kept = [max(every, key=rank.__getitem__)]
    else:
        dropped = inputs.union(named) if extras == "drop" else inputs
        kept = [column for column in every if column not in dropped] or list(every)
    taken, unused = (listed([titles[c] for c in every if (c in kept) == k]) for k in (True, False))
    if not unused:
        text = f"Are the spectra called {listed([titles[c] for c in named])} samples?"
        asks = named and len(named) < len(titles) and extras is None
        return (
            kept,
            [],
            (about_extras(f"{text} No other spectrum was computed from them.", True),) * bool(asks),
        )
    reason = "from which it follows" if sources else "which are named as references or raw signals"
    note = f"Took the result, {taken}, and left out {unused}, {reason}."
    if extras and not sources:
        note = f"Left out {unused}, as asked."
    is_sure = extras or (sources and inputs.intersection(named))
    return kept, [note], () if is_sure else (about_extras(f"{note} Are they samples?", False),)


def _sources(values: Floats, roles: Sequence[str]) -> dict[int, tuple[int, ...]]:
    """For each column that is (sample − dark) / (reference − dark) or its like, those columns."""
    count = len(values)
    if count < 3 or values.shape[1] < _FEWEST_POINTS:
        return {}
    used = [*permutations(range(count), 2), *permutations(range(count), 3)]
    padded = np.vstack([values, np.zeros(values.shape[1])])
    sample, reference, dark = padded[np.array([(*each, count)[:3] for each in used]).T]
    # Any two samples can have their difference beside them, so this one needs the name as well.
    subtracts = np.array([[len(each) == 2 and roles[each[1]] == "reference"] for each in used])
    found: dict[int, tuple[int, ...]] = {}
    with np.errstate(all="ignore"):
        ratio = (sample - dark) / (reference - dark)
        difference = np.where(subtracts, sample - reference, np.nan)
        forms = np.array([ratio, 100 * ratio, -np.log10(ratio), difference])
        # If a = b / c, then c = b / a. Of the two, the result is the one so named, or the later.
        for column in sorted(range(count), key=lambda c: (roles[c] != "result", -c)):
            if roles[column] == "reference" or any(column in each for each in found.values()):
                continue
            own = values[column]
            errors = np.median(np.nan_to_num(np.abs(forms - own), nan=np.inf), axis=2).min(axis=0)
            errors[[column in each or not found.keys().isdisjoint(each) for each in used]] = np.inf
            best = int(errors.argmin())
            distances = np.median(np.nan_to_num(np.abs(values - own), nan=np.inf), axis=1)
            spread = np.median(np.nan_to_num(np.abs(own - np.median(np.nan_to_num(own)))))
            # Over a flat reference, a replicate would pass for the ratio.
            if errors[best] < min(_TOLERANCE * spread, distances[list(used[best])].min() / 10):
                found[column] = used[best]
    return found
