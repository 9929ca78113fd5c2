"""Reads which instructions and which GPU code a built library holds."""

import struct
import subprocess
from pathlib import Path

from support.nix import HOST_SYSTEM

_ELF_AARCH64 = 183
_FATBIN_HEADER = struct.pack("<IHH", 0xBA55ED50, 1, 16)
_KINDS = {1: "compute", 2: "sm"}
_SUFFIXES = {1 << 20: "a", 1 << 21: "f"}


def disassemble(library: Path) -> str:
    (machine,) = struct.unpack_from("<H", library.read_bytes(), 18)
    system = "aarch64-linux" if machine == _ELF_AARCH64 else "x86_64-linux"
    objdump = "objdump" if system == HOST_SYSTEM else f"{system}-gnu-objdump"
    return subprocess.check_output([objdump, "-d", "--no-show-raw-insn", library], text=True)


def gpu_code(library: Path) -> set[str]:
    """Each embedded image: `sm_90` or `sm_90a` for machine code, `compute_90` for PTX."""
    data = library.read_bytes()
    images = set()
    start = data.find(_FATBIN_HEADER)
    while start >= 0:
        (size,) = struct.unpack_from("<Q", data, start + 8)
        entry, end = start + 16, start + 16 + size
        while entry < end:
            kind, header, payload, number, flags = struct.unpack_from("<H2xIQ12xI8xQ", data, entry)
            suffix = "".join(letter for bit, letter in _SUFFIXES.items() if flags & bit)
            images.add(f"{_KINDS[kind]}_{number}{suffix}")
            entry += header + payload
        start = data.find(_FATBIN_HEADER, end)
    return images
