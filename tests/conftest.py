import os
import re
import sys
from datetime import date

import pytest
from hypothesis import HealthCheck, settings

from forage_gen.base.problems import Problem
from forage_gen.base.rules import load_rules
from forage_gen.project import end_of_life
from support import nix
from support.project import Project

# Both checks read the wall clock, so they fail on a busy machine. A test that passes its own
# `suppress_health_check` replaces this list, and must repeat `too_slow`.
settings.register_profile("untimed", deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("untimed")

SLOW_PROGRAM = re.compile(
    r"nix(-.+)?|git|initdb|pg_ctl|postgres|cmake|ninja|nvcc"
    r"|(.+-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-\d+)?"
)
slow_programs_started = set()


def note_slow_program(event, arguments):
    if event == "subprocess.Popen":
        program = os.path.basename(os.fsdecode(arguments[0]))
        if SLOW_PROGRAM.fullmatch(program):
            slow_programs_started.add(program)


sys.addaudithook(note_slow_program)


def missing_mark(item, phase):
    """Why a test needs the `slow` mark that it lacks, if it does."""
    started = sorted(slow_programs_started)
    slow_programs_started.clear()
    # A shared fixture is torn down with whichever test comes last.
    if item.get_closest_marker("slow") or phase == "teardown":
        return None
    if item.get_closest_marker("opt_in"):
        return 'is opt_in, yet -m "not slow" would select it'
    return f"starts {' and '.join(started)}" if started else None


RULES = load_rules()
errors_made = set()
unlike_their_rows = set()
finish_problem = Problem.__post_init__


def hold_against_its_row(problem):
    """Note a problem whose id or severity the rule table does not allow."""
    finish_problem(problem)
    rule, severity = problem.rule, problem.severity
    if severity == "error":
        errors_made.add((rule, problem.detected))
    # `pin add` and `pin update` pass the errors of a matrix on as warnings.
    passed_on = severity == "warning" and (rule, problem.detected) in errors_made
    if rule not in RULES:
        unlike_their_rows.add(f"`{rule}` has no row in base/topics.")
    elif RULES[rule].severity not in (severity, "either") and not passed_on:
        unlike_their_rows.add(f"`{rule}` was raised as {severity}, unlike in base/topics.")


Problem.__post_init__ = hold_against_its_row


def pytest_collection_finish():
    slow_programs_started.clear()


@pytest.fixture(autouse=True)
def before_any_pin_ends(monkeypatch):
    monkeypatch.setattr(end_of_life, "today", lambda: date(2025, 11, 1))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty folder, which is also the working directory."""
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return Project(root)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    strict = os.environ.get("FORAGE_TEST_NO_SKIPS") and not item.get_closest_marker("needs_shared")
    if report.skipped and strict:
        report.outcome = "failed"
        report.longrepr = f"In CI every tool is installed, so a skip fails: {report.longrepr[2]}"
    if (reason := missing_mark(item, report.when)) and not report.failed:
        report.outcome = "failed"
        report.longrepr = f"This test {reason}. Mark it with @pytest.mark.slow."
    if unlike_their_rows and not report.failed:
        report.outcome = "failed"
        report.longrepr = "\n".join(sorted(unlike_their_rows))
    unlike_their_rows.clear()
    return report


@pytest.fixture
def with_nix(monkeypatch):
    """The product's own Nix processes use the tests' store, and reach no network."""
    for name, value in nix.environment().items():
        monkeypatch.setenv(name, value)
