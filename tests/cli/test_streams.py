"""Output that cannot be written, and a clone that was moved."""

import os
import shutil
import subprocess
import sys

import pytest

from support.project import REPOSITORY, matrix


def shell(line):
    line = line.replace("forage-gen", f"{sys.executable} -m forage_gen")
    return subprocess.run(["bash", "-c", line], capture_output=True, text=True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("command", ["list", "list --json", "schema", "--version"])
def test_a_full_disk_is_said_in_words(project, command):
    project.describe(matrix=matrix())
    done = shell(f"forage-gen {command} > /dev/full")
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "No space left on device [file-unwritable]" in done.stderr


@pytest.mark.parametrize("redirection", [">&-", "2>&-", "--json | true", "| true"])
def test_a_closed_stream_is_quiet(project, redirection):
    project.describe(matrix=matrix())
    assert shell(f"forage-gen list {redirection}").stderr == ""


@pytest.mark.slow
def test_a_moved_clone_gets_a_new_venv(tmp_path):
    clone, moved = tmp_path / "clone", tmp_path / "moved"
    shutil.copytree(REPOSITORY / "scripts", clone / "scripts")
    subprocess.run([sys.executable, "-m", "venv", clone / ".venv"], check=True)
    clone.rename(moved)
    # Without a project to install, the script stops after it has made the venv.
    subprocess.run([moved / "scripts/in-venv", "", "pip"], capture_output=True)
    assert str(moved) in subprocess.check_output([moved / ".venv/bin/pip", "-V"], text=True)
