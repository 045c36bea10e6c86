"""All lessons as a static site."""

from pathlib import Path

from omegalens.errors import InputError
from omegalens.figures.scenes.offline import templates
from omegalens.lessons.table import LESSONS, ON_CLUSTERS, ON_SPECTRA, for_lesson
from omegalens.lessons.views import offline_scenes

_TEMPLATES = templates("omegalens.lessons")
_PARTS = {
    "How a learned distance collapses": ON_CLUSTERS,
    "What the coefficients of a linear model mean": ON_SPECTRA,
}


def write_site(folder: Path) -> None:
    """Write index.html and a page for each lesson, in place of any files of those names."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        index = _TEMPLATES.get_template("index.html").render(title="Lessons", parts=_PARTS)
        (folder / "index.html").write_text(index, encoding="utf-8")
        for key, lesson in LESSONS.items():
            scenes, chosen = offline_scenes(for_lesson(key))
            page = _TEMPLATES.get_template("lesson.html").render(
                title=lesson.title, scenes=scenes, chosen=chosen, lessons=LESSONS, current=key
            )
            (folder / f"{key}.html").write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"Cannot write the lessons to {folder!s:.200}: {error.strerror}. Choose another folder."
        ) from error
