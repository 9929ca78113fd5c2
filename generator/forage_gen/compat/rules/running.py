"""`judge_run`, and the rules about a build on a machine's CPU, system and GPUs."""

from collections.abc import Iterator

from forage_gen.base.problems import Problem, error, warning
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import (
    Machine,
    amd_gpus_in_use,
    best_isa,
    operating_system,
)
from forage_gen.compat.names import machine_system
from forage_gen.compat.rules import binaries, driver, jetson, rocm, wheels
from forage_gen.compat.targets import (
    Combination,
    coverage,
    gfx_coverage,
    listed,
    loads_cubin,
    toolkits_for,
)

# Only a warning, yet any build without it is the better choice.
TOOLKIT_LACKS_GPU = "toolkit-lacks-gpu"


def build_against_cpu(build: Combination, machine: Machine, catalog: Catalog) -> Iterator[Problem]:
    wanted, isa, features = build.nix_system, build.cpu_isa, machine.cpu_features
    if wanted is None:
        return
    system, known = machine_system(machine, catalog), operating_system(machine, catalog)
    other_os = known and known.nix and not wanted.endswith(f"-{known.nix}")
    if system not in (None, wanted) or other_os:
        best = best_isa(machine, catalog)
        level = f" such as {best.name}" if best and best.system == system else ""
        yield error(
            "system-mismatch",
            "cpu_isa",
            detected=f"a build for {wanted} on {system or machine.os}",
            constraint="a build runs only on its own kind of processor and system",
            fix=f"Use a build for {system or machine.os}{level}.",
        )
    elif isa and features is not None and not features.issuperset(isa.features):
        best = best_isa(Machine(cpu_features=features, cpu_system=wanted), catalog)
        missing = ", ".join(feature for feature in isa.features if feature not in features)
        yield error(
            "isa-missing-feature",
            "cpu_isa",
            detected=f"an {isa.name} build on a CPU without {missing}",
            constraint="it would stop with an illegal instruction",
            fix=f"Use the {best.name if best else 'lowest'} level.",
        )


def build_against_system(
    build: Combination, machine: Machine, catalog: Catalog
) -> Iterator[Problem]:
    system = operating_system(machine, catalog)
    if system is None:
        return
    if build.pin and not system.nix:
        yield error(
            "os-has-no-nix",
            "os",
            detected=f"a Nix build on {system.label}",
            constraint="Nix does not run there",
            fix=system.advice or "Use Linux.",
        )
    vendor = "rocm" if build.is_rocm else "cuda" if build.is_cuda else None
    if vendor in system.without and not rocm.runs_on_windows(build, system, catalog):
        yield error(
            "os-has-no-gpu-support",
            "os",
            detected=f"a {'ROCm' if build.is_rocm else 'CUDA'} build on {system.label}",
            constraint="such a build cannot use a GPU there",
            fix=system.advice or "Use Linux.",
        )


def build_against_vendor(
    build: Combination, machine: Machine, catalog: Catalog
) -> Iterator[Problem]:
    if machine.gpus is None or not (build.is_cuda or build.is_rocm):
        return
    kind, own = ("ROCm", machine.amd_gpus) if build.is_rocm else ("CUDA", machine.nvidia_gpus)
    for gpu in machine.unknown_gpus:
        yield warning(
            "gpu-unknown",
            "gpu",
            detected=str(gpu),
            constraint="its architecture is unknown, so the build was not checked against it",
            fix="Run `nvidia-smi --query-gpu=name,compute_cap,driver_version --format=csv`.",
        )
    if not machine.gpus:
        yield warning(
            "gpu-absent",
            "gpu",
            detected=f"a {kind} build on a machine without a GPU",
            constraint="it would use only the CPU",
            fix="Use a CPU build, which is much smaller.",
        )
    elif not own and not machine.unknown_gpus:
        yield error(
            "gpu-vendor-mismatch",
            "gpu",
            detected=f"a {kind} build with {machine.gpus[0]}",
            constraint="CUDA serves only NVIDIA's GPUs, and ROCm only AMD's",
            fix=f"Use a {'CUDA' if build.is_rocm else 'ROCm'} build.",
        )


def build_against_gpus(build: Combination, machine: Machine, catalog: Catalog) -> Iterator[Problem]:
    for gpu, sm in dict.fromkeys(machine.nvidia_gpus) if build.capabilities else ():
        if coverage(build, sm, catalog):
            continue
        toolkit = build.toolkit(catalog)
        fix = f"Build for {sm}."
        if toolkit and toolkit.targets and sm not in toolkit.targets:
            near = [t for t in toolkit.targets if loads_cubin(t, build.cuda, sm, catalog)]
            able = toolkits_for(sm, catalog)
            if near and (toolkit.clamps_sm or not able):
                fix = f"Build for {max(near).plain}."
            elif able:
                version = min(able) if toolkit.version < min(able) else max(able)
                fix = f"Build for {sm}, with CUDA {version}."
        yield error(
            "gpu-not-covered",
            "gpu_arch",
            detected=f"a build for {listed(build.capabilities)} on {gpu}",
            constraint="it holds no code that this GPU can run",
            fix=fix,
        )
    for gpu, gfx in dict.fromkeys(amd_gpus_in_use(machine, catalog)) if build.gfx else ():
        way = gfx_coverage(build, gfx, catalog)
        if way == "cubin":
            yield warning(
                "gfx-by-family",
                "gpu_arch",
                detected=f"a build for {catalog.gfx_family[gfx]} on {gpu}",
                constraint="nixpkgs' runtime loads that code there, which AMD does not support",
                fix="It may well work. Run `forage-gen verify` on that machine.",
            )
        elif way is None:
            yield error(
                "gpu-not-covered",
                "gpu_arch",
                detected=f"a build for {', '.join(build.gfx)} on {gpu}",
                constraint="code for one gfx target runs on no other",
                fix=f"Build for {gfx}.",
            )


def toolkit_against_gpus(
    build: Combination, machine: Machine, catalog: Catalog
) -> Iterator[Problem]:
    """Torch compiles some operators as it runs, for the SM that the device reports."""
    toolkit = build.toolkit(catalog)
    is_torch = build.torch_version or not build.has_packages
    if not (is_torch and toolkit and toolkit.targets) or toolkit.clamps_sm:
        return
    for gpu, sm in dict.fromkeys(machine.nvidia_gpus):
        # Other rules refuse a build for that very SM, and one with no code for the GPU.
        if sm in toolkit.targets or coverage(build, sm, catalog) in ("exact", None):
            continue
        able = toolkits_for(sm, catalog)
        if not able:
            fix = f"Use a toolkit that has {sm}. The catalog knows none."
        elif toolkit.version < min(able):
            fix = f"Use CUDA {min(able)}, the first that knows {sm}, or a later one."
        else:
            fix = f"Use CUDA {max(able)}, the last that knows {sm}."
        yield warning(
            TOOLKIT_LACKS_GPU,
            "cuda",
            detected=f"CUDA {toolkit.version} with {gpu}",
            constraint=f"its run-time compiler does not know {sm}, so matrix products work but "
            "`torch.prod` and TorchScript fusion fail",
            fix=fix,
        )


RULES = (
    wheels.libraries_against_driver,
    build_against_cpu,
    build_against_system,
    build_against_vendor,
    build_against_gpus,
    toolkit_against_gpus,
    *driver.RULES,
    jetson.build_against_jetpack,
    wheels.frameworks_against_system,
    rocm.rocm_against_driver,
    binaries.torch_compile,
)


def judge_run(build: Combination, machine: Machine, catalog: Catalog) -> list[Problem]:
    """Every error and warning about running a build on a machine. `judge` has those on making it.

    A CPU build is judged by the CPU and the system alone.
    """
    return [problem for rule in RULES for problem in rule(build, machine, catalog)]
