"""What to say when a part of a machine is unknown, with the command that would tell."""

from collections.abc import Sequence

from forage_gen.base.problems import Problem, error, warning
from forage_gen.base.suggestions import abridged
from forage_gen.compat.jetsons import ASK_JETPACK
from forage_gen.compat.machine import Machine, MachineGpu
from forage_gen.machines.gpus import is_cut_off
from forage_gen.machines.nvidia import SmiError

GPU_QUERY = ("nvidia-smi", "--query-gpu=name,compute_cap,driver_version", "--format=csv")
# Older drivers do not know `compute_cap`.
OLD_GPU_QUERY = ("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv")

ASK_GPU = " ".join(GPU_QUERY)
ASK_OLD_GPU = " ".join(OLD_GPU_QUERY)
ASK_CPU = "cat /proc/cpuinfo"
ASK_AMD = "rocminfo"
ASK_BOARD = "cat /proc/device-tree/model"
ASK_BOTH = f"{ASK_GPU}; lscpu"
FORMATS = (
    "nvidia-smi, rocminfo, amd-smi, collect_env, lscpu, /proc/cpuinfo, sysctl or "
    "/etc/nv_tegra_release"
)
ASK_SLURM = 'sinfo -o "%N %f %G"'
ASK_NODES = "kubectl get nodes -o json"
RUN_QUERY = f"Run `{ASK_GPU}` on the machine."


def named(names: Sequence[str], most: int = 3) -> str:
    return abridged((f"`{name}`" for name in names), most)


def unknown_gpu(detected: str, fix: str, constraint: str = "the GPU is unknown") -> Problem:
    return warning("host-gpu-unknown", "gpu", detected=detected, constraint=constraint, fix=fix)


def broken_driver(detected: str, fix: str = f"Repair the driver, then run `{ASK_GPU}`.") -> Problem:
    constraint = "the GPU is unknown while its driver does not work"
    return warning("host-driver-broken", "gpu", detected=detected, constraint=constraint, fix=fix)


def smi_failure(said: SmiError) -> Problem:
    if said.kind == "old":
        return unknown_gpu("this nvidia-smi has no `compute_cap`", f"Run `{ASK_OLD_GPU}` instead.")
    sentence = said.text.partition(". ")[0].rstrip(".")[:200]
    if "version mismatch" in said.text:
        fix = f"Reboot, so that the installed driver is loaded, then run `{ASK_GPU}`."
        return broken_driver(f'nvidia-smi says "{sentence}"', fix)
    return broken_driver(f'nvidia-smi says "{sentence}"')


def unidentified(gpu: MachineGpu, is_amd: bool) -> Problem:
    if is_amd:
        return unknown_gpu(f"no target for `{gpu.name}`", f"Add the output of `{ASK_AMD}`.")
    if gpu.name is None:
        return unknown_gpu("a GPU without a name", RUN_QUERY)
    why = "is cut off" if is_cut_off(gpu) else "is not in the catalog"
    return unknown_gpu(
        f"the name `{gpu.name}` {why}",
        f"{RUN_QUERY} If it refuses `compute_cap`, leave that field out.",
        "its compute capability is unknown",
    )


def driver_not_shown() -> Problem:
    return warning(
        "host-driver-unknown",
        "driver",
        detected="no driver version",
        constraint="which CUDA toolkits run is unknown",
        fix=RUN_QUERY,
    )


def unknown_jetpack(release: str | None) -> Problem:
    """`release` is what the output has in its place."""
    overlay = " If the catalog lacks that release, add it under `jetpacks` in an overlay."
    return warning(
        "host-driver-unknown",
        "driver",
        detected=f"{release} is of no known JetPack" if release else "a Jetson, but no JetPack",
        constraint="which CUDA toolkits run is unknown",
        fix=f"Give the output of `{ASK_JETPACK}`.{overlay * bool(release)}",
    )


def unknown_cpu(detected: str, constraint: str, fix: str) -> Problem:
    return warning("host-cpu-unknown", "cpu", detected=detected, constraint=constraint, fix=fix)


def no_gpu_list() -> Problem:
    return unknown_gpu(
        "no list of GPUs",
        f"If it has one, add the output of `{ASK_GPU}`, or of `{ASK_AMD}` for AMD.",
        "whether the machine has a GPU is unknown",
    )


def not_understood() -> Problem:
    return error(
        "host-output-unknown",
        "host",
        detected="text in an unknown format",
        constraint=f"it must be an inventory, or the output of {FORMATS}",
        fix=f"Run `({ASK_GPU}; {ASK_CPU}) > host.txt 2>&1` on the machine. For many, save "
        f"`{ASK_NODES}`, `{ASK_SLURM}`, or a table with the header `host,gpu,driver,cpu`.",
    )


def several_machines(detected: str) -> Problem:
    return error(
        "host-outputs-disagree",
        "host",
        detected=detected,
        constraint="the outputs must be of one machine at one time",
        fix="Give each machine's output by itself, or start each line with its host's name and a "
        "colon, as pdsh does.",
    )


def undecided(machine: Machine) -> list[Problem]:
    """Why no build can be chosen: the machine has a GPU, but which one is unknown."""
    is_implied = machine.gpus is None and (machine.driver or machine.jetpack)
    unknown = [MachineGpu()] if is_implied else machine.unknown_gpus
    command = ASK_BOARD if machine.jetpack else ASK_GPU
    return [
        error(
            "select-gpu-unknown",
            "gpu",
            detected=f"the GPU `{gpu.name}` is unknown" if gpu.name else "the GPU is unknown",
            constraint="no build is chosen by guess",
            fix=f"Name the GPU, or give the output of `{command}`.",
        )
        for gpu in unknown
    ]
