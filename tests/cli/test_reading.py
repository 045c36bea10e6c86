import os
import subprocess
import sys

from typer.testing import CliRunner

from omegalens import cli
from tests.io.formats.writers import omnic
from tests.io.test_known_files import SMALL


def test_a_windows_pipe_gets_what_it_cannot_encode_spelt_out(tmp_path):
    (file := tmp_path / "μ中.spa").write_bytes(omnic([[1, 2, 3]]))
    done = subprocess.run(
        [sys.executable, "-c", "from omegalens.cli import main; main()", "inspect", file],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert done.stdout.startswith(rb"mu\u4e2d.spa")
    assert "1000 cm-¹" in done.stdout.decode("cp1252")


def test_a_question_names_the_options_that_answer_it():
    arguments = ["inspect", str(SMALL / "last_row.csv")]
    assert "--extras keep or --extras drop" in CliRunner().invoke(cli.app, arguments).output
    answered = CliRunner().invoke(cli.app, [*arguments, "--extras", "drop"]).output
    assert "6 samples" in answered
    assert "Questions" not in answered


def test_a_second_target_is_refused_and_not_taken_instead():
    arguments = ["inspect", str(SMALL / "last_row.csv"), "--target", "ki67", "--target", "size"]
    result = CliRunner().invoke(cli.app, arguments)
    assert (result.exit_code, "several targets" in result.output) == (2, True)
