"""`forage-gen ci`."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from forage_gen.base.files import unwritable
from forage_gen.base.problems import InputError
from forage_gen.cli.options import DEFAULT_MATRIX, AsJson, Matrix
from forage_gen.cli.output import note, progress_bar, report, reporting, say, say_json, verdict_json
from forage_gen.cli.status import CacheOption, NixpkgsSource
from forage_gen.cli.summary import counted
from forage_gen.project.building.caches import cache_to_fill, with_options
from forage_gen.project.ci import jobs, workflow
from forage_gen.project.ci.runners import Runners, checked, read_shard
from forage_gen.project.diff.compare import compare
from forage_gen.project.lock import load_plan

app = typer.Typer(help="Hand the builds to a CI service.", no_args_is_help=True)


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def _refuse(why: str, options: Mapping[str, object]) -> None:
    for name, value in options.items():
        if value is not None:
            raise typer.BadParameter(why, param_hint=f"--{name}")


def _append(file: Path, text: str) -> None:
    try:
        with file.open("a", encoding="utf-8") as opened:
            opened.write(text)
    except OSError as failure:
        problem = unwritable(file, "--output", str(failure.strerror), "Check the path.")
        raise InputError([problem]) from failure


@app.command()
def github(
    matrix: Matrix = DEFAULT_MATRIX,
    changed: Annotated[
        str | None, _option("GIT-REF", "Only what was added or rebuilt since that commit.")
    ] = None,
    runner: Annotated[
        list[str] | None,
        _option(
            "KEY=LABELS",
            "The runner for a system, for a CPU level (which wins), or for `plan`, the job that "
            "asks the caches: avx512=self-hosted,big.",
        ),
    ] = None,
    max_jobs: Annotated[
        int | None,
        _option("N", "Put several builds in a job to stay within N jobs, by default GitHub's 256."),
    ] = None,
    shard: Annotated[str | None, _option("K/N", "Only part K of the builds, out of N.")] = None,
    whole: Annotated[
        bool, typer.Option("--workflow", help="Print a whole workflow, and not a job matrix.")
    ] = False,
    install: Annotated[
        str | None,
        _option(
            "SOURCE",
            "Workflow: the URL or path to install forage-gen from, if not that in a repository "
            "variable.",
        ),
    ] = None,
    publish: Annotated[
        str | None, _option("ORG", "Workflow: run `flox publish -o ORG` on the main branch.")
    ] = None,
    cachix: Annotated[str | None, _option("NAME", "Workflow: use and fill this cache.")] = None,
    registry: Annotated[
        str | None,
        _option("HOST/PATH", "Workflow: push the images there with skopeo, on the main branch."),
    ] = None,
    branch: Annotated[str | None, _option("NAME", "Workflow: the main branch.")] = None,
    missing: Annotated[
        bool, typer.Option("--missing", help="What the caches lack, besides any `--changed`.")
    ] = False,
    cache: CacheOption = None,
    nixpkgs_src: NixpkgsSource = None,
    runner_count: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="The self-hosted runners that each system has."),
    ] = None,
    budget: Annotated[
        float | None,
        typer.Option(
            metavar="HOURS",
            min=0,
            help="Fail if the high estimate is beyond these hours; in the workflow, only a pull "
            "request.",
        ),
    ] = None,
    output: Annotated[
        Path | None, _option("FILE", "Also append `matrix=` and `shared=`, as for $GITHUB_OUTPUT.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a job matrix for GitHub Actions, or a whole workflow."""
    if whole:
        each_run = {"changed": changed, "shard": shard, "missing": missing or None}
        _refuse("a workflow chooses that itself on each run", each_run | {"output": output})
    else:
        publishing = {"publish": publish, "cachix": cachix, "registry": registry}
        _refuse("it needs --workflow", {"install": install, "branch": branch, **publishing})
    if not missing:
        _refuse("it needs --missing", {"nixpkgs-src": nixpkgs_src})
    if budget is not None and not math.isfinite(budget):
        _refuse("it must be a number of hours", {"budget": budget})
    with reporting(as_json, matrix=jobs.matrix([]), shared=jobs.matrix([]), workflow=None):
        part, parts = read_shard("1/1" if shard is None else shard)
        plan = load_plan(matrix)
        runners = Runners(runner or (), plan.catalog)
        urls = list(cache or ())
        if cachix is not None:
            urls.insert(0, f"https://{checked('--cachix', cachix, '-', 'my-cache')}.cachix.org")
        caches = with_options(plan.spec.caches, urls)
        if missing and not caches:
            _refuse("it needs `cache` in the matrix, or --cache", {"missing": missing})
        found = None if changed is None else compare(plan, changed)
        only = found.to_build if found else None
        problems = [*plan.warnings, *(found.problems if found else ())]
        # The shards are cut before the caches are asked, so that they stay put as those fill.
        work = list(jobs.units(plan, None if missing else only))[part - 1 :: parts]
        if missing:
            with progress_bar(as_json) as progress:
                work = jobs.uncached(plan, work, only or (), caches, nixpkgs_src, progress)
        if budget is not None and not whole:
            jobs.check_budget(work, plan, budget)
        packed = jobs.pack(work, runners, max_jobs, runner_count)
        shared = jobs.shared_jobs(packed, runners, plan.catalog) if cache_to_fill(caches) else []
        problems += jobs.job_warnings(packed, runners, runner_count, shared)
        text = None
        if whole:
            options = workflow.WorkflowOptions(
                install=install,
                publish=publish,
                registry=registry,
                branch=branch,
                max_jobs=max_jobs,
                runner_count=runner_count,
                budget=budget,
                cache_urls=urls,
                caches=caches,
            )
            text = workflow.workflow(plan, runners, options)
            problems += workflow.workflow_warnings(plan, runners, options)
        if output:
            _append(
                output, f"matrix={jobs.matrix_text(packed)}\nshared={jobs.matrix_text(shared)}\n"
            )
    if as_json:
        matrices = {"matrix": jobs.matrix(packed), "shared": jobs.matrix(shared)}
        say_json({**matrices, "workflow": text, **verdict_json(problems)})
        return
    report(problems)
    say(text.rstrip("\n") if text else jobs.matrix_text(packed))
    if not whole:
        packages = sum(len(unit.packages) for unit in work)
        note(f"{counted(len(packed), 'job')} for {counted(packages, 'package')}.")
