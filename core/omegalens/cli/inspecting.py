"""`omegalens inspect`."""

from dataclasses import asdict

from omegalens.cli.output import as_line, say, say_json
from omegalens.cli.reading import AsJson, Files, with_reading_options
from omegalens.io.options import ReadOptions

_MOST_COLUMNS = 40


@with_reading_options
def inspect(files: Files, options: ReadOptions, as_json: AsJson = False) -> None:
    """Say how files are read: layout, columns, classes, gaps, and all that is left out."""
    from omegalens.io.account import account_of
    from omegalens.io.reader import read_with

    account = account_of(read_with(files, options))
    if as_json:
        say_json(asdict(account))
        return
    say(f"{account.name}: {account.samples:,} samples × {account.features:,} features")
    columns = [
        f"{column.name}: {column.role}" + (f", {column.gaps} missing" if column.gaps else "")
        for column in account.columns
    ]
    if len(columns) > _MOST_COLUMNS:
        columns[_MOST_COLUMNS:] = [f"and {len(columns) - _MOST_COLUMNS} more; --json lists all"]
    sections = {
        "Understood": [f"{matter}: {found}" for matter, found in account.facts.items()],
        "Columns": columns,
        "Classes": [f"{label}: {count}" for label, count in account.classes.items()],
        "Assumed or left out": account.notes,
        "Warnings": account.warnings,
        "Questions": list(map(as_line, account.questions)),
    }
    for title, lines in sections.items():
        if lines:
            say("\n  ".join([f"\n{title}", *lines]))
