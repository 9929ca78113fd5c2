"""From the names that people and tools use to GPUs, CPUs and versions.

A `find_` function answers None, and a `read_` function raises BadValue with a suggestion.
"""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TYPE_CHECKING, Generic, NamedTuple, NoReturn, TypeVar

from forage_gen.base.suggestions import BadValue, did_you_mean, nearest
from forage_gen.base.versions import Minor
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog, Gpu, Isa
from forage_gen.compat.machine import Driver, Machine, MachineGpu, operating_system, processor
from forage_gen.compat.targets import is_newer_than_catalog

if TYPE_CHECKING:
    from forage_gen.compat.further_facts import AmdGpu, CpuModel

# Few commands need these patterns, so `re` compiles each when it is first used.
_MARKS = r"(?i)\((r|tm)\)|[®™]"
# A GeForce 840M keeps its brand, since there is also a Radeon 840M.
_BRAND = r"(?i)\b(nvidia|geforce(?!.[0-9]{3}[AM])|tesla|hgx|amd|instinct|radeon)\b ?"
# What may be left out, as in `a6000`. Without `Quadro`, an RTX 6000 would be one of three.
_SERIES = r"(?i)^(Quadro|[RG]TX|RX|(AI )?PRO) (?=[A-Z]+[0-9]|[0-9]{4})"
_SLURM = r"(?i)(?:gres[=/:])?gpu:([\w.+-]+)(?::no_consume)?(?:[:=][0-9]+)?(?:\([\w:,/-]*\))?"
# What drivers, clouds and schedulers append to a product's name without changing its chip.
_EDITION = r"""(?ix)[ _-](
    [0-9]{1,3}[ ]?GB? | \([0-9]{1,3}[ ]?GB\) | HBM[0-9]e?                  # memory
    | PCIe | SXM[0-9]? | NVL[0-9]* | OAM | mega                            # boards
    | (with.)?Max-Q(.Design)? | Laptop | Mobile | Embedded
    | Generation | GPU | Graphics | Accelerator | (with|w/)[ ]Radeon.*
    | SHARED | MIG | ([0-9]c\.)?[0-9]g\.[0-9]+gb([.+-](me|all|gfx))*       # parts of one
    | (?<![ ])[0-9]{1,3}([ABCQ][0-9]?|CME)? | vws | [HV]F | MxGPU          # virtual ones
)$"""
# What a CPU's `model name` has beside what the catalog's `models` spell.
_CPU_PADDING = r"""(?x)\(.*?\) | (@|\bwith\b|\bw/).* | \+ | \b(
    intel | amd | cpu | processor | pro | emb(edded)? | [0-9]+th[ ]gen | 0
    | plus | extreme([ ]edition)? | x[ ]series
    | ([0-9]+|quad|six|eight|twelve|sixteen)[ ]cores?
    | core(?=[ ]+(i[3579]|ultra)) | xeon(?=[ ]+(bronze|silver|gold|platinum))
    | ryzen(?=[ ]+threadripper) | (?<=ryzen[ ])[3579] | (?<=ai[ ])[3579] | (?<=xeon[ ])6
)\b"""
_CPU_SUFFIX = r"(?<=[0-9]{2})[a-z][a-z0-9]{0,3}(?=( v[0-9])?$)"
_GFX = r"(gfx[0-9]{1,2}[0-9a-f]{2})(:\S*)?"
# No name is longer, and matching is quadratic.
_LONGEST = 200

Product = TypeVar("Product", bound="Gpu | AmdGpu")


class Cpu(NamedTuple):
    """What a CPU's name tells: Machine's `cpu_system` and `cpu_features`."""

    system: str
    features: frozenset[str] | None


@lru_cache(maxsize=4096)
def squeezed(text: str) -> str:
    return re.sub(r"[\s_.+()/-]", "", text.lower())


def refuse(text: str, constraint: str, fix: str) -> NoReturn:
    if "," in text:
        fix = f"Write several values as a list, [{text}], and versions with a dot."
    raise BadValue(constraint, fix)


def find_version(text: str, prefixes: str, major_digits: int) -> Minor | None:
    """Read `3.13`, `3_13` or `313`, after an optional prefix."""
    number = re.sub(rf"^({prefixes})[ _-]?", "", text.lower())
    match = re.fullmatch(r"([0-9]{1,2})[._]([0-9]{1,2})", number) or re.fullmatch(
        rf"([1-9][0-9]{{{major_digits - 1}}})([0-9]{{1,2}})", number
    )
    return Minor(int(match[1]), int(match[2])) if match else None


def read_version(text: str, prefixes: str, major_digits: int, known: Iterable[Minor]) -> Minor:
    if version := find_version(text, prefixes, major_digits):
        return version
    number = re.sub(rf"^({prefixes})[ _-]?", "", text.lower())
    if longer := re.match(r"[0-9]+\.[0-9]{1,2}(?=\.)", number):
        refuse(text, "the pin decides the patch release", f"Write `{longer[0]}`.")
    choices = [str(version) for version in sorted(set(known))]
    if f"{number}.0" in choices:
        choices = [f"{number}.0"]
    refuse(text, "it must be a version of the form X.Y", did_you_mean(number, choices))


def read_driver(text: str) -> Driver:
    try:
        return Driver.parse(text)
    except ValueError:
        raise BadValue(
            "it must be a driver's version or branch",
            "Write it as in `535.104.05` or `535`. `nvidia-smi` shows it.",
        ) from None


def find_isa(text: str, catalog: Catalog) -> Isa | None:
    wanted, isas = squeezed(text), catalog.isas.values()
    named = [isa for isa in isas if squeezed(isa.name) == wanted]
    return next(iter(named or (isa for isa in isas if wanted in map(squeezed, isa.also))), None)


def _near_isa(text: str, catalog: Catalog, otherwise: str) -> str:
    """An `armv9.2` is no misspelt `armv8.2`, so the first digit stays."""
    digit = re.sub("[^0-9]", "", text)[:1]
    alike = [name for name in catalog.isas if re.sub("[^0-9]", "", name)[:1] == digit]
    return did_you_mean(text, alike, otherwise)


def read_isa(text: str, catalog: Catalog) -> Isa:
    if isa := find_isa(text, catalog):
        return isa
    if text.lower() == "native":
        raise BadValue(
            "a recipe must not depend on the machine that builds it",
            f"Name the level: {', '.join(catalog.isas)}.",
        )
    fix = _near_isa(text, catalog, f"Use one of: {', '.join(catalog.isas)}.")
    refuse(text, "there is no such ISA", fix)


def _cpu_by_number(text: str, catalog: Catalog) -> "CpuModel | None":
    """The one model whose patterns hold the number. Its suffix decides first: 8380H, then 8380."""
    spaced = re.sub(r"[\s_-]+", " ", re.sub(_MARKS, " ", text.lower()))
    name = " ".join(re.sub(_CPU_PADDING, " ", spaced).split())
    name = re.sub(r"^(epyc|ryzen)(?=[0-9][0-9a-z]{3})|(?<=\S)(?=v[0-9]$)", r"\g<0> ", name)
    for number in (name, re.sub(_CPU_SUFFIX, "", name)):
        if found := [
            cpu
            for cpu in catalog.cpus.values()
            if any(fnmatchcase(number, pattern.lower()) for pattern in cpu.models)
        ]:
            return found[0] if len({cpu.features for cpu in found}) == 1 else None
    return None


def find_cpu(text: str, catalog: Catalog) -> Cpu | None:
    """A CPU level, a model such as `Zen 4` or `EPYC 9654`, or only `x86_64` or `aarch64`."""
    bare = re.sub(r"^(intel|amd|aws|arm|nvidia) ", "", text[:_LONGEST].strip().lower())
    # In "Xeon E5-1680 v2 (Ivy Bridge)" the brackets hold the model.
    for wanted in map(squeezed, (bare, *re.findall(r"\((.*?)\)", bare))):
        for cpu in catalog.cpus.values():
            if wanted in map(squeezed, (cpu.name, *cpu.also)):
                return Cpu(cpu.system, cpu.features)
    if isa := find_isa(text, catalog):
        # A level stands for what all its CPUs have: each one with avx512bf16 also has VNNI.
        models = [
            cpu.features
            for cpu in catalog.cpus.values()
            if isa.features and cpu.system == isa.system and cpu.features.issuperset(isa.features)
        ]
        return Cpu(isa.system, frozenset.intersection(*models or [frozenset(isa.features)]))
    if model := _cpu_by_number(bare, catalog):
        return Cpu(model.system, model.features)
    family = squeezed({"amd64": "x86_64", "arm64": "aarch64"}.get(bare, bare))
    systems = (isa.system for isa in catalog.isas.values())
    return next((Cpu(s, None) for s in systems if squeezed(processor(s)) == family), None)


def read_cpu(text: str, catalog: Catalog) -> Cpu:
    if cpu := find_cpu(text, catalog):
        return cpu
    from forage_gen.compat.near_names import respelt

    names = [name for cpu in catalog.cpus.values() for name in (cpu.name, *cpu.also, *cpu.models)]
    meant = respelt(text[:_LONGEST], [*names, *map(squeezed, catalog.cpus), "Intel"])
    otherwise = "Name a model such as `Zen 4`, or the level that `forage-gen detect` prints."
    raise BadValue(
        "there is no such CPU or CPU level",
        f"Did you mean `{meant}`?"
        if find_cpu(meant, catalog)
        else _near_isa(text, catalog, otherwise),
    )


def read_os(text: str, catalog: Catalog) -> str:
    for system in catalog.operating_systems.values():
        if squeezed(text) in map(squeezed, (system.name, *system.also)):
            return system.name
    fix = f"Use one of: {', '.join(catalog.operating_systems)}."
    raise BadValue("there is no such operating system", fix)


def everyday_names(products: Iterable[Product]) -> dict[str, Product]:
    return {re.sub(_BRAND, "", name): p for p in products for name in (p.name, *p.also)}


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    return squeezed(re.sub(_BRAND, "", name.replace("_", " ")))


def _gpu_name(text: str) -> str:
    """The name within Slurm's `gpu:a100:4`, and without trade marks."""
    slurm = re.fullmatch(_SLURM, text.strip())
    return " ".join(re.sub(_MARKS, " ", slurm[1] if slurm else text).split())


class _NameIndex(Generic[Product]):
    """Products by name, kept for the last table: hashing a table costs as much as indexing it."""

    def __init__(self) -> None:
        self._last: tuple[object, dict[str, Product]] = (None, {})

    def find(self, text: str, table: object, products: Iterable[Product]) -> Product | None:
        # nvidia-smi cuts names off, and an L40... may be an L40S. A bare 4090 may be a size.
        if ".." in text or text.strip().isdigit() or len(text) > _LONGEST:
            return None
        indexed, by_key = self._last
        if indexed is not table:
            names = everyday_names(products).items()
            by_key = {squeezed(re.sub(_SERIES, "", name)): product for name, product in names}
            by_key |= {squeezed(name): product for name, product in names}
            self._last = (table, by_key)
        name, shortened = _gpu_name(text), 1
        while shortened and _key(name) not in by_key:
            name, shortened = re.subn(_EDITION, "", name)
        return by_key.get(_key(name))


_NVIDIA: _NameIndex[Gpu] = _NameIndex()
_AMD: "_NameIndex[AmdGpu]" = _NameIndex()


def find_product(text: str, catalog: Catalog) -> Gpu | None:
    """An NVIDIA product by its name, in any of the spellings of docs/names.md."""
    return _NVIDIA.find(text, catalog.gpus, catalog.gpus) if text else None


def find_gfx(text: str) -> str | None:
    """An AMD target such as `gfx90a`, less the features in `gfx90a:xnack-`."""
    match = re.fullmatch(_GFX, text.strip().lower())
    return match[1] if match else None


def find_capability(text: str) -> Capability | None:
    try:
        return Capability.parse(text.strip())
    except ValueError:
        return None


def find_gpu(text: str, catalog: Catalog) -> MachineGpu | None:
    """A GPU by product name, compute capability or gfx target. A name is kept as it was given."""
    if capability := find_capability(text):
        return MachineGpu(None, capability.plain)
    if gfx := find_gfx(text):
        return MachineGpu(None, None, gfx)
    if product := find_product(text, catalog):
        return MachineGpu(text.strip(), product.capability)
    amd = _AMD.find(text, catalog.amd_gpus, catalog.amd_gpus.values())
    return MachineGpu(text.strip(), None, amd.gfx) if amd else None


def _implies_arm(machine: Machine, catalog: Catalog) -> bool:
    for gpu, sm in machine.nvidia_gpus:
        facts, product = catalog.capabilities.get(sm), find_product(gpu.name or "", catalog)
        if (facts and facts.arm_only) or (product and product.arm_host):
            return True
    return machine.jetpack is not None


def machine_system(machine: Machine, catalog: Catalog) -> str | None:
    """The machine's Nix system. Without a CPU, a Jetson or a GH200 still tells that it is Arm."""
    system = machine.cpu_system
    if not system and _implies_arm(machine, catalog):
        system = next(isa.system for isa in catalog.isas.values() if isa.is_arm)
    known = operating_system(machine, catalog)
    return f"{processor(system)}-{known.nix}" if system and known and known.nix else system


def gpu_suggestion(text: str, catalog: Catalog, also: Iterable[str] = ()) -> str | None:
    """A sentence that names the GPUs, SMs or words of `also` that `text` may mean."""
    from forage_gen.compat.near_names import near_gpus, near_sm

    architectures = [
        str(capability)
        for capability, target in catalog.capabilities.items()
        if text and (target.architecture or "").lower() == text.lower() and not capability.suffix
    ]
    if architectures:
        return f"Name the SM: {', '.join(architectures)}."
    if re.search(r",\s*gpu:", text):
        return "Give each kind of GPU as a value of its own."
    products: list[Gpu | AmdGpu] = [*catalog.gpus, *catalog.amd_gpus.values()]
    name = _gpu_name(text[:_LONGEST])
    if sm := near_sm(name, catalog.capabilities):
        return f"Did you mean `{sm}`?"
    if near := near_gpus(name, everyday_names(products)):
        return f"Did you mean {' or '.join(f'`{gpu}` ({target})' for target, gpu in near)}?"
    word = nearest(name, also)
    return f"Did you mean `{word}`?" if word else None


def read_gpu(text: str, catalog: Catalog) -> MachineGpu:
    """A machine's GPU. A capability above the catalog's passes, and is later said to be unknown."""
    gpu = find_gpu(text, catalog)
    sm = gpu.capability if gpu else None
    if gpu and (not sm or sm in catalog.capabilities or is_newer_than_catalog(sm, catalog)):
        return gpu
    meant = gpu_suggestion(text, catalog) or ""
    raise BadValue(
        "there is no such GPU in the catalog",
        f"{meant} Any GPU can be given by its gfx target, or by the capability that "
        "`nvidia-smi --query-gpu=compute_cap --format=csv` prints.".lstrip(),
    )
