"""Real Nix builds kernels against this Python's torch, and `kernels` itself loads them."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest

from kernel_builds.samples import V4, kernel, table
from standin.binaries import gpu_code
from support import nix
from support.project import matrix, pin_of

pytestmark = pytest.mark.slow

OLD_LOADER = Path(sys.prefix, "kernels-0.11")
CLAMP = "kernel.clamp(torch.tensor([-2.0, 0.25, 7.0], device='{}'), -1.0, 1.0)"


@pytest.fixture(params=["0.19.", "0.11."])
def load(request):
    if request.param == "0.11." and not OLD_LOADER.is_dir():
        pytest.skip(f"kernels 0.11 is not installed in {OLD_LOADER}")
    path = {"PYTHONPATH": str(OLD_LOADER)} if request.param == "0.11." else {}

    def call(root, module, expression):
        release, result = run_loader(sys.executable, root, module, expression, **path)
        assert release.startswith(request.param)
        return result

    return call


def run_loader(python, *arguments, **variables):
    command = [python, "-B", Path(__file__).with_name("load.py"), *arguments]
    environment = {**os.environ, "HF_HUB_OFFLINE": "1", **variables}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    assert "digest" not in done.stderr
    return json.loads(done.stdout)


def render(project, folder, python=sys.executable, **keys):
    version = nix.require_torch(python)["torch"]["version"]
    pin = pin_of(nix.stand_in("nixos-unstable", real_torch=python), torch=version)
    return project.describe(kernels=folder, **pin, **keys).render()


def bundle(project, name):
    return nix.build(render(project, name).flake(f"kernel-{name}")).out


def metadata(root, pattern):
    (file,) = root.glob(f"build/{pattern}/metadata.json")
    return json.loads(file.read_text())


def edit(project, path, old, new):
    text = (project / path).read_text()
    assert old in text
    return project.write(path, text.replace(old, new))


def test_noarch(project, load):
    root = bundle(project.copy_example("swish"), "swish")
    expected = [x / (1 + math.exp(-2 * x)) for x in (-1.0, 3.0)]
    assert load(root, "swish", "kernel.swish(torch.tensor([-1.0, 3.0]), 2.0)") == pytest.approx(
        expected
    )


def test_compiled_for_the_cpu(project, load):
    render(project.copy_example("clamp"), "clamp")
    (name,) = (name for name in project.variants() if name.endswith(nix.HOST_SYSTEM))
    root = nix.build(project.flake(name)).out
    (library,) = root.glob("build/*/*.abi3.so")
    dynamic = subprocess.check_output(["readelf", "-d", library], text=True)
    assert "libc10.so" in dynamic
    assert not [line for line in dynamic.splitlines() if "PATH" in line and "torch-" in line]
    assert load(root, "clamp", CLAMP.format("cpu")) == [-1.0, 0.25, 1.0]


def test_mixed(project, load):
    """Compiled for the CPU and noarch for CUDA; then, with the roles swapped, noarch here."""
    project.copy_example("clamp")
    toml = (project / "clamp/build.toml").read_text()
    python = "clamp/torch-ext/clamp/__init__.py"
    edit(project, python, "ops.clamp(values", "getattr(ops, 'clamp', torch.clamp)(values")
    expression = (
        "torch.cat([" + CLAMP.format("cpu") + ", torch.tensor([hasattr(kernel.ops, 'clamp')])])"
    )

    project.write("clamp/build.toml", toml[: toml.index("[kernel.clamp_cuda]")])
    root = bundle(project, "clamp")
    assert load(root, "clamp", expression) == [-1.0, 0.25, 1.0, True]
    assert load(root / "build/torch-cuda", "clamp", expression) == [-1.0, 0.25, 1.0, False]

    start, end = toml.index("[kernel.clamp_cpu]"), toml.index("[kernel.clamp_cuda]")
    project.write("clamp/build.toml", toml[:start] + toml[end:])
    assert load(bundle(project, "clamp"), "clamp", expression) == [-1.0, 0.25, 1.0, False]


def test_metadata_layout_and_dependencies_by_backend(project):
    general = (
        'python-depends = ["einops"]\n[general.cuda]\npython-depends = ["nvidia-cutlass-dsl"]\n'
    )
    kernel(
        project,
        "cann cpu cuda neuron tpu",
        V4 + general + '[torch-noarch]\npyext = ["py", "json"]',
        name="my-op",
    )
    for path in ("my_op/configs/a.json", "my_op/notes.txt", "../shared/util.py"):
        project.write(f"my-op/torch-ext/{path}", path)
    (project / "my-op/torch-ext/my_op/common").symlink_to("../../shared")
    root = bundle(project, "my-op")

    cpu, cuda = metadata(root, "torch-cpu"), metadata(root, "torch-cuda")
    assert (cpu["name"], cpu["version"], cpu["license"]) == ("my-op", 2, "MIT")
    assert (cpu["python-depends"], cuda["python-depends"]) == (
        ["einops"],
        ["einops", "nvidia-cutlass-dsl"],
    )
    assert cpu["id"] != cuda["id"]
    assert list(cpu["digest"]["files"]) == [
        "__init__.py",
        "_ops.py",
        "common/util.py",
        "configs/a.json",
        "my_op/__init__.py",
    ]
    assert metadata(root, "torch-npu") == metadata(root, "torch-cann")


def test_flags_and_includes_apply_to_their_own_table_and_stay_text(project):
    text = "a  'b' ${c} $<d> $(e) ; [ ]] ]=] # `f`"
    flags = json.dumps([f'-DTEXT="{text}"', "-include", "one.h", "-include", "two.h"])
    project.copy_example("clamp").write("clamp/my [own] headers/one.h", "#define ONE 1\n")
    project.write("clamp/my [own] headers/two.h", "#define TWO 2\n")
    project.write(
        "clamp/more $files/own.cpp",
        'extern const char text[] = TEXT "!";\nint three = ONE + TWO;\n',
    )
    edit(
        project,
        "clamp/cpu/clamp.cpp",
        "void",
        '#if defined(TEXT) || __has_include("one.h")\n#error\n#endif\nvoid',
    )
    own = f"""[kernel."o'wn"]
        backend = "cpu"
        depends = []
        src = ["more $files/own.cpp", "my [own] headers"]
        include = ["my [own] headers"]
        cxx-flags = {flags}
    """
    edit(project, "clamp/build.toml", "[kernel.clamp_cpu]", own + "[kernel.clamp_cpu]")
    (library,) = bundle(project, "clamp").glob("build/*/*.abi3.so")
    assert f"{text}!".encode() in library.read_bytes()


def test_an_undefined_symbol_fails_the_build(project):
    render(project.copy_example("clamp").write("clamp/cpu/clamp.cpp", ""), "clamp")
    assert "undefined symbol" in nix.build_error(project.flake("kernel-clamp"))


def test_a_module_of_the_kernels_own_name(project, load):
    kernel(project, "cpu").write("demo/torch-ext/demo/__init__.py", "from .demo import twice")
    project.write("demo/torch-ext/demo/demo.py", "def twice(x): return 2 * x")
    assert load(bundle(project, "demo"), "demo", "kernel.twice(torch.ones(1))") == [2]


def test_noarch_metadata_has_its_archs_and_origins(project):
    links = {"upstream": "https://example.org/a.git", "source": "https://example.org/b.git"}
    general = "".join(f'{key} = "{url}"\n' for key, url in links.items())
    archs = 'cuda_capabilities = ["9.0"]\nrocm_archs = ["gfx942"]'
    root = bundle(kernel(project, "cpu cuda rocm", f"{V4}{general}[torch-noarch]\n{archs}"), "demo")
    found = [metadata(root, f"torch-{backend}") for backend in ("cpu", "cuda", "rocm")]
    assert [item["backend"].get("archs") for item in found] == [None, ["9.0"], ["gfx942"]]
    assert all(item.items() >= links.items() for item in found)


FIXED = "import torch\ntorch.library.define('mine::twice', '(Tensor x) -> Tensor')"
NO_GPU = "import torch\nMAJOR = torch.version.cuda.split('.')[0]"
ON_OTHERS = 'edition = 5\nkernel-depends = [{ repo-id = "a/b", version = 1 }]\n'


@pytest.mark.parametrize(
    ("backend", "general", "code", "builds", "said"),
    [
        ("cpu", "", FIXED, False, "mine::twice would clash"),
        ("cpu", "", "import torch._inductor.inductor_prims", True, "loads (ops: 0)"),
        ("cpu", "", "if True:\n  import demo", False, "relatively"),
        ("cpu", "", "if True:\n  open(__file__ + '.json')", False, "`pyext`"),
        ("cpu", "", NO_GPU, False, "load_check: false"),
        ("cuda", "", NO_GPU, True, "without a device for cuda"),
        ("cuda", "", "from .cuda import thing", False, "render again"),
        ("cuda", "", "import absent", False, "No module named 'absent'"),
        ("cuda", "", "import json\njson.dumps(json)", False, "TypeError"),
        ("cpu", 'python-depends = ["helion"]\n', "import helion", True, "without helion"),
        ("cpu", ON_OTHERS, "import kernels", True, "without a/b"),
    ],
)
def test_the_build_ends_by_loading(project, backend, general, code, builds, said):
    kernel(project, backend, V4 + general + "[torch-noarch]")
    render(project.write("demo/torch-ext/demo/__init__.py", code), "demo")
    target = project.flake(f"kernel-demo-torch-{backend}")
    assert said in (nix.build(target).log if builds else nix.build_error(target))


@pytest.mark.parametrize("by_flake", [False, True])
def test_the_import_can_be_switched_off(project, by_flake):
    kernel(project, "cpu").write("demo/torch-ext/demo/__init__.py", "import absent")
    project.write("demo/flake.nix", "{ doGetKernelCheck = false; }" if by_flake else "{ }")
    render(project, [{"path": "demo", "load_check": by_flake}])
    assert "Python is not loaded" in nix.build(project.flake("kernel-demo-torch-cpu")).log


FIXED_LIBRARY = '#include <torch/library.h>\nTORCH_LIBRARY(mine, m) { m.def("f() -> ()"); }\n'
REGISTER = "REGISTER_EXTENSION(TORCH_EXTENSION_NAME)"


def bare_binding(project, text):
    kernel(project, "cpu", '[torch]\nsrc = ["api/bind.cpp"]\n' + table("a", "cpu"))
    project.write("demo/api/bind.cpp", f'#include "../torch-ext/registration.h"\n{text}\n')
    return render(project.write("demo/torch-ext/demo/__init__.py", "from ._ops import ops"), "demo")


def test_the_registration_header_is_also_where_upstream_writes_it(project, load):
    root = bundle(bare_binding(project, REGISTER), "demo")
    assert load(root, "demo", "torch.tensor(kernel.ops.name.startswith('_demo_cpu_'))") is True


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "lacks `REGISTER_EXTENSION"),
        (
            FIXED_LIBRARY + REGISTER,
            "mine::f would clash",
        ),
    ],
)
def test_a_faulty_binding_fails_the_build(project, text, said):
    assert said in nix.build_error(bare_binding(project, text).flake("kernel-demo"))


def test_builds_that_differ_only_in_python_load_side_by_side(project):
    first = bundle(project.copy_example("clamp"), "clamp")
    edit(project, "clamp/torch-ext/clamp/__init__.py", "return result", "return -result")
    other = f"__import__('kernels').get_local_kernel(__import__('pathlib').Path('{first}'))"
    both = f"torch.cat([{CLAMP}, {CLAMP.replace('kernel', other)}])".replace("{}", "cpu")
    _, result = run_loader(sys.executable, bundle(project, "clamp"), "clamp", both)
    assert result == [1.0, -0.25, -1.0, -1.0, 0.25, 1.0]


@pytest.mark.opt_in
def test_the_cuda_example_holds_exactly_the_planned_sms(project):
    python = os.environ.get("FORAGE_TEST_CUDA_PYTHON")
    if not python:
        pytest.skip("set FORAGE_TEST_CUDA_PYTHON to a Python with `kernels` and a CUDA 13.0 torch")
    nix.require_nvcc()
    axes = matrix(gpu_arch=["sm86", "sm90", "sm120"], cpu_isa="baseline", cuda="13.0")
    render(project.copy_example("clamp"), "clamp", python, matrix=axes)
    (planned,) = (v for v in project.variants().values() if v["kind"] == "kernel" and v["cuda"])
    assert planned["gpu_arch"] == ["sm80", "sm90", "sm120"]

    root = nix.build(project.flake(planned["name"])).out
    (library,) = root.glob("build/*/*.abi3.so")
    assert gpu_code(library) == {"sm_80", "sm_90", "sm_120", "compute_120"}
    assert b"libc10_cuda.so" in library.read_bytes()
    assert set(metadata(root, "*")["backend"]["archs"]) == {"8.0", "9.0", "12.0+PTX"}

    registered = "torch.tensor([hasattr(kernel.ops, 'clamp'), torch.cuda.is_available()])"
    _, (has_op, has_gpu) = run_loader(python, root, "clamp", registered)
    assert has_op
    if has_gpu:
        assert run_loader(python, root, "clamp", CLAMP.format("cuda"))[1] == [-1.0, 0.25, 1.0]
