"""The exact text that an upgrade writes, and the upgrades that are refused."""

import pytest

from build_toml.samples import (
    BY_FORMAT,
    KERNEL,
    TARGETS,
    V1,
    V2,
    V3,
    V4,
    V5,
    general,
    migrated,
    parsed,
    upstream_backends,
    write,
)
from forage_gen.base.problems import ForageError
from forage_gen.kernels import Format, plan_migration, upgrades
from forage_gen.kernels.outline import Outline

FIVE = '["cpu", "cuda", "metal", "rocm", "xpu"]'

COMMENTED_V2 = """\
# Scales a tensor.
[general]
name = "scale"
universal   = false  # compiled
# wgmma needs it
cuda-minver = '12.8' # tested
cuda-maxver = "13.0"
python-depends = ["einops"]
# license to come

# Where it is published.
[general.hub]
repo-id = "me/scale"

[kernel.gpu]
backend = 'metal'  # Apple only
depends = [ "torch" ]
src = [
    "scale.mm", # the host side
]
"""
COMMENTED_V3 = """\
# Scales a tensor.
[general]
name = "scale"
backends   = ["metal"]  # compiled
python-depends = ["einops"]
# license to come

# Where it is published.
[general.hub]
repo-id = "me/scale"

[general.cuda]
# wgmma needs it
minver = '12.8' # tested
maxver = "13.0"

[kernel.gpu]
backend = 'metal'  # Apple only
depends = [ "torch" ]
src = [
    "scale.mm", # the host side
]
"""
HIPIFY_V1 = """\
[general]
name = "scale"

[kernel.k]
  language = "cuda-hipify"
  # MI300 only
  rocm-archs = ["gfx942"]
  cuda-capabilities = ["9.0"]
  depends = ["torch"]
  src = [
    # the only one
    "k.cu", # so far
  ]

# Apple
[kernel.m]
  language = "metal"
  depends = []
  src = []
"""
HIPIFY_V3 = """\
[general]
name = "scale"
backends = ["cuda", "metal", "rocm"]

[kernel.k]
  backend = "cuda"
  cuda-capabilities = ["9.0"]
  depends = ["torch"]
  src = [
    # the only one
    "k.cu", # so far
  ]

[kernel.k_rocm]
  backend = "rocm"
  # MI300 only
  rocm-archs = ["gfx942"]
  depends = ["torch"]
  src = [
    "k.cu",
  ]

# Apple
[kernel.m]
  backend = "metal"
  depends = []
  src = []
"""
EXACT = {
    "comments": (COMMENTED_V2, COMMENTED_V3),
    "hipify": (HIPIFY_V1, HIPIFY_V3),
    "inline": (
        'general = { name = "ab", cuda-minver = "12.8", universal = true } # all\n',
        f'general = {{ name = "ab", backends = {FIVE}, cuda.minver = "12.8" }} # all\n',
    ),
    "dotted-and-quoted": (
        'general."name"="ab"\ngeneral.\'universal\'=true\ngeneral.cuda-maxver="13.0"',
        f'general."name"="ab"\ngeneral.backends={FIVE}\ngeneral.cuda.maxver="13.0"',
    ),
    "v1-universal": (
        '[general]\nname = "ab"\n\n[torch]\nuniversal = true # Triton\n',
        f'[general]\nname = "ab"\nbackends = {FIVE} # Triton\n\n[torch]\n',
    ),
    "cuda-only-dependency": (
        '[general]\nname = "ab"\nuniversal = true\n'
        'python-depends = ["einops", "nvidia-cutlass-dsl"] # both\n',
        f'[general]\nname = "ab"\nbackends = {FIVE}\npython-depends = ["einops"] # both\n\n'
        '[general.cuda]\npython-depends = ["nvidia-cutlass-dsl"]\n',
    ),
}


def rules(problems):
    return [problem.rule for problem in problems]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("before", "after"), EXACT.values(), ids=EXACT)
def test_only_the_migration_changes(before, after, newline, tmp_path):
    assert migrated(tmp_path, before.replace("\n", newline)) == after.replace("\n", newline)


def test_the_text_of_edition_6(tmp_path):
    before = (
        "[general]\nname = 'my_scale'\nbackends = ['xpu']\ncuda.maxver = '13'\n\n[torch]\n\n"
        "[kernel.k]\nbackend = 'xpu' # Arc\ndepends = ['cutlass_sycl']\nsrc = []\n"
    )
    assert migrated(tmp_path, before, Format.EDITION_6) == (
        "[general]\nname = 'my-scale'\nversion = 1\nedition = 6\nlicense = \"MIT\"\n"
        "backends = ['xpu']\ncuda.maxver = '13.0'\n\n[torch]\n\n"
        "[kernel.k]\nlanguage = 'cpp-xpu' # Arc\ndepends = ['sycl_tla']\nsrc = []\n"
    )


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("format", Format)
def test_every_format_to_every_target(format, target, tmp_path):
    migration = plan_migration(write(tmp_path, BY_FORMAT[format]), target, "MIT")
    assert migration.due == (format.number < target.number)
    assert migration.new_format.number == max(format.number, target.number)
    if migration.new_format is Format.V3:
        with pytest.raises(ValueError, match="unsupported legacy format"):
            upstream_backends(tmp_path, migration.after)
    else:
        assert upstream_backends(tmp_path, migration.after) == ["cuda"]


@pytest.mark.parametrize(
    ("torch", "expected"),
    [
        ("", {"torch-noarch": {}}),
        ('[torch]\nsrc = []\npyext = ["py"]\n', {"torch-noarch": {"pyext": ["py"]}}),
        ('[torch]\nminver = "2.9"\n', {"torch": {"minver": "2.9"}}),
    ],
)
def test_a_pure_python_kernel_becomes_torch_noarch_unless_that_loses_a_setting(
    torch, expected, tmp_path
):
    path = write(tmp_path, '[general]\nname = "ab"\nbackends = ["cpu"]\n' + torch)
    migration = plan_migration(path, Format.V4, "MIT")
    data = parsed(migration.after)
    assert {key: data[key] for key in data if key != "general"} == expected
    assert ("framework-mismatch" in rules(migration.notices)) == ("torch" in expected)


def test_a_hipified_kernel_does_not_replace_its_namesake(tmp_path):
    text = V1 + f'language = "cuda-hipify"\n[kernel.scale_rocm]\n{KERNEL}'
    kernels = parsed(migrated(tmp_path, text).encode())["kernel"]
    backends = {id: table["backend"] for id, table in kernels.items()}
    assert backends == {"scale": "cuda", "scale_rocm": "cuda", "scale_rocm2": "rocm"}


@pytest.mark.parametrize(
    ("text", "target", "notices"),
    [
        (V2, Format.V3, []),
        (general(V2, "universal = true"), Format.V3, ["migrate-universal"]),
        (
            general(V2, 'python-depends=["nvidia-cutlass-dsl"]'),
            Format.V3,
            ["migrate-python-depends"],
        ),
        (V1 + 'rocm-archs = ["gfx942"]', Format.V3, ["migrate-unused-key"]),
        (V3.replace('"scale"', '"a_b"'), Format.V4, ["migrate-default", "migrate-renamed"]),
        (V4.replace("MIT", "Zlib"), Format.EDITION_5, ["migrate-license-kept"]),
        (V5, Format.EDITION_6, []),
    ],
    ids=lambda value: "" if isinstance(value, str) else str(value),
)
def test_notices(text, target, notices, tmp_path):
    assert rules(plan_migration(write(tmp_path, text), target, "MIT").notices) == notices


def test_a_table_that_only_its_array_of_tables_implies_gains_a_key(tmp_path):
    text = general(V5, 'python-depends = ["nvidia-cutlass-dsl"]')
    text += '[[general.cuda.kernel-depends]]\nrepo-id = "me/base"\nversion = 1\n'
    after = migrated(tmp_path, text, Format.EDITION_6).encode()
    assert parsed(after)["general"]["cuda"] == {
        "kernel-depends": [{"repo-id": "me/base", "version": 1}],
        "python-depends": ["nvidia-cutlass-dsl"],
    }
    assert upstream_backends(tmp_path, after) == ["cuda"]


def test_the_files_own_licence_wins(tmp_path):
    assert 'license = "Zlib"' in migrated(tmp_path, V4.replace("MIT", "Zlib"), Format.EDITION_6)


def test_every_refusal_comes_at_once(tmp_path):
    path = write(tmp_path, '[general]\nname = "Big"\nuniversal = false\ncuda-minver = "12.8.1"\n')
    with pytest.raises(ForageError) as raised:
        plan_migration(path, Format.V4)
    assert [(problem.rule, problem.line) for problem in raised.value.problems] == [
        ("migrate-license", 1),
        ("migrate-name", 2),
        ("no-backend", 3),
        ("migrate-version", 4),
    ]


@pytest.mark.parametrize(
    ("old", "new", "flaw"),
    [('"13.0"', '"12.0"', "mean"), ("# tested", "", "comments"), ("minver", "min", "parse")],
)
def test_an_unfaithful_result_is_refused(old, new, flaw, tmp_path, monkeypatch):
    monkeypatch.setattr(upgrades, "upgrade", lambda *_: (COMMENTED_V3.replace(old, new), []))
    with pytest.raises(ForageError, match=flaw):
        plan_migration(write(tmp_path, COMMENTED_V2))


def test_an_edit_made_in_the_meantime_is_not_overwritten(tmp_path):
    migration = plan_migration(write(tmp_path, V2))
    path = write(tmp_path, V2 + "# new\n")
    with pytest.raises(ForageError, match="changed"):
        migration.write()
    assert path.read_text() == V2 + "# new\n"


@pytest.mark.parametrize(
    ("backend", "target", "lost"), [("rocm", "6", True), ("rocm", "5", False), ("cuda", "6", False)]
)
def test_variants_that_no_builder_could_make_are_told_of(backend, target, lost, tmp_path):
    path = write(tmp_path, V4.replace('"cuda"', f'"{backend}"'))
    notices = plan_migration(path, Format(target)).notices
    assert [(n.rule, "no rocm variants" in n.detected) for n in notices] == [
        ("migrate-loses-variants", True)
    ] * lost


@pytest.mark.parametrize(
    ("head", "layout"),
    [
        ("", '[kernel.k{0}]\nlanguage = "cuda-hipify"\nsrc = []\ndepends = []\nrocm-archs = []\n'),
        ("[kernel]\n", 'k{0} = {{ language = "cuda-hipify", src = [], depends = [] }}\n'),
        ("[kernel]\n", 'k{0}.language = "cuda-hipify"\nk{0}.src = []\nk{0}.depends = []\n'),
    ],
)
def test_the_work_grows_linearly_with_the_tables(head, layout, tmp_path, monkeypatch):
    parsed = []

    def outline(text):
        parsed.append(len(text))
        return Outline(text)

    def work(tables):
        parsed.clear()
        text = V1.partition("[kernel")[0] + head + "".join(map(layout.format, range(tables)))
        assert migrated(tmp_path, text, Format.EDITION_6).count('"cpp-rocm"') == tables
        return sum(parsed)

    monkeypatch.setattr("forage_gen.kernels.editor.Outline", outline)
    assert work(100) < 11 * work(10)
