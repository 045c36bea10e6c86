"""Writing the lessons as a static site."""

from pathlib import Path
from typing import Annotated

import typer

from omegalens.cli.output import say


def lessons(out: Annotated[Path, typer.Option(help="The folder to write them to.")]) -> None:
    """Write the playground's lessons as web pages that need no server."""
    from omegalens.lessons.site import write_site
    from omegalens.lessons.table import LESSONS

    write_site(out)
    say(f"Wrote {len(LESSONS)} lessons. Open {out / 'index.html'}, or put the folder on the web.")
