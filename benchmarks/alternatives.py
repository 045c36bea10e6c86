"""The step `alternatives`: its scores and time, and how often it finds what is or is not there.

The time is processor time, the median of three runs of `analyze` after a first. Planted data
has 200 samples and 20 features: a marker whose classes lie three standard deviations apart, a copy
of it with noise of one more, and 18 of noise. Meaningless targets are shuffled labels.

Run from the repository's root with `python -m benchmarks.alternatives`.
"""

import time
import timeit
from dataclasses import replace
from functools import partial

import numpy as np

import omegalens as ol
from omegalens.examples import load_example


def main() -> None:
    for name in ("breast_cancer", "wine"):
        data = load_example(name)
        for mu in ("auto", 0):
            run = partial(ol.analyze, data, "alternatives", {"training": {"mu": mu}})
            scores = run().tables["alternatives"]["score"].round(2).tolist()
            seconds = np.median(timeit.repeat(run, timer=time.process_time, number=1, repeat=3))
            print(f"{name}, μ = {mu}: {seconds:.1f} s, {scores}", flush=True)
    found, claimed, y = 0, 0, np.arange(200) % 2
    for seed in range(20):
        X = np.random.default_rng(seed).normal(size=(200, 20))
        X[:, 0] += 3 * y
        X[:, 1] += X[:, 0]
        data = ol.Dataset(X, tuple(map(str, range(20))), y.astype(str))
        shares = ol.analyze(data, "alternatives").tables["overall relevances"]
        is_planted = shares["feature"].isin(["0", "1"])
        found += shares["relevance"][is_planted].min() > 2 * shares["relevance"][~is_planted].max()
    print(f"Marker and copy have twice the relevance of any noise feature in {found} of 20 runs.")
    for data in map(load_example, ("breast_cancer", "wine")):
        for seed in range(50):
            shuffled = replace(data, y=np.random.default_rng(seed).permutation(data.y))
            claimed += "overall relevances" in ol.analyze(shuffled, "alternatives").tables
    print(f"A direction is claimed for {claimed} of 100 meaningless targets.")


if __name__ == "__main__":
    main()
