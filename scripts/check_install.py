"""Install omegalens outside the checkout, and use its commands and every page there.

Run from the repository's root with `python -m scripts.check_install`; `--help` lists the options.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.visitors import PATIENCE_SECONDS, visit
from tests.browser.server import ROOT, free_port, wait_until_healthy

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
ENVIRONMENT["OPENBLAS_NUM_THREADS"] = "1"  # the commands and the dashboard run side by side


def run(*command: object, cwd: Path) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def install(folder: Path, source: str) -> Path:
    """Make a new environment, and return the folder of its programs."""
    venv.create(folder / "env", symlinks=True)
    python = folder / "env" / "bin" / "python"
    reuse = source == "quick"
    target: object = f"git+{ROOT.as_uri()}"
    if source != "git":
        # Asked for neither, `build` makes the sdist and then the wheel from it.
        isolation = ["--no-isolation"] if reuse else []
        run(sys.executable, "-m", "build", *isolation, "--outdir", "dist", ROOT, cwd=folder)
        (target,) = folder.glob("dist/*.whl")
    pip = [sys.executable, "-m", "pip", "--python", python, "install"]
    run(*pip, *(["--no-deps"] if reuse else []), target, cwd=folder)
    if reuse:
        (site,) = folder.glob("env/lib/*/site-packages")
        (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return python.parent


def check_commands(programs: Path, folder: Path) -> None:
    locate = "import omegalens; print(*omegalens.__path__)"
    package = Path(run(programs / "python", "-c", locate, cwd=folder))
    assert package.is_relative_to(folder), f"omegalens was imported from {package}"
    assert (package / "py.typed").is_file()
    for file in ROOT.glob("core/omegalens/examples/data/*"):
        assert (package / "examples" / "data" / file.name).is_file(), f"{file} was not installed"
    # As the Dockerfile does.
    variables = f"PYTHONPATH={package / '_app'}", f"XDG_CACHE_HOME={folder / 'cache'}"
    run("env", *variables, programs / "python", "-m", "ui.playground.opening", cwd=folder)
    assert (folder / "cache" / "omegalens" / "opening.json").is_file()

    rows = [f"{k % 7 + 5 * (k % 2)},{k % 5 / 2},{k % 3 / 4},{'xy'[k % 2]}" for k in range(40)]
    (folder / "table.csv").write_text("\n".join(["a,b,c,kind", *rows]))
    for arguments in (
        "inspect table.csv",
        "train table.csv --target kind --out saved.omegalens",
        "predict saved.omegalens table.csv",
        "rank table.csv --target kind",
        "run saved.omegalens --report report.html",
    ):
        assert json.loads(run(programs / "omegalens", *arguments.split(), "--json", cwd=folder))
        print(f"omegalens {arguments}: fine")
    assert "<html" in (folder / "report.html").read_text(encoding="utf-8")


async def check_pages(port: int) -> None:
    async with visit(port) as visitor, asyncio.timeout(PATIENCE_SECONDS):
        await visitor.socket.send(BackMsg(rerun_script={}).SerializeToString())
        message = ForwardMsg()
        while not message.HasField("new_session"):
            message = ForwardMsg.FromString(await visitor.socket.recv(decode=False))
    theme = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())["theme"]
    assert message.new_session.custom_theme.light.primary_color == theme["light"]["primaryColor"]

    for page in sorted(path.stem for path in ROOT.glob("pages/*.py")):
        async with visit(port, page) as visitor:
            rerun = await visitor.open()
        faults = [error for error in rerun.errors if "fault in" in error or "no page" in error]
        assert not faults, f"{page}: {faults}"
        assert rerun.size > 2000, f"{page} is empty"
        print(f"/{page}: fine")


def check_dashboard(programs: Path, folder: Path) -> None:
    port = free_port()
    command = [programs / "omegalens", "--port", str(port)]
    with subprocess.Popen(
        command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL
    ) as server:
        try:
            wait_until_healthy(f"http://127.0.0.1:{port}", server)
            asyncio.run(asyncio.wait_for(check_pages(port), 5 * PATIENCE_SECONDS))
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description="Check an installation outside the checkout.")
    parser.add_argument(
        "source",
        nargs="?",
        choices=("quick", "wheel", "git"),
        default="quick",
        help="quick: the wheel, on this environment's dependencies; "
        "wheel: with newly installed ones; git: the last commit, likewise",
    )
    source = parser.parse_args().source
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        programs = install(folder, source)
        with ThreadPoolExecutor() as pool:
            commands = pool.submit(check_commands, programs, folder)
            check_dashboard(programs, folder)
            commands.result()


if __name__ == "__main__":
    main()
