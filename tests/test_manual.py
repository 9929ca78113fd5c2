"""The manual's examples work, and its generated pages are current.

A block whose first line is a comment with a file's name is that file. A `console` block is run,
and `...` stands for output that is left out.
"""

import json
import re
import runpy
import shlex
import subprocess
import sys
from functools import cache
from subprocess import PIPE, STDOUT

import pytest
import typer
import yaml

import forage_gen
from forage_gen.cli.app import app
from forage_gen.matrix.schema import matrix_schema
from kernel_builds.samples import TORCH, V4, kernel, table
from support.project import REPOSITORY, matrix

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
FILE_NAME = re.compile(r"# ([\w.-]+\.\w+)\n")


def blocks(page):
    return re.findall(r"```(\w*)\n(.*?)```", page.read_text(), re.DOTALL)


def every(language):
    return [text for page in PAGES for kind, text in blocks(page) if kind == language]


def by_name(page):
    return page.name


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if "```console" in p.read_text()], ids=by_name)
def test_the_sessions_print_what_they_show(project, page):
    for language, text in blocks(page):
        if name := FILE_NAME.match(text):
            project.write(name[1], text[name.end() :])
        for step in text.split("$ forage-gen ")[1:] if language == "console" else ():
            line, _, shown = step.partition("\n")
            command = [sys.executable, "-u", "-m", "forage_gen", *shlex.split(line)]
            printed = subprocess.run(command, stdout=PIPE, stderr=STDOUT, text=True).stdout
            parts = (r"\s+".join(map(re.escape, part.split())) for part in shown.split("...\n"))
            assert re.search(".*".join(parts), printed, re.DOTALL), f"{line}\n{printed}"
            assert "Usage:" not in printed


@pytest.mark.parametrize(
    "line",
    [line for text in every("sh") for line in re.findall("(?m)^forage-gen ([^#>\n]*)", text)],
)
def test_the_other_commands_have_those_options(line):
    words, command = shlex.split(line), typer.main.get_command(app)
    while words and words[0] in getattr(command, "commands", ()):
        command = command.commands[words.pop(0)]
    options = {flag for parameter in command.params for flag in parameter.opts}
    assert {word for word in words if word.startswith("--")} <= options
    assert not (hasattr(command, "commands") and words[0][0] != "-")


@pytest.mark.parametrize("text", [text for text in every("yaml") if not FILE_NAME.match(text)])
def test_every_matrix_is_valid(project, text):
    kernel(project, "cpu cuda", name="relu", folder="kernels/relu")
    kernel(project, "rocm", V4 + TORCH + table("a", "rocm"), "attention", "kernels/attention")
    project.write("more.nix", "").write("arguments.nix", "")
    base = {} if "matrix:" in text else {"matrix": matrix(gpu_arch=["sm90", "cpu"])}
    rules = project.describe(text + (yaml.safe_dump(base) if base else "")).rules()
    assert rules == ["source-other-release"] * ("version: 2.10.0" in text)


def test_the_api_examples_run(project):
    project.describe(matrix=matrix())
    for language, example in blocks(REPOSITORY / "docs/api.md"):
        assert language == "python"
        exec(example, {})
    assert (project / "forage.lock").is_file()


def test_the_public_api_is_what_its_page_lists():
    rows = re.findall(r"^\| (`.*?) \|", (REPOSITORY / "docs/api.md").read_text(), re.MULTILINE)
    listed = {name for row in rows for name in re.findall(r"`(\w+)[`(]", row)}
    results = {"Catalog", "Changes", "Combination", "Plan", "Problem"}
    assert listed | results == set(forage_gen.__all__)
    assert all(hasattr(forage_gen, name) for name in forage_gen.__all__)


@cache
def generated():
    return runpy.run_path(REPOSITORY / "scripts/generate_docs.py")["pages"]()


def test_the_generated_pages_are_current():
    assert [path.name for path, text in generated().items() if path.read_text() != text] == []


def test_every_key_of_the_schema_is_on_its_page():
    schema = json.dumps(matrix_schema(forage_gen.load_catalog())["properties"])
    keys = re.findall(r'"(\w+)": \{"description": ("(?:[^"\\]|\\.)*")', schema)
    rows = re.findall(r"(?m)^\| `(\w+)` \| .*? \| (.*)", generated()[REPOSITORY / "docs/keys.md"])
    assert len(keys) > 80
    for name, description in keys:
        assert any(key == name and text.startswith(json.loads(description)) for key, text in rows)


def test_a_written_page_tells_of_every_command():
    text = "".join(page.read_text() for page in PAGES if page not in generated())
    commands = typer.main.get_command(app).commands
    assert [name for name in commands if not re.search(rf"(`|forage-gen ){name}\b", text)] == []


def test_the_readme_leads_to_every_page():
    readme, *pages = PAGES
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme.read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=by_name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
