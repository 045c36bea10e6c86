from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.browser.proxy import proxy
from tests.browser.server import serve

PREFIX = "/tools/lens"
TABLE = "a,b,c,class\n" + "".join(
    f"{k % 7}.5,{k % 5}.5,{k % 3}.5,{'xy'[k % 2]}\n" for k in range(30)
)


def test_behind_a_proxy_the_slider_is_live_and_a_reload_keeps_the_upload(visitor):
    with (
        serve(OMEGALENS_BASE_PATH=PREFIX, OMEGALENS_FILE_MB="7") as server,
        proxy(PREFIX, urlsplit(server.address).port) as (address, refused),
    ):
        app = visitor(address).open("?mu=0")
        collapsed = app.picture()
        box = app.page.get_by_role("slider", name="μ", exact=True).bounding_box()
        mouse, middle = app.page.mouse, box["y"] + box["height"] / 2
        mouse.move(box["x"] + 3, middle)
        mouse.down()
        mouse.move(box["x"] + 0.7 * box["width"], middle, steps=4)
        expect(app.page.locator(".readouts")).not_to_contain_text("Effective rank 1.00")
        assert app.picture() != collapsed
        mouse.up()
        app.page.wait_for_url(lambda url: url.startswith(address) and "mu=0&" not in url)

        app.settle().go("Data").shows("up to 7 MB a file")
        assert "1GB" not in app.main.inner_text()
        app.upload("mine.csv", TABLE).shows("mine.csv · 3 features")
        app.page.reload()
        app.shows("mine.csv · 3 features")
        assert app.page.url.startswith(f"{address}/data")
        paths = {cookie["name"]: cookie["path"] for cookie in app.page.context.cookies()}
        assert paths["omegalens_browser"] == PREFIX
        assert refused == []
