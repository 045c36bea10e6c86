import re
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]


def test_each_environment_variable_is_in_one_table():
    files = [*CHECKOUT.glob("core/**/*.py"), *CHECKOUT.glob("ui/**/*.py")]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    used = set(re.findall(r'(?:"OMEGALENS_|= _setting\("|\(_setting\(")([A-Z_]+)"', source))
    pages = [CHECKOUT / "docs" / name for name in ("deployment.md", "formats.md")]
    guide = "".join(page.read_text(encoding="utf-8") for page in pages)
    assert sorted(re.findall(r"\| `OMEGALENS_([A-Z_]+)` \|", guide)) == sorted(used)
