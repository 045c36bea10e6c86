"""How often default settings claim a finding, on meaningless targets and on planted signals.

Run `python -m benchmarks.null [runs] [design ...]`. Each study goes through the reader, as a table.
"""

import sys
from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import omegalens as ol

FEATURES = 40
PLANTED_EFFECT = 2.0  # in standard deviations between people, in three neighbouring features

Design = Callable[[np.random.Generator, bool, float], pd.DataFrame]


def _people(
    count: int, random: np.random.Generator, is_measured: bool, effect: float, share: float = 0.5
) -> pd.DataFrame:
    X = random.normal(size=(count, FEATURES))
    is_case = random.permutation(count) < share * count
    level = random.normal(size=count) / 2 if is_measured else is_case
    X[:, 10:13] += effect * level[:, None]
    # Measurements come with spectra, and so get bands; classes come with a table.
    names = [str(1000 + 2 * k) if is_measured else f"marker {k + 1}" for k in range(FEATURES)]
    target = level.round(4) if is_measured else np.where(is_case, "case", "control")
    return pd.DataFrame(X, columns=names).assign(target=target)


def _repeated(noise: float, *, named: bool, shuffled: bool) -> Design:
    def design(random: np.random.Generator, is_measured: bool, effect: float) -> pd.DataFrame:
        people = _people(30, random, is_measured, effect)
        table = people.loc[people.index.repeat(3)]
        table.iloc[:, :FEATURES] += noise * random.normal(size=(len(table), FEATURES))
        if named:
            table.insert(0, "patient", [f"P{k:02d}" for k in table.index])
        return (table.sample(frac=1, random_state=random) if shuffled else table).reset_index(
            drop=True
        )

    return design


def _sorted_with_counter(
    random: np.random.Generator, is_measured: bool, effect: float
) -> pd.DataFrame:
    table = _people(60, random, is_measured, effect).sort_values("target", ignore_index=True)
    table.insert(0, "Idx", table.index + 1)
    return table


DESIGNS: dict[str, Design] = {
    "independent": lambda *given: _people(60, *given),
    "duplicates": _repeated(0.0, named=False, shuffled=True),
    "replicates": _repeated(0.3, named=False, shuffled=True),
    "visits": _repeated(1.0, named=True, shuffled=False),
    "counter": _sorted_with_counter,
    "twelve": lambda *given: _people(12, *given),
    "rare": lambda *given: _people(60, *given, share=0.1),
}


def claims(design: str, seed: int, is_measured: bool, effect: float = 0.0) -> dict[str, bool]:
    """What the default analysis of one study claims."""
    table = DESIGNS[design](np.random.default_rng([seed, is_measured]), is_measured, effect)
    steps = ["calibrate" if is_measured else "validate", "bands"]
    record = ol.analyze(ol.read(table, target="target"), steps, {"seed": seed})
    notes, verdict = " ".join(record.notes), record.tables["verdict"]["verdict"][0]
    found = {
        "beats guessing": "Do not rely on this" not in notes,
        "reliable bands": verdict not in record.notes,  # where it would be a caution
        "stable marker": not is_measured and "No marker" not in notes,
    }
    return found | {"any": any(found.values())}


def main(runs: int, designs: list[str]) -> None:
    """A calibration takes longer, and power needs fewer runs, so each gets a quarter of them."""
    for is_measured, effect in product((False, True), (0.0, PLANTED_EFFECT)):
        count = runs // 4 if is_measured or effect else runs
        shares = {}
        for design in designs:
            studies = (delayed(claims)(design, s, is_measured, effect) for s in range(count))
            shares[design] = pd.DataFrame(Parallel(-1)(studies)).mean()
        table = pd.DataFrame(shares).assign(all=lambda shares: shares.mean(axis=1))
        title = f"{'Measurement' if is_measured else 'Classes'}, effect {effect:g}, {count} runs"
        print(f"{title}\n{table.round(2).to_string()}\n", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40, sys.argv[2:] or list(DESIGNS))
