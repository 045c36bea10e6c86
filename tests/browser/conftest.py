import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.dashboard import Dashboard
from tests.browser.server import chromium, serve

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    if (path := chromium()) is None:
        required = os.environ.get("REQUIRE_BROWSER")
        (pytest.fail if required else pytest.skip)("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def address(browser):
    # The jobs that one test leaves behind must not slow the next ones.
    with serve(OMEGALENS_ABANDONED_SECONDS="10") as server:
        yield server.address


@pytest.fixture
def visitor(browser, address):
    """Makes visitors, each in a browser of their own. None may fetch from outside."""
    contexts, outside, errors = [], [], []

    def watch(request):
        url = urlsplit(request.url)
        if url.scheme in ("http", "https") and url.hostname != "127.0.0.1":
            outside.append(request.url)

    def new(at=address, **options):
        options = {"viewport": {"width": 1366, "height": 768}} | options
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("request", watch)
        page.on("pageerror", lambda error: errors.append(str(error)))
        return Dashboard(page, at)

    yield new
    for context in contexts:
        context.close()
    assert outside == []
    assert errors == []


@pytest.fixture
def app(visitor):
    return visitor()
