"""Reading `packages`, and the names of nixpkgs' Python set."""

import re

from yaml import MappingNode, Node, ScalarNode

from forage_gen.base.suggestions import BadValue, nearest
from forage_gen.base.yaml_reader import Located, boolean, is_null
from forage_gen.compat.facts import Catalog
from forage_gen.matrix.axes import AXIS_KEYS, AxisParser, read_match
from forage_gen.matrix.flags import memory_size
from forage_gen.matrix.keys import BOOLEAN, PATH, Either, Fields, Key, Many, Named, Scalar
from forage_gen.matrix.recipes import MatrixReader
from forage_gen.matrix.sources import SOURCE_KEYS, read_patch_files, read_source
from forage_gen.matrix.spec import PackageEntry

_ATTRIBUTE = r"[A-Za-z0-9_][A-Za-z0-9_.-]*"
_KEYS = {
    "match": Key("The variants to build it on, if not all.", Fields(AXIS_KEYS)),
    **SOURCE_KEYS,
    "patches": Key("Patches, applied after nixpkgs' own.", Many(PATH)),
    "extend": Key("A Nix file with a function from its derivation to a new one.", PATH),
    "file": Key(
        "Your own recipe for it, for the Python set's `callPackage`, which also offers the "
        "variant's settings as `forage`.",
        PATH,
    ),
    "flags": Key(
        "Whether it is compiled with the CPU level's flags and `cflags`. By default only "
        "onnxruntime and the companions are.",
        BOOLEAN,
    ),
    "permit_insecure": Key(
        "Build it although nixpkgs lists vulnerabilities for it, as it does for vLLM.", BOOLEAN
    ),
    "memory_per_job": Key("What one of its compilers needs, such as 5G."),
}
PACKAGE_NAME = Scalar(hints=lambda catalog: sorted({*catalog.python_packages, *catalog.packages}))
PACKAGES = Either(Named(Many(Fields(_KEYS))), Many(PACKAGE_NAME))


def _attribute(text: str, catalog: Catalog) -> str:
    """nixpkgs names a package as the package index does, in lower case and with dashes."""
    if not re.fullmatch(_ATTRIBUTE, text):
        bare = re.match(_ATTRIBUTE, text)
        raise BadValue(
            "an item is one package's name, and the pin decides its version",
            f"Write `{bare[0] if bare else 'transformers'}`, with commas between names.",
        )
    key = re.sub(r"[-_.]+", "-", text).lower()
    if other := catalog.nixpkgs_names.get(key):
        raise BadValue("nixpkgs has another name for it", f"Write `{other}`.")
    if own := catalog.second_torch.get(key):
        raise BadValue(
            "it would bring a second torch",
            f"Write `{own}`. `gpu_arch` and `build.source` choose the build.",
        )
    return key if key in catalog.python_packages or key in catalog.packages else text


def read_attribute(
    doc: MatrixReader, node: Node, catalog: Catalog, is_own: bool = False
) -> Located[str] | None:
    """Only Nix knows the whole set, so a name that is nearly a common one is just doubted."""
    written = doc.value(node, "packages", lambda text: _attribute(text, catalog))
    if written and not is_own:
        near = nearest(written.value, (*catalog.python_packages, *catalog.packages), cutoff=0.85)
        if near not in (None, written.value):
            doc.report(
                node,
                "environment-package-doubtful",
                "packages",
                f"`{written.text}` in `packages`",
                "nixpkgs' Python set may have no such package",
                f"Did you mean `{near}`? `forage-gen check --nix` tells for certain.",
                "warning",
            )
    return written


def _entry(
    doc: MatrixReader, key: Node, body: Node | None, spellings: AxisParser
) -> PackageEntry | None:
    catalog = spellings.catalog
    if isinstance(body, ScalarNode) and re.match("v?[0-9]", body.value):
        doc.wrong_shape(body, "packages", "a map", f"Write `{{version: {body.value}}}`.")
        return None
    fields = doc.fields(body, f"packages.{key.value}", _KEYS)
    fields = {name: node for name, node in fields.items() if not is_null(node)}
    if not (written := read_attribute(doc, key, catalog, "file" in fields)):
        return None
    name = written.value
    entry = PackageEntry(
        name=name,
        location=doc.place(body) if fields and body else written.location,
        match=read_match(doc, fields["match"], "match", spellings) if "match" in fields else None,
        source=read_source(doc, body or key, fields, name, catalog),
        patches=read_patch_files(doc, fields.get("patches")),
        extend=doc.get(fields.get("extend"), "extend", doc.project_path),
        file=doc.get(fields.get("file"), "file", doc.project_path),
        flags=doc.get(fields.get("flags"), "flags", boolean),
        permit_insecure=bool(doc.get(fields.get("permit_insecure"), "permit_insecure", boolean)),
        memory_per_job=doc.get(fields.get("memory_per_job"), "memory_per_job", memory_size),
    )
    changed = entry.is_changed or entry.flags or entry.memory_per_job
    if name == "torch" or (name in catalog.under_torch and changed):
        fix = f"Use `patches: {{pythonPackages.{name}: FILE}}` in `build`, or a pin's `overlays`."
        doc.report(
            key,
            "package-under-torch",
            "packages",
            f"`{name}` in `packages`",
            "a package is built on torch, and cannot change torch or what torch is built on",
            "Remove it. `build` has torch's own settings." if name == "torch" else fix,
        )
        return None
    return entry


def read_packages(
    doc: MatrixReader, node: Node | None, spellings: AxisParser
) -> tuple[PackageEntry, ...]:
    """A name may have a list of entries, of which a variant takes the first that matches."""
    if node is None:
        return ()
    doc.needs_recipe(2, node, "`packages`")
    bodies: list[tuple[Node, Node | None]] = []
    for item in doc.items(node):
        if isinstance(item, MappingNode):
            pairs = doc.pairs(item, "packages").values()
            bodies += [(key, body) for key, value in pairs for body in doc.items(value) or [value]]
        else:
            bodies.append((item, None))
    return tuple(filter(None, (_entry(doc, key, body, spellings) for key, body in bodies)))
