import os

import pytest

from support.project import Project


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
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("needs_shared"):
        report.outcome = "failed"
        report.longrepr = f"In CI every tool is installed, so a skip fails: {report.longrepr[2]}"
    return report
