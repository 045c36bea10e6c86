"""See what a learned metric really uses.

The names in `__all__` are the public interface; every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from omegalens.errors import InputError

if TYPE_CHECKING:
    from omegalens.dataset import Dataset
    from omegalens.io.reader import read
    from omegalens.lvq.gmlvq.estimator import GMLVQ
    from omegalens.lvq.lvq1.estimator import MatrixLVQ1
    from omegalens.lvq.stationarity import Stationarity
    from omegalens.lvq.theory import stationary_matrix
    from omegalens.mu_slider import MuPath, mu_path
    from omegalens.posterior.band_regressor import BandRegressor
    from omegalens.posterior.regularization import regularize
    from omegalens.posterior.regularizer import PosteriorRegularizer
    from omegalens.posterior.sensitivities import sensitivity
    from omegalens.posterior.shrinkage import Regularized
    from omegalens.posterior.standardization import standardize
    from omegalens.record import Record, analyze, load
    from omegalens.synthetic import clusters as make_clusters
    from omegalens.synthetic import spectra as make_spectra
    from omegalens.validation.classification import validate
    from omegalens.validation.results import Validation

__version__ = "0.2.0"

__all__ = [
    "GMLVQ",
    "BandRegressor",
    "Dataset",
    "InputError",
    "MatrixLVQ1",
    "MuPath",
    "PosteriorRegularizer",
    "Record",
    "Regularized",
    "Stationarity",
    "Validation",
    "analyze",
    "load",
    "make_clusters",
    "make_spectra",
    "mu_path",
    "read",
    "regularize",
    "sensitivity",
    "standardize",
    "stationary_matrix",
    "validate",
]

# Loaded on first use, so that importing the package stays quick.
_MODULES = {
    "BandRegressor": "posterior.band_regressor",
    "Dataset": "dataset",
    "GMLVQ": "lvq.gmlvq.estimator",
    "MatrixLVQ1": "lvq.lvq1.estimator",
    "MuPath": "mu_slider",
    "PosteriorRegularizer": "posterior.regularizer",
    "Record": "record",
    "Regularized": "posterior.shrinkage",
    "Stationarity": "lvq.stationarity",
    "Validation": "validation.results",
    "analyze": "record",
    "load": "record",
    "make_clusters": "synthetic:clusters",
    "make_spectra": "synthetic:spectra",
    "mu_path": "mu_slider",
    "read": "io.reader",
    "regularize": "posterior.regularization",
    "sensitivity": "posterior.sensitivities",
    "standardize": "posterior.standardization",
    "stationary_matrix": "lvq.theory",
    "validate": "validation.classification",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'omegalens' has no attribute {name!r}")
    module, _, own_name = _MODULES[name].partition(":")
    return getattr(import_module(f"omegalens.{module}"), own_name or name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
