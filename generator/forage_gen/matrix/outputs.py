"""Reading `naming` and `environments`: what is offered beside torch, and as what."""

import re
from collections.abc import Callable, Sequence

from yaml import MappingNode, Node

from forage_gen.backends import BACKENDS
from forage_gen.base.suggestions import BadValue, did_you_mean, one_of
from forage_gen.base.yaml_reader import boolean, is_null, matching
from forage_gen.matrix.axes import AXIS_KEYS, AxisParser, read_match
from forage_gen.matrix.keys import BOOLEAN, TEXT, Either, Fields, Key, Many, Named, Scalar
from forage_gen.matrix.packages import PACKAGE_NAME, read_attribute
from forage_gen.matrix.recipes import MatrixReader
from forage_gen.matrix.spec import EnvironmentEntry, Naming

PRESETS = {
    preset: {kind: b.names.get(preset, b.names["default"]) for kind, b in BACKENDS.items()}
    for preset in ("default", "suffixed", "short")
}
DEFAULT_NAMING = Naming(PRESETS["default"])
_KINDS = {backend.naming_key: kind for kind, backend in BACKENDS.items()}
_TEMPLATE = r"([A-Za-z0-9_.+-]|\{\w+\})+"


def _placeholders(kind: str) -> list[str]:
    everywhere = ("python", "gpu_arch", "torch", "blas", "nixpkgs", "pin")
    return [f"{{{name}}}" for name in (*everywhere, *BACKENDS[kind].placeholders)]


_TEMPLATE_KEYS = {
    key: Key(
        f"The names of {key.upper()} builds, over {', '.join(_placeholders(kind))}.",
        Scalar(_TEMPLATE),
    )
    for key, kind in _KINDS.items()
}
NAMING = Either(Scalar(choices=PRESETS), Fields(_TEMPLATE_KEYS))


def _template(kind: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        choices = _placeholders(kind)
        for placeholder in re.findall(r"\{[^{}]*\}", text):
            if placeholder not in choices:
                raise BadValue(
                    f"these builds have no {placeholder}", did_you_mean(placeholder, choices)
                )
        if not re.fullmatch(_TEMPLATE, text):
            raise BadValue(
                "a name holds only letters, digits, `_` and `-`",
                f"Write it as in `{DEFAULT_NAMING.templates[kind]}`.",
            )
        return text

    return parse


def read_naming(doc: MatrixReader, node: Node | None) -> Naming:
    if not isinstance(node, MappingNode):
        preset = doc.get(node, "naming", one_of(PRESETS, "preset")) or "default"
        return Naming(PRESETS[preset], doc.place(node) if node else None)
    templates = dict(DEFAULT_NAMING.templates)
    for key, value in doc.fields(node, "naming", _TEMPLATE_KEYS).items():
        kind = _KINDS[key]
        templates[kind] = doc.get(value, f"naming.{key}", _template(kind)) or templates[kind]
    return Naming(templates, doc.place(node))


_KEYS = {
    "packages": Key(
        "Attributes of nixpkgs' Python set, beside torch, NumPy and the companions.",
        Many(PACKAGE_NAME),
    ),
    "kernels": Key(
        "Kernels of this matrix, by name or folder. Each is a module, and brings its "
        "`python-depends`.",
        Many(TEXT),
    ),
    "image": Key("Also offer it as a container image.", BOOLEAN),
    "match": Key("The variants to have it on, if not all.", Fields(AXIS_KEYS)),
}
ENVIRONMENTS = Named(Fields(_KEYS))

_name = matching(
    r"[A-Za-z][A-Za-z0-9_-]*",
    "a name starts with a letter and holds only letters, digits, `_` and `-`",
    "Rename it.",
)


def read_environments(
    doc: MatrixReader, node: Node | None, spellings: AxisParser, own: Sequence[str]
) -> tuple[EnvironmentEntry, ...]:
    """`own` are the packages that have a recipe of the user's."""
    entries = []
    for name, (key, body) in doc.pairs(node, "environments").items():
        doc.needs_recipe(2, node, "`environments`")
        fields = doc.fields(body, f"environments.{name}", _KEYS)
        match = fields.get("match")
        kernels = (doc.value(item, "kernels", str) for item in doc.items(fields.get("kernels")))
        items = doc.items(fields.get("packages"))
        packages = (read_attribute(doc, n, spellings.catalog, n.value in own) for n in items)
        entry = EnvironmentEntry(
            name=name,
            packages=tuple(filter(None, packages)),
            kernels=tuple(filter(None, kernels)),
            match=read_match(doc, match, "match", spellings)
            if match and not is_null(match)
            else None,
            location=doc.place(key),
            image=bool(doc.get(fields.get("image"), "image", boolean)),
        )
        if doc.value(key, "environments", _name, verbatim=True):
            entries.append(entry)
    return tuple(entries)
