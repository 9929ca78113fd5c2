"""Reading axis values, in all their spellings: in `matrix`, `include`, `exclude` and `match`."""

from collections.abc import Callable, Mapping
from typing import Any

from yaml import Node, SequenceNode

from forage_gen.backends import BACKENDS, Device
from forage_gen.base.suggestions import BadValue, one_of
from forage_gen.base.versions import Minor
from forage_gen.base.yaml_reader import Located, YamlReader
from forage_gen.compat.facts import Catalog, Gpu
from forage_gen.compat.names import (
    everyday_names,
    find_capability,
    find_gpu,
    find_product,
    gpu_suggestion,
    read_isa,
    read_version,
)
from forage_gen.matrix.keys import BOOLEAN, TEXT, Key, Many, Scalar
from forage_gen.matrix.spec import Axes, Match, axes_for

BLAS = Scalar(hints=lambda catalog: catalog.blas)


class AxisParser:
    """A parser for each axis. The catalog's pins include the user's own."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    def parser(self, axis: str) -> Callable[[str], object]:
        parse: Callable[[str], object] = self.device if axis == "gpu_arch" else getattr(self, axis)
        return parse

    def python(self, text: str) -> Minor:
        return read_version(text, "python|py|cp", 1, _pythons(self.catalog))

    def torch(self, text: str) -> Minor:
        return read_version(text, "pytorch|torch", 1, self.catalog.torch)

    def any_cuda(self, text: str) -> Minor:
        return read_version(text, "cuda|cu", 2, self.catalog.toolkits)

    def cuda(self, text: str) -> Minor:
        version = self.any_cuda(text)
        offered = {version for pin in self.catalog.pins.values() for version in pin.cuda}
        known = sorted(offered.union(self.catalog.toolkits))
        if version not in known:
            near = [v for v in known if v < version][-1:] + [v for v in known if v > version][:1]
            raise BadValue(
                "there is no such CUDA toolkit in the catalog or under `pins`",
                f"Did you mean {' or '.join(f'`{v}`' for v in near)}?",
            )
        return version

    def rocm(self, text: str) -> Minor:
        return read_version(text, "rocm", 1, self.catalog.rocm)

    def blas(self, text: str) -> str:
        return one_of(self.catalog.blas, "BLAS")(text)

    def cpu_isa(self, text: str) -> str:
        return read_isa(text, self.catalog).name

    def gpu(self, text: str) -> Gpu | None:
        """The product that a text names. For an SM, the products are not even indexed."""
        return None if find_capability(text) else find_product(text, self.catalog)

    def device(self, text: str) -> Device:
        found = (backend.parse_target(text, self.catalog) for backend in BACKENDS.values())
        if device := next(filter(None, found), None):
            return device
        raise self._no_such_gpu(text)

    def targets(self, text: str) -> Device:
        """A device that can stand in a list."""
        if not (device := self.device(text)).targets:
            raise BadValue("only GPUs can stand here", f"Put `{text}` beside the list of GPUs.")
        return device

    def _no_such_gpu(self, text: str) -> BadValue:
        choices = "Write `cpu`, `mps`, a target such as `sm90` or `gfx942`, or a GPU's name."
        if "ptx" in text.lower():
            fix = "Name the SM alone, and set `ptx: true` under `build`."
        elif "," in text:
            fix = f"Write several values as a list: [{text}]."
        elif len(words := text.split()) > 1 and all(find_gpu(w, self.catalog) for w in words):
            fix = f"Write several values as a list: [{', '.join(words)}]."
        else:
            fix = gpu_suggestion(text, self.catalog, ["cpu", "mps"]) or choices
        return BadValue("there is no such GPU or SM", fix)


def gpu_names(catalog: Catalog) -> list[object]:
    """Completions for one GPU."""
    gfx = dict.fromkeys(target for pin in catalog.pins.values() for target in pin.gfx)
    names = (*everyday_names(catalog.gpus), *everyday_names(catalog.amd_gpus.values()))
    return [*catalog.capabilities, *gfx, *names]


def _pythons(catalog: Catalog) -> list[Minor]:
    return sorted({version for pin in catalog.pins.values() for version in pin.python})


AXIS_KEYS = {
    "python": Key(
        "Python versions, such as 3.13, py313 or python313.", Many(Scalar(hints=_pythons))
    ),
    "gpu_arch": Key(
        "`cpu`, `mps`, a target such as sm90 or gfx942, or a GPU such as H100 or MI300X. "
        "A list within the list is one build for several GPUs of one vendor.",
        Many(Many(Scalar(hints=lambda catalog: ["cpu", "mps", *gpu_names(catalog)]))),
    ),
    "cpu_isa": Key(
        "CPU levels. Each fixes the Nix system.", Many(Scalar(hints=lambda catalog: catalog.isas))
    ),
    "cuda": Key(
        "CUDA toolkits, such as 12.8, cu128 or cuda12_8. Builds without CUDA ignore it.",
        Many(Scalar(hints=lambda catalog: catalog.toolkits)),
    ),
    "rocm": Key(
        "ROCm versions, such as 6.4 or rocm6_4. A pin has one, so this only chooses among the "
        "pins.",
        Many(Scalar(hints=lambda catalog: catalog.rocm)),
    ),
    "torch": Key(
        "torch versions, such as 2.9 or torch29. It chooses among the pins, and adds "
        "`-torch2_9` to the names.",
        Many(Scalar(hints=lambda catalog: sorted(p.torch_minor for p in catalog.pins.values()))),
    ),
    "blas": Key("BLAS libraries. All but `openblas` extend the names, as with `-mkl`.", Many(BLAS)),
}
_EXAMPLES = {"python": "[3.13]", "gpu_arch": "[sm90, cpu]", "cpu_isa": "[avx2]", "cuda": "[12.8]"}


def _several_gpus(doc: YamlReader, node: Node, spellings: AxisParser) -> Located[Device] | None:
    written = [doc.value(item, "gpu_arch", spellings.targets) for item in doc.items(node)]
    found = [item for item in written if item is not None]
    if not written:
        doc.wrong_shape(node, "gpu_arch", "a list of one SM or more", "Write [[sm80, sm90]].")
    if not found or len(found) < len(written):
        return None
    texts = ", ".join(item.text for item in found)
    if len(kinds := {item.value.kind for item in found}) > 1:
        doc.report(
            node,
            "gpu-vendors-mixed",
            "gpu_arch",
            f"one build for {texts}",
            "a torch has either CUDA or ROCm",
            "Give each vendor's GPUs a list of their own, as in [[sm80, sm90], [gfx90a, gfx942]].",
        )
        return None
    device = BACKENDS[kinds.pop()].joined(item.value for item in found)
    return Located(device, f"[{texts}]", doc.place(node))


def _axis(
    doc: YamlReader, axis: str, node: Node, spellings: AxisParser
) -> tuple[Located[Any], ...]:
    items = doc.items(node)
    if not items:
        doc.report(node, "axis-empty", axis, f"an empty `{axis}`", "it needs a value", "Add one.")
    written: list[Located[Any] | None] = [
        _several_gpus(doc, item, spellings)
        if axis == "gpu_arch" and isinstance(item, SequenceNode)
        else doc.value(item, axis, spellings.parser(axis))
        for item in items
    ]
    return tuple(item for item in written if item is not None)


def read_axes(doc: YamlReader, fields: Mapping[str, Node], spellings: AxisParser) -> Axes:
    return {axis: _axis(doc, axis, fields[axis], spellings) for axis in AXIS_KEYS if axis in fields}


def require_axes(doc: YamlReader, node: Node, where: str, axes: Axes, otherwise: str = "") -> None:
    """Report each axis that the builds need and that is not given."""
    needed = {"python": "every build needs it", "gpu_arch": "every build needs it"}
    for device in axes.get("gpu_arch", ()):
        for axis in axes_for(device.value):
            needed.setdefault(axis, f"the builds for `{device.text}` need it")
    for axis, why in needed.items():
        if axis not in axes:
            doc.missing(node, where, axis, why, _EXAMPLES[axis], otherwise)


def read_match(doc: YamlReader, node: Node, where: str, spellings: AxisParser) -> Match:
    before = len(doc.problems)
    axes = read_axes(doc, doc.fields(node, where, AXIS_KEYS), spellings)
    if not axes and len(doc.problems) == before:
        doc.report(
            node,
            "axis-empty",
            where,
            f"an entry of `{where}` without any axis",
            "it would match every build",
            "Name an axis, as in {gpu_arch: cpu}.",
        )
    values = {axis: frozenset(item.value for item in items) for axis, items in axes.items()}
    return Match(values, doc.place(node))


# A fleet gives machines in the axes' place.
MACHINE_KEYS = {
    "gpu": Key(
        "Its GPUs, by name or compute capability. Leave it out for a machine without one.",
        Many(Scalar(hints=gpu_names)),
    ),
    "driver": Key("NVIDIA's driver: a branch such as 535, or a version such as 535.104.05."),
    "jetpack": Key(
        "A Jetson's JetPack, such as 6.2, or its L4T release. It stands for the driver.",
        Scalar(hints=lambda catalog: map(str, catalog.jetpacks)),
    ),
    "cpu": Key(
        "A CPU model or level. A list of levels means a CPU that runs them all.",
        Many(Scalar(hints=lambda catalog: [*catalog.isas, *catalog.cpus])),
    ),
    "os": Key("Its operating system.", Scalar(hints=lambda catalog: catalog.operating_systems)),
    "cuda_compat": Key("Whether it loads the cuda-compat package of the build's toolkit.", BOOLEAN),
    "count": Key(
        "How many such machines there are. Among plans with equally few builds, more machines "
        "weigh more.",
        Scalar("[0-9]+"),
    ),
    "from": Key(
        "Saved output or inventories, as `detect --from` takes them. The other keys correct them.",
        Many(TEXT),
    ),
}
