"""Whatever text a user writes, real Nix parses the recipes and hands that text on unchanged."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from forage_gen import apply_changes, load_plan, pending_changes
from support import nix
from support.project import Project, matrix

pytestmark = pytest.mark.slow

SEEDED = settings(
    max_examples=20,
    deadline=None,
    derandomize=True,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
# What means something to Nix, a shell, Jinja, YAML, TOML, CMake or Markdown.
SPECIAL = [
    *"\"'\\`$#;|&<>()[]{}*?!%@~=:, \t\n\r\x1b\x7f\x85\u2028\ufeff\u202e",
    *("${x}", "$${x}", "\\${x}", "''", "''${x}", "'''", "$(false)", "/*", "*/", "\\n", "\r\n"),
    *("{{ 1 }}", "{% if %}", "{#", "-->", "](x)", "```", "@out@", "é", "e\u0301", "\U0001f9ea"),
]
ANY_CHARACTER = st.characters(codec="utf-8", exclude_characters="\0")
texts = st.lists(st.sampled_from(SPECIAL) | ANY_CHARACTER, min_size=3, max_size=10).map("".join)
several = st.lists(texts, min_size=4, max_size=8, unique=True)
# The reader strips the ends of a path.
names = texts.map(lambda text: "a" + text.replace("/", "") + "z")


def rendered(project, **keys):
    (project / "matrix.yaml").write_text(yaml.safe_dump(keys), "utf-8")
    apply_changes(pending_changes(load_plan(project.root)))
    parser = Path(nix.binary()).resolve().with_name("nix-instantiate")
    files = [file for file in project.root.rglob("*.nix") if file.parent.name != "lib"]
    subprocess.run(
        [parser, "--parse", *files], env=nix.environment(), check=True, stdout=subprocess.DEVNULL
    )
    assert not pending_changes(load_plan(project.root)).stale
    return project


def exported(script, variables):
    """The variables after bash has run our part of a preConfigure."""
    ours = script[script.rindex("\n", 0, script.index("forage-gen: building")) :]
    report = "printf '%s\\0' " + " ".join(f'"${name}"' for name in variables)
    program = f"set -e; unset CFLAGS; {{ {ours}\n}} >/dev/null; {report}"
    output = subprocess.run(["bash"], input=program.encode(), check=True, capture_output=True)
    return output.stdout.decode().split("\0")[:-1]


def argument(word):
    """What a compiler makes of a word of CFLAGS, which may name a response file."""
    if not word.startswith("@"):
        return word
    quoted = re.fullmatch(r'(?s)"((?:[^"\\]|\\.)*)"', Path(word[1:]).read_bytes().decode())
    return re.sub(r"(?s)\\(.)", r"\1", quoted[1])


@SEEDED
@given(values=several, flags=several, feature=names, folder=names, extend=names)
def test_build_settings(values, flags, feature, folder, extend):
    nix.require_nix()
    env = {f"V{index}": value for index, value in enumerate(values)}
    # With the semicolon, an item is never taken for several flags.
    flags = [f"-D{flag};" for flag in flags]
    feature = "".join(feature.split())
    build = {"env": env, "cflags": flags, "system_features": feature, "extend": extend}
    with tempfile.TemporaryDirectory() as temporary:
        project = Project(Path(temporary, folder))
        project.write(extend, "torch: torch.overrideAttrs { extended = true; }")
        rendered(project, matrix=matrix(gpu_arch="cpu", cpu_isa="baseline"), build=build)
        script, features, extended, _ = nix.evaluate(
            project.variant("pytorch-python313-cpu-baseline"),
            "d: [ d.preConfigure d.requiredSystemFeatures d.extended d.drvPath ]",
        )
        table = (project / "nix/VARIANTS.md").read_text("utf-8")
    *found, cflags = exported(script, [*env, "CFLAGS"])
    assert found == values
    assert list(map(argument, cflags.split())) == flags
    assert feature in features
    assert extended
    assert not any(text in table for text in (*flags, feature, folder, extend))


def toml(value):
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


@SEEDED
@given(fields=several, flags=several, folder=names, source=names, include=names)
def test_kernel_fields(fields, flags, folder, source, include):
    nix.require_nix()
    id, license, repo, revision, *_ = fields
    folder, source, include = f"k{folder}", f"{source}.cpp", f"i{include}"
    text = (
        '[general]\nname = "demo"\nversion = 1\nedition = 5\nbackends = ["cpu"]\n'
        f"license = {toml(license)}\n"
        f"kernel-depends = [{{repo-id = {toml(repo)}, revision = {toml(revision)}}}]\n"
        f"[torch]\nsrc = [{toml(source)}]\n"
        f'[kernel.{toml(id)}]\nbackend = "cpu"\ndepends = ["torch"]\nsrc = [{toml(source)}]\n'
        f"include = [{toml(include)}]\ncxx-flags = {toml(flags)}\n"
    )
    name = "kernel-demo-torch29-cxx11-cpu-x86_64-linux"
    with tempfile.TemporaryDirectory() as temporary:
        project = Project(Path(temporary))
        for path in (source, f"{include}/a.h", "torch-ext/demo/__init__.py"):
            project.write(f"{folder}/{path}", "")
        (project / folder / "build.toml").write_bytes(text.encode())
        rendered(project, kernels=folder)
        # The real library must find the files. Then one that returns its arguments shows them.
        assert nix.evaluate(project.variant(name).attr("drvPath")).endswith(".drv")
        project.write("nix/lib/kernel-compiled.nix", "arguments: arguments")
        found = nix.evaluate(
            project.variant(name),
            "a: [ a.compilation.tables a.kernelDepends a.kernel.license a.kernel.files"
            " (baseNameOf (toString a.kernel.root)) ]",
        )
        table = (project / "nix/VARIANTS.md").read_text("utf-8")
    assert found == [
        {id: {"src": [source], "include": [include], "cxxFlags": flags}},
        [{"repo-id": repo, "revision": revision}],
        license,
        [source],
        folder,
    ]
    assert not any(text in table for text in (folder, source, include))
