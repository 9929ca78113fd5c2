"""The workflow is linted, and its scripts are run as GitHub would run them, with real Nix."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from building.workshop import AVX2, BASELINE, KILLED, Workshop, key_pair, on_loopback, serving
from changes.helpers import commit, git, rules
from support import nix
from support.project import REPOSITORY, SM120, Project, matrix

AWKWARD = "a 'b' \"c\" $(d) `e`: #é ${{ secrets.X }}"
EVERYTHING = (
    "--install=git+https://example.invalid/forage-gen@v1",
    "--publish=acme",
    "--cachix=acme",
    "--branch=release/1",
    "--runner=avx512=self-hosted,big cpu",
    "--max-jobs=20",
    "--registry=ghcr.io/acme",
    "--budget=12.5",
    "--runner-count=2",
)
S3 = {"url": "s3://bucket?region=eu-west-1&priority=9", "public_key": f"a:{'A' * 43}="}


def printed(project, *options):
    return project.run("ci", "github", "--workflow", *options).stdout


def jobs(project, *options):
    return yaml.safe_load(printed(project, *options))["jobs"]


def as_github_reads(text):
    assert text.count("${{") == 2 * text.count("${{ '${{' }}")
    return text.replace("${{ '${{' }}", "${{")


class Runner:
    """Runs a job's scripts. `programs` are stand-ins, as shell code."""

    def __init__(self, checkout, scratch, **programs):
        self.checkout, self.scratch = checkout, scratch
        programs["forage-gen"] = f'exec {shlex.quote(sys.executable)} -m forage_gen "$@"'
        (scratch / "bin").mkdir(exist_ok=True)
        for name, code in programs.items():
            (scratch / "bin" / name).write_text(f"#!/bin/sh\n{code}\n")
            (scratch / "bin" / name).chmod(0o755)

    def step(self, job, name, status=0, **given):
        """`given` are the variables that GitHub computes."""
        (step,) = (step for step in job["steps"] if step.get("name") == name)
        written = {**job["env"], **step.get("env", {})}
        env = {key: as_github_reads(text) for key, text in written.items() if key not in given}
        env = {**os.environ, "RUNNER_TEMP": str(self.scratch), **env, **given}
        env["PATH"] = f"{self.scratch / 'bin'}{os.pathsep}{env['PATH']}"
        for variable in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"):
            env[variable] = str(self.scratch / variable)
            (self.scratch / variable).write_text("")
        folder = step.get("working-directory", job["defaults"]["run"]["working-directory"])
        done = subprocess.run(
            [shutil.which("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.checkout / as_github_reads(folder),
            env=env,
            capture_output=True,
            text=True,
        )
        assert (done.returncode != 0) == bool(status), done.stderr
        self.stderr = done.stderr
        return done.stdout

    @property
    def outputs(self):
        lines = (self.scratch / "GITHUB_OUTPUT").read_text().splitlines()
        return dict(line.split("=", 1) for line in lines)

    def choose(self, plan, **given):
        self.step(plan, "Choose the builds", **{"SINCE": "", "BEFORE": "", "SHARD": "1/1", **given})
        return self.outputs["matrix"]

    def build(self, job, entry, status=0, **given):
        """Run `job` for one entry of its matrix."""
        chosen = {
            "SYSTEM": entry["system"],
            "PACKAGES": " ".join(entry["packages"]),
            "FEATURES": " ".join(entry["system_features"]),
        }
        return self.step(job, "Build", status, **chosen, **given)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize(
    ("options", "cache"),
    [
        ((), []),
        (EVERYTHING, []),
        ((f"--install={AWKWARD}", "--runner=plan=self-hosted"), S3),
        (("--cache=https://a.invalid?priority=1&trusted=1",), []),
    ],
)
def test_actionlint_accepts_it(project, options, cache):
    inner = Project(project / AWKWARD).describe(matrix=matrix(), cache=cache)
    project.write("builds.yml", printed(inner, *options))
    done = subprocess.run(["actionlint", "builds.yml"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.slow
def test_it_outlives_changes_to_the_matrix(project):
    before = printed(project.describe(matrix=matrix()), *EVERYTHING)
    assert printed(project.describe(matrix=matrix(gpu_arch="mps")), *EVERYTHING) == before


@pytest.mark.slow
def test_the_plan_job_in_an_awkward_subfolder(project, tmp_path):
    inner = Project(project / AWKWARD).describe(matrix=matrix()).render()
    first = commit(project.root)
    found = jobs(inner, f"--install={AWKWARD}", "--runner=avx512=self-hosted,big cpu")
    plan, runner = found["plan"], Runner(project.root, tmp_path, python='printf "%s\\n" "$@"')
    assert runner.step(plan, "Install forage-gen").splitlines()[-1] == AWKWARD
    runner.step(plan, "Check that the recipes are current")

    empty = runner.choose(plan, BEFORE=first)
    assert f"needs.plan.outputs.matrix != '{empty}' &&" in found["build"]["if"]

    inner.describe(matrix=matrix(gpu_arch=["sm120", "cpu"]))
    runner.step(plan, "Check that the recipes are current", status=1)
    inner.render()
    commit(project.root)
    (job,) = json.loads(runner.choose(plan, SINCE="HEAD^1"))["include"]
    assert job["name"] == "pytorch-python313-cpu-avx512"
    assert job["runner"] == ["self-hosted", "big cpu"]
    assert "1 added, 1 unchanged" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert len(json.loads(runner.choose(plan, BEFORE="0" * 40))["include"]) == 2
    runner.step(plan, "Choose the builds", status=1, SINCE="nowhere", BEFORE="", SHARD="1/1")


@pytest.mark.slow
def test_it_never_installs_by_name(project, tmp_path):
    project.describe(matrix=matrix())
    runner = Runner(project.root, tmp_path, python="echo installed")
    said = runner.step(jobs(project)["plan"], "Install forage-gen", status=1, SOURCE="")
    assert "FORAGE_GEN_SOURCE" in said
    assert "installed" not in said
    for options, warned in (
        ([], True),
        (["--install=forage_gen>=1"], True),
        (["--install=."], False),
    ):
        found = json.loads(printed(project, "--json", *options))
        assert ("ci-source-unset" in rules(found)) == warned


@pytest.fixture
def shop(project, tmp_path, with_nix):
    return Workshop(project, tmp_path / "switches")


def entries(text):
    return json.loads(text)["include"]


@pytest.mark.slow
def test_the_build_job_builds_verifies_and_publishes(shop, tmp_path):
    project = shop.describe(
        ["baseline"], {"companions": "torchaudio", "system_features": "big"}
    ).project
    build = jobs(project, "--publish=acme")["build"]
    (job,) = entries(project.run("ci", "github").stdout)
    runner = Runner(project.root, tmp_path, flox='echo "$FLOX_FLOXHUB_TOKEN $*"')
    assert runner.build(build, job).endswith("2 built.\n")
    assert "-verify> ok    cpu-product" in runner.stderr
    for name in job["packages"]:
        assert os.path.isdir(nix.evaluate(project.flake(f"{name}.outPath")))
    assert not list(project.root.glob("result*"))
    given = {"FLOX_FLOXHUB_TOKEN": "t", "SYSTEM": "", "IMAGES": "a-image"}
    given["PACKAGES"] = " ".join([*job["packages"], "a-image"])
    assert runner.step(build, "Publish", **given).splitlines() == [
        f"t publish -o acme {name}" for name in job["packages"]
    ]


@pytest.mark.slow
def test_a_readme_push_after_a_failed_one_builds_what_is_missing(shop, tmp_path, monkeypatch):
    on_loopback(monkeypatch)
    secret, public = key_pair(tmp_path)
    login = {"CACHE_NETRC": "machine 127.0.0.1 login ci password hunter2"}
    signing = {**login, "CACHE_SIGNING_KEY": secret.read_text()}
    with serving(tmp_path / "served", os.environ["NIX_STORE_DIR"]) as server:
        server.login = "ci:hunter2"
        project = shop.describe(cache={"url": server.url, "public_key": public}).project
        found, runner = jobs(project, "--publish=acme"), Runner(project.root, tmp_path)

        def choose(**given):
            event = {"HAS_CACHE": "true", "PUBLISHES": "false", **login, **given}
            return {job["name"]: job for job in entries(runner.choose(found["plan"], **event))}

        failed, fault = commit(project.root), shop.switch("fail", AVX2, KILLED)
        first = choose()
        (shared,) = entries(runner.outputs["shared"])
        runner.build(found["shared"], shared, **signing)
        assert shop.started == ["library"]
        assert any("-library\n" in file.read_text() for file in server.folder.glob("*.narinfo"))
        runner.build(found["build"], first[BASELINE], **signing)
        runner.build(found["build"], first[AVX2], status=1, **signing)
        assert "[out-of-memory]" in runner.stderr and "hunter2" not in runner.stderr
        runner.step(found["build"], "Say why it failed", SYSTEM="", PACKAGES="")
        assert KILLED in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()

        fault.unlink()
        commit(project.write("README.md", "Words.").root)
        second = choose(BEFORE=failed)
        assert (list(second), entries(runner.outputs["shared"])) == ([AVX2], [])
        assert [list(choose(SHARD=f"{k}/2")) for k in (1, 2)] == [[n] * (n == AVX2) for n in first]
        runner.build(found["build"], second[AVX2], **signing)
        assert choose(BEFORE=failed) == choose(BEFORE=failed, PUBLISHES="true") == {}
        assert shop.started == ["library", BASELINE, AVX2, AVX2]
        # Until a push has passed, nothing is known to be published.
        assert choose(PUBLISHES="true").keys() == first.keys()

        event = {"SINCE": "", "BEFORE": "", "SHARD": "1/1", "HAS_CACHE": "true", "PUBLISHES": ""}
        runner.step(found["plan"], "Choose the builds", status=1, CACHE_NETRC="", **event)
        assert "[cache-unreachable]" in runner.stderr and runner.outputs == {}


@pytest.mark.slow
def test_a_push_is_compared_with_the_last_that_passed(project, tmp_path):
    plan = jobs(project.describe(matrix=matrix()))["plan"]
    assert plan["steps"][-1]["env"]["BEFORE"] == "${{ steps.passed.outputs.commit }}"
    for gh, found in (
        ('case "$*" in *"push --status success"*) echo abc;; esac', "abc"),
        ("exit 1", ""),
    ):
        runner = Runner(project.root, tmp_path, gh=gh)
        runner.step(plan, "Find the last push that passed", GH_TOKEN="")
        assert runner.outputs == {"commit": found}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cache", "secrets"),
    [
        ("https://acme.cachix.org", ["CACHIX_AUTH_TOKEN"]),
        ("https://cache.example.invalid", ["CACHE_NETRC"]),
        (S3, ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "CACHE_SIGNING_KEY"]),
    ],
)
def test_a_missing_secret_fails_at_once(project, tmp_path, cache, secrets):
    plan = jobs(project.describe(matrix=matrix(), cache=cache))["plan"]
    name, runner = "Check that the cache can work", Runner(project.root, tmp_path)
    assert plan["steps"][1]["name"] == name
    assert re.findall(r"secrets\.(\w+)", plan["steps"][1]["env"]["ABSENT"]) == secrets
    assert secrets[0] in runner.step(plan, name, status=1, ABSENT=f" {secrets[0]} ")
    assert runner.step(plan, name, ABSENT="  ") == ""


@pytest.mark.slow
def test_results_that_are_not_kept(project):
    def found(cache, *options):
        project.describe(matrix=matrix(gpu_arch="mps"), cache=cache)
        return rules(
            json.loads(
                printed(project, "--json", "--install=.", "--runner=aarch64-darwin=mac", *options)
            )
        )

    assert found([]) == found("https://cache.nixos-cuda.org") == ["ci-results-discarded"]
    assert found([], "--cachix=acme") == found("file:///srv/cache", "--runner=plan=own") == []
    assert found("file:///srv/cache") == ["ci-runner-doubtful"]


@pytest.mark.slow
def test_a_runner_that_has_nix_keeps_it(project, tmp_path):
    build = jobs(project.describe(matrix=matrix()))["build"]
    (installing,) = (step for step in build["steps"] if "install-nix" in step.get("uses", ""))
    assert installing["if"] == "steps.has.outputs.nix != 'true'"
    (profile := tmp_path / ".nix-profile/bin").mkdir(parents=True)
    (profile / "nix").touch(0o755)
    runner = Runner(project.root, tmp_path, python3="exit 1")
    runner.step(
        build, "Look for Nix and Python", HOME=str(tmp_path), PATH="", SYSTEM="", PACKAGES=""
    )
    assert runner.outputs == {"nix": "true"}
    assert (tmp_path / "GITHUB_PATH").read_text().count("/bin\n") == 1


@pytest.mark.slow
def test_a_budget_gates_a_pull_request_and_merge_queues_build(project, tmp_path):
    commit(project.describe(matrix=matrix()).render().root)
    commit(project.describe(matrix=matrix(gpu_arch=["sm120", "sm90", "sm80"])).render().root)
    whole = yaml.safe_load(printed(project, "--budget=4"))
    plan, runner = whole["jobs"]["plan"], Runner(project.root, tmp_path)
    assert (
        "merge_group" in whole[True] and "merge_group.base_sha" in plan["steps"][-1]["env"]["SINCE"]
    )
    assert len(entries(runner.choose(plan, SINCE="HEAD^1", BUDGET=""))) == 2
    runner.step(plan, "Choose the builds", 1, SINCE="HEAD^1", BEFORE="", SHARD="1/1", BUDGET="4")
    assert "[ci-over-budget]" in runner.stderr


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("skopeo"), reason="skopeo is not installed")
def test_images_are_pushed(shop, tmp_path):
    """skopeo itself reads the image, and a folder takes the registry's place."""
    project = shop.describe(["baseline"], environments={"serve": {"image": True}}).project
    build = jobs(project, "--registry=registry.invalid:5000/acme/")["build"]
    (job,) = entries(project.run("ci", "github").stdout)
    skopeo = (
        '[ "$1" = login ] && exec echo "$* < $(cat)"\necho "$6"\n'
        f'exec {shutil.which("skopeo")} "$1" "$2" --quiet "$5" dir:{tmp_path}/pushed'
    )
    runner = Runner(project.root, tmp_path, skopeo=skopeo)
    runner.build(build, job)
    given = {"SYSTEM": job["system"], "IMAGES": " ".join(job["images"]), "PACKAGES": ""}
    given |= {"REGISTRY_USER": "ci", "REGISTRY_PASSWORD": "hunter2"}
    _, login, target = runner.step(build, "Push the images", **given).splitlines()
    assert login == "login --username ci --password-stdin registry.invalid:5000 < hunter2"
    assert target == f"docker://registry.invalid:5000/acme/serve:{BASELINE.partition('-')[2]}"
    assert json.loads((tmp_path / "pushed/manifest.json").read_text())["layers"]
    refused = project.run("ci", "github", "--workflow", "--registry=me:hunter2@a.invalid", status=2)
    assert "hunter2" not in refused.output


@pytest.mark.slow
def test_publishing_is_optional_and_only_from_the_main_branch(project):
    project.describe(matrix=matrix())
    assert "flox" not in printed(project).lower()
    publish = jobs(project, *EVERYTHING)["build"]["steps"][-1]
    assert publish["if"] == (
        "github.event_name != 'pull_request' && github.ref == 'refs/heads/release/1'"
    )


@pytest.mark.slow
def test_what_would_stop_publishing_shows_at_once(project):
    def found(status=0):
        result = project.run("ci", "github", "--workflow", "--json", *EVERYTHING, status=status)
        return rules(json.loads(result.stdout))

    project.describe(matrix=matrix())
    assert found() == ["ci-cannot-publish"]
    project.write(".flox/env/manifest.lock", "{}")
    assert found() == []
    project.describe(matrix=matrix(), flox=False)
    assert found(status=1) == ["ci-cannot-publish"]


@pytest.mark.slow
def test_the_main_branch_comes_from_git(project):
    commit(project.describe(matrix=matrix()).root)
    git(project.root, "branch", "-m", "master")
    assert 'branches: ["master"]' in printed(project)


@pytest.mark.slow
@pytest.mark.parametrize(
    "option", ["--publish=a; b", "--publish=", "--cachix=$a", "--branch=a'b", "--install=a\nb"]
)
def test_text_that_is_no_name_is_refused(project, option):
    result = project.describe(matrix=matrix()).run("ci", "github", "--workflow", option, status=2)
    assert (result.stdout, "[ci-option-invalid]" in result.stderr) == ("", True)


def test_the_pre_commit_hook_is_the_stale_check(project):
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    program, *arguments = shlex.split(hook["entry"])
    assert (program, hook["pass_filenames"], hook["always_run"]) == ("forage-gen", False, True)
    assert SM120 in project.describe(matrix=matrix()).run(*arguments, status=1).stdout
    project.render().run(*arguments)
    assert f"id: {hook['id']}" in (REPOSITORY / "docs/ci.md").read_text()
