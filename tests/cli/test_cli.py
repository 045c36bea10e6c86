import os
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import omegalens
from omegalens import cli
from omegalens.cli import launcher

CHECKOUT = Path(__file__).resolve().parents[2]
NO_LOOKUP = "--browser.serverAddress=localhost"


@pytest.fixture
def launched(monkeypatch):
    """The commands that would have been started."""
    commands = []
    monkeypatch.setattr(launcher.os, "execv", lambda _, command: commands.append(command))
    monkeypatch.setattr(launcher.subprocess, "call", lambda command: commands.append(command) or 0)
    return commands


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ([], ["--server.address=127.0.0.1"]),
        (
            ["--host", "0.0.0.0", "--port", "90"],
            ["--server.address=0.0.0.0", "--server.port=90", NO_LOOKUP],
        ),
        (["--base-path", "/a/b.c/"], ["--server.address=127.0.0.1", "--server.baseUrlPath=a/b.c"]),
    ],
)
def test_the_dashboard_starts_on_loopback_unless_told_otherwise(launched, arguments, options):
    assert CliRunner().invoke(cli.app, arguments).exit_code == 0
    script = str(CHECKOUT / "app.py")
    assert launched == [
        [sys.executable, "-m", "streamlit", "run", script, *options, "--server.maxUploadSize=1000"]
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        ["--port", "70000"],
        ["--host", ""],
        ["--base-path", "a b"],
        ["--base-path", "/a/.."],
        ["nonsense"],
    ],
)
def test_bad_arguments_exit_with_2(launched, arguments):
    assert CliRunner().invoke(cli.app, arguments).exit_code == 2
    assert launched == []


def test_the_environment_sets_the_upload_limit_and_the_path(launched):
    settings = {"OMEGALENS_FILE_MB": "1500", "OMEGALENS_BASE_PATH": "/lens"}
    assert CliRunner().invoke(cli.app, env=settings).exit_code == 0
    assert {"--server.maxUploadSize=1500", "--server.baseUrlPath=lens"} <= set(launched[0])
    refused = CliRunner().invoke(cli.app, env={"OMEGALENS_FILE_MB": "lots"})
    assert refused.exit_code == 2
    assert "OMEGALENS_FILE_MB" in refused.output


def test_version_starts_nothing(launched):
    assert (
        CliRunner().invoke(cli.app, ["--version"]).output == f"omegalens {omegalens.__version__}\n"
    )
    assert launched == []


def test_an_installed_package_ignores_a_stray_app_script(tmp_path):
    (tmp_path / "app.py").touch()
    package = tmp_path / "site-packages" / "omegalens"
    assert launcher.find_dashboard(package) == package / "_app" / "app.py"
    assert launcher.find_dashboard(tmp_path / "core" / "omegalens") == tmp_path / "app.py"


def test_a_work_folder_is_made_for_its_owner_alone_or_refused(launched, tmp_path):
    folder, settings = tmp_path / "work", {"OMEGALENS_WORK_FOLDER": None}
    assert CliRunner().invoke(cli.app, ["--work-folder", str(folder)], env=settings).exit_code == 0
    assert folder.is_dir()
    if os.name == "posix":  # Windows has no such modes
        assert folder.stat().st_mode & 0o777 == 0o700
    (tmp_path / "file").touch()
    refused = CliRunner().invoke(cli.app, env={"OMEGALENS_WORK_FOLDER": str(tmp_path / "file")})
    assert (refused.exit_code, len(launched)) == (2, 1)
