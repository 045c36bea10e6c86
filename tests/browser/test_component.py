"""The live view as a component, driven without a server so that the order of events is fixed."""

from omegalens.figures.scenes import renderer
from omegalens.lessons.table import for_lesson
from omegalens.lessons.views import scene_for

SHOW_IN_TURN = """async ([script, html, scenes]) => {
    const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    const { default: show } = await import(url);
    const parentElement = document.querySelector("div").attachShadow({ mode: "open" });
    parentElement.innerHTML = html;
    for (const scene of scenes) {
        const data = new TextEncoder().encode(JSON.stringify({ scene, height: "400px" }));
        const cleanUp = show({ data, parentElement, setStateValue() {} });
        if (scene !== scenes.at(-1)) cleanUp();
    }
}"""


def test_buttons_belong_to_the_latest_scene_after_one_was_overtaken(app):
    scenes = [scene_for(for_lesson(key)) for key in ("collapse", "spreading")]
    html = f"<style>{renderer.source('view.css')}</style>{renderer.source('view.html')}"
    app.page.set_content("<div></div>")
    app.page.evaluate(SHOW_IN_TURN, [renderer.script("dashboard.js"), html, scenes])
    before, log = app.picture(1), app.page.get_by_role("button", name="Log").first
    log.click()
    assert app.picture(1) != before
    log.click()
    assert app.picture(1) == before
