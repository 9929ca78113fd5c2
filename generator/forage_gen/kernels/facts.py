"""The vocabulary of build.toml, loaded from the catalog."""

import re
from collections.abc import Mapping

from forage_gen.base.versions import Minor
from forage_gen.catalog.loading import read_data

Names = tuple[str, ...]

_FACTS = read_data("build_toml")

BACKENDS: Names = tuple(_FACTS["backends"]["all"])
COMPILED_BACKENDS: Names = tuple(_FACTS["backends"]["compiled"])
MLX_BACKENDS: Names = tuple(_FACTS["backends"]["mlx"])
UNIVERSAL_BACKENDS: Names = tuple(_FACTS["universal"]["backends"])
DEPENDS: Names = tuple(_FACTS["depends"]["names"])
RENAMED_DEPENDS: Mapping[str, str] = _FACTS["depends"]["renamed"]
GENERAL_PYTHON_DEPENDS: Names = tuple(_FACTS["python_depends"]["general"])
BACKEND_PYTHON_DEPENDS: Mapping[str, list[str]] = _FACTS["python_depends"]["backends"]
PYTHON_DEPEND_OWNER: Mapping[str, str] = {
    name: backend for backend, names in BACKEND_PYTHON_DEPENDS.items() for name in names
}
V2_PYTHON_DEPENDS: Names = tuple(_FACTS["v2_python_depends"]["names"])
STRICT_NAME: re.Pattern[str] = re.compile(_FACTS["name"]["pattern"])
GIT_SCHEMES: Names = tuple(_FACTS["git_url"]["schemes"])
DEFAULT_PYEXT: Names = tuple(_FACTS["defaults"]["pyext"])
DEFAULT_VERSION: int = _FACTS["defaults"]["version"]
COMPILED_SUFFIXES: Names = tuple(_FACTS["compiled_suffixes"]["names"])
INCLUDE_FOLDERS: Names = tuple(_FACTS["headers"]["folders"])
REGISTRATION_HEADER: str = _FACTS["headers"]["registration"]
TORCH_HEADERS: Names = tuple(_FACTS["headers"]["torch"])
STABLE_HEADERS: Names = tuple(_FACTS["headers"]["stable"])
TESTS: Names = tuple(_FACTS["tests"]["files"])
TEST_PACKAGES: Names = tuple(_FACTS["tests"]["packages"])
DEFAULT_HUB_OWNER: str = _FACTS["tests"]["hub_owner"]
LATER_SYNTAX: Mapping[Minor, str] = {
    Minor.parse(version): pattern for version, pattern in _FACTS["later_syntax"]["lines"].items()
}
PYTHON_FOLDERS: Mapping[str, str] = _FACTS["python_folders"]["frameworks"]
TILEIRAS_MINVER = Minor.parse(_FACTS["tileiras"]["minver"])
DECEMBER_2025: Mapping[str, list[str]] = _FACTS["december_2025"]
