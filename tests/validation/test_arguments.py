import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from omegalens import GMLVQ, InputError, MatrixLVQ1, validate

X, y = np.random.default_rng(0).normal(size=(24, 3)), np.arange(24) % 2
COUNTS = ("folds", "repeats", "permutations", "n_jobs")


@pytest.mark.parametrize(
    "bad",
    [
        *({name: value} for name in COUNTS for value in (10**12, 1e200, "3", None, [2])),
        *({"panel_sizes": sizes} for sizes in ([10**12], range(1, 10**12), np.array(2), 2)),
        *({"mus": mus} for mus in ([1e200], [10**400], ["a"], 0.1)),
        *({"feature_names": names} for names in (3, "abc", np.array(3))),
        *({"preprocessing": step} for step in (StandardScaler, "z-score")),
        *({"X": values} for values in (X * 1e200, X * 1e-200, np.where(X > 1.3, 1e200, X), "x")),
        {"X": X * 1e-200, "preprocessing": StandardScaler()},
        {"X": X * 1e200, "model": MatrixLVQ1()},
        {"model": GMLVQ(mu=1e200), "mus": None},
        {"y": None},
        {"y": [{}] * 24},
        {"y": y * 1j},
        {"y": np.where(y, np.inf, 0)},
        {"groups": [[1], [1, 2]] * 12},
        {"groups": y},
        {"progress": None},
        {"scheduler": 5},
        {"random_state": "a"},
    ],
)
def test_bad_arguments_are_refused(bad):
    with pytest.raises(InputError):
        validate(**{"model": GMLVQ(), "X": X, "y": y, **bad})
