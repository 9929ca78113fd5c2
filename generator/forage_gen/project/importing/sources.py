"""The sources that a recipe puts in place of nixpkgs' own, as the keys of a matrix."""

import base64
import re
from collections.abc import Iterator
from typing import NamedTuple

from forage_gen.compat.fact_formats import NAR_HASH
from forage_gen.compat.facts import Catalog
from forage_gen.compat.further_facts import PythonPackage

SourceKeys = dict[str, object]

# A brace, a binding, an `inherit`, or a string, in which none of those counts.
_PIECE = re.compile(
    r'[{}]|(?<![\w.$-])([A-Za-z_][\w-]*)\s*=(?!=)\s*|\binherit\s([\w\s-]+);|"(?:[^"\\\n]|\\.)*"'
)
_NAME = r"(?:finalAttrs\.)?([A-Za-z_][\w-]*)"
_CALL = re.compile(r"(?:[\w-]+\.)*(fetch\w+)\s*(?:rec\s*)?\{")
_OVERRIDDEN = re.compile(r"([\w-]+)\.override")
# With any other argument, the recipe's hash is of other files than those that a matrix fetches.
_PLAIN = {"name", "owner", "repo", "url", "rev", "tag", "hash", "sha256", "fetchSubmodules"}
_NIX_DIGITS = "0123456789abcdfghijklmnpqrsvwxyz"


class _Scopes:
    """The bindings of a text, by the braces that they stand in. A set is known by its start."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.parent: dict[int, int] = {}
        # Where each value starts. An inherited one has no place here.
        self.bindings: dict[int, dict[str, int | None]] = {0: {}}
        inside = 0
        for match in _PIECE.finditer(text):
            if match[0] == "{":
                self.parent[match.end()], inside = inside, match.end()
                self.bindings[inside] = {}
            elif match[0] == "}":
                inside = self.parent.get(inside, 0)
            elif match[1]:
                self.bindings[inside].setdefault(match[1], match.end())
            elif match[2]:
                for name in match[2].split():
                    self.bindings[inside].setdefault(name, None)

    def _place(self, name: str, scope: int, depth: int) -> tuple[int, int] | None:
        """The scope and the start of a name's value, past any other names for it."""
        while (start := self.bindings[scope].get(name)) is None:
            if not scope:
                return None
            scope = self.parent[scope]
        alias = re.compile(rf"{_NAME}\s*;").match(self.text, start)
        if not alias or alias[1] in ("true", "false"):
            return scope, start
        outer = self.parent.get(scope, 0) if alias[1] == name else scope
        return self._place(alias[1], outer, depth - 1) if depth else None

    def value(self, name: str, scope: int, depth: int = 5) -> str | None:
        """A string or a Boolean as it is seen from a scope, unless it is computed."""
        place = self._place(name, scope, depth) if depth else None
        found = place and re.compile(r'(?:"([^"\n]*)"|(true|false))\s*;').match(self.text, place[1])
        if not (place and found):
            return None
        text = re.sub(
            rf"\$\{{{_NAME}\}}",
            lambda match: self.value(match[1], place[0], depth - 1) or "$",
            found[2] or found[1],
        )
        return None if "$" in text else text

    def own(self, name: str, scope: int) -> str | None:
        return self.value(name, scope) if name in self.bindings[scope] else None

    def call(self, name: str, scope: int) -> tuple[str, dict[str, str | None]]:
        """The fetcher that a name is bound to, and its arguments."""
        place = self._place(name, scope, 5)
        if not (found := place and _CALL.match(self.text, place[1])):
            return "", {}
        return found[1], {key: self.value(key, found.end()) for key in self.bindings[found.end()]}


def _hash(written: str) -> str | None:
    """Any of Nix's spellings as that of a matrix. Zeros stand for one that is still unknown."""
    digits = written.removeprefix("sha256:")
    if re.fullmatch(NAR_HASH, written):
        digest = base64.b64decode(written.removeprefix("sha256-"))
    elif re.fullmatch("[0-9a-f]{64}", digits):
        digest = bytes.fromhex(digits)
    elif re.fullmatch(f"[01][{_NIX_DIGITS}]{{51}}", digits):
        number = sum(_NIX_DIGITS.index(digit) << 5 * n for n, digit in enumerate(digits[::-1]))
        digest = number.to_bytes(32, "little")
    else:
        return None
    return f"sha256-{base64.b64encode(digest).decode()}" if any(digest) else None


def _fetched(fetcher: str, given: dict[str, str | None]) -> SourceKeys:
    """The keys for what a fetcher gets, or none if the text does not say."""
    url, rev = given.get("url"), given.get("rev") or given.get("tag")
    if fetcher == "fetchFromGitHub" and given.get("owner") and given.get("repo"):
        url = f"https://{given.get('githubBase') or 'github.com'}/{given['owner']}/{given['repo']}"
    keys: SourceKeys
    if url and rev and fetcher in ("fetchFromGitHub", "fetchgit", "fetchGit"):
        submodules = given.get("fetchSubmodules") or given.get("submodules")
        keys = {
            "url": url.removesuffix(".git") if url.startswith("https://github.com/") else url,
            "rev": rev.removeprefix("refs/tags/"),
            "submodules": submodules == "true" if submodules else fetcher == "fetchgit",
        }
    elif url and fetcher in ("fetchzip", "fetchTarball", "fetchurl"):
        keys = {"url": url}
    else:
        return {}
    # That of `fetchurl` is of the archive, and not of its files.
    is_same = given.keys() <= _PLAIN and fetcher != "fetchurl"
    digest = _hash(given.get("hash") or given.get("sha256") or "") if is_same else None
    return keys | ({"hash": digest} if digest else {})


def _shortened(keys: SourceKeys, version: str | None, row: PythonPackage) -> SourceKeys:
    """Without what the catalog supplies. A release's tag gives the version."""
    tag = re.escape(row.tag).replace("VERSION", r"([0-9]+(?:\.[0-9]+)+)")
    if not version and (tagged := re.fullmatch(tag, str(keys.get("rev")))):
        version = tagged[1]
    usual = {
        "url": row.repository,
        "rev": version and row.tag.replace("VERSION", version),
        "submodules": row.submodules,
    }
    rest = {key: value for key, value in keys.items() if value != usual.get(key)}
    return {"version": version, **rest} if version else rest


class Swap(NamedTuple):
    """A set that has a `src` or a `version`. `lost` are those of the two that `keys` lacks.

    `package` is None if it is neither torch nor the recipe's own package.
    """

    package: str | None
    keys: SourceKeys
    lost: tuple[str, ...]
    url: str = ""


def swaps(code: str, package: str, catalog: Catalog) -> Iterator[Swap]:
    scopes = _Scopes(code)
    rows = {n: catalog.packages.get(n) or PythonPackage(name=n) for n in ("torch", package)}
    for scope, bound in scopes.bindings.items():
        written = tuple(key for key in ("version", "src") if key in bound)
        # The outermost bindings are those of a `let`, and set nothing.
        if not scope or not written or _is_argument(code, scope):
            continue
        keys = _fetched(*scopes.call("src", scope)) if "src" in bound else {}
        url, version = str(keys.get("url", "")), scopes.own("version", scope)
        overridden = ["", *_OVERRIDDEN.findall(code, 0, scope)][-1].replace("pytorch", "torch")
        by_url = (n for n, row in rows.items() if _project(row.repository or n) == _project(url))
        name = next(by_url, overridden)
        if name not in rows or "src" not in bound:
            yield Swap(None, {}, written)
        elif keys or (version and rows[name].repository):
            keys, lost = _shortened(keys, version, rows[name]), () if keys else ("src",)
            is_unread = "version" in bound and "version" not in keys
            yield Swap(name, keys, (*lost, *["version"] * is_unread), url)
        else:
            yield Swap(None, {}, written)


def _is_argument(code: str, scope: int) -> bool:
    """Whether a set is given to a fetcher or to an imported file."""
    return bool(
        re.search(r"(fetch\w+|\./[\w./-]+)\s*(rec\s*)?\{$", code[max(scope - 200, 0) : scope])
    )


def _project(url: str) -> str:
    """A fork usually keeps the last word of the address."""
    return url.removesuffix(".git").rpartition("/")[2].lower()
