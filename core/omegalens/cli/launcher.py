"""Starting the dashboard."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

import omegalens
from omegalens import memory
from omegalens.errors import InputError
from omegalens.io.limits import FILE_MB, UNPACKED_MB

_PACKAGE = Path(__file__).resolve().parents[1]
_BASE_PATH = re.compile(r"/?([\w~-][\w.~-]*(/[\w~-][\w.~-]*)*/?)?", re.ASCII)


def dashboard(
    context: typer.Context,
    port: Annotated[
        int | None,
        typer.Option(
            min=1, max=65535, help="Port to serve on.", show_default="first free from 8501"
        ),
    ] = None,
    host: Annotated[
        str, typer.Option(help="Address to serve on. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    base_path: Annotated[
        str,
        typer.Option(
            envvar="OMEGALENS_BASE_PATH", help="Serve under this path, as behind a proxy: /lens."
        ),
    ] = "",
    work_folder: Annotated[
        Path | None,
        typer.Option(
            envvar="OMEGALENS_WORK_FOLDER",
            help="Save visitors' work and data here as it goes, and find it after a restart.",
        ),
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Start the dashboard, which shows what a learned metric really uses."""
    if version:
        typer.echo(f"omegalens {omegalens.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is not None:
        return
    if not host.strip():
        # Streamlit would take an empty address for every interface.
        raise typer.BadParameter("it is empty. Give one such as 127.0.0.1.", param_hint="--host")
    if not _BASE_PATH.fullmatch(base_path):
        cure = f"{base_path!r} is not a plain path. Give one such as /tools/omegalens."
        raise typer.BadParameter(cure, param_hint="--base-path")
    try:
        upload_megabytes = max(FILE_MB.value, UNPACKED_MB.value)  # the latter for saved analyses
        memory.budget()
    except InputError as error:
        raise typer.BadParameter(str(error)) from error
    if work_folder is not None:
        os.environ["OMEGALENS_WORK_FOLDER"] = str(_writable(work_folder))
    script = find_dashboard(_PACKAGE)
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.address={host}"]
    if port is not None:
        command.append(f"--server.port={port}")
    if host in ("0.0.0.0", "::"):
        # Without an address to print, Streamlit asks a service on the internet for one.
        command.append("--browser.serverAddress=localhost")
    if prefix := base_path.strip("/"):
        command.append(f"--server.baseUrlPath={prefix}")
    command.append(f"--server.maxUploadSize={upload_megabytes}")
    if sys.platform == "win32":
        raise typer.Exit(subprocess.call(command))
    # With exec, Ctrl+C and `docker stop` reach the server. Windows has no true exec.
    os.execv(sys.executable, command)


def _writable(folder: Path) -> Path:
    folder = folder.expanduser().absolute()
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cure = f"cannot write to {folder}: {error.strerror}. Give a folder that this user owns."
        raise typer.BadParameter(cure, param_hint="--work-folder") from error
    return folder


def find_dashboard(package: Path) -> Path:
    """The checkout's app.py when `package` lies in one, else the copy made at installation."""
    checkout = package.parents[1] / "app.py"
    if package.parent.name == "core" and checkout.is_file():
        return checkout
    return package / "_app" / "app.py"
