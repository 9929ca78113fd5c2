"""Large matrices: the limit on combinations, and what planning loads."""

import subprocess
import sys
import tracemalloc
from itertools import combinations

import pytest

from forage_gen import InputError, load_catalog, load_plan
from forage_gen.matrix import crossing
from forage_gen.matrix.reader import read_spec
from support.project import matrix

SMS = ["sm61", "sm70", "sm75", "sm80", "sm86", "sm89", "sm90", "sm100", "sm103", "sm120"]
LISTS = [list(sms) for size in range(1, 11) for sms in combinations(SMS, size)]
ISAS = ["baseline", "avx", "avx2", "avx512", "avx512vnni", "avx512bf16", "amx", "armv8"]


def exactly_the_limit():
    """5 x 500 x 8 x 5."""
    pythons = [f"3.{minor}" for minor in range(10, 15)]
    return matrix(pythons, LISTS[:500], ISAS, ["12.6", "12.8", "12.9", "13.0", "13.1"])


def test_the_limit_itself_is_allowed(project):
    project.describe(matrix=exactly_the_limit())
    spec, _, problems, _ = read_spec(project / "matrix.yaml", load_catalog())
    assert (crossing.count(spec.axes), problems) == (100_000, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("more", "where", "total"),
    [
        ({"include": [matrix()]}, "include", "100,001"),
        ({"matrix": {**exactly_the_limit(), "gpu_arch": LISTS}}, "matrix", "204,600"),
        ({"include": [{"cuda": "12.6"}] * 1000}, "include", "120,000"),
    ],
)
def test_more_combinations_are_refused_before_they_are_made(project, more, where, total):
    project.describe(**{"matrix": exactly_the_limit(), **more})
    load_catalog()
    tracemalloc.start()
    with pytest.raises(InputError) as refusal:
        load_plan(project.root)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    (problem,) = refusal.value.problems
    assert (problem.rule, problem.component) == ("matrix-too-large", where)
    assert total in problem.detected and problem.line
    assert peak < 15e6


def test_the_count_is_that_of_the_cells(project):
    devices = ["cpu", "mps", "sm90", "H100", ["sm80", "sm90"]]
    project.describe(matrix=matrix(["3.12", "3.13"], devices, ISAS, ["12.6", "12.8"], blas="mkl"))
    spec = read_spec(project / "matrix.yaml", load_catalog()).spec
    assert crossing.count(spec.axes) == len(set(crossing.cross(spec.axes))) == 2 * (8 + 1 + 2 * 16)


def test_a_render_loads_no_database_server_or_network_code(project):
    project.describe(matrix=matrix())
    code = "import sys, forage_gen.cli.render as command; command.render(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "forage_gen.plan.expansion" in loaded
    assert not {"fastapi", "pypi_simple", "requests", "rich", "sqlalchemy"} & set(loaded)
    unused = ("kernels", "plan.kernels", "plan.fleet", "plan.environments")
    assert not {f"forage_gen.{name}" for name in unused} & set(loaded)


def test_the_lock_grows_linearly_with_changed_packages(project):
    sizes = []
    for count in (50, 100):
        packages = {f"own-{number}": {"flags": True} for number in range(count)}
        project.describe(matrix=matrix(), packages=packages).render()
        sizes.append((project / "forage.lock").stat().st_size)
    assert sizes[1] < 2.1 * sizes[0]
