"""Reading `cache`: the binary caches that keep a project's builds.

A cache's URL goes into flake.nix and into messages, so one that may hold a secret is refused, and
no message repeats a value that was refused.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from yaml import MappingNode, Node, ScalarNode

from forage_gen.base.suggestions import TRUTH, BadValue, did_you_mean
from forage_gen.matrix.keys import TEXT, Either, Fields, Key, Many
from forage_gen.matrix.recipes import MatrixReader

_EXAMPLE = "https://cache.example.org"
_KEYS = {
    "url": Key(
        "Where Nix fetches from: an https, http, s3, ssh, ssh-ng or file URL.", required=_EXAMPLE
    ),
    "public_key": Key("The key that its builds are signed with, as NAME:KEY."),
    "push": Key("`false` if `build` may not fill it, or another URL for uploads."),
}
CACHES = Many(Either(TEXT, Fields(_KEYS)))

_SCHEMES = ("https", "http", "file", "s3", "ssh", "ssh-ng")
_URL = re.compile(r"([A-Za-z0-9-]+)://([^/?]*)([^?]*)\??(.*)")
# The settings of Nix's stores that name a file of this machine, and those that are plain words.
_FILE_SETTINGS = ("secret-key", "ssh-key", "tls-certificate", "tls-private-key")
_SETTINGS = (
    *("priority", "trusted", "want-mass-query", "compress", "compression", "compression-level"),
    *("parallel-compression", "write-nar-listing", "remote-program", "remote-store"),
    *("region", "endpoint", "scheme", "profile", "addressing-style", "multipart-upload"),
)


class Cache(NamedTuple):
    """`url` is fetched from. `push` is where uploads go, or None if the cache is only read."""

    url: str
    public_key: str | None = None
    push: str | None = None


def nix_settings(caches: Sequence[Cache]) -> dict[str, tuple[str, ...]]:
    """The settings under which Nix fetches from these caches."""
    settings = {
        "extra-substituters": [cache.url for cache in caches],
        "extra-trusted-public-keys": [cache.public_key for cache in caches if cache.public_key],
    }
    return {name: tuple(dict.fromkeys(values)) for name, values in settings.items() if values}


def cache_url(text: str) -> str:
    """Parse the URL of a Nix store that holds no secret."""
    parts = _URL.fullmatch(text)
    if not parts or parts[1].lower() not in _SCHEMES:
        schemes = ", ".join(f"{scheme}://" for scheme in _SCHEMES)
        fix = f"Write it as in `{_EXAMPLE}`, or `file:///srv/cache` for a folder."
        raise BadValue(f"it must start with one of {schemes}", fix)
    scheme, host, path, query = parts[1].lower(), parts[2], parts[3], parts[4]
    settings = [setting.partition("=") for setting in query.split("&") if setting]
    user = re.match(r"[\w.-]+@", host) if scheme.startswith("ssh") else None
    may_log_in = ("" if scheme == "file" else host[user.end() if user else 0 :] + path) + query
    if "@" in may_log_in or not all(
        name in _SETTINGS or (name in _FILE_SETTINGS and value.startswith("/"))
        for name, _, value in settings
    ):
        raise BadValue(
            "it has a login or a parameter that may be a secret",
            "Remove that. Nix takes passwords and tokens from the file that its setting "
            "`netrc-file` names, and `secret-key` must be the absolute path of a file.",
        )
    if not re.fullmatch(r"[!$-z|~]+", text):
        fix = "Remove it. For a folder, use a link with a plain name."
        raise BadValue("it has a space, a quote, a brace, a `#` or a character beyond ASCII", fix)
    if scheme == "file" and (host or not path.strip("/")):
        raise BadValue("it must name a folder by its whole path", "Write `file:///srv/cache`.")
    if scheme != "file" and not re.fullmatch(r"(.*@)?([\w.-]+|\[[\w:.]+\])(:\d{1,5})?", host):
        raise BadValue("its host or port is malformed", f"Write it as in `{_EXAMPLE}`.")
    return f"{scheme}://{host}{path.rstrip('/')}{query and '?'}{query}"


def cache_at(url: str, public_key: str | None = None) -> Cache:
    """The cache at a checked URL. Only uploads need the signing key."""
    place, _, query = url.partition("?")
    kept = "&".join(part for part in query.split("&") if not part.startswith("secret-key="))
    return Cache(f"{place}{kept and '?'}{kept}", public_key, url)


def _public_key(text: str) -> str:
    if re.fullmatch(r"[\w.+-]+:[A-Za-z0-9+/]{43}=", text, re.ASCII):
        return text
    if re.search(r"[A-Za-z0-9+/]{86}==", text):
        fix = "Replace it with what `nix key convert-secret-to-public` prints for it."
        raise BadValue("it is a secret key", fix)
    fix = "Copy the whole key from the cache's instructions, with its name."
    raise BadValue("it must be a name, a colon and 44 characters of base64", fix)


def _value(doc: MatrixReader, node: Node | None, key: str, parse: Callable[[str], str]) -> str:
    """A scalar, or "" if it is absent or refused."""
    if node is None:
        return ""
    try:
        if not isinstance(node, ScalarNode):
            raise BadValue("it must be one value", "Write one value here, quoted if need be.")
        return parse(node.value.strip())
    except BadValue as bad:
        doc.report(
            node, "value-invalid", "cache", f"this {key} in `cache`", bad.constraint, bad.fix
        )
        return ""


def _fields(doc: MatrixReader, node: Node) -> dict[str, Node]:
    if not isinstance(node, MappingNode):
        return {"url": node}
    for name, (key, _) in doc.pairs(node, "cache").items():
        # A URL in a key's place, which the usual message would repeat.
        if not name.isidentifier():
            fix = did_you_mean(name, _KEYS)
            doc.report(key, "key-unknown", "cache", "this key in `cache`", "it is unknown", fix)
            return {}
    found = doc.fields(node, "cache", _KEYS)
    if "url" not in found:
        doc.missing(node, "cache", "url", "a cache needs its address", _EXAMPLE)
    return found


def _entry(doc: MatrixReader, node: Node) -> Cache:
    fields = _fields(doc, node)
    url = _value(doc, fields.get("url"), "URL", cache_url)
    key = _value(doc, fields.get("public_key"), "`public_key`", _public_key)
    cache = cache_at(url, key or None)

    def upload_url(text: str) -> str:
        if text.lower() in TRUTH:
            return url if TRUTH[text.lower()] else ""
        return cache_url(text)

    if "push" in fields:
        return cache._replace(push=_value(doc, fields["push"], "`push`", upload_url) or None)
    return cache


def read_caches(doc: MatrixReader, node: Node | None) -> tuple[Cache, ...]:
    caches = (_entry(doc, item) for item in doc.items(node))
    return tuple(dict.fromkeys(cache for cache in caches if cache.url))
