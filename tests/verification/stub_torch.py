"""As much of torch as verify.py asks for, for the builds and GPUs that a test machine lacks."""

import json
import os
import signal
from pathlib import Path
from types import SimpleNamespace

_ANSWERS = {
    "version": "2.9.1",
    "cuda": None,
    "hip": None,
    "sms": None,
    "flags": "",
    "blas": "open",
    "gpus": [],
    "gpu_error": None,
    "op_errors": {},
    "off_by": 0,
    "on_import": None,
    **json.loads(Path(__file__).with_name("answers.json").read_text()),
}
if _ANSWERS["on_import"] == "SIGILL":
    os.kill(os.getpid(), signal.SIGILL)
elif _ANSWERS["on_import"] == "exit":
    os._exit(0)
elif _ANSWERS["on_import"]:
    raise ImportError(_ANSWERS["on_import"])

__version__ = _ANSWERS["version"]
version = SimpleNamespace(cuda=_ANSWERS["cuda"], hip=_ANSWERS["hip"])
_C = SimpleNamespace(_cuda_getArchFlags=lambda: _ANSWERS["sms"])
__config__ = SimpleNamespace(
    show=lambda: (
        "PyTorch built with:\n  - GCC 14.3\n  - CPU capability usage: AVX512\n"
        f"  - Build settings: BLAS_INFO={_ANSWERS['blas']}, BUILD_TYPE=Release, "
        "CUDA_FLAGS= -Xcudafe --diag_suppress=a,--diag_suppress=b -Xcompiler -mavx512bf16, "
        f"CXX_FLAGS={_ANSWERS['flags']} -O2 -fPIC, PERF_WITH_AVX2=1, USE_MKL=OFF, \n"
    )
)
cuda = SimpleNamespace(
    is_available=lambda: bool(_ANSWERS["gpus"]),
    device_count=lambda: len(_ANSWERS["gpus"]),
    get_device_capability=lambda index: _ANSWERS["gpus"][index],
    get_device_properties=lambda index: SimpleNamespace(gcnArchName=_ANSWERS["gpus"][index]),
    get_device_name=lambda index: f"GPU {index}",
)


class tensor:
    def __init__(self, rows, device="cpu"):
        if device != "cpu" and _ANSWERS["gpu_error"]:
            raise RuntimeError(_ANSWERS["gpu_error"])
        self.rows = rows

    def __matmul__(self, other):
        columns = list(zip(*other.rows, strict=True))
        return tensor([[sum(map(float.__mul__, r, c)) for c in columns] for r in self.rows])

    def __add__(self, number):
        return tensor([[x + number + _ANSWERS["off_by"] for x in row] for row in self.rows])

    def tolist(self):
        return self.rows


class _Filled:
    """A tensor of which every element is the same."""

    def __init__(self, value):
        self.value = value

    def __eq__(self, other):
        return SimpleNamespace(all=lambda: self.value == other)

    def _same(self, *_):
        return self

    to = t = transpose = _same

    def item(self):
        return self.value


def _op(name, result):
    def call(*_, **__):
        if error := _ANSWERS["op_errors"].get(name):
            raise RuntimeError(error)
        return _Filled(result)

    return call


bfloat16 = float8_e4m3fn = None
ones, prod = _op("ones", 1), _op("prod", 24)
_scaled_mm, _grouped_mm = _op("_scaled_mm", 64), _op("_grouped_mm", 64)
