"""The questions that a doubtful guess about a table raises. The answer taken comes first."""

from omegalens.dataset import Question

_ORIENTATIONS = {
    "rows": "One row a sample",
    "columns": "One column a sample",
    "long": "One line a point",
}


def about_orientation(reason: str, taken: str, other: str) -> Question:
    answers = {_ORIENTATIONS[value]: value for value in (taken, other)}
    return Question(f"{reason} How do the samples lie?", "orientation", answers)


def about_header(reason: str, taken: int, other: int) -> Question:
    answers = {f"Line {line}" if line else "No line": str(line) for line in (taken, other)}
    return Question(f"{reason} Which line names the columns?", "header", answers)


def about_extras(text: str, are_kept: bool) -> Question:
    answers = [("Keep as samples", "keep"), ("Leave out", "drop")]
    return Question(text, "extras", dict(answers if are_kept else answers[::-1]))
