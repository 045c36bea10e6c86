"""Whether the lists of a saved file are as long as the arrays that they name."""

from collections.abc import Iterator
from typing import Any

from omegalens.saving.codec import Stored

_FACT_LENGTHS = {"calibration plan": 3, "best chain": 2}


def count_items(content: Any) -> int:
    """How many items all lists of some JSON hold together."""
    if isinstance(content, dict):
        return sum(map(count_items, content.values()))
    return len(content) + sum(map(count_items, content)) if isinstance(content, list) else 0


def check_lengths(objects: list[Stored]) -> None:
    """Versions 1 and 2 do not count their items, so a shortened list shows only beside an array."""
    for each in objects:
        if not all(_length_checks(each)):
            raise ValueError(f"a list of its {each.kind} has the wrong length")


def _fact_length_checks(facts: dict[str, Any]) -> Iterator[bool]:
    yield facts.get("samples") != ()
    for name, length in _FACT_LENGTHS.items():
        yield facts.get(name) is None or len(facts[name]) == length
    of_classes = facts.get("class scores", {}).values()
    for pairs in (facts.get("scores", {}), facts.get("before and after", {}), *of_classes):
        yield all(len(pair) == 2 for pair in pairs.values())


def _length_checks(each: Stored) -> Iterator[bool]:
    match each.kind:
        case "analysis":
            yield {*each.results, *each.facts.get("notes", ())} <= set(each.steps)
            yield from _fact_length_checks(each.facts)
            if "chains" in each.facts:
                yield len(each.facts["chains"]) == len(each.tables["preprocessing"].columns[0]) - 1
            if each.data:
                yield len(each.predictor.feature_names) == each.data.X.shape[1]
            if (classifier := each.predictor.classifier) and "train" in each.results:
                yield classifier.classes == each.results["train"].target.classes
        case "dataset":
            yield len(each.feature_names) == each.X.shape[1]
        case "predictor":
            for part in filter(None, (each.classifier, each.projector, each.limits)):
                yield len(each.feature_names) == len(part.preprocessing.axis)
        case "classifier":
            yield len(each.classes) > each.model.labels.max()
        case "projector" if each.classes or (each.readout and len(each.readout.offset) > 1):
            yield len(each.classes) == len(each.readout.offset)
        case "target" if each.classes or each.values is None:
            yield len(each.classes) > each.codes.max()
        case "out of fold":
            yield len(each.preprocessings) == len(each.models) > each.folds.max()
        case "validation":
            yield {method.confusion.shape[1] for method in each.methods} == {len(each.classes)}
        case "fold relevances":
            yield len(each.features) == each.by_fold.shape[1]
        case "mapped":
            yield len(each.column_names) >= len(each.fit.mapping.offset)
        case "cross-validated":
            yield len(each.models) == len(each.predicted)
        case "chain comparison":
            yield len(each.chains) == len(each.scores.models) - 1
        case "compared":
            yield len(each.names) == len(each.row_counts) == len(each.scores)
