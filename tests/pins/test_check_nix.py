"""`check --nix`: batches, traces and progress."""

import json
import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress

import pytest

from forage_gen.project.nix import batches
from support import nix
from support.project import matrix, pin_of

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("with_nix")]

GPUS = ["sm75", "sm80", "sm86", "sm89", "sm90", "sm100", "sm120"]
# Only the first can be caught inside Nix.
FAULTS = {
    "sm75": ('_: throw "error: no\\nthanks"', "error: no thanks"),
    "sm86": ("torch:\n  torch.absent", "attribute 'absent' missing"),
    "sm89": ("_: {", "syntax error"),
    "sm100": ("_: let loop = loop; in loop", "infinite recursion"),
    "sm120": ('_: abort "stop"', "stop"),
}


def checked(project, *options, status=0):
    result = project.run("check", "--nix", "--json", *options, status=status)
    assert result.stderr == ""
    return json.loads(result.stdout)["problems"]


@pytest.mark.parametrize("options", [[], ["--jobs", "1", "--batch-size", "3"]])
def test_every_broken_variant_is_named_with_its_cause(project, options):
    for gpu, (source, _) in FAULTS.items():
        project.write(f"{gpu}.nix", source)
    overrides = [{"match": {"gpu_arch": g}, "build": {"extend": f"{g}.nix"}} for g in FAULTS]
    project.describe(matrix=matrix(gpu_arch=GPUS), overrides=overrides, **pin_of(nix.stand_in()))
    problems = {p["detected"].split("-")[3]: p for p in checked(project, *options, status=1)}
    assert list(problems) == list(FAULTS)
    for gpu, (_, cause) in FAULTS.items():
        assert cause in problems[gpu]["constraint"]
        assert not re.search(r"[|…\n]|show-trace", problems[gpu]["constraint"])
    assert (problems["sm86"]["file"], problems["sm86"]["line"]) == (str(project / "sm86.nix"), 2)

    project.render()
    command = shlex.split(problems["sm86"]["suggestion"].split("`")[1])
    assert "'absent' missing" in subprocess.run(command, capture_output=True, text=True).stderr


def test_batches_are_bounded(project, monkeypatch):
    sizes, run_nix = [], batches.run_nix

    def counting(arguments, *others):
        sizes.append(" ".join(arguments).count("nix/variants/"))
        return run_nix(arguments, *others)

    monkeypatch.setattr(batches, "run_nix", counting)
    project.describe(matrix=matrix(gpu_arch=GPUS), **pin_of(nix.stand_in()))
    assert checked(project, "--batch-size", "3") == []
    assert sorted(sizes) == [1, 3, 3]


def test_a_killed_batch_blames_only_what_also_dies_alone(tmp_path, monkeypatch):
    (mock := tmp_path / "nix").write_text(
        "#!/bin/sh\nshift 2\nfor item; do\n"
        "  echo 'trace: forage-gen: next' >&2\n"
        '  if [ "$item" = huge ] || [ -n "$used" ]; then kill -9 $$; fi\n'
        "  used=1; echo 'trace: forage-gen: value 1' >&2\ndone\n"
    )
    mock.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    items = ["a", "b", "huge", "c"]
    outcomes = batches.evaluate_each(items, list, str, batches.unseen, batches.Limits(4, 1))
    assert [outcome.value for outcome in outcomes] == [1, 1, None, 1]


def test_a_folder_that_is_no_nixpkgs_is_told_once(project, tmp_path):
    project.describe(matrix=matrix(gpu_arch=GPUS))
    (problem,) = checked(project, "--nixpkgs-src", str(tmp_path), status=1)
    assert problem["rule"] == "pin-unusable" and "default.nix" in problem["constraint"]


def test_the_bar_is_for_terminals(project):
    project.describe(matrix=matrix(gpu_arch=GPUS[:2]), **pin_of(nix.stand_in()))
    stderr = project.run("check", "--nix").stderr
    assert "\x1b" not in stderr and stderr.count("Evaluating pytorch-") == 2

    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "forage_gen", "check", "--nix"]
    variables = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=variables) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while data := os.read(ours, 4096):
                shown += data
        assert process.stdout.read() == b"matrix.yaml: ok (2 torch builds).\n"
    os.close(ours)
    assert "━" in shown.decode() and "2/2" in shown.decode()


@pytest.mark.parametrize("recipe", [1, 2])
@pytest.mark.parametrize(("version", "status"), [("2.10.0", 1), ("2.9.0", 1), ("2.9.1", 0)])
def test_an_extend_that_changes_torchs_version_fails(project, recipe, version, status):
    change = f'torch: torch.overrideAttrs (_: {{ version = "{version}"; src = ./other.nix; }})'
    project.at_recipe(recipe).write("other.nix", change)
    project.describe(matrix=matrix(gpu_arch=["sm90", "cpu"]), build={"extend": "other.nix"})
    source = str(nix.stand_in().path)
    found = json.loads(
        project.run("check", "--json", "--nixpkgs-src", source, status=status).stdout
    )
    assert [(p["rule"], p["file"]) for p in found["problems"]] == [
        ("extend-changes-version", str(project / "other.nix"))
    ] * status
