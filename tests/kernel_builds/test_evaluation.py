"""Real Nix evaluates kernel variants against the stand-in."""

import base64
from pathlib import Path

import pytest

from forage_gen.catalog.kernel_builds import load_kernel_facts
from kernel_builds.samples import TORCH, kernel, table
from support import nix
from support.project import SM120, Project, matrix, pin_of, torch_builds

pytestmark = pytest.mark.slow

CPU = "kernel-demo-torch29-cxx11-cpu-x86_64-linux"
CUDA = "kernel-demo-torch29-cxx11-cu128-x86_64-linux"
NOARCH = "kernel-demo-torch-rocm"
XPU = "kernel-demo-torch29-cxx11-xpu20252-x86_64-linux"


def demo(project, folder="demo"):
    builder = nix.add_source(Path(__file__).parent / "builder")
    upstream = {
        "repo": "huggingface/kernel-builder",
        "rev": builder.rev,
        "nar_hash": builder.nar_hash,
    }
    backends = ["cpu", "cuda", "rocm", "xpu"]
    tables = (
        table("a", "cpu") + table("b", "cuda", depends='"torch", "cutlass_3_9"') + table("c", "xpu")
    )
    kernel(project, " ".join(backends), TORCH + tables, folder=folder)
    return project.describe(
        matrix=matrix(), kernels=[{"path": folder, "backends": backends, "upstream": upstream}]
    ).render()


def builder_flake():
    builder = nix.add_source(Path(__file__).parent / "builder")
    return nix.Expr(f'(import ({builder.expr} + "/flake.nix")).outputs {{ }}')


def variant(project, name):
    more = {"builderFlake": builder_flake()} if "xpu" in name else {}
    return project.variant(name, system="x86_64-linux", **more)


def drv_paths(project):
    paths = {name: variant(project, name).attr("drvPath") for name in (CPU, CUDA, NOARCH, XPU)}
    return nix.evaluate(nix.Expr(nix.to_nix(paths)))


def inputs(drv_path):
    return [path.name[33:] for path in nix.closure(drv_path) if path.suffix == ".drv"]


def test_a_kernel_costs_no_extra_torch_build(project):
    paths = drv_paths(demo(project))
    stock = nix.stand_in().call(system="x86_64-linux").attr("python3.pkgs.torch")
    for name, torch in ((CPU, stock), (NOARCH, stock), (CUDA, project.variant(SM120))):
        assert torch_builds(paths[name]) == [nix.evaluate(torch.attr("drvPath"))]
    assert not [name for name in inputs(paths[NOARCH]) if "cuda" in name]


def test_cutlass_is_fetched_for_the_variant_that_needs_it(project):
    paths = drv_paths(demo(project))
    digest = base64.b64decode(
        load_kernel_facts().cutlass["cutlass_3_9"].hash.removeprefix("sha256-")
    ).hex()
    fetching = [
        name
        for name, path in paths.items()
        if any(p.suffix == ".drv" and digest in p.read_text() for p in nix.closure(path))
    ]
    assert fetching == [CUDA]


def test_nothing_outside_the_listed_files_rebuilds_a_kernel(project, tmp_path):
    before = drv_paths(demo(project))
    moved = demo(Project(tmp_path / "elsewhere"), folder="my ${kernels}/demo")
    for path in (
        "README.md",
        "unlisted.cpp",
        "torch-ext/demo/__pycache__/x.pyc",
        "torch-ext/docs/a.txt",
    ):
        moved.write(f"my ${{kernels}}/demo/{path}", "new")
    assert drv_paths(moved) == before


@pytest.mark.parametrize(
    "path", ["a.cpp", "torch-ext/demo/__init__.py", "torch-ext/demo/new/layer.py"]
)
def test_a_changed_source_changes_the_id_without_a_render(project, path):
    def identities():
        own = [variant(project, name).attr("forage.id") for name in (CPU, CUDA, NOARCH)]
        return nix.evaluate(
            nix.Expr(nix.to_nix([*own, variant(project, XPU).attr("forage.shortRev")]))
        )

    demo(project)
    before = identities()
    project.write(f"demo/{path}", "# changed")
    assert len({*before, *identities()}) == 8


@pytest.mark.parametrize(
    ("path", "recompiled"), [("torch-ext/demo/__init__.py", False), ("b.cpp", True)]
)
def test_only_a_change_to_compiled_code_recompiles_and_none_changes_the_shell(
    project, path, recompiled
):
    def paths():
        wanted = "p: [ p.drvPath p.forage.library.drvPath p.forage.shell.drvPath ]"
        return nix.evaluate(variant(project, CUDA), wanted)

    demo(project)
    before = paths()
    project.write(f"demo/{path}", "// changed")
    assert [a != b for a, b in zip(before, paths(), strict=True)] == [True, recompiled, False]


def test_a_cuda_kernel_its_shell_and_its_tests_need_only_the_wheel(project):
    kernel(project, "cuda", TORCH + table("a", "cuda")).write("demo/tests/test_a.py", "")
    kernel(project, "cpu cuda", name="pure")
    keys = {"build": {"source": "prebuilt"}, "kernels": ["demo", "pure"], **pin_of(nix.stand_in())}
    project.describe(matrix=matrix(), **keys).render()
    config = {"allowUnfree": True, "cudaSupport": True}
    pkgs = nix.stand_in().call(system="x86_64-linux", config=config)
    wheel = nix.evaluate(pkgs.attr("python313Packages.torch-bin.drvPath"))
    shells = (f"devShells.x86_64-linux.kernel-{name}" for name in ("demo", "pure"))
    for output in (CUDA, "kernel-demo-tests", *shells):
        assert torch_builds(nix.evaluate(project.flake(f"{output}.drvPath"))) == [wheel]


def test_the_tests_run_on_each_torch_that_the_kernel_serves(project):
    kernel(project, "cpu cuda", TORCH + table("a", "cuda", 'cuda-capabilities = ["9.0a"]'))
    axes = matrix(["3.12", "3.13"], ["sm80", "sm90", "cpu"], "avx2")
    project.write("demo/tests/test_a.py", "")
    project.describe(matrix=axes, kernels="demo", **pin_of(nix.stand_in())).render()
    runs = nix.evaluate(
        project.flake("kernel-demo-tests.on"), "builtins.mapAttrs (_: p: p.drvPath)"
    )
    assert runs.keys() == {
        f"pytorch-python{python}-{device}-avx2"
        for python in ("312", "313")
        for device in ("cpu", "cuda12_8-sm90")
    }
    for name, path in runs.items():
        assert nix.evaluate(project.flake(f"{name}.drvPath")) in torch_builds(path)


@pytest.mark.parametrize(
    ("name", "entry", "mib"), [(CPU, "", 2048), (CUDA, "", 6144), (CUDA, "9G", 9216)]
)
def test_compilation_fits_its_jobs_to_memory(project, name, entry, mib):
    demo(project)
    if entry:
        project.describe(matrix=matrix(), kernels=[{"path": "demo", "memory_per_job": entry}])
    script = nix.evaluate(variant(project.render(), name).attr("forage.library.fitJobsPhase"))
    assert f"forageFitJobs {mib}\n" in script


def test_a_file_that_the_flake_does_not_see_is_explained(project):
    (demo(project) / "demo/a.cpp").unlink()
    assert "a.cpp is missing. Flakes and Flox" in nix.evaluation_error(
        variant(project, CPU).attr("drvPath")
    )


def test_a_compiled_variant_holds_nixpkgs_and_the_system_to_its_name(project):
    other = demo(project).variant(CPU, nix.stand_in(torch_version="2.10.0"))
    assert "supplies 2.10.0" in nix.evaluation_error(other.attr("drvPath"))
    foreign = project.variant(CPU, system="aarch64-linux")
    assert "cannot be built for aarch64-linux" in nix.evaluation_error(foreign.attr("drvPath"))


def test_upstreams_builder_is_a_locked_flake_that_is_loaded_only_when_used(project):
    error = nix.evaluation_error(demo(project).variant(XPU).attr("drvPath"))
    # A reference that is not locked would be refused before any download.
    assert "unable to download" in error
    assert "huggingface/kernel-builder" in error
    outputs = nix.add_source(project.root).call(
        "nix/default.nix", nixpkgsSrcs={"nixos-25.11": nix.stand_in()}
    )
    assert nix.evaluate(outputs.attr(f"packages.x86_64-linux.{NOARCH}.name")) == NOARCH


def test_upstreams_output_gets_our_layout_and_the_source_hash(project):
    nix.require_compiler("x86_64-linux")
    xpu = variant(demo(project), XPU)
    recorded = nix.build(xpu).out / "build" / XPU.removeprefix("kernel-demo-")
    assert recorded.read_text().strip() == nix.evaluate(xpu.attr("forage.shortRev"))


def test_the_kernels_own_builder_arguments(project):
    demo(project).write("demo/flake.nix", "{ doGetKernelCheck = false; # torchVersions\n}")
    (problem,) = project.problems()
    assert problem["detected"].endswith("sets doGetKernelCheck")
    project.write("mine.nix", "{ doGetKernelCheck = false; }")
    entry = {"path": "demo", "backends": "xpu", "upstream": {"arguments": "mine.nix"}}
    project.describe(matrix=matrix(), kernels=[entry])
    assert project.render().problems() == []
    assert nix.evaluate(variant(project, XPU).attr("forage.upstream.doGetKernelCheck")) is False


def test_a_variant_that_the_builder_lacks_names_those_that_it_has(project):
    missing = variant(demo(project), "kernel-demo-torch28-cxx11-xpu20251-x86_64-linux")
    assert "offers only torch29-cxx11-xpu20252" in nix.evaluation_error(missing.attr("drvPath"))


def test_flox_passes_its_system_to_noarch_variants_and_bundles(project):
    kernel(project, "cpu metal").describe(kernels="demo", **pin_of(nix.stand_in())).render()
    stdenv = {"hostPlatform": {"system": "aarch64-darwin"}}
    for name in ("kernel-demo", "kernel-demo-torch-metal"):
        package = nix.add_source(project.root).call(f".flox/pkgs/{name}.nix", stdenv=stdenv)
        assert nix.evaluate(package, "p: [ p.name p.system ]") == [name, "aarch64-darwin"]
