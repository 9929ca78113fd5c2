"""What a kernel's Python and `#include` lines show before any build."""

from pathlib import Path

import pytest

from forage_gen.kernels import check_build, read_build
from kernel_builds.samples import TORCH, kernel, table

PACKAGE = "demo/torch-ext/demo"
HERE = "import pathlib\nHERE = pathlib.Path(__file__).parent\n"
READ = "import pathlib\nX = (pathlib.Path(__file__).parent / 'tuning.json').read_text()"


def findings(project):
    problems = check_build(read_build(project / "demo/build.toml"), project / "demo", ())
    return [f"{p.severity} {p.rule} {Path(p.file).name}:{p.line}" for p in problems]


@pytest.mark.parametrize(
    ("entry", "other", "found"),
    [
        ("\ndef twice(x:\n", "", "error python-syntax __init__.py:2"),
        ("from .sub.other import x", "x = (", "error python-syntax other.py:1"),
        ("from .sub import other", "x = (", "error python-syntax other.py:1"),
        ("def f():\n  from .sub import other", "x = (", "warning python-syntax other.py:1"),
        ("type Pair[T] = tuple[T, T]", 'x = f"{y["a"]}"', None),
        ("# coding: latin-1\nx = '\\d'", "\ufeffx = 1", None),
        ("from demo.sub import other", "", "error python-absolute-import __init__.py:1"),
        ("from .sub import other", "import os, demo", "error python-absolute-import other.py:1"),
        ("try:\n  import demo\nexcept: pass", "", "warning python-absolute-import __init__.py:2"),
        ("", "import demo", "warning python-absolute-import other.py:1"),
        ("import demos\n'''\nimport demo\n'''", "from .demo import x", None),
        (READ, "", "error data-unlisted __init__.py:2"),
        ("", READ, "warning data-unlisted other.py:2"),
        (HERE + "X = (HERE / 'tuning.json').exists()", "", "warning data-unlisted __init__.py:3"),
        ("def f(n):\n  return open(f'{n}.json')", "", "warning data-unlisted __init__.py:2"),
        ("'''See tuning.json.'''\nX = 'other.json'", "", None),
    ],
)
def test_python(project, entry, other, found):
    kernel(project, "cpu").write(f"{PACKAGE}/tuning.json", "{}")
    project.write(f"{PACKAGE}/__init__.py", entry).write(f"{PACKAGE}/sub/other.py", other)
    assert findings(project) == ([found] if found else [])


def test_the_advice_on_data_works(project):
    kernel(project, "cpu", "[torch]\n").write(f"{PACKAGE}/tuning.json", "{}")
    project.write(f"{PACKAGE}/__init__.py", READ).describe(kernels="demo")
    line = project.problems(2)[0]["suggestion"].split("`")[1]
    project.write("demo/build.toml", (project / "demo/build.toml").read_text() + line)
    assert project.problems() == []


def test_python_behind_a_link_is_read_once(project):
    kernel(project, "cpu").write("demo/shared/a.py", "(")
    (project / PACKAGE / "common").symlink_to("../../shared")
    (project / "demo/shared/again").symlink_to(".")
    assert findings(project) == ["warning python-syntax a.py:1"]


GUARDED = '#ifndef LISTED_H\n#define LISTED_H\n#include "sizes.h"\n#endif'


@pytest.mark.parametrize(
    ("source", "header", "depends", "found"),
    [
        ('/* a\nb */\n#include "inc/sizes.h"', "", "", "error header-unlisted a.cpp:3"),
        ('#include "sizes.h"', "", "", "error header-unlisted a.cpp:1"),
        ('#include "listed.h"', GUARDED, "", "error header-unlisted listed.h:3"),
        ('#if A\n#endif\n# include "sizes.h"', "", "", "error header-unlisted a.cpp:3"),
        (
            '#ifdef A\n#include "listed.h"\n#endif',
            GUARDED,
            "",
            "warning header-unlisted listed.h:3",
        ),
        ("#include <sizes.h>", "", "", "warning header-unlisted a.cpp:1"),
        ('#include "sizes.h"', "", '"cutlass_4_0"', "warning header-unlisted a.cpp:1"),
        ('// #include "sizes.h"\n/*\n#include "sizes.h"\n*/', "", "", None),
        ('auto jit = R"x(\n#include "sizes.h"\n)x";', "", "", None),
        ('#include "listed.h"\n#include "absent.h"', '#include "listed.h"', "", None),
        ("", GUARDED, "", None),
    ],
)
def test_includes(project, source, header, depends, found):
    own = table("a", "cpu", 'include = ["inc"]', depends)
    kernel(project, "cpu", TORCH + own.replace('"a.cpp"', '"a.cpp", "inc/listed.h"'))
    project.write("demo/a.cpp", source).write("demo/inc/listed.h", header)
    assert findings(project.write("demo/inc/sizes.h", "")) == ([found] if found else [])


def test_the_headers_of_a_backend_that_is_not_built_do_not_count(project):
    kernel(project, "cpu xpu", TORCH + table("a", "cpu") + table("b", "xpu"))
    project.write("demo/b.cpp", '#include "b.h"').write("demo/b.h", "")
    assert project.describe(kernels="demo").rules(2) == ["header-unlisted"]
    assert project.describe(kernels=[{"path": "demo", "backends": "cpu"}]).rules() == []
