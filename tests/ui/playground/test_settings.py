import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omegalens.lessons.table import DEFAULTS, LESSONS, ON_SPECTRA, SHAPE, for_lesson
from omegalens.lessons.views import scene_for
from ui.data.generators import CLUSTERS
from ui.playground.settings import CONTROLS, checked, control_of, from_address, to_address


def test_an_address_gives_its_settings_back():
    settings = DEFAULTS | {"mu": 0.00123, "metric": "local", "classes": 3, "overlap": 0.35}
    assert from_address(to_address(settings)) == (settings, [])


def test_every_default_has_a_control():
    assert (set(DEFAULTS), set(SHAPE)) == (set(CONTROLS), set(CLUSTERS))


@pytest.mark.parametrize("key", LESSONS)
def test_a_lesson_fits_the_page_its_controls_and_the_address(key):
    lesson, settings = LESSONS[key], for_lesson(key)
    assert len(lesson.title) <= 18
    assert len(lesson.question) <= 120
    assert len(lesson.answer) <= 300
    assert from_address(to_address(settings)) == (settings, [])
    for name, value in lesson.settings.items():
        allowed = checked(control_of(name), value)
        assert (allowed, type(allowed)) == (value, type(value))
    if switch := lesson.switch:
        (first, _), (second, label) = switch.labels.items()
        assert settings[switch.setting] == first
        assert checked(CONTROLS[switch.setting], second) == second
        assert f"switch to {label}" in lesson.question


def test_a_lesson_on_spectra_keeps_its_place_in_the_address():
    for place, shown in (("5", 5), ("99", 11)):
        settings, _ = from_address({"lesson": "importance", "position": place, "seed": "2"})
        assert scene_for(settings)["slider"]["index"] == shown
        assert set(to_address(settings)) == {"lesson", "position", "seed"}


@given(st.dictionaries(st.sampled_from(list(CONTROLS)), st.text() | st.floats().map(str)))
def test_any_address_gives_settings_within_bounds(query):
    settings, _ = from_address(query)
    assert all(checked(control_of(name), value) == value for name, value in settings.items())


@pytest.mark.parametrize("given", ["1e9", "-1", "2.5", "inf", "nan", "", "three"])
def test_a_bad_value_falls_back_with_a_notice(given):
    settings, [notice] = from_address({"classes": given, "seed": "4"})
    assert (settings["classes"], settings["seed"]) == (DEFAULTS["classes"], 4)
    assert notice.startswith("classes must be a whole number from 2 to 6")


@pytest.mark.parametrize("name", [name for name in CONTROLS if name != "lesson"])
def test_every_setting_changes_the_scene(name):
    control, base = CONTROLS[name], DEFAULTS | {"samples_per_class": 8}
    if name == "null_space":
        base |= {"noise_features": 20}
    if name in ("batch", "batch_agreement"):
        base |= {"batch_shift": 5.0}
    other = list(control.options)[1] if control.options else control.slider[1]
    other = 3 if name == "noise_features" else other
    first, second = (
        json.dumps(scene_for(s), allow_nan=False) for s in (base, base | {name: other})
    )
    assert first != second


def random_value(control, rng):
    if control.options:
        return rng.choice(list(control.options))
    low, high, step = control.slider
    return low + step * rng.randint(0, int((high - low) / step)) if step else rng.uniform(0, 9)


@pytest.mark.parametrize("key", LESSONS)
def test_a_random_link_shows_an_answer_only_for_the_lesson_s_own_settings(key):
    rng, lesson, written = random.Random(key), LESSONS[key], for_lesson(key)
    options = [{lesson.switch.setting: v} for v in lesson.switch.labels] if lesson.switch else [{}]
    names, drawn = [name for name in CONTROLS if name != "lesson"], set()
    for _ in range(200):
        link = {
            n: str(random_value(CONTROLS[n], rng)) for n in rng.sample(names, rng.randint(1, 2))
        }
        settings, notices = from_address({"lesson": key} | link)
        if key in ON_SPECTRA:
            holds = True
            assert bool(notices) == (set(link) != {"seed"})
        else:
            free = {"lesson": key, "mu": written["mu"], "seed": written["seed"]}
            holds = any(settings | free == written | option for option in options)
            assert ["lesson is closed" in notice for notice in notices] == [True] * (not holds)
        assert settings["lesson"] == (key if holds else "none")
        assert from_address(to_address(settings)) == (settings, [])
        if holds not in drawn:  # one of each kind, since training takes time
            drawn.add(holds)
            assert scene_for(settings)["lead"]["answer"] == (lesson.answer if holds else "")


def test_a_link_that_leaves_its_lesson_keeps_its_clusters_and_says_what_it_ignores():
    settings, notices = from_address({"lesson": "collapse", "classes": "3", "clases": "4"})
    assert settings == for_lesson("collapse") | {"lesson": "none", "classes": 3}
    assert notices == [
        "The lesson is closed, since it was not written for classes = 3.",
        "Ignored, since this view has no such setting: clases.",
    ]
    assert not scene_for(settings)["lead"]["answer"]
