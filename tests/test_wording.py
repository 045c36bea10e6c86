import numpy as np
import pytest

from omegalens.wording import column_format


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([0.98508, 0.98412, 0.9], "0.985 0.984 0.900"),
        ([20.7581, 41.33, 5.71652], "20.76 41.33 5.72"),
        ([850.0, 926.77, 1050.0], "850.00 926.77 1050.00"),
        ([3.0, np.nan, 1200.0], "3 nan 1200"),
        ([1000.00012, 1000.00034], "1000.00012 1000.00034"),
        ([0.61234, 0.38766, 1.2346e-12], "0.6123 0.3877 1.235e-12"),
        ([2.18e9, 4.64123], "2.18e+09 4.641"),
        ([0.0, np.inf], "0 inf"),
        ([], ""),
    ],
)
def test_a_column_has_one_number_of_decimals_unless_that_would_hide_a_value(values, shown):
    assert " ".join(column_format(values) % value for value in values) == shown
