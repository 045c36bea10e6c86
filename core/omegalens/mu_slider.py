"""`mu_path`: the μ slider for an estimator and arrays, in a notebook or in a file."""

import html
import os
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.path import coarse_path, refined, replay
from omegalens.analysis.mu_path.plane import class_plane
from omegalens.analysis.prepare.preparation import Prepared, prepare
from omegalens.analysis.recipe import PreparationSettings, TrainingSettings
from omegalens.analysis.target import Target
from omegalens.arrays import Floats, Ints
from omegalens.checks import check_progress
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.figures.scenes.mu import playground_scene
from omegalens.figures.scenes.offline import live_page
from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.lvq.lvq1.estimator import MatrixLVQ1
from omegalens.lvq.metric import padded
from omegalens.progress import Progress, portion, silent

Estimator = GMLVQ | MatrixLVQ1


class MuPath:
    """A classifier at T values of μ. A notebook shows it as a live slider.

    Attributes
    ----------
    mu : (T,) rising from 0.
    eigenvalues : (T, M, F) the `eigenvalues_` of the model at each.
    """

    def __init__(self, model: Estimator, X: ArrayLike, y: ArrayLike, progress: Progress) -> None:
        self._estimator, self._X, self._y = clone(model), deepcopy(X), deepcopy(y)
        if model.random_state is None:  # `model` must be able to repeat the fits shown
            self._estimator.set_params(random_state=int(np.random.default_rng().integers(2**31)))
        fitted = self.model(model.mu)  # which also checks the data and every parameter
        prepared = _as_prepared(fitted, *fitted._known_data(X, y))
        coarse = coarse_path(
            prepared,
            TrainingSettings(algorithm="gmlvq" if isinstance(model, GMLVQ) else "lvq1"),
            0,
            plane=class_plane(prepared),
            estimator=_for_codes(fitted, self._estimator),
            progress=portion(progress, 0, 0.2),
        )
        self._path = refined(coarse, portion(progress, 0.2, 0.95))
        self._replay = replay(self._path, fitted.mu_, portion(progress, 0.95, 1))
        frames = Frames.joined([self._path.frames, self._replay.last()])
        self.mu, places = np.unique(frames.mu, return_index=True)
        width = prepared.X.shape[1]
        self.eigenvalues = np.stack([padded(each, width) for each in frames.eigenvalues[places]])

    def model(self, mu: float | str) -> Estimator:
        """A new estimator, fitted at `mu`. At a value in `self.mu`, it is the one shown there."""
        return clone(self._estimator).set_params(mu=mu).fit(self._X, self._y)

    def to_html(self, file: str | os.PathLike[str]) -> None:
        """Write the slider as one file that works offline. It holds the samples."""
        try:
            Path(file).write_text(self._page, encoding="utf-8")
        except (OSError, TypeError, ValueError) as error:
            raise InputError(
                f"Cannot write {file!r:.200}: {error}. Give a path in a folder that exists."
            ) from error

    def _repr_html_(self) -> str:
        # The iframe keeps its styles and script apart from the notebook's.
        return (
            '<iframe title="The μ path" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 680px; border: 0" srcdoc="{html.escape(self._page)}">'
            "</iframe>"
        )

    def __repr__(self) -> str:
        kind = type(self._estimator).__name__
        return f"<{kind} at {len(self.mu)} values of μ, from 0 to {self.mu[-1]:g}>"

    @cached_property
    def _page(self) -> str:
        title = f"{type(self._estimator).__name__} against μ"
        return live_page(title, [playground_scene(self._path, self._replay)])


def mu_path(model: Estimator, X: ArrayLike, y: ArrayLike, *, progress: Progress = silent) -> MuPath:
    """Train copies of `model` from μ = 0 to a Euclidean Λ, at the automatic μ and at its own.

    There are about 50 steps, and fewer where those would take over about 20 s.

    Parameters
    ----------
    model : a `GMLVQ` or a `MatrixLVQ1`, fitted or not. It is left as it is. If its `random_state`
        is None, one seed is drawn for all the copies.
    X, y : (n, F) samples and (n,) their classes. All train, and nothing is rescaled.
    progress : called with the share of the work done.

    Returns
    -------
    An object with `mu` (T,), `eigenvalues` (T, M, F), `model(mu)` and `to_html(file)`.
    """
    if not isinstance(model, Estimator):
        raise InputError(
            f"model is a {type(model).__name__}. Give a GMLVQ or a MatrixLVQ1; from a Pipeline, "
            "give its last step, with the data as the earlier steps transform it."
        )
    check_progress(progress)
    return MuPath(model, X, y, progress)


def _as_prepared(fitted: Estimator, X: Floats, codes: Ints) -> Prepared:
    """All rows as training rows, unchanged."""
    names = getattr(fitted, "feature_names_in_", [f"x{j}" for j in range(X.shape[1])])
    data = Dataset(X, tuple(map(str, names)), name="X, y")
    prepared = prepare(data, PreparationSettings(scaling="none", gaps="keep", held_out=0.0), 0)
    return replace(prepared, target=Target("y", tuple(map(str, fitted.classes_)), codes))


def _for_codes(fitted: Estimator, estimator: Estimator) -> Estimator:
    """A copy whose parameters name the classes by their numbers, as a path does."""
    codes = {name: code for code, name in enumerate(fitted.classes_.tolist())}
    by_code = {
        parameter: {codes[name]: each for name, each in value.items() if name in codes}
        for parameter, value in estimator.get_params().items()
        if isinstance(value, Mapping)
    }
    return clone(estimator).set_params(**by_code)
