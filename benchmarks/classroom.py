"""A class on one server: how long a rerun takes while everyone tries settings.

Each user opens the playground within the first seconds, then changes one widget to a random
value every 2 to 6 s. A rerun is timed from the request to the end of the script, without the
browser's drawing. The users share the machine with the server, which has been visited once
before, as by the lecturer. Memory is read from Linux's /proc.

Run from the repository's root with `python -m benchmarks.classroom`; `--help` lists the options.
"""

import argparse
import asyncio
import os
import random
from collections import Counter
from collections.abc import Awaitable
from pathlib import Path
from time import monotonic
from urllib.parse import urlsplit

import numpy as np
from websockets.exceptions import WebSocketException

from benchmarks.visitors import Rerun, visit
from omegalens.lessons.table import ON_CLUSTERS
from tests.browser.server import serve

ARRIVAL_SECONDS = 6.0
PAUSE_SECONDS = (2.0, 6.0)
POLL_SECONDS = 0.5
MU = "live_scene"
LESSONS = [lesson.title for lesson in ON_CLUSTERS.values()]
# How often each widget is used, by its label.
MIX = {
    MU: 30,
    "Lessons": 12,
    "Metric": 10,
    "Rotation (°)": 9,
    "Elongation": 8,
    "Overlap": 8,
    "Seed": 7,
    "Classes": 5,
    "Update rule": 3,
    "Prototypes a class": 2,
    "Dimensions": 2,
    "Twist (°)": 2,
    "Label noise": 1,
    "Noise features": 1,
}


async def lecturer(port: int) -> list[Rerun]:
    """Go through the update rules once, so that compiling them is not timed."""
    async with visit(port) as visitor:
        reruns = [await visitor.open()]
        for option in visitor.widgets["Update rule"][1].options:
            reruns.append(await visitor.choose("Update rule", option.content))
    return reruns


async def student(port: int, rng: random.Random, until: float, reruns: list[Rerun]) -> None:
    await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS))
    async with visit(port) as visitor:
        reruns.append(await visitor.open())
        while monotonic() + (pause := rng.uniform(*PAUSE_SECONDS)) < until:
            await asyncio.sleep(pause)
            (label,) = rng.choices(list(MIX), list(MIX.values()))
            if label == "Lessons":  # those on spectra train nothing, and have none of the widgets
                reruns.append(await visitor.choose(label, rng.choice(LESSONS)))
            else:
                reruns.append(await visitor.change(label, rng))


async def researcher(port: int, until: float, polls: list[Rerun]) -> None:
    """Keep the longest training that the Train page allows running."""
    async with visit(port, "train") as visitor:
        await visitor.open()
        await visitor.choose("Method", "Matrix LVQ1")
        epochs = visitor.widgets["Epochs"][1].max
        await visitor.enter("Epochs", epochs)
        while monotonic() < until:
            await asyncio.sleep(POLL_SECONDS)
            if visitor.progress_fragment:
                polls.append(await visitor.poll())
            else:
                epochs -= 1
                await visitor.enter("Epochs", epochs)


async def failures(user: Awaitable[None]) -> list[str]:
    """Why a user could not carry on, if so."""
    try:
        await user
    except (OSError, WebSocketException) as error:
        return [f"A user lost the server: {error!r}"]
    return []


async def lecture(port: int, pid: int, options: argparse.Namespace) -> None:
    errors = [error for rerun in await lecturer(port) for error in rerun.errors]
    reruns: list[Rerun] = []
    polls: list[Rerun] = []
    start, used, others = monotonic(), processor_seconds(pid), others_seconds(pid)
    until = start + options.seconds
    users = [student(port, random.Random(k), until, reruns) for k in range(options.users)]
    if options.long_training:
        users.append(researcher(port, until, polls))
    for lost in await asyncio.gather(*map(failures, users)):
        errors += lost
    seconds, used = monotonic() - start, processor_seconds(pid) - used
    load, others = used / seconds, others_seconds(pid) - others
    errors += [error for rerun in reruns for error in rerun.errors]

    print(f"{options.users} users for {options.seconds} s on {os.cpu_count()} cores")
    print_times(reruns)
    print(f"{np.mean([r.changed_address for r in reruns]):.0%} of the reruns changed a setting")
    if options.long_training:
        print(f"The long training was seen running {len(polls)} times, {POLL_SECONDS} s apart")
    print(f"Server: {peak_megabytes(pid):.0f} MB at the peak, {load:.2f} cores on average")
    print(f"A rerun took {1e3 * used / len(reruns):.0f} ms of the server's processor time")
    print(f"Other programs used {others / seconds:.2f} cores")
    print(f"Errors: {len(errors)}")
    for error, count in Counter(errors).most_common(5):
        print(f"  {count} × {error}")


def print_times(reruns: list[Rerun]) -> None:
    print(f"{'':20}{'reruns':>7}{'median':>9}{'95%':>9}{'longest':>9}{'kB':>6}")
    groups = {name: [r for r in reruns if r.action == name] for name in ("open", *MIX)}
    for name, group in (groups | {"all": reruns}).items():
        if group:
            times = np.percentile([rerun.seconds for rerun in group], [50, 95, 100])
            columns = "".join(f"{seconds:7.2f} s" for seconds in times)
            kilobytes = np.mean([rerun.size for rerun in group]) / 1000
            print(f"{'μ' if name == MU else name:20}{len(group):7}{columns}{kilobytes:6.0f}")


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def others_seconds(pid: int) -> float:
    """The machine's processor time, less the server's and the users'."""
    ticks = sum(map(int, Path("/proc/stat").read_text().split()[1:4]))
    return ticks / os.sysconf("SC_CLK_TCK") - sum(map(processor_seconds, (pid, os.getpid())))


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the playground under a class's load.")
    parser.add_argument("--users", type=int, default=30, help="1 to 200; 30 by default")
    parser.add_argument("--seconds", type=int, default=60, help="10 to 600; 60 by default")
    parser.add_argument("--long-training", action="store_true", help="by one more user")
    options = parser.parse_args()
    if not (1 <= options.users <= 200 and 10 <= options.seconds <= 600):
        parser.error("give 1 to 200 users and 10 to 600 seconds")
    with serve() as server:
        asyncio.run(lecture(urlsplit(server.address).port, server.pid, options))


if __name__ == "__main__":
    main()
