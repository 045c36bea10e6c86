import os
import subprocess
import sys

import numpy as np
import pytest

from omegalens import MatrixLVQ1, sensitivity
from omegalens.kernels import compile_all
from omegalens.lessons.table import DEFAULTS
from omegalens.lessons.views import scene_for
from omegalens.lvq.lvq1.kernels import lambda_steps, omega_steps
from omegalens.posterior.pair_kernel import add_pairs

KERNELS = (lambda_steps, omega_steps, add_pairs)
DOUBLING = """
from omegalens.compiling import kernel

@kernel()
def double(x):
    return 2 * x

print(double(21))
"""


def test_after_compiling_ahead_nothing_is_left_to_compile():
    compile_all()
    compiled = [set(kernel.signatures) for kernel in KERNELS]
    assert all(compiled)
    X = np.asfortranarray(np.random.default_rng(0).normal(size=(30, 4)), dtype=np.float32)
    for update in ("lambda", "omega", "symmetric"):
        model = MatrixLVQ1(mu=1, local=True, update=update, epochs=2, prototype_rate=1)
        model.fit(X, list("abc") * 10)
    sensitivity(X, np.ones(4), p=1)
    for update in ("lambda", "symmetric"):
        scene_for(DEFAULTS | {"update": update, "dimensions": 3}, replayed=True)
    assert [set(kernel.signatures) for kernel in KERNELS] == compiled


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not take its cache from HOME")
@pytest.mark.parametrize("writable", [True, False])
def test_a_kernel_is_cached_where_possible_and_runs_in_any_case(tmp_path, writable):
    script = tmp_path / "doubling.py"
    script.write_text(DOUBLING)
    # A file in place of a folder stops even root, whom permissions do not.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    home = str(tmp_path if writable else blocked)
    environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    run = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert run.stdout == "42\n", run.stderr
    assert any(tmp_path.rglob("*.nbc")) == writable
