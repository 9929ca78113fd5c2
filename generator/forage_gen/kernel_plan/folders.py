"""The folder names that the `kernels` loader looks for."""

from forage_gen.compat.versions import Minor


def noarch_folder(backend: str) -> str:
    return f"torch-{backend}"


def _compute(backend: str, toolkit: Minor | None) -> str:
    return ("cu" if backend == "cuda" else backend) + (toolkit.joined() if toolkit else "")


def torch_folder(torch: Minor, backend: str, toolkit: Minor | None, system: str) -> str:
    abi = "-cxx11" if system.endswith("-linux") else ""
    return f"torch{torch.joined()}{abi}-{_compute(backend, toolkit)}-{system}"


def abi_folder(abi: str, version: Minor, backend: str, toolkit: Minor | None, system: str) -> str:
    """For `torch-stable-abi` and `tvm-ffi`, which serve several torch versions."""
    return f"{abi}{version.joined()}-{_compute(backend, toolkit)}-{system}"
