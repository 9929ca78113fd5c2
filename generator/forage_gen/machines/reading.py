"""From command output, as people save and paste it, to a machine."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from forage_gen.base.files import decode_text
from forage_gen.base.problems import Location, Problem
from forage_gen.compat.facts import Catalog
from forage_gen.compat.jetsons import find_l4t, is_jetson, jetpack_of, with_its_gpu
from forage_gen.compat.machine import Driver, Machine, MachineGpu
from forage_gen.compat.names import find_gpu, find_product
from forage_gen.machines import gaps
from forage_gen.machines.cpu import CpuOutput, read_cpu
from forage_gen.machines.describing import level_features, levels
from forage_gen.machines.gaps import ASK_AMD, ASK_CPU
from forage_gen.machines.gpus import Listing, RocmOutput, joined, read_rocm
from forage_gen.machines.nvidia import NvidiaOutput, read_nvidia
from forage_gen.machines.software import read_versions
from forage_gen.machines.tegra import TegraOutput, read_tegra

_TERMINAL_CODE = re.compile(r"\x1b(\[[0-9;?]*[A-Za-z]|\][^\x07\x1b\n]*\x07?)")
# Mail and Markdown quotes, comment marks, and the time that CI logs put before each line.
_MARGIN = re.compile(r"^(\d{4}-\d\d-\d\dT[\d:.]+Z |\s*([>#] ?)+)")
_FENCE = re.compile(r"```\w*$|`+|~~~\w*")
_LOOKALIKES = str.maketrans(
    {"\u2026": "...", "\uff1a": ":", "\u2502": "|", "\u201c": '"', "\u201d": '"'}
    | dict.fromkeys("\u00a0\u2007\u202f\ufffd", " ")
    # PowerShell's `>>` appends UTF-16 to a UTF-8 file, which leaves NULs between the letters.
    | dict.fromkeys("\0\ufeff\u200b\x1a", "")
)


def plain_text(text: str) -> str:
    """Without a terminal's codes, and with ASCII for the characters that look like it."""
    return _TERMINAL_CODE.sub("", text.translate(_LOOKALIKES))


def plain_line(line: str) -> str:
    """Without what mail, Markdown and CI logs add."""
    return _FENCE.sub("", _MARGIN.sub("", line))


def plain_lines(text: str) -> list[str]:
    """The lines that are not blank."""
    return [bare for line in plain_text(text).splitlines() if (bare := plain_line(line)).strip()]


class Host(NamedTuple):
    """A machine, and what could not be learnt of it.

    A problem's component is `gpu`, `driver` or `cpu` if it is about that part alone. Errors are
    for text that is not a machine's output, or is that of several.
    """

    machine: Machine
    problems: tuple[Problem, ...] = ()
    cpu_model: str | None = None


class Output(NamedTuple):
    """What one file, or one command, says."""

    place: Location | None
    nvidia: NvidiaOutput
    rocm: RocmOutput
    cpu: CpuOutput
    tegra: TegraOutput
    versions: frozenset[tuple[str, str]]

    @property
    def is_understood(self) -> bool:
        _, nvidia, rocm, cpu, tegra, versions = self
        return any(
            (nvidia.ran, nvidia.failures, rocm.ran, rocm.failure, cpu.found, *tegra, versions)
        )


def read_output(data: bytes, place: Location | None, catalog: Catalog) -> Output:
    return output_of(plain_lines(decode_text(data, "", lenient=True)), place, catalog)


def output_of(lines: Sequence[str], place: Location | None, catalog: Catalog) -> Output:
    nvidia = read_nvidia(lines, lambda name: find_product(name, catalog) is not None)
    tegra, versions = read_tegra(lines, catalog), read_versions(lines)
    return Output(place, nvidia, read_rocm(lines), read_cpu(lines), tegra, versions)


def _identified(gpu: MachineGpu, catalog: Catalog) -> MachineGpu:
    """The GPU with its capability or target. The driver's own word outranks the catalog's."""
    known = None if gpu.gfx or gpu.capability else find_gpu(gpu.name or "", catalog)
    return known if known and known.name else gpu


def _hidden_gpus(outputs: Sequence[Output], nvidia: bool, amd: bool) -> Iterator[Problem]:
    """Signs of a GPU that no list names. A later list makes up for an earlier failure."""
    for place, smi, rocm, *_ in outputs:
        for failure in smi.failures:
            if failure.kind == "lost" or (failure.kind != "absent" and not nvidia):
                yield gaps.smi_failure(failure).at(place)
        if smi.ran and not nvidia and not smi.failures:
            detected = "an NVIDIA driver, but no list of its GPUs"
            yield gaps.unknown_gpu(detected, gaps.RUN_QUERY).at(place)
        if rocm.failure and not (amd or nvidia):
            fix = f"Repair the amdgpu driver or the access to /dev/kfd, then run `{ASK_AMD}`."
            yield gaps.broken_driver(f'rocminfo says "{rocm.failure[:200]}"', fix).at(place)


def _unlike_lists(listings: Sequence[Listing], catalog: Catalog) -> Iterator[Problem]:
    """One machine's lists may be partial, but then one of them has all its kinds of GPU."""
    found = ([_identified(gpu, catalog) for gpu in listing] for listing in listings)
    kinds = [{str(gpu.capability or gpu.gfx or "") for gpu in gpus} for gpus in found]
    together = set[str]().union(*kinds) - {""}
    if together and not any("" in own or own >= together for own in kinds):
        yield gaps.several_machines(f"separate lists of {' and '.join(sorted(together))} GPUs")


def _unlike_vendors(outputs: Sequence[Output]) -> Iterator[Problem]:
    """Two whole descriptions, each with its CPU, of which only one has NVIDIA's GPUs."""
    whole = [output for output in outputs if output.cpu.flags]
    is_absent = any(said.kind == "absent" for output in whole for said in output.nvidia.failures)
    only_amd = any(output.rocm.listings and not output.nvidia.listings for output in whole)
    is_twice = sum(len(output.cpu.flags) for output in whole) > 1
    if is_twice and (is_absent or only_amd) and any(output.nvidia.listings for output in whole):
        yield gaps.several_machines("one machine with NVIDIA's GPUs and one without")


def _gpus(
    outputs: Sequence[Output], catalog: Catalog
) -> tuple[tuple[MachineGpu, ...] | None, list[Problem]]:
    nvidia = joined(listing for output in outputs for listing in output.nvidia.listings)
    nvidia = nvidia or joined([board] for output in outputs for board in output.tegra.boards)
    amd = joined([_identified(gpu, catalog) for gpu in x] for o in outputs for x in o.rocm.listings)
    gpus = [*(_identified(gpu, catalog) for gpu in nvidia), *amd]
    problems = list(_hidden_gpus(outputs, bool(nvidia), bool(amd)))
    vague = Machine(gpus=tuple(gpus)).unknown_gpus
    if problems or not (gpus or all(output.is_understood for output in outputs)):
        gpus.append(MachineGpu())
    problems += _unlike_lists([x for o in outputs for x in o.nvidia.listings], catalog)
    problems += _unlike_lists([x for o in outputs for x in o.rocm.listings], catalog)
    problems += _unlike_vendors(outputs)
    for gpu in vague:
        listings = ((o.place, x) for o in outputs for x in (*o.nvidia.listings, *o.rocm.listings))
        places = (place for place, listing in listings if MachineGpu(gpu.name) in listing)
        problems.append(gaps.unidentified(gpu, is_amd=gpu in amd).at(next(places, None)))
    return tuple(gpus) or None, problems


def _driver(outputs: Sequence[Output]) -> tuple[Driver | None, list[Problem]]:
    found = sorted({Driver.parse(text) for output in outputs for text in output.nvidia.drivers})
    if len(found) > 1:
        return None, [gaps.several_machines(f"the drivers {' and '.join(map(str, found))}")]
    return next(iter(found), None), []


def _with_jetpack(
    machine: Machine, outputs: Sequence[Output], catalog: Catalog
) -> tuple[Machine, list[Problem]]:
    """The machine with its JetPack. One that runs a card in the Tegra's place has none."""
    releases = sorted({release for output in outputs for release in output.tegra.releases})
    if not releases or (machine.nvidia_gpus and not is_jetson(machine, catalog)):
        return machine, []
    if len(releases) > 1:
        return machine, [gaps.several_machines(f"the L4T releases {' and '.join(releases)}")]
    machine = with_its_gpu(replace(machine, jetpack=find_l4t(releases[0], catalog)), catalog)
    problems = [] if machine.jetpack else [gaps.unknown_jetpack(f"L4T R{releases[0]}")]
    if machine.gpus is None:
        fix = f"Add the output of `{gaps.ASK_BOARD}`."
        problems.append(gaps.unknown_gpu("a Jetson that is not named", fix))
    return replace(machine, gpus=machine.gpus or (MachineGpu(),)), problems


def _driver_gap(machine: Machine, catalog: Catalog) -> Iterator[Problem]:
    if not is_jetson(machine, catalog):
        if machine.nvidia_gpus and not machine.driver:
            yield gaps.driver_not_shown()
    elif not jetpack_of(machine, catalog):
        yield gaps.unknown_jetpack(f"driver {machine.driver}" if machine.driver else None)


def _cpu(
    outputs: Sequence[Output], catalog: Catalog
) -> tuple[str | None, frozenset[str] | None, list[Problem]]:
    named = {name for output in outputs for name in output.cpu.architectures}
    architectures = sorted(named or {"aarch64" for output in outputs if any(output.tegra)})
    if len(architectures) > 1:
        return None, None, [gaps.several_machines(f"{' and '.join(architectures)} CPUs")]
    lists = [flags for output in outputs for flags in output.cpu.flags]
    if any(output.cpu.is_mac for output in outputs):
        if lists:
            return None, None, [gaps.several_machines("the CPUs of a Mac and of Linux")]
        return f"{architectures[0]}-darwin", None, []
    system = f"{architectures[0]}-linux" if architectures else None
    if system and not levels(system, frozenset(), catalog):
        why, fix = "the catalog has no level for it", "Builds are for 64-bit x86 and Arm systems."
        return system, None, [gaps.unknown_cpu(f"a {architectures[0]} CPU", why, fix)]
    if not lists:
        cut_off = any(output.cpu.cut_off for output in outputs)
        problem = gaps.unknown_cpu(
            "the CPU's flags are cut off" if cut_off else "no CPU flags",
            "its level is unknown, and a model name does not settle it",
            f"Add the whole output of `{ASK_CPU}` or of `lscpu`.",
        )
        return system, None, [problem]
    kinds = {level_features(system, flags, catalog) for flags in set(lists)}
    if len(kinds) > 1:
        names = sorted({levels(system, kind, catalog)[-1].name for kind in kinds})
        return system, None, [gaps.several_machines(f"unlike CPUs ({' and '.join(names)})")]
    return system, kinds.pop(), []


def host_from(outputs: Sequence[Output], catalog: Catalog) -> Host:
    problems = [gaps.not_understood().at(o.place) for o in outputs if not o.is_understood]
    gpus, about_gpus = _gpus(outputs, catalog)
    driver, about_driver = _driver(outputs)
    system, features, about_cpu = _cpu(outputs, catalog)
    systems = (output.nvidia.os for output in outputs if output.nvidia.os)
    os: str | None = max(systems, default=None)
    if any(output.cpu.is_mac for output in outputs):
        os, gpus = "macos", gpus or ()
    machine = Machine(gpus=gpus, driver=driver, cpu_features=features, cpu_system=system, os=os)
    machine, about_jetpack = _with_jetpack(machine, outputs, catalog)
    about_driver = [*about_driver, *about_jetpack] or list(_driver_gap(machine, catalog))
    if any(output.is_understood for output in outputs):
        problems += [*about_gpus, *about_driver, *about_cpu]
    model = next((output.cpu.model for output in outputs if output.cpu.model), None)
    return Host(machine, tuple(dict.fromkeys(problems)), model)


def saved_host(outputs: Sequence[Output], catalog: Catalog) -> Host:
    """Output that says nothing of GPUs leaves `gpus` None, which is not a machine without one."""
    host = host_from(outputs, catalog)
    if host.machine.gpus is not None:
        return host
    return host._replace(problems=(gaps.no_gpu_list(), *host.problems))
