"""Asking Nix which revision a flake reference stands for, and what that offers."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from forage_gen.base.nixlang import project_path, rooted
from forage_gen.base.problems import ForageError, InputError, Problem, error
from forage_gen.base.versions import Minor, line_of
from forage_gen.compat.facts import Pin
from forage_gen.compat.names import find_gfx
from forage_gen.compat.pin_url import NIXPKGS, PinUrl, as_reference, has_password
from forage_gen.plan.packages import pin_settings
from forage_gen.project.nix.batches import Evaluated, Limits, Progress, evaluate_each
from forage_gen.project.nix.run import Run, asking, cause, pasteable, refuse_if_stranded, run_nix
from forage_gen.project.templates import FOLDER

_FORMS = (
    "A flake reference looks like `github:NixOS/nixpkgs/nixos-unstable`, "
    "`git+https://HOST/PATH?ref=BRANCH` or `./FOLDER`."
)
# What Nix or Git says, and the way out.
_ADVICE = {
    r"shallow Git repository": "Append `?shallow=1` to the reference.",
    r"flake\.nix": "Name a Git repository of nixpkgs, with its flake.nix committed.",
    r"HTTP error (403|429)": "The host may limit anonymous use: set `access-tokens` in nix.conf.",
    r"HTTP error (404|422)|revspec|unknown revision|remote ref|[Oo]bject not found|bad object"
    r"|not a tree object|[Nn]ot a valid object|Cannot find Git revision": "Check the repository, "
    "and its branch, tag or commit. A Git URL takes `?ref=BRANCH`, `?ref=refs/tags/TAG` or "
    "`?rev=COMMIT`.",
}
_STALE = re.compile(r"^.*(using cached version|could not update local clone).*", re.MULTILINE)
_UNSUPPORTED = ("dir", "submodules", "lfs")


def _refusal(reference: str, why: str, fix: str) -> InputError:
    detected = f"cannot lock `{reference}`"
    return InputError([error("pin-not-locked", "pins", detected=detected, constraint=why, fix=fix)])


def _ask(command: str, reference: str) -> dict[str, Any]:
    # Without --refresh, Nix answers from what it saw within the last hour.
    options = ["--json", "--refresh", "--no-write-lock-file"]
    run = run_nix(["flake", command, *options, "--", reference])
    stale = _STALE.search(run.stderr)
    if run.status == 0 and not stale:
        try:
            return dict(json.loads(run.stdout))
        except (ValueError, TypeError):
            why = "Nix did not answer in JSON"
    else:
        refuse_if_stranded(run)
        why = stale[0].removeprefix("warning: ") if stale else cause(run)
    advice = next((fix for said, fix in _ADVICE.items() if re.search(said, why)), _FORMS)
    if os.path.isdir(reference) and not reference.startswith((".", "/")):
        advice = f"For the folder, write `./{reference}`."
    raise _refusal(reference, why, f"{advice} Nix was run as `{pasteable(run.arguments)}`")


def _url(locked: dict[str, Any]) -> PinUrl:
    place = locked["url"] if "url" in locked else f"{locked['owner']}/{locked['repo']}"
    kind = locked["type"]
    ref = locked.get("ref", "").removeprefix("refs/heads/") if kind == "git" else ""
    url = PinUrl(kind, place, locked.get("host"), ref or None, bool(locked.get("shallow")))
    return PinUrl.parse(str(url))


def lock_reference(name: str, reference: str) -> Pin:
    """A pin at the reference's present revision, not yet measured."""
    if has_password(reference):
        raise _refusal(
            re.sub(r"://[^/]*@", "://…@", reference),
            "its password would end up in matrix.yaml and the recipes",
            "Use `git+ssh://`, or leave the password to Git's credential helper.",
        )
    metadata = _ask("metadata", as_reference(reference))
    locked = metadata.get("locked", {})
    if option := next((option for option in _UNSUPPORTED if locked.get(option)), None):
        fix = "Name a repository that holds all of nixpkgs at its top."
        raise _refusal(reference, f"a pin cannot use the option `{option}`", fix)
    if locked.get("type") == "git" and not locked.get("rev", "").strip("0"):
        raise _refusal(
            reference,
            "the repository has changes that are not committed",
            "Commit them, or append `?ref=BRANCH` to take the last commit. "
            "`forage-gen check --nixpkgs-src FOLDER` tries the files as they are.",
        )
    try:
        url, rev = _url(locked), locked["rev"]
        # Determinate Nix leaves the hash out, since it does not copy the tree.
        nar_hash = locked.get("narHash") or _ask("prefetch", metadata["url"])["hash"]
    except (KeyError, ValueError) as failure:
        why = "it names no commit that can be fetched again"
        raise _refusal(reference, why, _FORMS) from failure
    return Pin(
        name=name,
        # Not as it was typed: a relative path or a registry name means something else elsewhere.
        follows=metadata.get("resolvedUrl", reference),
        url=None if str(url).lower() == str(NIXPKGS).lower() else url,
        rev=rev,
        nar_hash=nar_hash,
        last_modified=locked.get("lastModified") or None,
        torch="0.0",
        cuda=(),
        python=(),
    )


# Not the machine's own, so that everyone measures the same, on a Mac too.
SYSTEM = "x86_64-linux"


def _question(pin: Pin, root: Path, question: str, **arguments: object) -> list[str]:
    return asking(
        "measure.nix",
        question,
        library=rooted(project_path("lib/nixpkgs.nix"), FOLDER),
        pin=rooted(pin_settings(pin), root),
        system=SYSTEM,
        **arguments,
    )


def _unusable(what: str, why: str, arguments: Sequence[str], advice: str) -> Problem:
    command = pasteable([*(re.sub(r"\n *", " ", word) for word in arguments), "--show-trace"])
    fix = f"{advice} This shows the whole trace: `{command}`"
    return error("pin-unusable", "nixpkgs", detected=what, constraint=why, fix=fix)


def _failure(run: Run, what: str, advice: str) -> Problem | None:
    if run.status == 0:
        return None
    refuse_if_stranded(run)
    return _unusable(what, cause(run), run.arguments, advice)


def obstacle(pin: Pin, nixpkgs_src: str | None) -> Problem | None:
    """Fetch the pin, or open the folder that stands in for it, and say what is wrong with that."""
    run = run_nix(_question(replace(pin, overlays=()), Path(), "present", nixpkgsSrc=nixpkgs_src))
    if nixpkgs_src:
        advice = "Name the folder that holds its default.nix."
        return _failure(run, f"{nixpkgs_src} is no nixpkgs", advice)
    advice = "Check its `url`, `rev` and `nar_hash`."
    return _failure(run, f"Nix cannot load the pin {pin.name}", advice)


def _python(attribute: str) -> Minor:
    digits = attribute.removeprefix("python")
    return Minor(int(digits[0]), int(digits[1:]))


def _cuda(attribute: str) -> Minor:
    return Minor.parse(attribute.removeprefix("cudaPackages_").replace("_", "."))


def _label(item: dict[str, str]) -> str:
    if "toolkit" in item:
        return f"CUDA {_cuda(item['toolkit'])}"
    return f"Python {_python(item['python'])}"


def _torch_version(reported: str) -> str | None:
    """The version as a pin states it: 2.10.0a0 is not 2.10.0, but it is a 2.10."""
    match = re.match(r"[0-9]{1,2}\.[0-9]{1,2}(?![0-9])(\.[0-9]+(?=$|\.))?", reported)
    return match[0] if match else None


def measure(pin: Pin, root: Path, progress: Progress) -> tuple[Pin, dict[str, str]]:
    """Fill in a locked pin's torch, CUDA sets, ROCm and Pythons. Its overlays count from `root`.

    Also returns the reason for each CUDA set and Python that is there but does not count.
    """
    advice = "Name a revision of nixpkgs" + (", and check the overlays." if pin.overlays else ".")
    progress(0, 0, "Reading nixpkgs")
    run = run_nix(_question(pin, root, "survey"))
    if problem := _failure(run, f"{pin.follows} does not evaluate as a nixpkgs", advice):
        raise ForageError([problem])
    survey = json.loads(run.stdout)
    left_out: dict[str, str] = {}

    def for_torches(items: Sequence[dict[str, str]]) -> list[str]:
        return _question(pin, root, "torches", items=items)

    def torches(items: list[dict[str, str]]) -> list[Evaluated]:
        outcomes = evaluate_each(items, for_torches, _label, progress, Limits())
        for item, outcome in zip(items, outcomes, strict=True):
            if outcome.failure:
                left_out[_label(item)] = cause(outcome.failure)
        return outcomes

    names = sorted(survey["pythons"]["right"], key=_python)
    tried = zip(names, torches([{"python": name} for name in names]), strict=True)
    pythons = {name: outcome.value for name, outcome in tried if outcome.value}
    python = max(pythons, key=lambda name: pythons[name]["defaultPython"], default="")
    torch = _torch_version(pythons[python]["torch"]) if python else None
    if torch is None:
        reason = [*left_out.values(), "it has no attribute such as python313"][0]
        why = f"its version is {pythons[python]['torch']}" if python else reason
        question = for_torches([{"python": python or "python3"}])
        raise ForageError([_unusable(f"{pin.follows} has no usable torch", why, question, advice)])

    names = sorted(survey["toolkits"]["right"], key=_cuda)
    outcomes = torches([{"python": python, "toolkit": name} for name in names])
    toolkits = []
    for version, outcome in zip(map(_cuda, names), outcomes, strict=True):
        if outcome.value and outcome.value["cuda"] == str(version):
            toolkits.append(version)
        elif outcome.value:
            left_out[f"CUDA {version}"] = f"that set holds CUDA {outcome.value['cuda']}"
    removed = [
        *({"python": name} for name in sorted(survey["pythons"]["wrong"], key=_python)),
        *({"toolkit": name} for name in sorted(survey["toolkits"]["wrong"], key=_cuda)),
    ]
    left_out |= dict.fromkeys(map(_label, removed), "nixpkgs has removed it")
    measured = replace(
        pin, torch=torch, cuda=tuple(toolkits), python=tuple(map(_python, pythons)), measured=True
    )

    def for_rocm(items: Sequence[dict[str, str]]) -> list[str]:
        return _question(pin, root, "rocm", items=items)

    (amd,) = evaluate_each([{"python": python}], for_rocm, lambda _: "ROCm", progress, Limits())
    if amd.failure:
        return measured, left_out | {"ROCm": cause(amd.failure)}
    gfx = tuple(filter(None, map(find_gfx, amd.value["gfx"])))
    return replace(measured, rocm=(line_of(amd.value["version"]),), gfx=gfx), left_out


def idle_overlays(pin: Pin, root: Path, packages: Sequence[str], progress: Progress) -> list[str]:
    """The overlays of a measured pin without which torch and `packages` would be the same."""
    pythons = [{"python": f"python{version.joined()}"} for version in pin.python]
    toolkits = [
        {"python": "python3", "toolkit": f"cudaPackages_{version.major}_{version.minor}"}
        for version in pin.cuda
    ]
    # Most overlays show in the first stage, which spares the long one. The survey comes last.
    stages = [pythons[-1:] + toolkits[-1:], pythons[:-1] + toolkits[:-1]]

    @cache
    def outcome(overlays: tuple[str, ...], stage: int) -> object:
        overlaid = replace(pin, overlays=overlays)
        if stage == len(stages):
            return run_nix(_question(overlaid, root, "survey")).stdout

        def question(items: Sequence[dict[str, str]]) -> list[str]:
            return _question(overlaid, root, "derivations", items=items, packages=packages)

        return [o.value for o in evaluate_each(stages[stage], question, _label, progress, Limits())]

    def is_idle(overlay: str) -> bool:
        others = tuple(other for other in pin.overlays if other != overlay)
        return all(outcome(pin.overlays, n) == outcome(others, n) for n in range(len(stages) + 1))

    return list(filter(is_idle, pin.overlays))
