"""`forage-gen what-if`."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

import typer

from forage_gen.base.problems import InputError, Problem, errors, verdict
from forage_gen.catalog import load_catalog
from forage_gen.cli import options as opt
from forage_gen.cli.detect import SavedOutput, only_host
from forage_gen.cli.options import AsJson, CatalogFile
from forage_gen.cli.output import REFUSED, paragraph, report, reporting, say, say_json
from forage_gen.compat.facts import Catalog
from forage_gen.compat.options import Options, OptionValue
from forage_gen.compat.question import OPTIONS, package_name
from forage_gen.compat.what_if.answer import Answer
from forage_gen.compat.what_if.answer import what_if as ask
from forage_gen.machines.describing import machine_options
from forage_gen.machines.gaps import several_machines
from forage_gen.machines.inventory.grouping import Inventory, read_inventory

_AVAILABILITY = {
    "binary": "There is an official binary.",
    "source-only": "There is no official binary, but it can be built from source.",
    "impossible": "These cannot be built or used together.",
    "unknown": "The catalog does not know enough to tell whether there is a binary.",
}
_VERDICTS = {
    "ok": "No problems found.",
    "warn": "It may work.",
    "fail": "It will not work.",
}


def _flags(options: Options) -> Iterator[str]:
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, bool):
            yield flag
        elif name in ("gpu", "package") and not isinstance(value, str):
            yield from (f"{flag} {shlex.quote(item)}" for item in value or ())
        else:
            values = value if isinstance(value, str) else ",".join(value or ())
            yield f"{flag} {shlex.quote(values)}"


def _passing(change: Options) -> str:
    dropped = {name: value for name, value in change.items() if value is False}
    kept = {name: value for name, value in change.items() if name not in dropped}
    parts = (("with", kept), ("without", dropped))
    return " and ".join(f"{word} `{' '.join(_flags(some))}`" for word, some in parts if some)


def _summary(answer: Answer, with_packages: bool) -> str:
    sentence = _AVAILABILITY.get(answer.availability or "", _VERDICTS[answer.verdict])
    if with_packages:
        sentence = sentence.replace("official binary", "official binary of torch")
    if answer.verdict == "fail" and answer.availability != "impossible":
        sentence = "It will not run on that machine."
    passing = f" It passes {_passing(answer.change)}." if answer.change else ""
    return f"{answer.verdict}: {sentence}{passing}"


def _software(found: Inventory, given: Options, catalog: Catalog) -> dict[str, OptionValue]:
    """collect_env's versions. A toolkit among the options replaces that of its torch."""
    versions: dict[str, str] = {}
    for name, version in sorted(set().union(*(output.versions for output in found.outputs))):
        if versions.setdefault(name, version) != version:
            raise InputError([several_machines(f"{name} {versions[name]} and {version}")])
    own = {name: versions[name] for name in ("torch", "python", "cuda", "rocm") if name in versions}
    if given.keys() & {"cuda", "rocm"} or "+" in str(given.get("torch", "")):
        own = {name: own[name].partition("+")[0] for name in own.keys() - {"cuda", "rocm"}}
    by_name = {package_name(name, catalog): version for name, version in versions.items()}
    known = sorted(by_name.keys() & catalog.packages.keys() - set(OPTIONS))
    # Another torch would come with other releases of these.
    packages = [] if "torch" in given else [f"{name}=={by_name[name]}" for name in known]
    return opt.given(**own, package=packages)


def _from_files(
    files: Sequence[Path], given: Options, catalog: Catalog
) -> tuple[dict[str, OptionValue], list[Problem]]:
    """The options that the files stand for, and what they leave unknown."""
    found = read_inventory(files, catalog)
    machine, problems, _ = only_host(found, catalog)
    settled = {"driver" if name == "jetpack" else name for name in given}
    gaps = [problem for problem in problems if problem.component not in settled]
    if errors(gaps):
        raise InputError(gaps)
    return {**machine_options(machine, catalog), **_software(found, given, catalog)}, gaps


def what_if(
    torch: opt.TorchOption = None,
    tensorflow: opt.TensorflowOption = None,
    onnxruntime: opt.OnnxruntimeOption = None,
    tensorrt: opt.TensorrtOption = None,
    cudnn: opt.CudnnOption = None,
    package: opt.PackageOption = None,
    python: opt.PythonOption = None,
    cuda: opt.CudaOption = None,
    rocm: opt.RocmOption = None,
    nixpkgs: opt.NixpkgsOption = None,
    cpu_isa: opt.CpuIsaOption = None,
    gpu_arch: opt.GpuArchOption = None,
    gpu: opt.GpuOption = None,
    driver: opt.DriverOption = None,
    jetpack: opt.JetpackOption = None,
    cpu: opt.CpuOption = None,
    os: opt.OsOption = None,
    cuda_compat: opt.CudaCompatOption = False,
    files: SavedOutput = None,
    catalog: CatalogFile = None,
    as_json: AsJson = False,
) -> None:
    """Judge one combination of versions, targets and machine. What is left out is not judged.

    --from gives the machine, and with collect_env's report the versions. Other options win.
    """
    options = opt.given(**{name: value for name, value in locals().items() if name in OPTIONS})
    if not (options or files):
        raise typer.BadParameter("give something to judge, such as `--torch 2.2 --cuda 11.8`.")
    with reporting(as_json, availability=None, change=None):
        facts = load_catalog(catalog)
        saved, gaps = _from_files(files, options, facts) if files else ({}, [])
        saved = {name: value for name, value in saved.items() if name not in options}
        answer = ask(saved | options, facts)
    problems = (*gaps, *answer.problems)
    answer = answer._replace(verdict=verdict(problems), problems=problems)
    if as_json:
        say_json(answer.to_json() | ({"from": saved} if files else {}))
    else:
        if saved:
            say(f"Read `{' '.join(_flags(saved))}`.")
        report(answer.problems)
        say(paragraph(_summary(answer, "package" in saved | options), "  "))
    if answer.verdict == "fail":
        raise typer.Exit(REFUSED)
