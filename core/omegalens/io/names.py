"""What the name of a column or row says about its role."""

import re
from collections import Counter
from collections.abc import Sequence

_LABEL_WORDS = frozenset(
    {"category", "class", "diagnosis", "label", "outcome", "response", "species", "target"}
)
# These name a label only when they stand alone: "y" does, "y_position" does not.
_LABEL_NAMES = frozenset({"condition", "grade", "group", "stage", "status", "type", "variety", "y"})
_ID_NAMES = frozenset({"file", "filename", "index", "name", "patient", "sample", "subject"})
_ID_ENDINGS = frozenset({"id", "name", "no", "nr", "number"})
_NUMBER = "(id|identifier|code|name|no|nr|num|number|idx|index|#)"
_STUDY = "(study|lab|unique|anon|hospital|bio|biological|tech|technical|ms|analysis|analytical)"
# Each is matched against a name's words, joined in lower case.
_BOOKKEEPING = {
    "subject": rf"{_STUDY}?(patient|subject|subj|participant|volunteer|proband|person|individual"
    rf"|donor|animal|mouse|rat){_NUMBER}*|(pat|pt|case|family|litter|cow|pig|dog|plant|tree)"
    rf"{_NUMBER}+|mrn|pid|usubjid|(medicalrecord|hospital|nhs){_NUMBER}",
    "design": rf"{_STUDY}?(sample|injection|inj|run|acquisition|measurement)?(order|sequence|seq)"
    rf"{_NUMBER}*|.*(batch|replicate){_NUMBER}*|{_STUDY}?(plate|run|well|rep|repeat|repetition"
    r"|visit|timepoint|session|injection|scan|block|lot|rack|slide|chip|lane|cage|site|cent(er|re)"
    rf"|cohort|device|instrument|scanner|operator)({_NUMBER}|position|row|col|column)*",
    "sample": rf"{_STUDY}?((sample|specimen|biopsy){_NUMBER}*|id|name|barcode)"
    rf"|(study|lab|record|tube){_NUMBER}",
    "counter": rf"(row|line|obs|observation|record|entry|serial|case){_NUMBER}*|{_NUMBER}",
}
_ANY_BOOKKEEPING = re.compile("|".join(f"(?P<{k}>{form})" for k, form in _BOOKKEEPING.items()))
_TIME = re.compile(r"time|year|day|date|week|month|visit|\bage|hour|\bt\b", re.I)
_FEATURE = re.compile(
    r"(gene|probe(.?set)?|transcript|metabolite|feature|otu|asv|taxon|mirna|entrez|ensembl)s?"
    r"([\W_]*(gene|id|name|symbol))*|id_ref",
    re.I,
)
_STATISTIC = r"(med|min|max|meas|calc|mean|apex)?"
# What a peak table says of each peak. Each is matched against a name's words, as above.
_OF_A_PEAK = {
    "m/z": rf"(row|average|avg|mean|med|precursor|measured|quant)?(mz|masstocharge){_STATISTIC}"
    r"(ratio|value|da)?",
    "time": rf"(row|average|avg|mean|med)?(rt|ret(ention)?(time|index)){_STATISTIC}"
    r"(in)?(s|sec(onds)?|min(utes)?)?",
    "name": r"(?=.)(row|peak|alignment|feature|compound|metabolite|lipid)?(id|name|no|number)?",
    "other": r"(neutral|exact)?mass(da)?|(calc)?mw|charge|z|npeaks|ccs.*|.*(score|ppm|width)(min)?"
    r"|molecularweight|fill|snaverage|pcgroup|isotopes?|mslevel|areamax|[pq]value|foldchange",
}
_SUMMARIES = {
    "sum": r"(grand |col(umn)? )?totals?|sum(me)?|gesamt",
    "mean": r"mean|average|avg|mittelwert",
    "median": "median",
    "min": "min(imum)?",
    "max": "max(imum)?",
    "sd": r"s\.?d|st(d|andard)?\.? ?(dev(iation)?)?|stabw",
    "sem": r"s\.?e\.?m?|st(d|andard)\.? ?err(or)?",
    "variance": "var(iance)?",
    "cv": r"%? ?(cv|rsd) ?\(?%?\)?",
    "count": "count|n",
}


def summary_named(name: str) -> str:
    """The statistic that "Total" or "Std. dev." names, or ""."""
    bare = re.sub(r" \(\D+\)$", "", name).rstrip(".: ")
    return next((key for key, words in _SUMMARIES.items() if re.fullmatch(words, bare, re.I)), "")


def names_a_feature(name: str) -> bool:
    """True for "gene", "Probe ID" and the like."""
    return _FEATURE.fullmatch(name) is not None


def peak_property(name: str) -> str:
    """Whether this names a peak's "m/z", retention "time", "name" or some "other" property."""
    joined = "".join(_words(name))
    return next((kind for kind, form in _OF_A_PEAK.items() if re.fullmatch(form, joined)), "")


def names_a_time(name: str) -> bool:
    """True for "time (s)", "Year" and the like."""
    return _TIME.search(name) is not None


def names_a_label(name: str) -> bool:
    """True for "Class", "true_label", "y" and the like."""
    words = _words(name)
    return name.lower() in _LABEL_NAMES or (bool(words) and words[-1] in _LABEL_WORDS)


def names_an_id(name: str) -> bool:
    """True for "id", "PatientID", "sample no" and the like."""
    words = _words(name)
    if len(words) == 2 and words[0] in _ID_NAMES:
        return words[1] in _ID_ENDINGS
    return name.lower() in _ID_NAMES or words[-1:] == ["id"]


def bookkeeping_kind(name: str) -> str:
    """Whether this names a "subject", a "sample", a row "counter" or the "design"; or else ""."""
    joined = "".join(_words(name)) + "#" * ("#" in name)
    match = _ANY_BOOKKEEPING.fullmatch(joined)
    return str(match.lastgroup) if match else ""


def numbered(names: Sequence[str]) -> list[str]:
    """With a number after each name that came before: "TP53", "TP53 (2)"."""
    given, seen, distinct = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in given:
            seen[name] += 1
        distinct.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return distinct


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
