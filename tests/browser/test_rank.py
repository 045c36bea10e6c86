import pandas as pd


def test_a_dragged_range_is_held_out_until_it_is_put_back(app):
    app.open("rank").shows("The sensitivity is saturated")
    bands = pd.read_csv(app.download("Download bands"))
    assert bands["from (nm)"][0] < 930 < bands["to (nm)"][0]
    assert bands["stability"][0] > 0.8

    def drag(start, end):
        box, mouse = (
            app.page.locator(".st-key-bands .nsewdrag").first.bounding_box(),
            app.page.mouse,
        )
        mouse.move(box["x"] + start * box["width"], box["y"] + 100)
        mouse.down()
        mouse.move(box["x"] + end * box["width"], box["y"] + 110, steps=5)
        mouse.up()
        return app.settle().metric("RMSE")

    whole = app.metric("RMSE")
    first, second = drag(0.3, 0.45), drag(0.6, 0.8)
    assert len({whole, first, second}) == 3
    app.click("Refit").shows("Refitted on bands chosen inside each fold")
    assert app.metric("RMSE") == second
    app.page.get_by_role("button", name="columns back").click()
    assert app.settle().metric("RMSE") == whole


def test_a_band_that_is_held_out_never_turns_into_another(app):
    def hold_out_the_best():
        app.page.get_by_role("combobox", name="Hold out").click()
        app.page.get_by_role("option").first.click()
        return app.settle().metric("RMSE")

    whole = app.open("rank").select("Mapping", "PLS").metric("RMSE")
    without = hold_out_the_best()
    assert app.select("Form bands from", "VIP").metric("RMSE") == whole
    assert hold_out_the_best() not in (whole, without)


def test_a_strength_set_by_hand_is_shown_and_ends_with_its_preprocessing(app):
    app.open("regularize").press("γ", "ArrowRight")
    app.go("Rank").shows("set by hand")
    app.go("Prepare").click("SNV").go("Rank").shows("γ is automatic again")
    assert "set by hand" not in app.main.inner_text()
