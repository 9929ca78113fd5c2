"""Rules about PyTorch's own wheels, each of which is for one platform and one toolkit."""

from collections.abc import Iterator
from dataclasses import replace

from forage_gen.base.problems import Problem, error, warning
from forage_gen.base.versions import Minor
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog, TorchRelease
from forage_gen.compat.further_facts import Binaries
from forage_gen.compat.machine import Machine
from forage_gen.compat.rules.gpu import arch_against_toolkit
from forage_gen.compat.targets import (
    Combination,
    listed,
    loads_cubin,
    target_for,
    toolkits_for,
)


def binaries_of(torch: Minor, catalog: Catalog) -> Binaries:
    return catalog.binaries.get(torch) or Binaries(version=torch)


def bundled_cudnn(release: TorchRelease, cuda: Minor, catalog: Catalog) -> str | None:
    """The cuDNN that comes with PyTorch's wheel for a toolkit, where that is known."""
    if cuda == release.cuda_default:
        return release.cudnn_default
    return dict(binaries_of(release.version, catalog).cudnn).get(cuda)


def no_binary(rule: str, build: Combination, subject: str, constraint: str) -> Problem:
    """Why no wheel serves. It is an error only where one very wheel was asked for."""
    finding, detected = error if build.from_index else warning, f"torch {build.torch}"
    fix = "Build it from source."
    return finding(
        rule, "torch", detected=f"{subject} with {detected}", constraint=constraint, fix=fix
    )


def platform_name(build: Combination, catalog: Catalog) -> str | None:
    """The platform of its wheels, unless that is Linux on x86-64."""
    return "Windows" if build.on_windows else "Arm" if build.is_arm(catalog) else None


def _published(release: TorchRelease, build: Combination, catalog: Catalog) -> list[Minor]:
    """The toolkits that have a wheel for the build's platform."""
    row, platform = binaries_of(release.version, catalog), platform_name(build, catalog)
    absent = {"Windows": row.not_on_windows, "Arm": row.not_on_arm, None: ()}[platform]
    return [cuda for cuda in release.cuda_binaries if cuda not in absent]


def _serves(
    release: TorchRelease, cuda: Minor, sm: Capability, build: Combination, catalog: Catalog
) -> bool:
    toolkit, facts = catalog.toolkits.get(cuda), catalog.capabilities.get(sm)
    if facts and facts.tegra_libraries_until and cuda <= facts.tegra_libraries_until:
        return False
    if toolkit is None or facts is None or not toolkit.targets:
        return True
    if build.is_arm(catalog) and (own := dict(binaries_of(release.version, catalog).arm).get(cuda)):
        return any(loads_cubin(target, cuda, sm, catalog) for target in own)
    oldest = dict(release.binary_min_capability).get(cuda, sm)
    return sm >= oldest and target_for(sm, cuda, release.version, catalog) in toolkit.targets


def _release(build: Combination, catalog: Catalog) -> TorchRelease | None:
    """The release whose CUDA wheels are in question."""
    return build.release(catalog) if build.is_cuda and not (build.pin or build.prebuilt) else None


def cuda_binary(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    """An official binary is on fewer platforms than its toolkit, and holds fewer SMs."""
    release = _release(build, catalog)
    if release is None or build.cuda not in (None, *release.cuda_binaries):
        return
    published, platform = _published(release, build, catalog), platform_name(build, catalog)
    toolkits = [cuda for cuda in published if build.cuda in (None, cuda)]
    omitted = [
        [sm for sm in build.capabilities if not _serves(release, cuda, sm.plain, build, catalog)]
        for cuda in toolkits
    ]
    if omitted and all(omitted):
        binary = f"{platform or 'official'} binary for CUDA {' or '.join(map(str, toolkits))}"
        why = f"the {binary} has no code for it"
        yield no_binary("binary-omits-gpu", build, str(omitted[0][0]), why)
    elif release.cuda_binaries and not toolkits:
        why = f"only for CUDA {listed(published)}" if published else "only for the CPU"
        subject = f"CUDA {build.cuda} on {platform}" if build.cuda else f"CUDA on {platform}"
        yield no_binary("binary-lacks-platform", build, subject, f"there are binaries there {why}")


def cpu_binary(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    if build.gpu_idle:
        yield warning(
            "binary-is-cpu-only",
            "torch",
            detected=f"the CPU wheel of torch {build.torch}",
            constraint="it uses no GPU",
            fix="Install a wheel for the GPU, if that is to be used.",
        )


def installed_toolkit(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    """A wheel brings its own libraries, so the machine's toolkit only compiles extensions."""
    installed, own = build.installed_toolkit, build.cuda or build.rocm
    if installed is None or own is None or installed == own:
        return
    name = "CUDA" if build.cuda else "ROCm"
    is_refused = build.cuda and installed.major != own.major
    yield (error if is_refused else warning)(
        "toolkit-differs-from-binary",
        name.lower(),
        detected=f"{name} {installed} with a torch built for {name} {own}",
        constraint="torch refuses to build extensions with an nvcc of another major"
        if is_refused
        else "torch runs on its own libraries, but extensions are compiled with the other toolkit",
        fix=f"To compile extensions, prefer {name} {own}.",
    )
    sms = (target_for(sm.plain, installed, build.torch, catalog) for sm in build.capabilities)
    yield from arch_against_toolkit(replace(build, cuda=installed, capabilities=(*sms,)), catalog)


def torch_compile(build: Combination, machine: Machine, catalog: Catalog) -> Iterator[Problem]:
    """Triton compiles for the GPU's own SM, whichever cubin serves the rest of torch."""
    release, floor = _release(build, catalog), catalog.inductor_min_capability
    if release is None:
        return
    row = binaries_of(release.version, catalog)
    # A wheel that an overlay adds to the release may have any Triton.
    described = {*dict(row.arm), *row.not_on_arm}.intersection(_published(release, build, catalog))
    toolkits = [cuda for cuda in described if build.cuda in (None, cuda)]
    gpus = [sm for _, sm in machine.nvidia_gpus] or [sm.plain for sm in build.capabilities]
    for sm in dict.fromkeys(gpus):
        detected, able = f"{sm} with torch {release.version}", toolkits_for(sm, catalog)
        brought = [cuda for first, cuda in sorted(row.ptxas) if first <= sm]
        has_wheel = any(_serves(release, cuda, sm, build, catalog) for cuda in toolkits)
        if floor and sm < floor:
            yield warning(
                "compile-refuses-gpu",
                "gpu",
                detected=detected,
                constraint=f"torch.compile refuses GPUs below {floor}",
                fix="Run without it, or give it `backend='eager'`.",
            )
        elif has_wheel and brought and able and brought[-1] < able[0]:
            second = " and TRITON_PTXAS_BLACKWELL_PATH" * (len(brought) > 1)
            yield warning(
                "triton-predates-gpu",
                "gpu",
                detected=detected,
                constraint=f"its Triton brings the ptxas of CUDA {brought[-1]}, which refuses "
                "that SM, so torch.compile and Triton kernels may fail",
                fix=f"Set TRITON_PTXAS_PATH{second} to the ptxas of CUDA {able[0]} or later.",
            )


RULES = (cuda_binary, cpu_binary, installed_toolkit)
