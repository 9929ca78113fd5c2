"""Nix's work does not grow with the matrix, and one variant's fault stays its own."""

import pytest

from support import nix, sources
from support.project import SM120, matrix, pin_of

pytestmark = pytest.mark.slow

# nixpkgs reads a pin's overlays once for each time that it is imported.
COUNTER = '_: _: builtins.trace "nixpkgs is imported" { }'


def imports(project, attribute, apply=None):
    return nix.warnings(project.flake(attribute), apply).count("nixpkgs is imported")


@pytest.fixture
def large(project):
    gpus = ["cpu", "sm80", "sm86", "sm89", "sm90", "sm120"]
    project.copy_example("clamp").write("count.nix", COUNTER).describe(
        matrix=matrix(["3.12", "3.13"], gpus, ["avx2", "avx512", "armv9"], ["12.8", "12.9"]),
        build={"companions": "torchvision"},
        kernels="clamp",
        **pin_of(nix.stand_in(), overlays=["count.nix"]),
    )
    return project.render()


def test_listing_names_imports_no_nixpkgs(large):
    names = "builtins.mapAttrs (_: builtins.attrNames)"
    assert len(nix.evaluate(large.flake("packages"), names)["x86_64-linux"]) > 80
    for output in ("packages", "devShells", "checks", "hydraJobs"):
        assert imports(large, output, names) == 0
    assert imports(large, "packages.x86_64-linux.default.drvPath") == 0


def test_one_variant_imports_nixpkgs_once(large):
    for attribute in (
        f"packages.x86_64-linux.{SM120}",
        f"packages.x86_64-linux.{SM120.replace('pytorch', 'torchvision')}",
        f"devShells.x86_64-linux.{SM120}",
        f"hydraJobs.{SM120}.x86_64-linux-verify",
    ):
        assert imports(large, f"{attribute}.drvPath") == 1


def test_a_broken_variant_spoils_no_other_job(project):
    project.write("broken.nix", 'abort "broken"').describe(
        matrix=matrix(gpu_arch=["cpu", "sm120"]),
        overrides=[{"match": {"gpu_arch": "cpu"}, "build": {"extend": "broken.nix"}}],
        **pin_of(nix.stand_in()),
    ).render()
    broken = "hydraJobs.pytorch-python313-cpu-avx512"
    assert len(nix.evaluate(project.flake(broken), "builtins.attrNames")) == 2
    assert "broken" in nix.evaluation_error(project.flake(f"{broken}.x86_64-linux.drvPath"))
    jobs = nix.evaluate(project.flake(f"hydraJobs.{SM120}"), "builtins.mapAttrs (_: j: j.drvPath)")
    assert len(set(jobs.values())) == 2


PATCH = sources.patch("NOTES", "magma", "patched")
DRV_PATHS = 'set: builtins.mapAttrs (_: p: p.drvPath) (removeAttrs set [ "default" ])'


@pytest.mark.parametrize(
    ("gpus", "keys", "instances"),
    [
        (["cpu", "sm90"], {}, 2),
        (["sm80", "sm90"], {"environments": {"a": {"packages": "timm", "image": True}}}, 2),
        ("sm90", {"packages": {"vllm": {"permit_insecure": True}, "xformers": None}}, 1),
        ("sm90", {"build": {"patches": {"magma": "magma.patch"}, "ptx": True, "blas": "mkl"}}, 1),
        ("sm90", {"build": {"source": "prebuilt"}}, 1),
        ("gfx942", {"build": {"specialise_libraries": True, "companions": "torchaudio"}}, 1),
    ],
)
def test_builds_share_nixpkgs_and_stay_what_they_are_alone(project, gpus, keys, instances):
    pin = pin_of(nix.stand_in(), overlays=["count.nix"], rocm="6.4", gfx="gfx942")
    axes = matrix(["3.12", "3.13"], gpus, ["avx2", "avx512"])
    project.write("count.nix", COUNTER).write("magma.patch", PATCH)
    project.describe(matrix=axes, **pin, **keys).render()
    assert imports(project, "packages.x86_64-linux", DRV_PATHS) == instances
    together = nix.evaluate(project.flake("packages.x86_64-linux"), DRV_PATHS)
    alone = nix.Expr(nix.to_nix({name: project.variant(name) for name in together}))
    assert nix.evaluate(alone, DRV_PATHS) == together


def test_a_machine_keeps_its_flake_name_when_its_build_changes(project):
    found = []
    for gpu in ("A100", "H100"):
        fleet = {"gpu.1": {"gpu": gpu, "driver": 580, "cpu": "avx2"}, "arm": {"cpu": "armv9"}}
        keys = {"strategy": "fleet", "fleet": fleet, "environments": {"dev": {}, "name": {}}}
        project.describe(matrix={"cuda": "12.8"}, **keys, **pin_of(nix.stand_in())).render()
        machine = project.listing()["fleet"][0]["attribute"]
        assert machine == 'fleet."gpu.1"'
        found += [
            nix.evaluate(project.flake(f"{machine}{end}.name")) for end in ("", ".torch", ".dev")
        ]
    assert found == [
        name.format(f"python313-cuda12_8-{sm}-avx2")
        for sm in ("sm80", "sm90")
        for name in ("pytorch-{}-python", "pytorch-{}", "dev-{}")
    ]
    assert nix.evaluate(
        project.flake("legacyPackages.aarch64-linux.fleet"), "builtins.attrNames"
    ) == ["arm"]
