"""The rule table agrees with the source, the tests and the manual.

tests/conftest.py also holds each problem that any test makes against its row.
"""

import ast
import re
import subprocess
import sys

import pytest
import yaml

from forage_gen.base.rules import load_rules
from forage_gen.kernels import document
from support.project import PACKAGE, REPOSITORY, matrix

RULES = load_rules()
ID = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")


def nodes(folder):
    return (node for file in folder.rglob("*.py") for node in ast.walk(ast.parse(file.read_text())))


def texts(found):
    return [n.value for n in found if isinstance(n, ast.Constant) and isinstance(n.value, str)]


def test_each_row_is_complete():
    for rule in RULES.values():
        assert ID.fullmatch(rule.id)
        assert rule.severity in ("error", "warning", "either"), rule.id
        for text in (rule.meaning, rule.fix):
            assert text.endswith(".") and not re.search(r"docs/|\.md\b|\|", text), rule.id


def test_no_id_stands_twice_or_is_a_topic():
    topics = [yaml.compose(file.read_text()) for file in PACKAGE.glob("base/topics/*.yaml")]
    tables = [node for topic in topics for key, node in topic.value if key.value == "rules"]
    assert sum(len(table.value) for table in tables) == len(RULES)
    assert not RULES.keys() & {rule.topic for rule in RULES.values()}


def test_every_rule_is_named_by_a_test():
    """A rule that no other test asserts gets a case in test_raised.py."""
    named = {word for text in texts(nodes(REPOSITORY / "tests")) for word in ID.findall(text)}
    assert [rule for rule in RULES if rule not in named] == []


def test_every_id_that_the_source_spells_out_has_a_row():
    """This finds a new rule that has no test yet, where conftest.py cannot."""
    calls = (node for node in nodes(PACKAGE) if isinstance(node, ast.Call))
    making = (call for call in calls if any(word.arg == "constraint" for word in call.keywords))
    raised = {rule for call in making for rule in texts(call.args[:1])}
    assert len(raised) > 150
    assert raised - RULES.keys() == set()


@pytest.mark.parametrize(
    "topic", [value for value in vars(document).values() if isinstance(value, document.Topic)]
)
def test_a_build_toml_docs_url_is_a_heading_and_a_topic(topic):
    problem = topic.error("no-backend", None, detected="", constraint="", fix="")
    page, anchor = problem.docs_url.split("#")
    headings = re.findall(r"(?m)^#+ (.*)", (REPOSITORY / page).read_text())
    assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
    assert anchor in [rule.topic for rule in RULES.values()]


def test_a_render_does_not_load_the_table(project):
    project.describe(matrix=matrix(gpu_arch=["sm90", "sm120"], cuda=["12.6", "12.8"]))
    code = "import sys, forage_gen.cli.render as command; command.render(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "forage_gen.base.problems" in loaded and "forage_gen.base.rules" not in loaded
