from itertools import product

import numpy as np
import pytest

from omegalens import InputError
from omegalens.linear.pls import fit_pls

FACTORIAL = np.array(list(product((-1.0, 1.0), repeat=3)))
INTERACTION = FACTORIAL[:, :1] * FACTORIAL[:, 1:2]


def test_an_orthogonal_design_is_fitted_with_more_components_than_it_can_use():
    fit = fit_pls(FACTORIAL, 2 * FACTORIAL[:, :1] + INTERACTION, 3)
    np.testing.assert_allclose(fit.mapping.omega.ravel(), [2, 0, 0], atol=1e-12)


def test_a_target_that_no_feature_varies_with_is_named():
    with pytest.raises(InputError, match="no feature varies with the target"):
        fit_pls(FACTORIAL, INTERACTION, 2)
