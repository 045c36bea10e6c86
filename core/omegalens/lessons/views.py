"""What the playground shows for its settings, on screen or in a file."""

from omegalens.figures.scenes import scene
from omegalens.figures.scenes.offline import live_page
from omegalens.figures.scenes.scene import Scene
from omegalens.lessons.batch import with_batches
from omegalens.lessons.clusters import cluster_scene, path_for, whole_scene, with_candidates
from omegalens.lessons.spectra import spectra_scene
from omegalens.lessons.table import INTRODUCTION, LESSONS, ON_SPECTRA, Settings


def scene_for(settings: Settings, *, replayed: bool = False) -> Scene:
    """With the training at the chosen μ, if that is to be `replayed`."""
    if (key := settings["lesson"]) in ON_SPECTRA:
        shown = spectra_scene(key, settings["seed"])
        place = min(settings["position"], len(shown["slider"]["values"]) - 1)
        return _with_lesson_text(shown | {"slider": shown["slider"] | {"index": place}}, settings)
    return _with_lesson_text(
        cluster_scene(settings, replayed=replayed or _opens_before_training(settings)), settings
    )


def offline_scenes(settings: Settings) -> tuple[list[Scene], int]:
    """A scene with its replays for each option of the lesson's switch, and which is chosen."""
    if settings["lesson"] in ON_SPECTRA:
        return [scene_for(settings)], 0
    variants, chosen = [settings], _chosen(settings)
    if chosen is not None and (switch := LESSONS[settings["lesson"]].switch):
        variants = [settings | {switch.setting: value} for value in switch.labels]
    scenes = [_with_lesson_text(whole_scene(each), each) for each in variants]
    if chosen is None:
        scenes[0]["lead"] |= {"switch": None}
        scenes[0]["lead"]["prompt"] = scenes[0]["lead"]["prompt"].removesuffix(
            " Then try a lesson."
        )
    return scenes, chosen or 0


def page_for(settings: Settings) -> str:
    lesson = LESSONS.get(settings["lesson"])
    return live_page(lesson.title if lesson else "Playground", *offline_scenes(settings))


def _opens_before_training(settings: Settings) -> bool:
    lesson = LESSONS.get(settings["lesson"])
    return bool(lesson and lesson.guess and settings["mu"] == 0)


def _chosen(settings: Settings) -> int | None:
    """The option of the lesson's switch that is set, if there is one."""
    lesson = LESSONS.get(settings["lesson"])
    if (
        not lesson
        or not lesson.switch
        or settings[lesson.switch.setting] not in lesson.switch.labels
    ):
        return None
    return list(lesson.switch.labels).index(settings[lesson.switch.setting])


def _with_lesson_text(shown: Scene, settings: Settings) -> Scene:
    shown = shown | {"data": None}  # generated data needs no privacy notice
    if settings["batch_shift"] and settings["lesson"] not in ON_SPECTRA:
        shown = with_batches(shown, path_for(settings), removed=settings["batch"] == "removed")
    if (lesson := LESSONS.get(settings["lesson"])) is None:
        return shown | {"lead": scene.lead(INTRODUCTION)}
    switch = None
    if lesson.switch:
        labels = list(lesson.switch.labels.values())
        switch = scene.switch(" or ".join(labels), labels, _chosen(settings))
    if lesson.guess:
        shown = with_candidates(shown, settings) | {"rewound": f"seed {settings['seed']}"}
    return shown | {"lead": scene.lead(lesson.question, lesson.answer, switch)}
