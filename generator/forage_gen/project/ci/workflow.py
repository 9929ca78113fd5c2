"""A whole GitHub workflow: check that the recipes are current, then build, verify and publish."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from forage_gen.base.problems import ForageError, Location, Problem, error, warning
from forage_gen.base.worktree import git_output
from forage_gen.catalog.builders import load_builder_facts
from forage_gen.matrix.caches import Cache
from forage_gen.plan.planner import Plan
from forage_gen.project.building.caches import cache_to_fill, cachix_name
from forage_gen.project.ci.jobs import matrix_text
from forage_gen.project.ci.runners import PLAN, Runners, checked, invalid
from forage_gen.project.templates import fill

SOURCE_VARIABLE = "FORAGE_GEN_SOURCE"
_FLOX_LOCK = ".flox/env/manifest.lock"
_NETRC, _SIGNING_KEY = "CACHE_NETRC", "CACHE_SIGNING_KEY"
_AWS = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]


def _expression(code: str) -> str:
    return "${{ " + code + " }}"


def _literal(text: str) -> str:
    """A YAML string in which GitHub finds no expression."""
    return json.dumps(text.replace("${{", _expression("'${{'")), ensure_ascii=False)


def _printable(option: str, text: str) -> str:
    if text.isprintable() and text.strip() and not text.startswith("-"):
        return text
    constraint = "it must be printable text on one line, and not start with `-`"
    raise invalid(option, text, constraint, "Correct it, or rename what it names.")


def _folder(root: Path) -> str:
    """The project's folder from the top of the repository, or without one from the current."""
    prefix = git_output(root, "rev-parse", "--show-prefix")
    if prefix is None:
        prefix = os.path.relpath(os.path.realpath(root))
    return "./" + ("" if prefix == "." or Path(prefix).parts[:1] == ("..",) else prefix.rstrip("/"))


def _default_branch(root: Path) -> str:
    remote = git_output(root, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
    branches = git_output(root, "branch", "--format=%(refname:short)", "--list", "main", "master")
    return remote.removeprefix("origin/") if remote else (branches or "main").split()[0]


@dataclass(frozen=True, kw_only=True)
class WorkflowOptions:
    """`install` is what pip installs forage-gen from, and `publish` a Flox organisation.

    `cache_urls` are those of the command line, and `caches` all.
    """

    install: str | None
    publish: str | None
    registry: str | None
    branch: str | None
    max_jobs: int | None
    runner_count: int | None
    budget: float | None
    cache_urls: Sequence[str]
    caches: Sequence[Cache]


def _secrets(cache: Cache | None) -> list[str]:
    """The repository's secrets that uploads to a cache need."""
    if not (cache and cache.push):
        return []
    if cachix_name(cache.push):
        return ["CACHIX_AUTH_TOKEN"]
    logins = {"http": [_NETRC], "https": [_NETRC], "s3": _AWS}
    signs = cache.public_key and "secret-key=" not in cache.push
    return [*logins.get(cache.push.partition(":")[0], ()), *([_SIGNING_KEY] if signs else ())]


def _registry(text: str) -> str:
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]+)?(/[a-z0-9][a-z0-9._-]*)*/?", text):
        return text.rstrip("/")
    constraint = "it must be a host and a path in lower case, with no scheme and no login"
    fix = "Write it as in `--registry ghcr.io/my-org`."
    raise invalid("--registry", re.sub(".*@", "***@", text, flags=re.DOTALL), constraint, fix)


def workflow_warnings(plan: Plan, runners: Runners, options: WorkflowOptions) -> Iterator[Problem]:
    install, publish, filled = options.install, options.publish, cache_to_fill(options.caches)
    pushes_images = options.registry and any(p.kind == "image" for p in plan.packages)
    if not (filled or publish or pushes_images):
        yield warning(
            "ci-results-discarded",
            "cache",
            detected="no cache to fill, and nothing is published",
            constraint="the workflow would throw its builds away",
            fix="Add `cache: URL` to the matrix, or give `--cachix NAME` or `--publish ORG`.",
        )
    if filled and filled.url.startswith(("file", "ssh")) and PLAN not in runners.given:
        yield warning(
            "ci-runner-doubtful",
            "--runner",
            detected=f"one of GitHub's runners asks {filled.url} what is missing",
            constraint="only a machine of your own can reach that",
            fix=f"Name one, with `--runner {PLAN}=LABEL`.",
        )
    source = "git+https://HOST/OWNER/forage-gen@COMMIT"
    if install is None:
        yield warning(
            "ci-source-unset",
            "--install",
            detected="no `--install`",
            constraint="forage-gen is not on PyPI, so the workflow must be told where it is",
            fix=f"Give `--install {source}`, or set the repository variable {SOURCE_VARIABLE}.",
        )
    elif re.fullmatch(r"(?i)forage[-_.]gen([\[=<>~! ][^@]*)?", install):
        yield warning(
            "ci-source-unset",
            "--install",
            detected=f"`{install}` in `--install`",
            constraint="forage-gen is not on PyPI, so a package of that name there is another's",
            fix=f"Unless the runner's pip has an index of your own, give `{source}` or a path.",
        )
    if publish and not os.path.isfile(plan.spec.root / _FLOX_LOCK):
        yield warning(
            "ci-cannot-publish",
            "--publish",
            detected=f"no {_FLOX_LOCK}",
            constraint="`flox publish` takes only a locked environment",
            fix="Run `flox activate -- true` beside the matrix, and commit that file.",
        )


def workflow(plan: Plan, runners: Runners, options: WorkflowOptions) -> str:
    """The workflow's text. It names no variant, so it serves until an option or a cache changes."""
    install, publish, branch = options.install, options.publish, options.branch
    if publish and not plan.spec.flox:
        problem = error(
            "ci-cannot-publish",
            "--publish",
            detected="`flox: false`",
            constraint="`flox publish` needs the recipes in .flox/pkgs",
            fix="Remove that line and render, or leave `--publish` out.",
        )
        raise ForageError([problem.at(Location(str(plan.spec.file)))])
    root, facts = plan.spec.root, load_builder_facts()
    flags = [f"--runner={key}={','.join(to)}" for key, to in runners.given.items() if key != PLAN]
    flags += [f"--max-jobs={options.max_jobs}"] if options.max_jobs else []
    flags += [f"--runner-count={options.runner_count}"] if options.runner_count else []
    filled = cache_to_fill(options.caches)
    hosted = next(iter(facts.runners.values())).hosted
    branch = _default_branch(root) if branch is None else branch
    return fill(
        "github-workflow.yml",
        gh=_expression,
        branch=checked("--branch", branch, "._/-", "main"),
        folder=_literal(_printable("MATRIX", _folder(root))),
        matrix=_literal(_printable("MATRIX", f"./{plan.spec.file.name}")),
        source_variable=SOURCE_VARIABLE,
        install=install is not None and _literal(_printable("--install", install)),
        publish=publish is not None and checked("--publish", publish, "._-", "my-org"),
        registry=options.registry is not None and _registry(options.registry),
        budget=options.budget is not None and f"{options.budget:g}",
        cache=filled is not None,
        cachix=filled and cachix_name(filled.push),
        secrets=_secrets(filled),
        cache_flags=[shlex.quote(f"--cache={url.strip()}") for url in options.cache_urls],
        flags=[shlex.quote(flag) for flag in flags],
        hosted=hosted,
        plan_runner=json.dumps(runners.given[PLAN]) if PLAN in runners.given else hosted,
        timeout=facts.self_hosted_hours * 60,
        empty=matrix_text([]),
        flox_lock=_FLOX_LOCK,
    )
