"""The versions in the report of torch's or vLLM's `collect_env`."""

import re
from collections.abc import Sequence

_VERSION = r"([0-9]+\.[0-9][\w.+]*)"
# By the name of `what-if`'s option. Torch's toolkit is the one it was built with, not the host's.
_LINES = {
    "torch": "PyTorch version",
    "python": "Python version",
    "cuda": "CUDA used to build PyTorch",
    "rocm": "ROCM used to build PyTorch",
    "vllm": "vLLM Version",
}
_NAMES = {label: name for name, label in _LINES.items()}
_REPORTED = re.compile(rf"\s*({'|'.join(_NAMES)})\s*:\s*{_VERSION}")
_INSTALLED = re.compile(rf"\s*\[(?:pip3?|uv)\] ([\w.-]+)=={_VERSION}")
_NO_TOOLKIT = re.compile(r"\s*CUDA used to build PyTorch\s*:\s*(None|Could not collect)")


def read_versions(lines: Sequence[str]) -> frozenset[tuple[str, str]]:
    """Names and versions. The report's own lines outrank pip's list, which lacks `+cu128`."""
    reported = {(_NAMES[match[1]], match[2]) for match in map(_REPORTED.match, lines) if match}
    names = {name for name, _ in reported}
    if "rocm" not in names and any(map(_NO_TOOLKIT.match, lines)):
        reported = {(n, f"{v}+cpu" if n == "torch" and "+" not in v else v) for n, v in reported}
    installed = (match.groups() for match in map(_INSTALLED.match, lines) if match)
    others = (
        (name, version) for name, version in installed if name not in _LINES or name == "vllm"
    )
    return frozenset(reported | {(name, version) for name, version in others if name not in names})
