"""Images are planned, built by Nix, accepted by skopeo, unpacked, and run without Nix's store."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from support import driver, nix
from support.project import matrix, pin_of

PYTHON = "{}.{}".format(*sys.version_info)
TAG = f"python{PYTHON.replace('.', '')}-cuda13_0-prebuilt"
IMAGES = {"Train": {"image": True}, "serve": {"image": True, "packages": "einops"}}
PROGRAM = """
import getpass, os, torch
ones = torch.ones(2, 3)
print(getpass.getuser(), os.getuid(), (ones @ ones.T).tolist())
"""


def test_each_linux_variant_of_an_environment_gets_an_image(project):
    axes = matrix(gpu_arch=["H100", "MI300X", "mps"], cpu_isa="avx2")
    environments = {"My__app_": {"image": True}, "plain": {}}
    found = project.describe(matrix=axes, environments=environments).render().variants()
    images = {name: record["image"] for name, record in found.items() if record["kind"] == "image"}
    assert images == {
        f"My__app_-{tag}-image": f"my-app:{tag}"
        for tag in ("python313-cuda12_8-sm90-avx2", "python313-rocm6_4-gfx942-avx2")
    }
    recipe = (project / f"nix/variants/{next(iter(images))}.nix").read_text()
    for label in ('gpu-arch" = "sm90"', 'cpu-isa" = "avx2"', 'min-driver" = "525.60.13"'):
        assert label in recipe


def test_an_image_is_rebuilt_with_its_environment_and_not_by_a_new_name(project):
    project.describe(matrix=matrix(), environments={"a": {"image": True}}).render()
    project.describe(matrix=matrix(), environments={"a": {"image": True}}, naming="short")
    assert json.loads(project.run("diff", "--json").stdout)["rebuilt"] == []
    project.describe(matrix=matrix(), environments={"a": {"image": True, "packages": "timm"}})
    _, image = json.loads(project.run("diff", "--json").stdout)["rebuilt"]
    assert image["reasons"][0].startswith("its environment is rebuilt")


def archive(project, name, stand_in):
    file = project / f"{name}.tar"
    with file.open("wb") as stream:
        script = nix.build(project.variant(f"{name}-{TAG}-image", stand_in)).out
        subprocess.run([script], stdout=stream, check=True)
    return f"docker-archive:{file}"


def inspected(image, *options):
    return json.loads(subprocess.check_output(["skopeo", "inspect", *options, image]))


def run_in(rootfs, config, code, *mounts):
    """The stand-in's store paths are links to this machine's programs, which are mounted too."""
    python = {sys.prefix, sys.base_prefix, sysconfig.get_path("stdlib")} - {"/usr"}
    host = {"/usr/lib": "/lib", "/usr/lib64": "/lib64", "/usr/bin": "/usr/bin"}
    host |= {path: path for path in (*python, shutil.which("bash"))}
    command = ["bwrap", "--unshare-all", "--uid", "4321", "--bind", rootfs, "/", "--dev", "/dev"]
    for source, target in (*host.items(), *mounts):
        command += ["--ro-bind", os.path.realpath(source), target]
    variables = dict(entry.split("=", 1) for entry in config["Env"])
    command += ["--proc", "/proc", *config["Cmd"], "-Bc", code]
    command[0] = shutil.which("bwrap")
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_an_image_of_the_real_wheel_runs_as_any_user_and_finds_a_mounted_driver(project):
    if missing := [name for name in ("bwrap", "skopeo", "umoci") if not shutil.which(name)]:
        pytest.skip(f"{missing[0]} is not installed")
    version = nix.require_torch()["torch"]["version"]
    nix.require_build()
    stand_in = nix.stand_in("nixos-unstable", real_torch=True)
    project.describe(
        matrix=matrix(PYTHON, "H100", "avx2", "13.0"),
        build={"source": "prebuilt"},
        environments=IMAGES,
        **pin_of(stand_in, torch=version, python=PYTHON),
    ).render()
    train, serve = (archive(project, name, stand_in) for name in IMAGES)
    config = inspected(train, "--config")["config"]
    assert config["Labels"]["forage-gen.min-driver"] == "580"
    assert "NVIDIA_VISIBLE_DEVICES=all" in config["Env"]
    layers = [set(inspected(image)["Layers"]) for image in (train, serve)]
    assert len(layers[0] & layers[1]) > len(layers[0] - layers[1])

    subprocess.run(["skopeo", "copy", "--quiet", train, "oci:layout:train"], check=True)
    subprocess.run(["umoci", "unpack", "--rootless", "--image", "layout:train", "all"], check=True)
    rootfs = Path("all/rootfs").absolute()
    assert (rootfs / "tmp").stat().st_mode & 0o7777 == 0o1777
    assert run_in(rootfs, config, PROGRAM) == "user 4321 [[3.0, 3.0], [3.0, 3.0]]\n"

    mounted = project / "driver"
    driver.compile_library(mounted / "libcuda.so.1", "libcuda.so.1", "int answer() { return 7; }")
    code = "import ctypes; print(ctypes.CDLL('libcuda.so.1').answer())"
    for folder in ("/usr/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/local/nvidia/lib64"):
        assert run_in(rootfs, config, code, (mounted, folder)) == "7\n"
