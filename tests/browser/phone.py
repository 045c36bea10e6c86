"""A phone of 390 × 844, less the browser's own bars."""

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
SIDEWAYS = {"width": 844, "height": 340}


def box(app, selector):
    return app.page.locator(selector).evaluate("node => node.getBoundingClientRect().toJSON()")


def assert_fits_a_phone(app):
    """The slider and the first two pictures are in view, without scrolling."""
    slider, first, second = (
        box(app, name) for name in (".slider", *(f".panels > :nth-child({k})" for k in (1, 2)))
    )
    assert 0 < slider["top"] < first["top"] < second["top"]
    assert second["bottom"] <= PHONE["viewport"]["height"], app.page.url
    assert second["right"] <= PHONE["viewport"]["width"]


def assert_fits_sideways(app):
    """The slider and the first picture are in view, side by side."""
    slider, first = box(app, ".slider"), box(app, ".panels > :first-child")
    assert max(slider["bottom"], first["bottom"]) <= SIDEWAYS["height"], app.page.url
    assert slider["right"] <= first["left"] < first["right"] - 250
