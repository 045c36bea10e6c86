import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omegalens.lessons.table import DEFAULTS, LESSONS, SHAPE, for_lesson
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
