"""Prints, as JSON, where the running interpreter keeps its headers and, if asked, its torch."""

import json
import re
import sys
import sysconfig
from importlib import metadata
from pathlib import Path


def installed(name):
    return next(iter(metadata.distributions(name=name)), None)


def top_level(distribution):
    names = {file.parts[0] for file in distribution.files or ()} - {"..", "__pycache__"}
    return {str(distribution.locate_file(name)) for name in names if not name.endswith(".pth")}


def requirements(distribution, found):
    for requirement in distribution.requires or ():
        name = re.match(r"[\w.-]+", requirement)[0].lower()
        if "extra ==" not in requirement and name not in found and (needed := installed(name)):
            found[name] = needed
            requirements(needed, found)
    return found


def describe_torch():
    torch = installed("torch")
    if torch is None:
        return None
    site = Path(torch.locate_file(""))
    separate = {name: installed(name) for name in ("einops", "numpy", "setuptools")}
    modules = {name: sorted(top_level(found)) for name, found in separate.items() if found}
    bundled = {str(site / name) for name in ("functorch", "torchgen") if (site / name).exists()}
    for name, needed in requirements(torch, {}).items():
        if name not in separate:
            bundled |= top_level(needed)
    modules["torch"] = [str(site / "torch"), *sorted(bundled)]
    return {
        "version": torch.version.partition("+")[0],
        "modules": modules,
        "cudaRoots": sorted(str(folder.parent) for folder in site.glob("nvidia/*/include")),
    }


json.dump(
    {
        # A virtual environment's own executable would bring all of its packages along.
        "executable": str(Path(sys._base_executable).resolve()),
        "include": sysconfig.get_path("include"),
        "torch": describe_torch() if "--torch" in sys.argv else None,
    },
    sys.stdout,
)
