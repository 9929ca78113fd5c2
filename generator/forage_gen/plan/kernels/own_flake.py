"""What a kernel's own flake.nix says about building it. The file is read, never evaluated."""

import re
from pathlib import Path
from typing import NamedTuple

from forage_gen.base.files import place_in, read_text
from forage_gen.base.problems import InputError, Location
from forage_gen.base.versions import Minor
from forage_gen.catalog.kernel_builds import load_kernel_facts

_VERSION = r'"([0-9]{1,3}\.[0-9]{1,3})"'
_OTHER_PTXAS = re.compile(
    rf'cudaVersion[^";]{{0,40}}==\s*{_VERSION}[^";]{{0,200}}\bptxasVersion\s*=\s*{_VERSION}'
)
_CHECK_INPUTS = re.compile(r"\bpythonCheckInputs\s*=[^\[\]=]{0,200}\[([\w\s.-]*)\]", re.ASCII)


class Workaround(NamedTuple):
    """With the toolkit `cuda`, the flake has upstream's builder use the assembler of `ptxas`."""

    cuda: Minor
    ptxas: Minor
    location: Location


class OwnFlake(NamedTuple):
    """`arguments` are those for upstream's builder that decide whether it builds."""

    arguments: tuple[str, ...] = ()
    workarounds: tuple[Workaround, ...] = ()
    load_check: bool = True
    test_packages: tuple[str, ...] = ()


def read_flake(folder: Path) -> OwnFlake:
    file = folder / "flake.nix"
    try:
        text = re.sub(r"#.*", "", read_text(file, lenient=True))
    except InputError:
        return OwnFlake()
    inputs = _CHECK_INPUTS.search(text)
    return OwnFlake(
        tuple(n for n in load_kernel_facts().builder_arguments if re.search(rf"\b{n}\b", text)),
        tuple(
            Workaround(Minor.parse(m[1]), Minor.parse(m[2]), place_in(str(file), text, m.start()))
            for m in _OTHER_PTXAS.finditer(text)
        ),
        not re.search(r"\bdoGetKernelCheck\s*=\s*false\b", text),
        tuple(word.rpartition(".")[2] for word in (inputs[1].split() if inputs else ())),
    )
