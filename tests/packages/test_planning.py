"""`packages` in the plan, `list`, `select`, `ci` and Flox."""

import json

import pytest

from support.project import forage_gen, matrix

AXES = matrix(gpu_arch=["H100", "cpu"], cpu_isa="avx2")
GPU, CPU = "python313-cuda12_8-sm90-avx2", "python313-cpu-avx2"
HASH = f"sha256-{'A' * 43}="
VLLM = {"permit_insecure": True, "match": {"gpu_arch": "sm90"}}


def names(project, kind="package"):
    return [name for name, record in project.variants().items() if record["kind"] == kind]


def recipe(project, name):
    return " ".join((project / f"nix/variants/{name}.nix").read_text().split())


def outputs(project):
    return sorted(path.stem for path in (project / ".flox/pkgs").iterdir())


def test_one_build_on_each_variant_that_matches(project):
    project.describe(matrix=AXES, packages={"xformers": None, "vllm": VLLM, "torchvision": None})
    assert names(project) == [f"xformers-{CPU}", f"xformers-{GPU}", f"vllm-{GPU}"]
    assert names(project, "companion") == [f"torchvision-{CPU}", f"torchvision-{GPU}"]
    assert project.variants()[f"vllm-{GPU}"]["built_against"] == f"pytorch-{GPU}"
    assert outputs(project.render()) == sorted(project.variants())
    assert f"nix build .#vllm-{GPU}" in (project / "nix/VARIANTS.md").read_text()


@pytest.mark.parametrize("packages", [["Torchvision"], "torchvision", {"torchvision": {}}])
def test_companions_are_a_short_way_to_write_them(project, packages):
    project.describe(matrix=AXES, build={"companions": "torchvision"}).render()
    project.describe(matrix=AXES, packages=packages).render("--check")
    assert len(names(project, "companion")) == 2


def test_an_impossible_one_is_skipped_with_its_reason(project):
    project.describe(matrix=AXES, packages=["flash-attn"])
    assert names(project) == [f"flash-attn-{GPU}"]
    (skipped,) = project.listing()["skipped"]
    assert (skipped["package"], skipped["problems"][0]["rule"]) == (
        "flash-attn",
        "package-needs-gpu",
    )
    assert f"flash-attn on pytorch-{CPU}" in project.run("list", "--skipped").stdout


def test_the_first_entry_that_matches_is_taken(project):
    own = {"match": {"gpu_arch": "cpu"}, "version": "0.0.33", "hash": HASH}
    found = project.describe(matrix=AXES, packages={"xformers": [own, {}]}).variants()
    assert [found[f"xformers-{end}"]["version"] for end in (CPU, GPU)] == ["0.0.33", None]
    assert 'rev = "v0.0.33";' in recipe(project.render(), f"pytorch-{CPU}")
    assert "v0.0.33" not in recipe(project, f"pytorch-{GPU}")


def test_one_that_the_catalog_lacks_is_built_and_said_to_be_unjudged(project):
    project.write("own.nix", "{ }").describe(
        matrix=AXES, packages={"timm": None, "vlm": {"file": "own.nix"}}
    )
    assert project.rules() == ["package-unjudged"] * 2
    assert len(names(project)) == 4


@pytest.mark.parametrize(
    ("text", "rule", "status", "advice"),
    [
        ("vllm:\nnixpkgs: nixos-26.05", "package-insecure", 1, "permit_insecure: true"),
        ("flash-attn: {match: {gpu_arch: cpu}}", "package-needs-gpu", 1, "`match`"),
        ("xformers: {match: {python: 3.12}}", "package-unmatched", 1, "forage-gen list"),
        ("xformers: {patches: gone.patch}", "value-invalid", 2, "Paths start"),
        ("xformers: {version: 0.0.33}", "source-hash-missing", 2, "forage-gen source hash"),
        ("xformers: {version: 0.0.33, hash: abc}", "value-invalid", 2, "forage-gen source hash"),
        ("xformers: {patch: a}", "key-unknown", 2, "`patches`"),
        ("xformers: 0.0.33", "wrong-type", 2, "version: 0.0.33"),
        ("xformers==0.0.33:", "value-invalid", 2, "`xformers`"),
        ("timm: {version: 1.0.0}", "key-missing", 2, "url:"),
        ("torch:", "package-under-torch", 2, "`build`"),
        ("numpy: {flags: true}", "package-under-torch", 2, "pythonPackages.numpy"),
    ],
)
def test_bad_input_has_a_place_and_a_fix(project, text, rule, status, advice):
    project.describe(f"matrix: {json.dumps(AXES)}\npackages:\n  {text}\n")
    (problem,) = (p for p in project.problems(status) if p["severity"] == "error")
    assert (problem["rule"], problem["line"]) == (rule, 3)
    assert advice in problem["suggestion"]


def test_recipe_1_is_told_to_upgrade(project):
    project.at_recipe(1).describe(matrix=AXES, packages=["xformers"])
    assert project.rules(2) == ["recipe-too-old"]


def test_torch_need_not_be_published(project):
    project.describe(matrix=AXES, packages={"vllm": VLLM}, publish_torch=False)
    assert project.rules(1) == ["package-unmatched"]
    project.describe(
        matrix={**AXES, "gpu_arch": "H100"}, packages={"vllm": VLLM}, publish_torch=False
    )
    assert (
        outputs(project.render())
        == project.run("list", "--names").stdout.split()
        == [f"vllm-{GPU}"]
    )
    assert f'default = "vllm-{GPU}"' in (project / "nix/default.nix").read_text()
    assert "pytorch" not in (project / "nix/default.nix").read_text()
    assert project.listing()["estimate"]["hours"] == [2 + 1, 3 + 1]
    (job,) = json.loads(forage_gen("ci github").stdout)["include"]
    assert job["packages"] == [f"vllm-{GPU}"]
    selected = json.loads(project.run("select", "--gpu", "H100", "--json").stdout)
    assert selected["commands"]["nix"] == f"nix build .#vllm-{GPU}"


def test_onnxruntime_needs_no_torch(project):
    """This pin's torch is broken on CUDA 13."""
    axes = matrix(gpu_arch="H100", cpu_isa="avx2", cuda="13.0")
    project.describe(matrix=axes, packages=["onnxruntime"], publish_torch=False)
    (record,) = project.variants().values()
    assert (record["name"], record["torch"]) == ("onnxruntime-python313-cuda13_0-sm90-avx2", None)
    assert project.listing()["estimate"]["hours"] == [0, 0]
    assert "withTorch = false;" in recipe(project.render(), record["name"])


def test_select_and_ci_know_them(project):
    project.describe(matrix=AXES, packages=["flash-attn"])
    selected = json.loads(project.run("select", "--gpu", "H100", "--json").stdout)
    assert [package["name"] for package in selected["packages"]] == [f"flash-attn-{GPU}"]
    assert "not flash-attn: " in project.run("select", "--gpu", "none").stdout
    jobs = json.loads(forage_gen("ci github").stdout)["include"]
    assert [f"pytorch-{GPU}", f"flash-attn-{GPU}"] in [job["packages"] for job in jobs]


def test_an_environment_is_only_where_its_packages_are_possible(project):
    project.describe(matrix=AXES, environments={"train": {"packages": ["flash-attn"]}})
    assert project.rules() == ["environment-package-unserved"]
    assert names(project, "environment") == [f"train-{GPU}"]
    environments = {"serve": {"packages": ["vllm"]}}
    project.describe(matrix=AXES, environments=environments, nixpkgs="nixos-26.05")
    assert "package-insecure" in project.rules(1)
    keys = {"packages": {"vllm": VLLM}, "nixpkgs": "nixos-26.05"}
    project.describe(matrix=AXES, environments=environments, **keys)
    assert names(project, "environment") == [f"serve-{GPU}"]


def test_on_a_prebuilt_torch(project):
    axes = matrix(gpu_arch=["H100", "A100"], cpu_isa="avx2")
    project.describe(matrix=axes, build={"source": "prebuilt"}, packages=["flash-attn"])
    assert names(project) == ["flash-attn-python313-cuda12_8-prebuilt"]


def rebuilt(project, **packages):
    project.describe(matrix=matrix(gpu_arch="H100", cpu_isa="avx2"), packages=packages)
    found = json.loads(project.run("diff", "--json").stdout)["rebuilt"]
    project.render()
    return {item["name"].removesuffix(f"-{GPU}"): item["certain"] for item in found}


def test_diff_follows_what_a_package_is_built_on(project):
    project.write("a.patch", "1 2")
    packages = {"vllm": VLLM, "flash-attn": None, "timm": None, "xformers": None}
    assert rebuilt(project, **packages) == {}
    packages["xformers"] = {"patches": "a.patch"}
    changed = {"xformers": True, "vllm": True, "timm": False}
    assert rebuilt(project, **packages) == changed
    assert rebuilt(project.write("a.patch", "1  2"), **packages) == changed
    assert rebuilt(project, **packages, torchao=None) == {}


def test_a_binary_for_several_gpus_offers_a_package_only_where_it_has_code(project):
    project.describe(
        matrix=matrix(gpu_arch=["H100", "B200"], cpu_isa="avx2"),
        build={"source": "prebuilt"},
        packages=["mamba-ssm"],
        environments={"serve": {"packages": ["mamba-ssm"]}},
    )
    assert set(project.rules()) == {"package-lacks-arch"}
    for gpu, offered in (("H100", 1), ("B200", 0)):
        found = json.loads(project.run("select", "--gpu", gpu, "--json").stdout)
        assert len(found["packages"]) == len(found["environments"]) == offered
    assert "not mamba-ssm" in project.run("select", "--gpu", "B200").stdout


def selected_for_h100():
    return json.loads(forage_gen("select --gpu H100 --driver 590 --cpu amx --json").stdout)


def test_select_takes_a_package_over_a_higher_cpu_level(project):
    project.describe(
        nixpkgs="nixos-unstable",
        matrix=matrix(gpu_arch="H100", cpu_isa=["avx2", "avx512"], cuda=["12.9", "13.0"]),
        exclude=[{"cuda": "12.9", "cpu_isa": "avx512"}],
        packages=["mamba-ssm"],
    )
    found = selected_for_h100()
    assert [p["name"] for p in found["packages"]] == ["mamba-ssm-python313-cuda12_9-sm90-avx2"]
    assert {other["reason"] for other in found["passed_over"]} == {"It lacks mamba-ssm"}


@pytest.mark.parametrize(("package", "advised"), [("mamba-ssm", False), ("torchao", True)])
@pytest.mark.parametrize("in_environment", [False, True])
def test_no_binary_is_advised_that_loses_a_package(project, package, advised, in_environment):
    """The binary of this pin has CUDA 13, on which mamba-ssm does not compile."""
    wanted = {"packages": [package]}
    project.describe(
        nixpkgs="nixos-unstable",
        matrix=matrix(gpu_arch="H100", cpu_isa="avx2", cuda="12.9"),
        fleet={"trainer": {"gpu": "H100", "driver": "590", "cpu": "amx"}},
        **({"environments": {"serve": wanted}} if in_environment else wanted),
    )
    assert bool(selected_for_h100()["prebuilt"]) == advised
    assert ("`source: prebuilt`" in project.run("list").stdout) == advised


def test_a_binary_takes_one_entry_of_a_package(project):
    entries = [{"match": {"gpu_arch": "sm80"}, "flags": True}, {"match": {"gpu_arch": "sm90"}}]
    axes = matrix(gpu_arch=["H100", "A100"], cpu_isa="avx2")
    project.describe(matrix=axes, build={"source": "prebuilt"}, packages={"xformers": entries})
    assert project.rules(1) == ["package-entries-conflict"]


def test_a_fleet_is_told_which_package_rules_a_machine_out(project):
    project.describe(
        strategy="fleet",
        fleet={"desk": {"gpu": "T4", "driver": 570, "cpu": "Zen 3"}},
        packages=["flash-attn"],
        publish_torch=False,
    )
    assert project.rules(1) == ["fleet-unserved", "package-lacks-arch"]


def test_a_refused_package_brings_no_torch(project):
    project.describe(matrix=AXES, packages=["onnxruntime", "flash-attn"], publish_torch=False)
    assert names(project, "torch") == [f"pytorch-{GPU}"]
    assert "pytorch-" not in project.run("select", "--gpu", "H100", "--cpu", "avx2").stdout


def test_another_onnxruntime_is_said_to_be_unjudged(project):
    project.describe(matrix=AXES, packages={"onnxruntime": {"version": "1.16", "hash": HASH}})
    assert project.rules() == ["package-unjudged"]
    assert 'rev = "v1.16.0"' in recipe(project.render(), f"pytorch-{GPU}")
