import pandas as pd


def test_bands_shade_in_and_out_under_the_hand_and_rank_takes_them(app):
    app.open("regularize").click("A few bands").shows("predicted “fat” on training rows left out")
    box, mouse = app.page.get_by_role("slider", name="Keep").bounding_box(), app.page.mouse
    mouse.move(box["x"] + 0.9 * box["width"], box["y"] + 15)
    mouse.down()
    seen = []
    for share in (0.9, 0.5, 0.2):
        mouse.move(box["x"] + share * box["width"], box["y"] + 15)
        app.page.evaluate("() => new Promise(done => requestAnimationFrame(done))")
        seen.append((int(app.readout("Channels").split()[0]), app.picture()))
    error = app.readout("Held-out RMSE")
    mouse.up()
    counts, pictures = zip(*seen, strict=True)
    assert counts[0] > counts[1] > counts[2]
    assert len(set(pictures)) == 3
    assert app.settle().readout("Held-out RMSE") == error
    app.go("Rank").shows(f"{counts[2]}% of the channels")
    app.shows(f"held-out RMSE {error.split()[-1]} against")


def test_a_dragged_range_is_held_out_until_it_is_put_back(app):
    app.open("rank").shows("as well as the whole spectrum")
    bands = pd.read_csv(app.download("Download bands"))
    fat = bands[(bands["from (nm)"] < 930) & (bands["to (nm)"] > 930)]
    assert fat.index[0] < 3
    assert fat["frequency"].item() > 0.5
    app.shows("Sensitivity at p = 0.5")
    sensitivity = app.page.locator(".st-key-sensitivity").bounding_box()
    assert sensitivity["y"] + sensitivity["height"] < 768
    app.click("Hold out")

    def drag(start, end):
        plot, mouse = app.page.locator(".st-key-bands .nsewdrag").first, app.page.mouse
        plot.scroll_into_view_if_needed()
        box = plot.bounding_box()
        mouse.move(box["x"] + start * box["width"], box["y"] + 100)
        mouse.down()
        mouse.move(box["x"] + end * box["width"], box["y"] + 110, steps=5)
        mouse.up()
        return app.settle().metric("RMSE")

    whole = app.metric("RMSE")
    first, second = drag(0.3, 0.45), drag(0.6, 0.8)
    assert len({whole, first, second}) == 3
    app.click("Refit").shows("Refitted on bands chosen inside each fold")
    assert app.click("Hold out").metric("RMSE") == second
    app.page.get_by_role("button", name="columns back").click()
    assert app.settle().metric("RMSE") == whole


def test_a_band_that_is_held_out_never_turns_into_another(app):
    def hold_out_the_best():
        menu = app.page.get_by_role("combobox", name="Hold out")
        menu.scroll_into_view_if_needed()  # scrolling closes an open menu
        app.settle()
        menu.click()
        app.page.get_by_role("option").first.click()
        return app.settle().metric("RMSE")

    whole = app.open("rank").select("Mapping", "PLS").click("Hold out").metric("RMSE")
    app.click("More about ranking").click("Take the peaks of a score")
    app.select("Form bands from", "|Coefficient| × spread")
    without = hold_out_the_best()
    assert app.select("Form bands from", "VIP").metric("RMSE") == whole
    assert hold_out_the_best() not in (whole, without)


def test_a_strength_set_by_hand_is_shown_and_ends_with_its_preprocessing(app):
    app.open("regularize").click("All channels, as in the paper").press("γ", "ArrowRight")
    app.go("Rank").shows(" by hand")
    app.go("Prepare").click("MSC").go("Rank").shows("γ is automatic again")
    assert " by hand" not in app.main.inner_text()
