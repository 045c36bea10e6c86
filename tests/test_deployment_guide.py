import re
from pathlib import Path

import yaml

CHECKOUT = Path(__file__).resolve().parents[1]


def text(name):
    return (CHECKOUT / name).read_text(encoding="utf-8")


def test_each_environment_variable_is_in_one_table():
    files = [*CHECKOUT.glob("core/**/*.py"), *CHECKOUT.glob("ui/**/*.py")]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    used = set(re.findall(r'(?:"OMEGALENS_|= _setting\("|\(_setting\(")([A-Z_]+)"', source))
    pages = [CHECKOUT / "docs" / name for name in ("deployment.md", "formats.md")]
    guide = "".join(page.read_text(encoding="utf-8") for page in pages)
    assert sorted(re.findall(r"\| `OMEGALENS_([A-Z_]+)` \|", guide)) == sorted(used)


def test_compose_agrees_with_the_image_and_the_guide():
    service = (compose := yaml.safe_load(text("compose.yaml")))["services"]["omegalens"]
    image, guide = text("Dockerfile"), text("docs/deployment.md")

    [(host, outer, inner)] = (port.split(":") for port in service["ports"])
    assert host == "127.0.0.1"
    assert f"EXPOSE {inner}\n" in image
    assert f'"--port", "{inner}"' in image
    assert f"http://{host}:{outer}" in guide

    [(volume, folder)] = (mount.split(":") for mount in service["volumes"])
    assert volume in compose["volumes"]
    assert service["environment"]["OMEGALENS_WORK_FOLDER"] == folder
    # A new volume takes its owner from the image's folder. Without one, it would be root's.
    [user] = re.findall(r"^USER (\d+)", image, re.M)
    assert f"install -d -o {user} -m 700 {folder}\n" in image

    assert all(f"| `{name}` |" in guide for name in service["environment"])
    assert all(f"`{key}: {service[key]}`" in guide for key in ("mem_limit", "restart"))
