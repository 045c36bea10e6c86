from omegalens.figures.theme import axis, figure, text


def drawn(names):
    return figure("", [{"name": text(name)} for name in names], axis(""), axis(""))


def test_long_names_keep_their_ends_in_a_legend_that_grows_to_hold_them():
    few, many = drawn(["a", "b"]), drawn([f"<b>{'carcinoma ' * 20}grade {k}" for k in range(4)])
    assert [trace["name"] for trace in few["data"]] == ["a", "b"]
    assert many["data"][3]["name"] == "&lt;b&gt;carcinoma carci…a grade 3"
    assert (few["layout"]["legend"]["maxheight"], many["layout"]["legend"]["maxheight"]) == (30, 87)
