"""The trained models behind a setting of the playground.

The caches are shared by all visitors, and so hold generated clusters alone, never an upload.
"""

from functools import lru_cache
from typing import Any

from omegalens import synthetic
from omegalens.analysis.mu_path.path import MuPath, quick_path, replay
from omegalens.analysis.mu_path.plane import feature_plane
from omegalens.analysis.prepare.preparation import prepare
from omegalens.analysis.recipe import PreparationSettings, TrainingSettings
from omegalens.figures.scenes.mu import playground_scene
from omegalens.figures.scenes.scene import Scene, nearest_place
from ui.data.generators import CLUSTERS
from ui.playground.settings import Settings

_Frozen = tuple[tuple[str, Any], ...]


def cluster_settings(settings: Settings) -> Settings:
    return {name: settings[name] for name in CLUSTERS}


def training(settings: Settings) -> TrainingSettings:
    return TrainingSettings(
        algorithm="lvq1",
        local=settings["metric"] == "local",
        prototypes_per_class=settings["prototypes"],
        update=settings["update"],
        null_space=settings["null_space"],
    )


def path_for(settings: Settings) -> MuPath:
    return _path(_frozen(settings))


def mu_shown(settings: Settings) -> float:
    """The path's μ that is nearest to the one set."""
    grid = path_for(settings).frames.mu
    return float(grid[nearest_place(settings["mu"], grid)])


def scene_for(settings: Settings) -> Scene:
    return _scene(_frozen(settings), mu_shown(settings))


def _frozen(settings: Settings) -> _Frozen:
    return tuple(sorted((k, v) for k, v in settings.items() if k not in ("mu", "lesson")))


@lru_cache(maxsize=48)
def _path(frozen: _Frozen) -> MuPath:
    settings = dict(frozen)
    data, seed = synthetic.clusters(**cluster_settings(settings)), settings["seed"]
    prepared = prepare(data, PreparationSettings(scaling="none"), seed)
    return quick_path(
        prepared,
        training(settings),
        seed,
        plane=feature_plane(prepared),
        postprocessing=settings["afterwards"],
    )


@lru_cache(maxsize=96)
def _scene(frozen: _Frozen, mu: float) -> Scene:
    path = _path(frozen)
    return playground_scene(path, replay(path, mu))
