"""From `init --kernel` through an edit to a passing test."""

import re
import sys

import pytest
import yaml

from support import nix
from support.project import forage_gen, pin_of

TESTS = "kernel-my-op-tests"
PYTHON = "kernels/my-op/torch-ext/my_op/__init__.py"


def scaffold(project, options=""):
    """The scaffold as it is written, but on the stand-in with this Python's torch."""
    forage_gen(f"init --kernel kernels/my-op {options}")
    version = nix.require_torch(sys.executable)["torch"]["version"]
    pin = pin_of(nix.stand_in("nixos-unstable", real_torch=True), torch=version)
    nix.require_build()
    return project.describe((project / "matrix.yaml").read_text() + yaml.safe_dump(pin)).render()


def edit(project, path, old, new):
    text = (project / path).read_text()
    assert old in text
    (project / path).write_text(text.replace(old, new))


def output(*arguments, fails=False):
    if fails:
        with pytest.raises(nix.NixError) as caught:
            nix.run(*arguments)
        return caught.value.stderr
    done = nix.run(*arguments)
    return done.stdout + done.stderr


def in_shell(project, command, fails=False):
    line = f"cd kernels && {command} >&2"
    shell = project.flake("kernel-my-op")
    return output("develop", shell, "--command", "bash", "-c", line, fails=fails)


@pytest.mark.slow
def test_a_noarch_kernel(project):
    scaffold(project)
    assert "3 passed" in output("run", project.flake(TESTS))
    test = """\
        import kernels, torch

        def test_from_the_hub():
            kernel = kernels.get_kernel("kernels-community/my-op", version=1)
            assert kernel.shift(torch.ones(1), 1).item() == 3
    """
    project.write("kernels/my-op/tests/test_more.py", test)
    assert "1 failed, 3 passed" in in_shell(project, "kernel-test", fails=True)
    assert "1 failed" in nix.build_error(
        project.flake(f"{TESTS}.tests.pytorch-python313-cpu-baseline-prebuilt")
    )
    output("run", project.flake(TESTS), fails=True)

    edit(project, PYTHON, "values + amount", "values + 2 * amount")
    assert "1 passed, 3 deselected" in in_shell(project, "kernel-test -k hub")
    ran = output("run", project.flake(TESTS), "--", "-k", "hub")
    assert "my-op: no test failed on pytorch-python313-cpu-baseline-prebuilt" in ran


@pytest.mark.slow
def test_a_compiled_kernel(project):
    def compiled(log):
        return re.findall(r"Building CXX object \S*/(\w+\.cpp)\.o", log)

    scaffold(project, "--compiled")
    source = "kernels/my-op/csrc/shift.cpp"
    edit(project, source, "+= amount", "-= amount")
    log = in_shell(project, "kernel-test", fails=True)
    assert (sorted(compiled(log)), "2 failed" in log) == (["binding.cpp", "shift.cpp"], True)

    edit(project, source, "-= amount", "+= amount")
    log = in_shell(project, "kernel-test")
    assert (compiled(log), "3 passed" in log) == (["shift.cpp"], True)
    assert "3 passed" in output("run", project.flake(TESTS))

    edit(project, PYTHON, "__all__", "ANSWER = 42\n__all__")
    log = in_shell(project, "kernel-build && kernel-python -c 'import my_op; print(my_op.ANSWER)'")
    assert (compiled(log), "loads (ops: 1)" in log, "\n42\n" in log) == ([], True, True)
    log = output("run", "--print-build-logs", project.flake(TESTS))
    assert ("-library> " in log, "3 passed" in log) == (False, True)

    edit(project, "kernels/my-op/build.toml", ', "csrc/shift.h"', "")
    assert "csrc/shift.h" in project.run("render", status=2).stderr


@pytest.mark.parametrize("options", ["", "--compiled", "--example prebuilt"])
def test_the_scaffold_has_no_problem(project, options):
    forage_gen(f"init sub --kernel kernels/my_op {options}")
    assert forage_gen("check sub").stdout.startswith("sub: ok")
    assert "kernel-my-op-torch" in forage_gen("list sub").stdout


def test_the_scaffold_takes_a_gpu_as_its_comments_say(project):
    forage_gen("init --kernel my-op --compiled")
    edit(project, "matrix.yaml", "[cpu, mps]", "[H100, cpu, mps]")
    edit(project, "matrix.yaml", "backends: [cpu]", "")
    assert project.rules() == []
    built = project.variants()["kernel-my-op-torch29-cxx11-cu128-x86_64-linux"]
    assert built["built_against"].endswith("-prebuilt")


def test_a_second_kernel_leaves_the_matrix_and_the_first_alone(project):
    forage_gen("init --kernel one")
    before = project.snapshot()
    assert "List `two` under `kernels`" in forage_gen("init --kernel two").stderr
    assert "[file-not-ours]" in forage_gen("init --kernel one --compiled", 1).stderr
    assert project.snapshot().items() > before.items()


@pytest.mark.parametrize("folder", ["../out", ".", "My Op", "x", "2fast", "json", "class", "torch"])
def test_a_name_that_cannot_work_writes_nothing(project, folder):
    assert "[value-invalid]" in forage_gen(f"init --kernel '{folder}'", 2).stderr
    assert project.snapshot() == {}
