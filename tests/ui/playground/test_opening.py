import subprocess
import sys

from omegalens.lessons.table import DEFAULTS
from omegalens.lessons.views import scene_for
from ui.playground import opening


def test_the_opening_scene_is_kept_only_for_the_sources_that_made_it(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert opening.stored() is None
    scene = scene_for(DEFAULTS)
    opening.store()
    assert opening.stored()["slider"] == scene["slider"]
    with monkeypatch.context() as patch:
        patch.setattr(opening, "_sources", lambda: "another release")
        assert opening.stored() is None
    (tmp_path / "omegalens" / "opening.json").write_text('{"sources": ')
    assert opening.stored() is None

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "omegalens" / "opening.json"))
    opening.store()
    assert opening.stored() is None


def test_a_cold_server_draws_it_before_the_slow_libraries_load():
    script = "import sys, ui.navigation, ui.server, ui.playground.opening; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "ui.live" in run.stdout.split(), run.stderr
    assert {"numba", "pandas", "scipy", "sklearn"}.isdisjoint(run.stdout.split())
