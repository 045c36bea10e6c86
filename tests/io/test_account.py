import pytest

import omegalens as ol
from omegalens.io.account import account_of


@pytest.mark.parametrize(
    ("column", "ids", "group", "warns"),
    [
        ("sample_id", "1 1 2 2 3 3", None, True),
        ("Patient", "ab ab cd cd ef gh", None, True),
        ("sample_id", "1 1 2 2 3 3", "sample_id", False),
        ("sample_id", "1 2 3 4 5 6", None, False),
        ("site", "ab ab cd cd ef ef", None, False),
    ],
)
def test_an_id_that_repeats_is_offered_as_the_group(tmp_path, column, ids, group, warns):
    rows = [f"{name},{k / 7},{k * k / 3},{'xy'[k // 3]}" for k, name in enumerate(ids.split())]
    (file := tmp_path / "table.csv").write_text("\n".join([f"{column},a,b,class", *rows]))
    warnings = account_of(ol.read(file, "class", group=group)).warnings
    count = f'"{column}" has {len(set(ids.split()))} values in 6 rows'
    assert [warning.startswith(count) for warning in warnings] == [True] * warns
