import pytest

from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.io.reader import read_with
from omegalens.saving.saved import Origin
from tests.analyses import steps_for
from tests.report.odd_names import FILE, GROUP, TARGET, odd_table
from tests.report.saved import saved_after


@pytest.fixture(scope="session")
def odd():
    """Every step, on the table with odd names."""
    options = ReadOptions(target=TARGET, group=GROUP)
    return saved_after(
        read_with(File(FILE, odd_table().encode()), options),
        *steps_for("classes"),
        origin=Origin((FILE,), options),
        training__local=True,
        training__epochs=5,
        training__mu=0.02,
        validation__folds=10,
        validation__repeats=1,
        validation__choose_mu=False,
        validation__permutations=1,
        bands__repeats=1,
    )
