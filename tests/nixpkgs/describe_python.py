"""Prints, as JSON, where the running interpreter keeps its headers and, if asked, its torch."""

import json
import re
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

# Each is offered with all that it needs, where it is installed.
OFFERED = ("torch", "einops", "kernels", "numpy", "pytest", "setuptools", "transformers")


def installed(name):
    return next(iter(metadata.distributions(name=name)), None)


def top_level(distribution):
    names = {file.parts[0] for file in distribution.files or ()} - {"..", "__pycache__"}
    return sorted(str(distribution.locate_file(n)) for n in names if not n.endswith(".pth"))


def describe(name, modules):
    """Add a distribution and its requirements to `modules`, under nixpkgs' spelling."""
    name = re.sub(r"[-_.]+", "-", name).lower()
    if name not in modules and (found := installed(name)):
        modules[name] = module = {"version": found.version, "paths": top_level(found)}
        wanted = (line for line in found.requires or () if "extra ==" not in line)
        needs = (describe(re.match(r"[\w.-]+", line)[0], modules) for line in wanted)
        # One that is still being described would close a circle.
        module["needs"] = sorted({need for need in needs if "needs" in modules.get(need, ())})
    return name


def describe_torch():
    modules = {}
    for name in OFFERED:
        describe(name, modules)
    if "torch" not in modules:
        return None
    site = Path(installed("torch").locate_file(""))
    # nixpkgs has NVIDIA's libraries in `cudaPackages`. A wheel finds them beside itself.
    libraries = {name for name in modules if name.startswith(("nvidia-", "cuda-toolkit"))}
    for module in modules.values():
        module["needs"] = [name for name in module["needs"] if name not in libraries]
    beside = ("torch", "functorch", "torchgen", "nvidia")
    modules["torch"]["paths"] = [str(site / name) for name in beside if (site / name).exists()]
    return {
        "version": modules["torch"]["version"].partition("+")[0],
        "modules": {name: module for name, module in modules.items() if name not in libraries},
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
