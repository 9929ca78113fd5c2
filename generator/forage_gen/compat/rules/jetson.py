"""Rules about a Jetson's JetPack, which take the place of those about a driver."""

from collections.abc import Iterator

from forage_gen.base.problems import Problem, error, warning
from forage_gen.base.suggestions import capitalised
from forage_gen.base.versions import Minor
from forage_gen.compat import jetsons
from forage_gen.compat.facts import Catalog
from forage_gen.compat.further_facts import JetPack
from forage_gen.compat.machine import Machine
from forage_gen.compat.targets import Combination, coverage, listed


def _loads_compat(build: Combination, machine: Machine, catalog: Catalog) -> bool:
    """nixpkgs links a Jetson's build to its toolkit's cuda-compat, unasked."""
    for_jetson = not build.capabilities or jetsons.any_tegra(build.capabilities, catalog)
    return machine.cuda_compat or bool(build.pin and not build.prebuilt and for_jetson)


def _reach(jetpack: JetPack) -> str:
    more = f", and up to {jetpack.cuda_by_compat} with cuda-compat" * bool(jetpack.cuda_by_compat)
    return f"JetPack {jetpack.version} has CUDA {jetpack.cuda}{more}"


def _ways(cuda: Minor, jetpack: JetPack, machine: Machine, catalog: Catalog) -> str:
    """How to run that toolkit in full, in a sentence that starts in lower case."""
    later = [row.version for row in jetsons.upgrades(machine, catalog) if row.cuda >= cuda]
    ways = [f"use a build for CUDA {jetpack.cuda}"]
    ways += [f"load CUDA {cuda}'s cuda-compat package"] * jetsons.by_compat(jetpack, cuda)
    ways += (f"install JetPack {version}" for version in later[:1])
    return f"{', or '.join(ways)}."


def _against_known(
    build: Combination, cuda: Minor, jetpack: JetPack, machine: Machine, catalog: Catalog
) -> Iterator[Problem]:
    loaded = _loads_compat(build, machine, catalog)
    if cuda == jetpack.cuda or (loaded and jetsons.by_compat(jetpack, cuda)):
        return
    own = f"JetPack {jetpack.version}"
    detected = f"{own if machine.jetpack else f'driver {machine.driver} ({own})'} with CUDA {cuda}"
    ways = _ways(cuda, jetpack, machine, catalog)
    if cuda.major > jetpack.cuda.major:
        yield error(
            "jetpack-too-old",
            "jetpack",
            detected=detected,
            constraint=_reach(jetpack),
            fix=capitalised(ways),
        )
        return
    if loaded:
        yield warning(
            "cuda-compat-unconfirmed",
            "cuda_compat",
            detected=detected,
            constraint="NVIDIA does not list that toolkit's cuda-compat package for this JetPack"
            + ", and nixpkgs loads it unasked" * (not machine.cuda_compat),
            fix=f"If CUDA fails with error 803, use a build for CUDA {jetpack.cuda}.",
        )
    if cuda < jetpack.cuda:
        return
    if jit := [gpu for gpu, sm in machine.nvidia_gpus if coverage(build, sm, catalog) == "ptx"]:
        yield error(
            "ptx-needs-newer-driver",
            "driver",
            detected=detected,
            constraint=f"{jit[0]} gets only PTX, which {own} compiles up to CUDA {jetpack.cuda}",
            fix=f"Build for {jit[0].capability}, or {ways}",
        )
    else:
        yield warning(
            "minor-version-compatibility",
            "driver",
            detected=detected,
            constraint=f"it runs, but {own} has CUDA {jetpack.cuda}, so PTX does not compile and "
            "the newest CUDA calls fail",
            fix=f"Usually nothing is needed. If those matter, {ways}",
        )


def _against_unknown(cuda: Minor, machine: Machine, catalog: Catalog) -> Iterator[Problem]:
    """It runs no more than the next known release does, or than the last one for its GPU."""
    named, rows = machine.jetpack, jetsons.jetpacks_for(machine, catalog)
    bounds = [row for row in rows if named and row.version > named]
    bounds += (row for row in rows[-1:] if row.version.major < max(catalog.jetpacks).major)
    bound = next(iter(bounds), None)
    what = f"JetPack {named}" if named else "a Jetson"
    if bound and cuda.major > bound.cuda.major and not jetsons.by_compat(bound, cuda):
        yield error(
            "jetpack-too-old",
            "jetpack",
            detected=f"{what if named else machine.nvidia_gpus[0][0]} with CUDA {cuda}",
            constraint=f"{_reach(bound)}, and this Jetson's is no later",
            fix=f"Use a build for its JetPack's toolkit, which is CUDA {bound.cuda} at most.",
        )
    elif named or machine.driver:
        yield warning(
            "jetpack-unknown",
            "jetpack",
            detected=what if named else f"driver {machine.driver} on {what}",
            constraint=f"the catalog has no such JetPack, so CUDA {cuda} was not checked",
            fix=f"Give the release that `{jetsons.ASK_JETPACK}` shows as `jetpack`, or add it "
            "under `jetpacks` in an overlay.",
        )


def build_against_jetpack(
    build: Combination, machine: Machine, catalog: Catalog
) -> Iterator[Problem]:
    if not (build.is_cuda and jetsons.is_jetson(machine, catalog)):
        return
    jetpack, able = jetsons.jetpack_of(machine, catalog), jetsons.jetpacks_for(machine, catalog)
    if jetpack and jetpack not in able:
        versions = listed(row.version for row in able)
        yield error(
            "jetpack-lacks-gpu",
            "jetpack",
            detected=f"JetPack {jetpack.version} with {machine.nvidia_gpus[0][0]}",
            constraint=f"that JetPack runs only on {listed(jetpack.gpus)}",
            fix=f"That GPU takes JetPack {versions}." if able else "Give `driver`, not `jetpack`.",
        )
    elif build.cuda and jetpack:
        yield from _against_known(build, build.cuda, jetpack, machine, catalog)
    elif build.cuda:
        yield from _against_unknown(build.cuda, machine, catalog)
