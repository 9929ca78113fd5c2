"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, TypeVar

import typer

T = TypeVar("T")
DEFAULT_MATRIX = Path("matrix.yaml")

# Unreadable files get our own error, which --json can carry, and not the option parser's.
Matrix = Annotated[Path, typer.Argument(help="The matrix, or its folder.", readable=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
UpgradeRecipe = Annotated[
    bool, typer.Option("--upgrade-recipe", help="Use the newest recipe, which rebuilds torch.")
]
CatalogFile = Annotated[
    Path | None,
    typer.Option(
        "--catalog",
        metavar="FILE",
        help="An overlay: facts to lay over the bundled ones.",
        readable=False,
    ),
]


TorchOption = Annotated[
    str | None, typer.Option("--torch", metavar="X.Y", help="PyTorch's version.")
]
TensorflowOption = Annotated[
    str | None, typer.Option("--tensorflow", metavar="X.Y", help="TensorFlow's.")
]
OnnxruntimeOption = Annotated[
    str | None, typer.Option("--onnxruntime", metavar="X.Y", help="That of onnxruntime-gpu.")
]
TensorrtOption = Annotated[
    str | None, typer.Option("--tensorrt", metavar="X.Y", help="TensorRT's.")
]
CudnnOption = Annotated[str | None, typer.Option("--cudnn", metavar="X.Y", help="cuDNN's.")]
PythonOption = Annotated[str | None, typer.Option("--python", metavar="X.Y", help="Python's.")]
CudaOption = Annotated[
    str | None, typer.Option("--cuda", metavar="X.Y", help="The CUDA toolkit's.")
]
RocmOption = Annotated[str | None, typer.Option("--rocm", metavar="X.Y", help="ROCm's.")]
NixpkgsOption = Annotated[
    str | None, typer.Option("--nixpkgs", metavar="PIN", help="Build torch on this pin.")
]
CpuIsaOption = Annotated[
    str | None,
    typer.Option("--cpu-isa", metavar="LEVEL", help="The CPU level that it is built for."),
]
PackageOption = Annotated[
    list[str] | None,
    typer.Option(
        "--package", metavar="NAME[==VERSION]", help="A package on torch, such as vllm. Repeats."
    ),
]
GpuArchOption = Annotated[
    list[str] | None,
    typer.Option(
        "--gpu-arch",
        metavar="TARGET",
        help="What it is built for: sm90, 9.0+PTX, gfx942, cpu or mps. Repeats.",
    ),
]


GpuOption = Annotated[
    list[str] | None,
    typer.Option(
        "--gpu",
        metavar="GPU",
        help="The machine's GPU: a name, a capability, a gfx target or `none`. Repeats.",
    ),
]
DriverOption = Annotated[
    str | None,
    typer.Option("--driver", metavar="VERSION", help="Its driver; 535 means the whole branch."),
]
JetpackOption = Annotated[
    str | None,
    typer.Option("--jetpack", metavar="VERSION", help="A Jetson's JetPack (6.2) or L4T (R36.4)."),
]
CpuOption = Annotated[
    str | None,
    typer.Option("--cpu", metavar="CPU", help="Its CPU: a model (Zen 4) or a level (avx2)."),
]
OsOption = Annotated[
    str | None,
    typer.Option("--os", metavar="OS", help="Its system: linux, wsl, wsl1, windows or macos."),
]
CudaCompatOption = Annotated[
    bool, typer.Option("--cuda-compat", help="It loads the toolkit's cuda-compat package.")
]


def given(**options: T) -> dict[str, T]:
    """The options that were not left out."""
    return {name: value for name, value in options.items() if value not in (None, False, [])}
