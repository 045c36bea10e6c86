"""How long a validation takes alone, and beside another visitor's endless training.

The server has one slot for long jobs. A validation is timed from opening its page to its
result. Then six visitors validate at once, beside the same training.

Run from the repository's root with `python -m benchmarks.sharing`; `--help` lists the options.
"""

import argparse
import asyncio
from time import perf_counter

from benchmarks.memory import table
from benchmarks.visitors import Visitor, own_browser
from tests.browser.server import serve

POLL_SECONDS, LONGEST_SECONDS, CROWD = 0.5, 300, 6


async def finished(visitor: Visitor) -> None:
    while visitor.progress_fragment:
        await asyncio.sleep(POLL_SECONDS)
        assert not (errors := (await visitor.poll()).errors), errors


async def validation(address: str, rows: int) -> float:
    """Its seconds. A table this small is validated as soon as the page is opened."""
    async with own_browser(address) as visitor, asyncio.timeout(LONGEST_SECONDS):
        await visitor.go("data")
        await visitor.upload(table(0, rows, 12))
        began = perf_counter()
        assert not (errors := (await visitor.go("validate")).errors), errors
        await finished(visitor)
        return perf_counter() - began


async def measure(address: str, rows: int) -> None:
    await validation(address, 30)  # so that no import is timed
    print(f"alone: {await validation(address, rows):.1f} s", flush=True)
    async with own_browser(address) as trainer:
        await trainer.go("train")
        await trainer.choose("Method", "Matrix LVQ1")
        await finished(trainer)
        await trainer.enter("Epochs", trainer.widgets["Epochs"][1].max)
        await asyncio.sleep(5)
        print(f"beside the training: {await validation(address, rows):.1f} s", flush=True)
        seconds = await asyncio.gather(*(validation(address, rows) for _ in range(CROWD)))
        print(f"{CROWD} at once beside it:", *(f"{each:.1f}" for each in sorted(seconds)), "s")
        await trainer.poll()
        assert trainer.progress_fragment, "the training ended"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time validations beside an endless training.")
    parser.add_argument("--rows", type=int, default=30, help="30 to 1,000; 30 by default")
    rows = parser.parse_args().rows
    if not 30 <= rows <= 1000:
        parser.error("give 30 to 1,000 rows")
    with serve(OMEGALENS_LONG_JOBS="1") as server:
        asyncio.run(measure(server.address, rows))


if __name__ == "__main__":
    main()
