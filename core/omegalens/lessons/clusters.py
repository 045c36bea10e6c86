"""The trained models behind a setting of the playground.

The caches are shared by all visitors, and so hold generated clusters alone, never an upload.
"""

import json
import threading
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from omegalens import synthetic
from omegalens.analysis.mu_path.path import ModelPath, quick_path, replay
from omegalens.analysis.mu_path.plane import feature_plane
from omegalens.analysis.prepare.preparation import prepare
from omegalens.analysis.recipe import PreparationSettings, TrainingSettings
from omegalens.dataset import Dataset
from omegalens.figures.scenes import scene
from omegalens.figures.scenes.mu import playground_scene
from omegalens.figures.scenes.scene import INK, Scene, fixed, nearest_place
from omegalens.lessons import batch
from omegalens.lessons.table import SHAPE, Settings

_Frozen = tuple[tuple[str, Any], ...]

_CACHED_SCENES = 400  # a few for each visitor in a large class. Fewer paths are kept
_REPLAY_BYTES = 750_000  # of one scene in a file


def cluster_settings(settings: Settings) -> Settings:
    return {name: settings[name] for name in SHAPE}


def training(settings: Settings) -> TrainingSettings:
    return TrainingSettings(
        algorithm="lvq1",
        mu=0.0,
        local=settings["metric"] == "local",
        prototypes_per_class=settings["prototypes"],
        update=settings["update"],
        null_space=settings["null_space"],
    )


def path_for(settings: Settings) -> ModelPath:
    return _path(_frozen(settings))


def mu_shown(settings: Settings) -> float:
    """The path's μ that is nearest to the one set."""
    grid = np.array(_base_scene(_frozen(settings))["slider"]["values"])
    return float(grid[nearest_place(settings["mu"], grid)])


def cluster_scene(settings: Settings, *, replayed: bool) -> Scene:
    """With the training at the chosen μ, if that is to be `replayed`."""
    if replayed:
        return _replayed(_frozen(settings), mu_shown(settings))
    base = _base_scene(_frozen(settings))
    place = base["slider"]["values"].index(mu_shown(settings))
    return base | {"slider": base["slider"] | {"index": place}}


def whole_scene(settings: Settings) -> Scene:
    """With the training at every μ, or at as many as a small file can hold."""
    base, path = _base_scene(_frozen(settings)), path_for(settings)
    mu, grid = mu_shown(settings), path.frames.mu
    current = replay(path, mu)
    each = len(json.dumps(playground_scene(path, current))) - len(json.dumps(base))
    count = int(np.clip(_REPLAY_BYTES // max(each, 1), 1, len(grid)))
    others = grid[np.linspace(0, len(grid) - 1, count).round().astype(int)]
    return playground_scene(path, current, [replay(path, m) for m in others if m != mu])


def with_candidates(shown: Scene, settings: Settings) -> Scene:
    """With two arrows in the plane: from class to class, and across the clusters."""
    path = path_for(settings)
    points = path.plane.coordinates(path.prepared.X_train)
    codes = path.target.codes[path.prepared.train]
    means = np.array([points[codes == code].mean(axis=0) for code in (0, 1)])
    between = means[1] - means[0]
    least = np.linalg.eigh(np.cov((points - means[codes]).T)).eigenvectors[:, 0]
    across = least * np.copysign(0.7 * np.linalg.norm(between), least[1])
    first, second = (
        fixed(means.mean(axis=0) + np.outer([-0.85, 0.85], way)) for way in (between, across)
    )
    plane, *rest = shown["panels"]
    arrows = [scene.arrow(first, INK, "a", dashed=True), scene.arrow(second, INK, "b")]
    keys = [
        scene.key("a: class to class", INK, "dots"),
        scene.key("b: least variance", INK, "dash"),
    ]
    plane = plane | {"marks": plane["marks"] + arrows, "legend": plane["legend"] + keys}
    return shown | {"panels": [plane, *rest]}


def _frozen(settings: Settings) -> _Frozen:
    return tuple(
        sorted((k, v) for k, v in settings.items() if k not in ("mu", "lesson", "position"))
    )


@lru_cache(maxsize=_CACHED_SCENES)
def _lock(frozen: _Frozen) -> threading.Lock:
    """So that a path is trained once, however many visitors ask for it at the same moment."""
    return threading.Lock()


def _base_scene(frozen: _Frozen) -> Scene:
    with _lock(frozen):
        return _without_replay(frozen)


@lru_cache(maxsize=_CACHED_SCENES)
def _without_replay(frozen: _Frozen) -> Scene:
    path = _path(frozen)
    return playground_scene(path, path.frames.last())


@lru_cache(maxsize=48)
def _path(frozen: _Frozen) -> ModelPath:
    settings = dict(frozen)
    shape, seed = cluster_settings(settings), settings["seed"]
    swapped = None
    if shape["batch_shift"]:
        swapped = _data(shape | {"batch_agreement": 1 - shape["batch_agreement"], "seed": seed + 1})
    # Generated samples are independent, and a search for replicates takes longer than training.
    preparation = PreparationSettings(scaling="none", find_replicates=False)
    prepared = prepare(_data(shape), preparation, seed, swapped)
    train = partial(
        quick_path, settings=training(settings), seed=seed, postprocessing=settings["afterwards"]
    )
    if shape["batch_shift"] and settings["batch"] == "removed":
        return batch.adjusted_path(train, prepared, feature_plane(prepared))
    return train(prepared, plane=feature_plane(prepared))


def _data(shape: Settings) -> Dataset:
    data = synthetic.clusters(**shape)
    # Numbers in place of the generator's letters, because C is the name of a matrix here.
    letters, codes = np.unique(np.asarray(data.y), return_inverse=True)
    return replace(data, y=np.array([f"class {k + 1}" for k in range(len(letters))])[codes])


@lru_cache(maxsize=64)
def _replayed(frozen: _Frozen, mu: float) -> Scene:
    path = _path(frozen)
    return playground_scene(path, replay(path, mu))
