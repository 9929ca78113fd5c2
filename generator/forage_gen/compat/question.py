"""What `what-if` is asked, from the text of its options."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from forage_gen.base.suggestions import BadValue, did_you_mean, nearest, one_of
from forage_gen.base.versions import Minor
from forage_gen.compat import names
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog, Isa, Pin
from forage_gen.compat.machine import Machine, operating_system, processor
from forage_gen.compat.names import machine_system
from forage_gen.compat.options import (
    MACHINE_OPTIONS,
    OptionReader,
    Options,
    changed_machine,
    check_driver_vendor,
)
from forage_gen.compat.targets import (
    COMPONENTS,
    Combination,
    WantedPackage,
    known_versions,
    target_for,
)

OPTIONS = (*COMPONENTS, "nixpkgs", "cpu_isa", "gpu_arch", "package", *MACHINE_OPTIONS)


class Arch(NamedTuple):
    """One value of `gpu_arch`. `name` is `cpu`, `mps` or a gfx target, and else empty."""

    name: str = ""
    capability: Capability | None = None
    ptx: bool = False

    def __str__(self) -> str:
        return self.name or f"{self.capability}{'+PTX' * self.ptx}"


class Suffix(NamedTuple):
    """What follows the `+` of a version: `cuda` or `rocm` with its release, or `cpu`.

    `from_index` says that the version is that of a release in PyTorch's own index.
    """

    kind: str
    toolkit: Minor | None = None
    from_index: bool = False


def find_suffix(text: str, catalog: Catalog) -> Suffix | None:
    """The device that a version such as `2.8.0+cu128` names. Other suffixes name none."""
    public, _, local = text.lower().partition("+")
    is_final = re.fullmatch(r"[a-z =_-]*([0-9]{1,2}\.[0-9]{1,2})(\.[0-9]+)?", public)
    if cuda := re.match(r"cu([1-9][0-9]?)([0-9])(\.|$)", local):
        return Suffix("cuda", Minor(int(cuda[1]), int(cuda[2])), bool(is_final))
    if rocm := re.match(r"rocm([0-9]{1,2}\.[0-9]{1,2})(?![0-9])", local):
        release = is_final and catalog.torch.get(Minor.parse(is_final[1]))
        is_own = release and local.removeprefix("rocm") in release.rocm_binaries
        return Suffix("rocm", Minor.parse(rocm[1]), bool(is_own))
    return Suffix("cpu") if re.match(r"cpu(\.|$)", local) else None


class Question(NamedTuple):
    """The options of `what-if`, parsed. `versions` holds those of COMPONENTS that were given."""

    versions: Mapping[str, Minor]
    gpu_arch: tuple[Arch, ...]
    cpu_isa: Isa | None
    pin: Pin | None
    machine: Machine
    suffix: Suffix | None = None
    packages: tuple[WantedPackage, ...] = ()

    def using(self, **versions: Minor) -> "Question":
        return self._replace(versions={**self.versions, **versions})

    @property
    def build_versions(self) -> dict[str, Minor]:
        """`versions`, where the toolkit that torch's suffix names wins over the machine's."""
        kind, toolkit, _ = self.suffix or Suffix("")
        return {**self.versions, **({kind: toolkit} if toolkit else {})}

    def build(self, catalog: Catalog) -> Combination:
        """The build in question. Without `gpu_arch`, it is made for the machine's GPUs."""
        versions, archs, machine = self.build_versions, self.gpu_arch, self.machine
        cuda, rocm, torch = versions.get("cuda"), versions.get("rocm"), versions.get("torch")
        if not archs:
            built = torch or (self.pin.torch_minor if self.pin else None)
            nvidia = [] if rocm else machine.nvidia_gpus
            archs = tuple(Arch("", target_for(sm, cuda, built, catalog)) for _, sm in nvidia)
            archs += tuple(Arch(gfx) for _, gfx in machine.amd_gpus if not (cuda or nvidia))
        suffix, system = self.suffix or Suffix(""), operating_system(machine, catalog)
        host = machine_system(machine, catalog)
        build = Combination(
            **versions,  # type: ignore[arg-type]
            capabilities=tuple(sorted({arch.capability for arch in archs if arch.capability})),
            ptx_for=tuple(arch.capability for arch in archs if arch.capability and arch.ptx),
            gfx=tuple(dict.fromkeys(arch.name for arch in archs if names.find_gfx(arch.name))),
            cpu_isa=self.cpu_isa,
            system=catalog.mps_system if Arch("mps") in archs else None,
            pin=self.pin,
            on_arm=processor(host or "") == "aarch64",
            on_windows=bool(system and system.is_windows),
            from_index=suffix.from_index,
            installed_toolkit=self.versions.get(suffix.kind),
            without_gpu=suffix.kind == "cpu" or Arch("cpu") in archs or Arch("mps") in archs,
            python_packages=self.packages,
        )
        if suffix.kind != "cpu" or not (build.is_cuda or build.is_rocm):
            return build
        # The toolkit and the GPUs still matter to the other packages.
        if not build.has_packages:
            build = replace(build, cuda=None, rocm=None, capabilities=(), ptx_for=(), gfx=())
        return replace(build, gpu_idle=True)


def _read_version(component: str, text: str, catalog: Catalog) -> Minor:
    _, prefixes, digits = COMPONENTS[component]
    # The facts are by release line, so 2.8.1 is 2.8. `find_suffix` reads what follows a `+`.
    line = re.sub(r"(?<=[0-9])(\.[0-9]+)[.+][\w.+*-]+$", r"\1", text)
    return names.find_version(line, prefixes, digits) or names.read_version(
        text, prefixes, digits, known_versions(component, catalog)
    )


def _read_arch(text: str, catalog: Catalog) -> Arch:
    bare = re.sub(r"(?i) *\+ *ptx$", "", text)
    if capability := names.find_capability(bare):
        return Arch("", capability, bare != text)
    if text.lower() in ("cpu", "mps"):
        return Arch(text.lower())
    if gpu := names.find_gpu(bare, catalog):
        return Arch(gpu.gfx or "", gpu.capability, bare != text)
    otherwise = "Write an SM (`sm90`, `9.0+PTX`), a GPU's name, a gfx target, `cpu` or `mps`."
    fix = names.gpu_suggestion(bare, catalog, ("cpu", "mps")) or otherwise
    raise BadValue("there is no such GPU or SM", fix)


def _read_archs(text: str, catalog: Catalog) -> list[Arch]:
    """One value, or a list as in TORCH_CUDA_ARCH_LIST or a variant's name."""
    parts = re.split(r" *[,;](?![0-9,-]*\)) *|(?i:(?<=[0-9af])_(?=sm))", text.strip(",;"))
    words = text.split()
    if words and all(re.match(r"(?i)[0-9]+\.[0-9]|sm_?[0-9]|gfx[0-9]", word) for word in words):
        parts = [word for part in parts for word in part.split()]
    return [_read_arch(part, catalog) for part in parts]


def _refuse_mixed(reader: OptionReader, question: Question) -> set[str]:
    """Refuse options for several kinds of device. Returns the kinds that they name."""
    suffix, archs = question.suffix, question.gpu_arch
    kinds = {suffix.kind: "torch"} if suffix and suffix.toolkit else {}
    kinds |= {name: name for name in ("cuda", "rocm") if name in question.versions}
    for arch in archs:
        kind = "cuda" if arch.capability else "rocm" if names.find_gfx(arch.name) else arch.name
        kinds.setdefault(kind, "gpu_arch")
    if len(kinds) > 1:
        option = [*kinds.values()][-1]
        text = ", ".join(map(str, archs)) if option == "gpu_arch" else reader.options[option]
        constraint = f"one build cannot be for both {' and '.join(kinds)}"
        reader.refuse(option, text, constraint, "Ask about each by itself.")
    elif "rocm" in kinds and reader.options.get("nixpkgs"):
        constraint = "the catalog does not know which ROCm a pin has"
        reader.refuse("nixpkgs", reader.options["nixpkgs"], constraint, "Leave it out.")
    return set(kinds)


def _read_pin(text: str, catalog: Catalog) -> Pin:
    return catalog.pins[one_of(catalog.pins, "pin")(text)]


def package_name(text: str, catalog: Catalog) -> str:
    """nixpkgs' name for a package, from that or from the package index's."""
    name = text.lower().replace("_", "-")
    return next((row.name for row in catalog.packages.values() if row.project == name), name)


def _read_package(text: str, catalog: Catalog) -> WantedPackage:
    found = re.fullmatch(
        r"([A-Za-z][\w.-]*)(?: *(?:==?|@| ) *v?([0-9][0-9a-z.]*)(?:\+\S+)?)?", text
    )
    if found is None:
        raise BadValue("it is no package with one version", "Write it as in `vllm==0.16.0`.")
    name = package_name(found[1], catalog)
    if name == "torch" or (name in COMPONENTS and (found[2] or name not in catalog.packages)):
        raise BadValue("it has an option of its own", f"Use `--{name}`.")
    near = nearest(name, catalog.packages, cutoff=0.85)
    if near not in (None, name):
        raise BadValue("the catalog has no such package", f"Did you mean `{near}`?")
    return WantedPackage(name, found[2])


def changed_question(question: Question, reader: OptionReader) -> Question:
    """`question`, with what the reader's options say in place of its own. None drops one."""
    given, (versions, archs, isa, pin, machine, suffix, packages) = reader.options, question
    found = {n: reader.one(n, partial(_read_version, n)) for n in COMPONENTS if n in given}
    versions = {name: version for name, version in {**versions, **found}.items() if version}
    if "gpu_arch" in given:
        lists = reader.many("gpu_arch", _read_archs)
        archs = tuple(dict.fromkeys(arch for listed in lists for arch in listed))
    isa = reader.one("cpu_isa", names.read_isa) if "cpu_isa" in given else isa
    pin = reader.one("nixpkgs", _read_pin) if "nixpkgs" in given else pin
    if "torch" in given:
        # A reader of its own, since the first has reported what is wrong with the text.
        suffix = OptionReader(given, reader.catalog).one("torch", find_suffix)
    if "package" in given:
        packages = tuple(reader.many("package", _read_package))
    return Question(versions, archs, isa, pin, changed_machine(machine, reader), suffix, packages)


def read_question(options: Options, catalog: Catalog) -> Question:
    """Raises InputError with every bad option."""
    reader = OptionReader(options, catalog)
    for name in (name for name in options if name not in OPTIONS):
        reader.refuse("option", name[:40], "there is no such option", did_you_mean(name, OPTIONS))
    question = changed_question(Question({}, (), None, None, Machine()), reader)
    kinds, machine = _refuse_mixed(reader, question), question.machine
    # The driver is that of the machine's GPU, and only without one that of the build's.
    nvidia = bool(machine.nvidia_gpus) or ("cuda" in kinds and not machine.amd_gpus)
    amd = bool(machine.amd_gpus) or ("rocm" in kinds and not machine.nvidia_gpus)
    if nvidia != amd:
        check_driver_vendor(machine, nvidia, reader)
    reader.check()
    return question
