"""Real Nix evaluates the generated files, purely and offline, against the stand-in."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forage_gen import load_catalog
from forage_gen.base.nixlang import to_nix
from support import nix
from support.project import REPOSITORY, SM120, Project, matrix, pin_of, torch_builds

pytestmark = pytest.mark.slow

DESCRIBE = (Path(__file__).parent / "nix/describe.nix").read_text()
LIBRARIES = ["libcublas", "libcufft", "libcurand", "libcusolver", "libcusparse", "cudnn"]


def described(project, name=SM120, stand_in=None):
    return nix.evaluate(project.render().variant(name, stand_in), DESCRIBE)


def outputs(project):
    stand_ins = {line: nix.stand_in(line) for line in nix.LINES}
    return nix.add_source(project.root).call("nix/default.nix", nixpkgsSrcs=stand_ins)


def each_package(project, function):
    apply = f"builtins.mapAttrs (_: jobs: ({function}) (builtins.head (builtins.attrValues jobs)))"
    return nix.evaluate(outputs(project.render()).attr("hydraJobs"), apply)


def drv_paths(project):
    return each_package(project, "package: package.drvPath")


def assert_each_keeps_its_promises(project):
    found = each_package(project, DESCRIBE)
    assert found.keys() == project.variants().keys()
    for name, planned in project.variants().items():
        torch = found[name]
        assert (torch["name"], torch["pname"]) == (name, "torch")
        assert torch["version"].startswith(planned["torch"] + ".")
        assert [torch["system"]] == torch["platforms"] == [planned["system"]]
        assert (torch["python"], torch["cuda"]) == (planned["python"], planned["cuda"])
        assert ["sm" + c.replace(".", "") for c in torch["cudaCapabilities"]] == planned["gpu_arch"]
        assert torch["metaIsJson"]
        assert torch["outputsToInstall"]


@pytest.mark.parametrize("example", ["minimal", "hybrid", "driver"])
def test_every_variant_of_an_example(project, example):
    project.run("init", "--example", example)
    assert_each_keeps_its_promises(project)


@pytest.mark.parametrize("line", nix.LINES)
def test_whatever_the_engine_accepts_without_doubt_evaluates(project, line):
    catalog = load_catalog()
    targets = [str(sm) for sm in catalog.capabilities]
    pin = catalog.pins[line]
    unsure = (11, *catalog.torch[pin.torch_minor].nixpkgs_doubtful_cuda)
    toolkits = [str(version) for version in pin.cuda if version.major not in unsure]
    cells = {"python": "3.13", "gpu_arch": [*targets, "cpu", "mps"], "cpu_isa": ["avx", "armv9"]}
    project.describe(nixpkgs=line, include=[cells | {"cuda": toolkits}])
    doubtful = " ".join(p["detected"] for p in project.problems() if "nixpkgs" in p["rule"])
    sound = [
        {"python": "3.13", "gpu_arch": v["gpu_arch"] or v["backend"]}
        | {axis: v[axis] for axis in ("cpu_isa", "cuda") if v[axis]}
        for v in project.variants().values()
        if not any(f"{sm} with CUDA {v['cuda']}" in doubtful for sm in v["gpu_arch"])
    ]
    assert len(sound) > 80
    assert_each_keeps_its_promises(project.describe(nixpkgs=line, include=sound))


def test_the_repositorys_own_flake(tmp_path):
    for folder in ("nix", "examples"):
        shutil.copytree(REPOSITORY / folder, tmp_path / folder)
    for file in ("flake.nix", "flake.lock", "package.nix"):
        shutil.copy(REPOSITORY / file, tmp_path)
    override = ["--override-input", "nixpkgs", f"path:{nix.stand_in().path}"]

    def evaluate(attribute, apply):
        target = f"path:{tmp_path}#{attribute}"
        return json.loads(nix.run("eval", "--json", *override, target, "--apply", apply).stdout)

    checks = evaluate("checks", "builtins.mapAttrs (_: builtins.mapAttrs (_: c: c.drvPath))")
    names = Project(REPOSITORY).variants().keys()
    assert {name for found in checks.values() for name in found} >= names
    assert {"forage-gen", SM120} < set(evaluate("packages.x86_64-linux", "builtins.attrNames"))


def test_nothing_but_its_own_settings_changes_a_derivation(project, tmp_path):
    build = {"companions": ["torchvision"], "env": {"A": "1", "B": "2"}, "extend": "extend.nix"}
    extend = "torch: torch.overrideAttrs (_: { note = ./note.txt; })"
    project.write("extend.nix", extend).write("note.txt", "note")
    before = drv_paths(project.describe(matrix=matrix(gpu_arch=["cpu", "sm120"]), build=build))

    elsewhere = Project(tmp_path / "another folder")
    elsewhere.write("extend.nix", "# A comment.\n" + extend).write("note.txt", "note")
    elsewhere.describe(
        build=build | {"companions": ["torchaudio", "torchvision"], "env": {"B": "2", "A": "1"}},
        nixpkgs=["nixos-25.11", "nixos-25.05"],
        matrix=matrix(["3.13", "3.12"], ["RTX 5090", "sm90", "cpu"], cuda=["12.2", "12.8"]),
        default=SM120,
    )
    after = drv_paths(elsewhere)
    assert len(after) > len(before) == len(set(before.values())) == 4
    assert {name: after[name] for name in before} == before

    renamed = project.describe(
        matrix=matrix(gpu_arch=["cpu", "sm120"]), build=build, naming="short"
    )
    assert set(drv_paths(renamed).values()) == set(before.values())


def test_each_setting_does_change_the_derivation(project):
    builds = [{}, {"ptx": True}, {"blas": "mkl"}, {"blas": "openblas"}, {"cflags": "-g"}]
    builds += [{"env": {"A": "1"}}, {"system_features": "gccarch-x86-64-v4"}]
    found = [described(project.describe(matrix=matrix(), build=build)) for build in builds]
    assert len({torch["drvPath"] for torch in found}) == len(builds)
    assert found[-1]["requiredSystemFeatures"] == ["big-parallel", "gccarch-x86-64-v4"]
    stock, _, mkl, avx512 = (torch["blas"] for torch in found[:4])
    assert [blas["pname"] for blas in (stock, mkl, avx512)] == ["openblas", "mkl", "openblas"]
    assert stock["drvPath"] != avx512["drvPath"]


@pytest.mark.parametrize("omitted", [[], ["libcufft", "cudnn"]])
def test_cuda_libraries_are_added_only_where_torch_lacks_them(project, omitted):
    stand_in = nix.stand_in(omit_torch_inputs=omitted)
    inputs = described(project.describe(matrix=matrix()), stand_in=stand_in)["inputs"]
    assert [inputs.count(library) for library in LIBRARIES] == [1] * len(LIBRARIES)


def test_a_cpu_build_has_nothing_of_cuda(project):
    torch = described(
        project.describe(matrix=matrix(gpu_arch="cpu")), "pytorch-python313-cpu-avx512"
    )
    assert not torch["cudaSupport"]
    assert not [path for path in nix.closure(torch["drvPath"]) if "cuda" in path.name[33:]]


@pytest.mark.parametrize(
    ("stand_in", "message"),
    [
        (
            {"cuda_reports": {"12.8": "12.9"}},
            "it needs CUDA 12.8, but the nixpkgs of nixos-25.11 supplies CUDA 12.9",
        ),
        ({"cuda_sets": ["12.9"]}, "has no CUDA 12.8"),
    ],
)
def test_another_toolkit_is_refused(project, stand_in, message):
    project.describe(matrix=matrix()).render()
    assert message in nix.evaluation_error(
        project.variant(SM120, nix.stand_in(**stand_in)).attr("drvPath")
    )


def test_a_toolkit_that_was_removed_is_refused_plainly(project):
    project.describe(nixpkgs="nixos-25.05", matrix=matrix(gpu_arch="sm90", cuda="12.2")).render()
    variant = project.variant("pytorch-python313-cuda12_2-sm90-avx512")
    assert "has no CUDA 12.2" in nix.evaluation_error(variant.attr("drvPath"))


@pytest.mark.parametrize(("version", "warnings"), [("2.9.1", 0), ("2.9.10", 1), ("2.10.0", 1)])
def test_another_torch_is_a_warning(project, version, warnings):
    variant = (
        project.describe(matrix=matrix())
        .render()
        .variant(SM120, nix.stand_in(torch_version=version))
    )
    found = nix.warnings(variant.attr("drvPath"))
    assert len(found) == warnings
    assert all("torch 2.9.1 is expected" in text and version in text for text in found)


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ({"matrix": matrix(torch="2.9")}, f"{SM120}-torch2_9"),
        ({"matrix": matrix(), "naming": {"gpu": "torch{torch}"}}, "torch2_9"),
    ],
)
def test_another_torch_than_the_name_promises_is_refused(project, keys, name):
    project.describe(**keys).render()
    error = nix.evaluation_error(
        project.variant(name, nix.stand_in(torch_version="2.10.0")).attr("drvPath")
    )
    assert "torch 2.9.1 is expected, but the nixpkgs of nixos-25.11 supplies 2.10.0" in error
    assert (
        nix.evaluate(project.variant(name, nix.stand_in(torch_version="2.9.0")).attr("version"))
        == "2.9.0"
    )


@pytest.mark.parametrize("line", ["nixos-25.11", "nixos-unstable"])
def test_the_python_the_shell_and_the_companions_have_this_torch_alone(project, line):
    project.describe(
        nixpkgs=line, matrix=matrix(), build={"companions": ["torchvision", "torchaudio"]}
    )
    paths = drv_paths(project)
    torch = project.variant(SM120, nix.stand_in(line))
    environment = nix.evaluate(
        torch, "t: (t.forage.python.withPackages (p: [ p.torchcodec ])).drvPath"
    )
    shell = nix.evaluate(outputs(project).attr("devShells.x86_64-linux.default.drvPath"))
    for consumer in (environment, shell, *paths.values()):
        assert torch_builds(consumer) == [paths[SM120]]
    assert set(paths.values()) < set(map(str, nix.closure(shell)))


def test_extend_and_overlays_with_awkward_names(project):
    extend, overlay = "my ${files}/ex''tend.nix", 'my ${files}/"overlay".nix'
    project.write(
        extend, "torch: torch.overrideAttrs (old: { note = old.passthru.forage.pkgs.mine; })"
    )
    project.write(overlay, '_: _: { mine = "from the overlay"; }')
    project.describe(
        matrix=matrix(), build={"extend": extend}, **pin_of(nix.stand_in(), overlays=[overlay])
    )
    torch = project.render().variant(SM120)
    assert nix.evaluate(torch.attr("forage.python.pkgs.torch.note")) == "from the overlay"


@pytest.mark.parametrize(
    ("package", "keys"),
    [
        ("torch", {}),
        ("onnxruntime", {}),
        ("vllm", {"build": {"multi_gpu": False}}),
        ("bitsandbytes", {"matrix": matrix(gpu_arch="gfx942", cuda=None)}),
    ],
)
def test_an_overlay_that_drops_override_is_named_with_its_cure(project, package, keys):
    def changed_by(function):
        change = f'_: old: {{ {package} = old.{package}.{function} {{ note = "mine"; }}; }}'
        extensions = f"prev.pythonPackagesExtensions ++ [ ({change}) ]"
        project.write("mine.nix", f"_: prev: {{ pythonPackagesExtensions = {extensions}; }}")
        pin = pin_of(nix.stand_in(), rocm="6.4", gfx=["gfx942"], overlays=["mine.nix"])
        project.describe(**{"matrix": matrix(), **keys, **pin}).render()
        (name,) = (file.stem for file in (project / "nix/variants").iterdir())
        return project.variant(name).attr(f"forage.python.pkgs.{package}.note")

    error = nix.evaluation_error(changed_by("overridePythonAttrs"))
    assert f"{package} has lost its `override`" in error
    assert "use `overrideAttrs` there" in error
    assert nix.evaluate(changed_by("overrideAttrs")) == "mine"


def test_the_overlay_adds_the_variants_of_its_system(project):
    project.describe(matrix=matrix(cpu_isa=["avx512", "armv9"])).render()
    pkgs = nix.stand_in().call(
        system="x86_64-linux", overlays=[outputs(project).attr("overlays.default")]
    )
    assert nix.evaluate(pkgs.attr("forage"), "builtins.attrNames") == [SM120]


@pytest.mark.parametrize(
    ("keys", "default"),
    [
        ({"matrix": matrix()}, SM120),
        ({"matrix": matrix(gpu_arch=["cpu", "sm120"]), "default": SM120}, SM120),
        ({"matrix": matrix(gpu_arch=["cpu", "sm120"])}, "forage-variants"),
    ],
)
def test_the_default_package(project, keys, default):
    assert (
        nix.evaluate(
            outputs(project.describe(**keys).render()).attr("packages.x86_64-linux.default.name")
        )
        == default
    )


def test_a_flox_package_needs_no_arguments_and_fetches_its_own_pin(project):
    project.describe(matrix=matrix(), **pin_of(nix.stand_in())).render()
    package = nix.add_source(project.root).call(f".flox/pkgs/{SM120}.nix")
    assert nix.evaluate(package.attr("drvPath")) == nix.evaluate(
        project.flake(f"hydraJobs.{SM120}.x86_64-linux.drvPath")
    )


def test_check_nix(project, monkeypatch):
    for name, value in nix.environment().items():
        monkeypatch.setenv(name, value)
    project.copy_example("swish").write("my.nix", "torch: torch")
    project.describe(
        matrix=matrix(gpu_arch=["cpu", "sm120"]),
        build={"extend": "my.nix"},
        kernels="swish",
        **pin_of(nix.stand_in()),
    )
    before = project.snapshot()
    assert json.loads(project.run("check", "--nix", "--json").stdout) == {
        "verdict": "ok",
        "problems": [],
    }

    other = nix.stand_in(cuda_reports={"12.8": "12.9"}, torch_version="2.10.0")
    result = project.run("check", "--json", "--nixpkgs-src", str(other.path), status=1)
    warning, error = json.loads(result.stdout)["problems"]
    assert (warning["severity"], error["severity"]) == ("warning", "error")
    assert (
        warning["constraint"] == "torch 2.9.1 is expected, but the nixpkgs of local supplies 2.10.0"
    )
    assert error["constraint"].startswith(f"{SM120}: it needs CUDA 12.8")
    assert project.snapshot() == before


@settings(derandomize=True, max_examples=20, deadline=None)
@given(
    st.lists(st.text("$\\{}\"'\n\r\t aé#") | st.sampled_from(["in", "or", "$${x}"]), min_size=20)
)
def test_text_stays_text_in_nix(texts):
    value = {text: [text] for text in texts}
    assert nix.evaluate(nix.Expr(to_nix(value))) == value
