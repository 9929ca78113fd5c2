"""A project stays at its recipe until it is asked to move, and then moves whole."""

import json
import shutil
from pathlib import Path

import pytest

from forage_gen.project.render import writer
from support.project import forage_gen, matrix

STORED = Path(__file__).with_name("project")
OFFER = "stays at recipe 1"


@pytest.fixture
def released(project):
    shutil.copytree(STORED, project.root, dirs_exist_ok=True)
    return project


def recipe(project):
    return json.loads((project / "forage.lock").read_text())["recipe"]


def contents(project):
    return {path: data for path, (data, _) in project.snapshot().items()}


def test_a_new_project_gets_the_newest(project):
    assert OFFER not in project.describe(matrix=matrix()).run("render").stderr
    assert recipe(project) == 2


def test_an_old_one_is_told_once(released):
    assert released.run("render").stderr.count(OFFER) == 1
    assert OFFER not in released.run("render").stderr
    assert recipe(released) == 1


@pytest.mark.parametrize("upgrade", [False, True])
def test_a_lost_lock_does_not_move_it(released, upgrade):
    released.render(*["--upgrade-recipe"] * upgrade)
    (released / "forage.lock").unlink()
    assert recipe(released.render("--force")) == 1 + upgrade


def test_diff_shows_the_cost_first_and_writes_nothing(released):
    before = released.snapshot()
    found = json.loads(released.run("diff", "--upgrade-recipe", "--json").stdout)
    torches = [item for item in found["rebuilt"] if item["kind"] == "torch"]
    recipe, memory = "recipe changed: 1 -> 2", "memory_per_job changed: (none) -> "
    assert {tuple(item["reasons"]) for item in torches} == {
        (recipe, f"{memory}2048"),
        (recipe, f"{memory}4096"),
        ("blas changed: openblas -> openblas-avx512", recipe, f"{memory}4096"),
    }
    assert found["estimate"]["torch_builds"] == len(torches) == 9
    assert found["added"] == found["removed"] == found["renamed"] == []
    assert released.snapshot() == before


def test_the_upgrade_keeps_names_and_pins_and_lasts(released):
    names = list(released.variants())
    pins = json.loads((released / "forage.lock").read_text())["pins"]
    assert "now at recipe 2" in released.run("render", "--upgrade-recipe").stdout
    assert (recipe(released), list(released.variants())) == (2, names)
    assert json.loads((released / "forage.lock").read_text())["pins"] == pins
    released.render("--check")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("environments: {a: {}}", "{a"),
        ("overrides: {match: {gpu_arch: cpu}, build: {source: prebuilt}}", "preb"),
    ],
)
def test_a_setting_of_recipe_2_says_so(project, text, place):
    head = "matrix: {python: 3.13, gpu_arch: cpu, cpu_isa: avx2}\n"
    project.describe(head).at_recipe(1).describe(head + text)
    (problem,) = project.problems(2)
    assert (problem["rule"], problem["line"]) == ("recipe-too-old", 2)
    assert problem["column"] == text.index(place) + 1
    assert "render --upgrade-recipe" in problem["suggestion"]
    project.run("diff", "--upgrade-recipe")
    assert project.render("--upgrade-recipe").problems() == []


@pytest.mark.parametrize("go_on", [False, True])
@pytest.mark.parametrize("writes", [0, 3, 12, 19])
def test_an_interrupted_upgrade_can_be_finished_or_undone(released, monkeypatch, writes, go_on):
    wanted = contents(released.render(*["--upgrade-recipe"] * go_on))
    shutil.rmtree(released.root)
    shutil.copytree(STORED, released.root)
    monkeypatch.chdir(released.root)
    released.render()
    left, replace_file = iter(range(writes)), writer.replace_file

    def interrupted(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        replace_file(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(writer, "replace_file", interrupted)
        forage_gen("render --upgrade-recipe", 130)
    assert recipe(released) == 1
    assert contents(released.render(*["--upgrade-recipe"] * go_on)) == wanted


def test_a_lock_of_a_later_recipe_is_refused(released):
    released.write(
        "forage.lock", (STORED / "forage.lock").read_text().replace('"recipe": 1', '"recipe": 3')
    )
    assert released.rules(2) == ["lock-too-new"]
