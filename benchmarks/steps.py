"""Each step on large or awkward data: the memory it asks for and takes, and its wait for Cancel.

A step is cancelled after `--seconds`. Its silence is the most processor time between two reports of
progress, and so the longest that Cancel takes. Memory is the peak that NumPy and Python allocate.

Run from the repository's root with `python -m benchmarks.steps`; `--help` lists the options.
"""

import argparse
import time
import tracemalloc
from typing import Any

import numpy as np

from omegalens import memory, synthetic
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.slider import SLIDER
from omegalens.analysis.mu_path.path import COARSE_PATH, REPLAYED
from omegalens.analysis.prepare.inspection import INSPECTED
from omegalens.analysis.recipe import default_recipe
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.present.steps import STAGES as STAGES_OF_STEPS

STAGES: dict[str, Stage[Any]] = {
    **STAGES_OF_STEPS,
    **{"inspect": INSPECTED, "path": COARSE_PATH, "replay": REPLAYED, "slider": SLIDER},
}
OF_CLASSES = "train path replay probabilities alternatives validate"
OF_MAPPINGS = "map regularize slider bands rank compare stability refit"
LOCAL = {"local": True, "prototypes_per_class": 4}
# So that a validation gets to its end, where it holds the models of all folds.
BRIEF = {"training": {"epochs": 2}, "validation": {"choose_mu": False, "panels": False}}

# Rows, features, classes (0 for spectra with a measurement), settings, and steps.
CASES: dict[str, tuple[int, int, int, dict[str, Any], str]] = {
    "keep": (60, 20_000, 2, {"training": {"null_space": "keep"}}, "train validate"),
    "keep-lvq1": (
        60,
        20_000,
        2,
        {"training": {"null_space": "keep", "algorithm": "lvq1"}},
        "train",
    ),
    "keep-2000": (60, 2000, 2, {"training": {"null_space": "keep"}}, "train"),
    "local": (600, 500, 100, {"training": LOCAL}, "train validate"),
    "local-lvq1": (600, 500, 100, {"training": LOCAL | {"algorithm": "lvq1"}}, "train"),
    "local-20": (600, 500, 20, {"training": LOCAL | {"mu": 1e-4}}, "train path"),
    "ids": (20_000, 30, 10_000, {"mapping": {"source": "ridge"}}, "prepare map train validate"),
    "ids-1000": (2000, 30, 1000, {"mapping": {"source": "ridge"}}, OF_MAPPINGS),
    "asls": (3000, 2000, 0, {"preparation": {"baseline": "asls"}}, "prepare"),
    "spectra": (3000, 2000, 0, {}, f"prepare inspect {OF_MAPPINGS} calibrate"),
    "bands": (1000, 4000, 0, {"regularization": {"method": "bands"}}, "regularize slider"),
    "channels": (1000, 4000, 0, {"regularization": {"method": "channels"}}, "regularize slider"),
    "table": (3000, 1500, 3, {}, f"{OF_CLASSES} {OF_MAPPINGS}"),
    "calibrate": (300, 20_000, 0, {}, "calibrate"),
    "lvq1": (3000, 1000, 3, {"training": {"algorithm": "lvq1"}}, "train path"),
    "tall": (100_000, 30, 3, {}, f"prepare inspect {OF_CLASSES} {OF_MAPPINGS}"),
    "wide": (200, 50_000, 2, {}, f"prepare inspect {OF_CLASSES} {OF_MAPPINGS}"),
    "wide-brief": (200, 50_000, 2, BRIEF, "validate"),
    **{
        source: (3000, 2000, 3, {"mapping": {"source": source}}, "map")
        for source in ("pls", "ridge", "lda", "cmm")
    },
}


def analysis_of(rows: int, features: int, classes: int, settings: dict[str, Any]) -> Analysis:
    if not classes:
        data = synthetic.spectra(samples=rows, channels=features)
    else:
        rng, codes = np.random.default_rng(0), np.arange(rows) % classes
        X = rng.normal(size=(rows, features)) + rng.normal(size=(classes, features))[codes] / 4
        names = tuple(f"f{k}" for k in range(features))
        data = Dataset(X, names, codes.astype(str), target_name="class")
    return Analysis(data, default_recipe(data).updated(settings))


def measured(analysis: Analysis, name: str, seconds: float) -> Analysis:
    asked, silence, began = [0.0], 0.0, time.monotonic()
    last = time.thread_time()

    def progress(done: float) -> None:
        nonlocal last, silence
        now = time.thread_time()
        last, silence = now, max(silence, now - last)
        if time.monotonic() - began > seconds:
            raise TimeoutError

    memory.reserve.set(asked.append)
    tracemalloc.start()
    try:
        analysis, outcome = analysis.computed(STAGES[name], progress), "done"
    except TimeoutError:
        outcome = "cancelled"
    except InputError as error:
        outcome = f"refused: {error}"[:70]
    silence, peak = max(silence, time.thread_time() - last), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    figures = f"{max(asked) / 2**20:9.0f}{peak / 2**20:9.0f}{silence:9.1f}"
    print(f"{name:>16}{figures}{time.monotonic() - began:9.1f}  {outcome}", flush=True)
    return analysis


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure each step's memory and its silences.")
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; all by default")
    parser.add_argument("--seconds", type=float, default=30, help="for a step; 30 by default")
    options = parser.parse_args()
    print(f"{'':16}{'asks MB':>9}{'takes':>9}{'silence':>9}{'seconds':>9}")
    for case in options.cases or CASES:
        rows, features, classes, settings, steps = CASES[case]
        print(f"{case}: {rows:,} × {features:,}")
        analysis = analysis_of(rows, features, classes, settings)
        for step in steps.split():
            analysis = measured(analysis, step, options.seconds)


if __name__ == "__main__":
    main()
