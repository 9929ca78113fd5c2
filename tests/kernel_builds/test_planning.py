"""Which variants a kernel gets, and why it does not get the others."""

import json
import shlex

import pytest
from typer.testing import CliRunner

from forage_gen.cli.app import app
from kernel_builds.samples import TORCH, V4, kernel, left_out, planned, table
from support.project import matrix

CU128 = "torch29-cxx11-cu128-x86_64-linux"
OVERRIDE = {"repo": "huggingface/kernels", "rev": "1" * 40, "nar_hash": f"sha256-{'A' * 43}="}


def cuda_kernel(project, more="", general="", **axes):
    kernel(project, "cuda", general + TORCH + table("main", "cuda", more))
    return project.describe(matrix=matrix(**axes), kernels="demo")


def test_a_backend_without_a_table_is_noarch(project):
    backends = "cann cpu cuda metal neuron rocm tpu xpu"
    kernel(project, backends).describe(kernels="demo")
    assert list(project.variants()) == [f"kernel-demo-torch-{b}" for b in backends.split()]
    assert project.rules() == []


def test_the_mixed_case(project):
    kernel(project, "cuda xpu", TORCH + table("main", "xpu")).describe(kernels="demo")
    assert {folder: v["builder"] for folder, v in planned(project).items()} == {
        "torch-cuda": "forage",
        "torch28-cxx11-xpu20251-x86_64-linux": "upstream",
        "torch29-cxx11-xpu20252-x86_64-linux": "upstream",
        "torch210-cxx11-xpu20253-x86_64-linux": "upstream",
    }
    project.describe(kernels=[{"path": "demo", "builder": "upstream"}])
    assert planned(project)["torch-cuda"]["builder"] == "forage"


def test_one_compiled_variant_for_each_torch_toolkit_and_system(project):
    kernel(project, "cpu cuda", TORCH + table("a", "cpu") + table("b", "cuda"))
    project.describe(
        nixpkgs=["nixos-25.11", "nixos-25.05"],
        matrix=matrix(["3.12", "3.13"], ["sm86", "sm90"], ["avx512", "avx2"], ["12.2", "12.8"]),
        include=[{"cpu_isa": "armv9", "cuda": "12.8"}, {"gpu_arch": "mps"}],
        kernels="demo",
    )
    assert {folder: v["built_against"] for folder, v in planned(project).items()} == {
        "torch27-cxx11-cpu-x86_64-linux": None,
        "torch29-cpu-aarch64-darwin": None,
        "torch29-cxx11-cpu-aarch64-linux": None,
        "torch29-cxx11-cpu-x86_64-linux": None,
        "torch27-cxx11-cu122-x86_64-linux": "pytorch-python312-cuda12_2-sm86-avx2",
        "torch29-cxx11-cu128-aarch64-linux": "pytorch-python312-cuda12_8-sm86-armv9",
        CU128: "pytorch-python312-cuda12_8-sm86-avx2",
    }


def test_the_lock_keeps_the_torch_to_build_against_while_it_exists(project):
    cuda_kernel(project, cpu_isa="avx512").render()
    for isas, host in ((["avx2", "avx512"], "avx512"), (["amx", "avx2"], "avx2")):
        assert planned(cuda_kernel(project, cpu_isa=isas).render())[CU128][
            "built_against"
        ].endswith(host)


def test_without_a_matrix_cuda_is_left_out_with_a_warning(project):
    kernel(project, "cpu cuda", TORCH + table("a", "cpu") + table("b", "cuda"))
    project.describe(kernels="demo", nixpkgs=["nixos-26.05", "nixos-25.11"])
    assert {(v["backend"], v["torch"], v["nixpkgs"]) for v in planned(project).values()} == {
        ("cpu", "2.11", "nixos-26.05")
    }
    (problem,) = project.problems()
    assert "`gpu_arch`" in problem["suggestion"]
    assert "kernel-demo-cuda: no GPU build in the matrix" in project.run("list").stdout

    kernel(project, "cuda", TORCH + table("b", "cuda")).render()
    assert project.rules() == ["kernel-needs-gpu-build"]


@pytest.mark.parametrize(
    ("listed", "gpus", "built", "uncovered"),
    [
        (None, "sm86 sm90a", "sm86 sm90a", ""),
        ("8.0 8.9 9.0a", "sm86 sm90", "sm80 sm90a", ""),
        ("8.0 8.6", "sm89", "sm86", ""),
        (" ", "sm86", "sm86", ""),
        ("9.0 9.0a", "sm90", "sm90a", ""),
        ("8.0 9.0a", "sm80 sm100 sm120", "sm80", "sm100 sm120"),
        ("8.6 9.0", "sm80 sm90", "sm90", "sm80"),
        ("8.0 9.0+PTX", "sm120", "sm90", ""),
        ("10.0 10.0f", "sm100 sm103", "sm100f", ""),
        ("10.0a 10.0", "sm100 sm103", "sm100 sm100a", ""),
        ("8.0 11.0+PTX", "sm80 sm120", "sm80", "sm120"),
    ],
)
def test_capabilities_are_matched_against_the_matrix(project, listed, gpus, built, uncovered):
    more = f"cuda-capabilities = {listed.split()}" if listed else ""
    cuda_kernel(project, more, gpu_arch=gpus.split(), cuda="12.9")
    (variant,) = planned(project).values()
    assert variant["gpu_arch"] == built.split()
    warned = [p for p in project.problems() if p["rule"] == "kernel-gpu-not-covered"]
    assert [p["detected"].partition(" for ")[2] for p in warned] == (
        [", ".join(uncovered.split())] if uncovered else []
    )


def test_a_table_for_other_gpus_is_still_linked(project):
    hopper = table("hopper", "cuda", 'cuda-capabilities = ["9.0a"]')
    cuda_kernel(project, hopper, gpu_arch="sm86")
    assert planned(project)[CU128]["gpu_arch"] == ["sm86", "sm90a"]
    assert [p["detected"] for p in project.problems()] == ["demo has no code for sm86 from hopper"]
    assert project.rules() == ["kernel-gpu-partly-covered"]


def test_cuda_minver_drops_a_table_and_keeps_the_variant(project):
    new = table("new", "cuda", 'cuda-minver = "12.8"')
    cuda_kernel(project, new, gpu_arch="sm90", cuda=["12.6", "12.8"]).render()
    recipes = [
        (project / f"nix/variants/{v['name']}.nix").read_text() for v in planned(project).values()
    ]
    assert ["new.cpp" in text for text in recipes] == [False, True]


def test_bounds_are_inclusive_and_list_says_what_they_leave_out(project):
    bounds = '[general.cuda]\nminver = "12.8"\nmaxver = "12.8"\n'
    cuda_kernel(project, general=bounds, gpu_arch="sm90", cuda=["12.6", "12.8", "12.9"])
    assert list(planned(project)) == [CU128]
    assert len(left_out(project)) == 2
    assert (
        "cu126-x86_64-linux: CUDA 12.6: demo needs CUDA 12.8 or later" in project.run("list").stdout
    )


@pytest.mark.parametrize("builder", ["forage", "upstream"])
@pytest.mark.parametrize(
    ("flag", "machine"),
    [("-mavx2", "x86_64"), ("-march=znver4", "x86_64"), ("-march=armv9-a", "aarch64")],
)
def test_a_flag_for_one_processor_family_leaves_out_the_other(project, builder, flag, machine):
    kernel(project, "cpu", TORCH + table("a", "cpu", f'cxx-flags = ["{flag}"]'))
    project.describe(kernels=[{"path": "demo", "builder": builder}])
    assert {v["system"].partition("-")[0] for v in planned(project).values()} == {machine}
    assert set(left_out(project).values()) == {"kernel-foreign-flag"}


def test_a_flag_that_an_old_nvcc_lacks_is_dropped_there(project):
    flags = 'cuda-flags = ["-O3", "-static-global-template-stub=false"]'
    cuda_kernel(project, flags, gpu_arch="sm90", cuda=["12.6", "12.8"]).render()
    recipes = [
        (project / f"nix/variants/{v['name']}.nix").read_text() for v in planned(project).values()
    ]
    assert [("-O3" in text, "-stub" in text) for text in recipes] == [(True, False), (True, True)]


@pytest.mark.parametrize(("maxver", "has_13"), [("13", False), ("13.0", True)])
def test_upstream_reads_a_bare_major_as_below_its_first_release(project, maxver, has_13):
    cuda_kernel(project, general=f'[general.cuda]\nmaxver = "{maxver}"\n')
    project.describe(kernels=[{"path": "demo", "builder": "upstream"}])
    assert any("cu130" in folder for folder in planned(project)) == has_13


def test_backends_narrows_a_kernel_without_editing_it(project):
    kernel(project, "cpu cuda rocm", TORCH + table("a", "rocm"))
    assert list(planned(project.describe(kernels=[{"path": "demo", "backends": "cuda"}]))) == [
        "torch-cuda"
    ]
    assert project.describe(kernels=[{"path": "demo", "backends": "xpu"}]).rules(2) == [
        "value-invalid"
    ]


@pytest.mark.parametrize(
    ("backends", "text", "folders"),
    [
        (
            "metal",
            V4 + TORCH + 'minver = "2.13"\n' + table("a", "metal"),
            ["torch213-metal-aarch64-darwin"],
        ),
        (
            "rocm",
            V4 + TORCH + 'stable-abi = "2.11"\n' + table("a", "rocm"),
            ["torch-stable-abi211-rocm71-x86_64-linux", "torch-stable-abi211-rocm72-x86_64-linux"],
        ),
        (
            "xpu",
            V4 + "[tvm-ffi]\nsrc = []\n" + table("a", "xpu"),
            ["tvm-ffi01-xpu20253-x86_64-linux"],
        ),
        (
            "cuda",
            '[general.cuda]\nminver = "12.9"\n' + TORCH + 'maxver = "2.8"\n' + table("a", "cuda"),
            ["torch28-cxx11-cu129-aarch64-linux", "torch28-cxx11-cu129-x86_64-linux"],
        ),
        ("cpu rocm", "", ["torch-cpu", "torch-rocm"]),
    ],
)
def test_upstreams_variants(project, backends, text, folders):
    kernel(project, backends, text).describe(kernels=[{"path": "demo", "builder": "upstream"}])
    assert {folder: v["builder"] for folder, v in planned(project).items()} == dict.fromkeys(
        folders, "upstream"
    )


@pytest.mark.parametrize(
    ("backends", "general", "target"), [("", "", "3"), ("cpu rocm", "version = 1\n", "4")]
)
def test_when_no_pinned_builder_reads_the_file_the_hint_works(project, backends, general, target):
    kernel(project, backends, general + TORCH + table("a", "cpu") + table("b", "rocm"))
    project.describe(kernels="demo").render()
    (problem,) = [p for p in project.problems() if p["rule"] == "kernel-no-builder"]
    command = shlex.split(problem["suggestion"].split("`")[1].replace("SPDX-ID", "MIT"))
    assert command[:4] == ["forage-gen", "migrate", "--to", target]
    project.describe(kernels=[{"path": "demo", "builder": "upstream"}]).run("render", status=1)
    assert CliRunner().invoke(app, command[1:]).exit_code == 0
    assert any("rocm" in folder for folder in planned(project))


def test_edition_6_needs_the_users_own_builder(project):
    rocm = table("b", "rocm").replace('backend = "', 'language = "cpp-')
    kernel(project, "rocm", "edition = 6\n" + V4 + TORCH + rocm).describe(kernels="demo")
    assert "after 8ac69fc" in project.problems(status=1)[0]["suggestion"]
    folder = "torch214-cxx11-rocm72-x86_64-linux"
    project.describe(
        kernels=[{"path": "demo", "upstream": OVERRIDE | {"variants": [folder, "torch-tpu"]}}]
    )
    assert list(planned(project)) == [folder]
    assert project.rules() == ["entry-unused"]
    assert "1" * 40 in (project.render() / f"nix/variants/kernel-demo-{folder}.nix").read_text()


def test_the_lock_keeps_the_builders_revision(project):
    kernel(project, "metal", TORCH + table("a", "metal")).describe(kernels="demo").render()
    lock = json.loads((project / "forage.lock").read_text())
    lock["kernel_builders"]["demo"]["rev"] = "2" * 40
    project.write("forage.lock", json.dumps(lock)).render()
    assert (
        "2" * 40
        in (project / "nix/variants/kernel-demo-torch29-metal-aarch64-darwin.nix").read_text()
    )


@pytest.mark.parametrize(
    "text", ["universal = true\n", "[torch]\nuniversal = true\n"], ids=["v2", "v1"]
)
def test_an_old_file_renders_with_a_hint(project, text):
    kernel(project, "", text).describe(kernels="demo")
    assert "forage-gen migrate" in project.run("render").stderr
    assert len(planned(project)) == 5


EVERY = TORCH + "".join(table(name, name) for name in ("cpu", "cuda", "metal", "rocm", "xpu"))


@pytest.mark.parametrize(
    ("recipe", "gpu", "entry", "backends"),
    [
        (2, "sm90", {}, "cpu cuda"),
        (2, ["sm90", "mps"], {}, "cpu cuda metal"),
        (2, "sm90", {"backends": ["cuda", "xpu"]}, "cuda xpu"),
        (2, "sm90", {"builder": "upstream"}, "cpu cuda metal rocm xpu"),
        (1, "sm90", {}, "cpu cuda metal rocm xpu"),
    ],
)
def test_other_vendors_are_compiled_only_when_asked(project, recipe, gpu, entry, backends):
    kernel(project.at_recipe(recipe), "cpu cuda metal rocm xpu", EVERY)
    project.describe(matrix=matrix(gpu_arch=gpu), kernels=[{"path": "demo", **entry}])
    assert {v["backend"] for v in planned(project).values()} == set(backends.split())
    assert project.rules() == []


def test_a_kernel_for_other_vendors_alone_is_a_warning(project):
    kernel(project, "metal rocm", TORCH + table("a", "metal") + table("b", "rocm"))
    assert project.describe(matrix=matrix(), kernels="demo").rules() == ["kernel-backend-unused"]
    assert left_out(project) == dict.fromkeys(["metal", "rocm"], "kernel-backend-unused")


def accepting(project, gaps, **axes):
    return project.describe(matrix=matrix(**axes), kernels=[{"path": "demo", "accept_gaps": gaps}])


def test_gaps_in_gpu_coverage_are_one_warning_until_accepted(project):
    lists = {"a": ["8.0", "9.0"], "b": ["9.0a"]}
    tables = (
        table(name, "cuda", f"cuda-capabilities = {listed}") for name, listed in lists.items()
    )
    kernel(project, "cuda", TORCH + "".join(tables))
    axes = {"gpu_arch": ["sm80", "sm90", "sm100", "sm120"], "cuda": ["12.6", "12.8", "12.9"]}
    (problem,) = accepting(project, [], **axes).problems()
    assert problem["detected"] == "demo has no code for sm100, sm120; sm80 from b"
    assert "`accept_gaps: [sm80, sm100, sm120]`" in problem["suggestion"]
    (problem,) = accepting(project, ["sm100", "sm120"], **axes).problems()
    assert problem["rule"] == "kernel-gpu-partly-covered"
    assert accepting(project, ["sm80", "sm100", "sm120"], **axes).rules() == []
    assert accepting(project, "sm100", gpu_arch="sm100").rules(1) == ["kernel-gpu-not-covered"]
    assert accepting(project, "H100", gpu_arch="sm90").rules(2) == ["value-invalid"]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ('[general.cuda]\nminver = "12.9"\n[torch-noarch]', "kernel-out-of-bounds"),
        ('[torch-noarch]\ncuda_capabilities = ["9.0"]', "kernel-gpu-not-covered"),
    ],
)
def test_the_bounds_of_a_noarch_kernel_count(project, text, rule):
    kernel(project, "cuda", V4 + text).describe(matrix=matrix(), kernels="demo")
    assert project.rules() == [rule]
    found = project.run("select", "--gpu", "sm120", "--driver", "580", "--cpu", "avx512", "--json")
    assert "kernel-demo-torch-cuda" not in found.stdout


@pytest.mark.parametrize(
    ("flags", "refused"),
    [
        ('cxx-flags = ["-mcmodel=large"]', True),
        ('cuda-flags = ["-Xcompiler=-fopenmp,-mavx2"]', True),
        ('cuda-flags = ["-Xcompiler", "-mavx2"]', True),
        ('cuda-flags = ["-m64", "-maxrregcount=64"]', False),
    ],
)
def test_check_tells_of_a_flag_that_costs_a_system_of_the_matrix(project, flags, refused):
    axes = {"cpu_isa": ["avx2", "armv9"]}
    assert cuda_kernel(project, flags, **axes).rules() == ["kernel-foreign-flag"] * refused
    assert len(planned(project)) == 2 - refused
    assert accepting(project, "aarch64-linux", **axes).rules() == []


@pytest.mark.parametrize(
    ("flags", "header", "refused"),
    [
        ('cxx-flags = ["-std=c++14"]', "torch/all.h", True),
        ('cxx-flags = ["-std=gnu++98"]', "ATen/ATen.h", True),
        ('cxx-flags = ["-std=c++17"]', "torch/all.h", False),
        ('cxx-flags = ["-std=c++14", "-std=c++20"]', "torch/all.h", False),
        ('cuda-flags = ["-std=c++14"]', "torch/all.h", False),
        ('cxx-flags = ["-std=c++14"]', "vector", False),
        ('cxx-flags = ["-std=c++14"]', "torch/csrc/stable/library.h", False),
    ],
)
def test_a_standard_below_torchs(project, flags, header, refused):
    cuda_kernel(project, flags).write("demo/main.cpp", f"#include <{header}>")
    assert project.rules(int(refused)) == ["kernel-cxx-standard"] * refused


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("torch-ext/demo/demo.py", ""),
        ("main.cpp", '#include "torch-ext/registration.h"'),
    ],
)
def test_recipe_1_is_told_what_it_breaks(project, path, text):
    cuda_kernel(project).write("demo/main.cpp", '#include "registration.h"')
    assert project.at_recipe(1).rules() == []
    (problem,) = project.write(f"demo/{path}", text).problems()
    assert (problem["rule"], problem["file"].endswith(path)) == ("kernel-needs-recipe", True)
    assert "--upgrade-recipe" in problem["suggestion"]
    assert project.at_recipe(2).rules() == []


def test_a_new_setting_needs_recipe_2(project):
    kernel(project.at_recipe(1), "cpu").describe(kernels=[{"path": "demo", "load_check": False}])
    assert project.rules(2) == ["recipe-too-old"]


def test_a_glob_takes_the_folders_with_a_build_toml(project):
    kernel(project, "cpu cuda", name="aa", folder="k/aa").write("k/scripts/run.py", "")
    kernel(kernel(project, "cpu", name="bb", folder="k/bb"), "cpu cuda", name="cc", folder="k/x/cc")

    def names(*entries):
        found = project.describe(kernels=list(entries)).variants()
        return [name.removeprefix("kernel-").replace("-torch", "") for name in found]

    assert names("k/*") == ["aa-cpu", "aa-cuda", "bb-cpu"]
    assert names({"path": "k/**", "backends": "cuda"}) == ["aa-cuda", "cc-cuda"]
    own = {"path": "k/aa", "backends": "cuda"}
    assert names("k/*/build.toml", own, "k/b?") == ["aa-cuda", "bb-cpu"]
    (problem,) = project.describe(matrix=matrix(), kernels="other/*").problems(2)
    assert "no folder that it matches" in problem["constraint"]


def remove(path):
    return lambda project: (project / path).unlink()


def rewrite(old, new):
    def change(project):
        project.write(
            "demo/build.toml", (project / "demo/build.toml").read_text().replace(old, new)
        )

    return change


def entries(*kernels):
    return lambda project: project.describe(matrix=matrix(), kernels=list(kernels))


def twins(project):
    entries("demo", "twin")(kernel(project, "cpu", folder="twin"))


def absolute_link(project):
    remove("demo/main.cpp")(project)
    (project / "demo/main.cpp").symlink_to(project / "demo/torch-ext/binding.cpp")


@pytest.mark.parametrize(
    ("damage", "status", "rule", "file"),
    [
        (entries("dmo"), 2, "value-invalid", "matrix.yaml"),
        (entries(".."), 2, "value-invalid", "matrix.yaml"),
        (entries({"path": "demo", "builder": "hub"}), 2, "value-invalid", "matrix.yaml"),
        (entries({"path": "demo", "upstream": {"rev": "1" * 40}}), 2, "key-missing", "matrix.yaml"),
        (remove("demo/build.toml"), 2, "kernel-missing", "matrix.yaml"),
        (twins, 2, "kernel-name-clash", "matrix.yaml"),
        (absolute_link, 2, "kernel-link-absolute", "matrix.yaml"),
        (remove("demo/main.cpp"), 2, "source-missing", "build.toml"),
        (remove("demo/torch-ext/demo/__init__.py"), 2, "package-missing", "build.toml"),
        (rewrite("main.cpp", "../matrix.yaml"), 2, "source-outside", "build.toml"),
        (rewrite("[torch]", '[torch]\nminver = "2.10"'), 1, "kernel-out-of-bounds", "build.toml"),
        (
            rewrite("depends", 'cuda-minver = "13.0"\ndepends'),
            1,
            "kernel-out-of-bounds",
            "build.toml",
        ),
        (
            rewrite("depends", 'cuda-capabilities = ["9.0a"]\ndepends'),
            1,
            "kernel-gpu-not-covered",
            "build.toml",
        ),
        (rewrite('["torch"]', '["metal-cpp"]'), 1, "kernel-dependency-unavailable", "build.toml"),
        (
            lambda p: kernel(p, "cpu", '[torch]\nminver = "9.0"'),
            1,
            "kernel-out-of-bounds",
            "build.toml",
        ),
    ],
)
def test_bad_input_is_located_and_nothing_is_written(project, damage, status, rule, file):
    damage(cuda_kernel(project))
    errors = [p for p in project.problems(status) if p["severity"] == "error"]
    assert {(p["rule"], p["file"].rpartition("/")[2], p["line"] > 0) for p in errors} == {
        (rule, file, True)
    }
    before = project.snapshot()
    project.run("render", status=status)
    assert project.snapshot() == before
