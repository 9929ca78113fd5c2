"""pyproject.toml and package.nix declare what the source imports."""

import re
import sys
import tomllib

from packaging.requirements import Requirement

from support.project import PACKAGE, REPOSITORY, imports

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]


def names(requirements):
    return {Requirement(line).name for line in requirements}


def test_every_imported_library_is_declared():
    modules = {name.split(".")[0] for file in PACKAGE.rglob("*.py") for name in imports(file)}
    libraries = {name.replace("_", "-") for name in modules - sys.stdlib_module_names}
    extras = PROJECT["optional-dependencies"]
    declared = names([*PROJECT["dependencies"], *extras["store"], *extras["server"]])
    assert {"pyyaml" if name == "yaml" else name for name in libraries} - declared == set()


def test_the_nix_package_has_the_same_dependencies():
    text = (REPOSITORY / "package.nix").read_text()
    listed = re.search(r"(?s)with python3Packages;\s*\[(.*?)\]", text)[1].split()
    assert {*listed, "pypi-simple"} == names(PROJECT["dependencies"])
