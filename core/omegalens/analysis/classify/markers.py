"""The values on which single markers are tested and shown, and how they are tested."""

from dataclasses import replace

import numpy as np

from omegalens.analysis.prepare.confounders import design
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.recipe import PreparationSettings
from omegalens.analysis.target import require_variation
from omegalens.arrays import Floats
from omegalens.preprocessing.fitted import fit_preprocessing
from omegalens.validation.marker_tests import MarkerTests, marker_tests


def own_scale(steps: PreparationSettings) -> PreparationSettings:
    """Without scaling and adjustment. A logarithm stays only if it prepares a spectrum."""
    steps = replace(steps, scaling="none", confounders=())
    stays = steps.log == "absorbance" or replace(steps, normalization="none").mixes_features
    return steps if stays else replace(steps, log="none")


def own_values(prepared: Prepared) -> Floats:
    """(n, F) on the data's own scale, with NaN where a value was missing."""
    X = prepared.unprocessed
    fitted = fit_preprocessing(X, own_scale(prepared.settings), prepared.source.axis)
    return np.where(np.isnan(X[:, fitted.kept]), np.nan, fitted.apply(X))


def tested_markers(prepared: Prepared) -> MarkerTests:
    """Without p-values if the data cannot tell the classes from something else."""
    names, codes = prepared.settings.confounders, require_variation(prepared.target).codes
    confounders = design(prepared.source, names, prepared.rows) if names else None
    tests = marker_tests(own_values(prepared), codes, prepared.units, confounders)
    return replace(tests, p_values=tests.p_values * np.nan) if prepared.coinciding else tests
