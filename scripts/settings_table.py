"""Write the manual's table of settings: `python -m scripts.settings_table`."""

import json
import re
from pathlib import Path

from omegalens.analysis.recipe import Recipe

PAGE = Path(__file__).resolve().parents[1] / "docs" / "settings.md"


def table() -> str:
    lines = ["| Setting | Values, the default first | Meaning |", "|---|---|---|"]
    for path, declared, default in Recipe().declared():
        values = f"`{json.dumps(default)}`"
        if default is None:
            values += f" ({declared.empty})"
        if declared.bounds:
            low, high = declared.bounds
            values += f"; from {low:g}" + (f" to {high:,.10g}" if high < 1e7 else "")
        elif declared.options and isinstance(default, str):
            values = ", ".join(f"`{key}`" for key in dict.fromkeys([default, *declared.options]))
        flag = f", `{declared.flag}`" if declared.flag else ""
        label = declared.label.replace("|", "\\|")
        lines.append(f"| `{path}`{flag} | {values} | **{label}.** {declared.help} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(
        re.sub(r"(?s)\| Setting .*", lambda _: table(), PAGE.read_text("utf-8")), "utf-8"
    )
