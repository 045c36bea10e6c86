"""The server's memory while visitors come and go.

Each visitor, in a browser of their own, changes the playground's seed, uploads a table that no
other has, starts the longest training that the Train page allows, and leaves while it runs. Four
are there at a time. The server gives up a closed tab after 5 s and a browser after a minute, so
that the run is short. Memory is read from Linux's /proc.

Run from the repository's root with `python -m benchmarks.memory`; `--help` lists the options.
"""

import argparse
import asyncio
import io
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.classroom import processor_seconds
from benchmarks.visitors import PATIENCE_SECONDS, own_browser
from tests.browser.server import Server, serve

AT_A_TIME, ROWS, FEATURES, REPORT_EVERY = 4, 1000, 100, 20
SETTINGS = {"OMEGALENS_ABANDONED_SECONDS": "5", "OMEGALENS_KEPT_MINUTES": "1"}


def table(seed: int, rows: int = ROWS, features: int = FEATURES) -> bytes:
    X = np.random.default_rng(seed).normal(size=(rows, features))
    header = ",".join([*(f"f{k}_a" for k in range(features)), "class"])
    text = io.BytesIO()
    cells = np.column_stack([X, np.arange(rows) % 3])
    np.savetxt(text, cells, "%.6g", ",", header=header, comments="")
    return text.getvalue()


async def come_and_go(address: str, seed: int) -> list[str]:
    """What became of one visit."""
    async with own_browser(address) as visitor:
        reruns = [await visitor.open(), await visitor.enter("Seed", seed)]
        reruns += [await visitor.go("data"), await visitor.upload(table(seed))]
        reruns.append(await visitor.go("train"))
        reruns.append(await visitor.enter("Epochs", visitor.widgets["Epochs"][1].max))
    errors = [error for rerun in reruns for error in rerun.errors if not error.startswith("Stale")]
    return [*errors, "left a job running" if visitor.progress_fragment else "left no job"]


def report(when: str, pid: int) -> None:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = dict(line.split(":", 1) for line in lines)
    megabytes, threads = int(status["VmRSS"].split()[0]) * 1024 / 1e6, int(status["Threads"])
    print(f"{when:>12}{megabytes:8.0f}{threads:9}{processor_seconds(pid):8.1f}", flush=True)


async def crowd(server: Server, visitors: int) -> None:
    seeds, outcomes, gone = iter(range(1, visitors + 1)), Counter[str](), 0

    async def one_after_another() -> None:
        nonlocal gone
        for seed in seeds:
            visit = come_and_go(server.address, seed)
            outcomes.update(await asyncio.wait_for(visit, 3 * PATIENCE_SECONDS))
            gone += 1
            if gone % REPORT_EVERY == 0:
                report(str(gone), server.pid)

    print(f"{'visitors':>12}{'MB':>8}{'threads':>9}{'CPU s':>8}")
    await asyncio.gather(*(one_after_another() for _ in range(AT_A_TIME)))
    print(dict(outcomes))
    for seconds in (25, 50, 75):
        await asyncio.sleep(25)
        report(f"{seconds} s later", server.pid)


def main() -> None:
    parser = argparse.ArgumentParser(description="Watch the server's memory as visitors pass.")
    parser.add_argument("--visitors", type=int, default=200, help="1 to 999; 200 by default")
    visitors = parser.parse_args().visitors
    if not 1 <= visitors <= 999:
        parser.error("give 1 to 999 visitors")
    with serve(**SETTINGS) as server:
        asyncio.run(crowd(server, visitors))


if __name__ == "__main__":
    main()
