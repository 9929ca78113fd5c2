"""Asking binary caches what they have, and filling one."""

import base64
import netrc
import os
import re
import shutil
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from forage_gen.base.files import MAX_TEXT_BYTES, read_bytes
from forage_gen.base.problems import InputError, Location, Problem, error, warning
from forage_gen.base.suggestions import BadValue
from forage_gen.catalog.builders import load_builder_facts
from forage_gen.matrix.caches import Cache, cache_at, cache_url
from forage_gen.project.diagnosis import without_secrets
from forage_gen.project.nix import store
from forage_gen.project.nix.run import cause

TIMEOUT_SECONDS = 10.0
_CONNECTIONS = 8
_CACHIX = re.compile(r"https://([a-z0-9-]+)\.cachix\.org(\?.*)?", re.IGNORECASE)


def with_options(listed: Sequence[Cache], urls: Sequence[str]) -> tuple[Cache, ...]:
    """The caches of `--cache`, and then the matrix's others."""
    known, given = {cache.url: cache for cache in listed}, []
    for number, text in enumerate(urls, 1):
        try:
            cache = cache_at(cache_url(text.strip()))
        except BadValue as bad:
            detected = f"the URL in `--cache`{f' number {number}' if len(urls) > 1 else ''}"
            found = error(
                "value-invalid",
                "--cache",
                detected=detected,
                constraint=bad.constraint,
                fix=bad.fix,
            )
            raise InputError([found]) from None
        same = known.pop(cache.url, cache)
        given.append(same if cache.push == cache.url else same._replace(push=cache.push))
    return tuple(dict.fromkeys([*given, *known.values()]))


class _Unreachable(Exception):
    """Why a cache gives no answer that can be trusted."""


def _login(host: str, config: Mapping[str, Any]) -> tuple[str, str] | None:
    with suppress(OSError, ValueError, netrc.NetrcParseError):
        if entry := netrc.netrc(config.get("netrc-file") or os.devnull).authenticators(host):
            return entry[0], entry[2] or ""
    return None


def _over_http(url: str, config: Mapping[str, Any]) -> Callable[[str], str | None]:
    """A reader of the cache's files. Nix itself takes a refused login for an absent path."""
    import requests

    session = requests.Session()
    session.auth = _login(urlsplit(url).hostname or "", config)
    certificates = os.environ.get("NIX_SSL_CERT_FILE") or config.get("ssl-cert-file")
    session.verify = certificates if certificates and os.path.isfile(certificates) else True

    def read(name: str) -> str | None:
        try:
            with session.get(f"{url}/{name}", timeout=TIMEOUT_SECONDS, stream=True) as reply:
                # A bucket that cannot be listed answers 403 for a file that it lacks.
                if reply.status_code in (403, 404, 410) and name.endswith(".narinfo"):
                    return None
                if reply.status_code != 200:
                    raise _Unreachable(f"it answers with HTTP status {reply.status_code}")
                return next(reply.iter_content(MAX_TEXT_BYTES), b"").decode(errors="replace")
        except requests.Timeout:
            raise _Unreachable(f"it does not answer in {TIMEOUT_SECONDS:g} seconds") from None
        except requests.exceptions.SSLError:
            raise _Unreachable("no trusted TLS connection can be made") from None
        except (OSError, ValueError):
            raise _Unreachable("no connection can be made") from None

    return read


def _from_folder(url: str) -> Callable[[str], str | None]:
    folder = Path(unquote(urlsplit(url).path))

    def read(name: str) -> str | None:
        try:
            return (folder / name).read_text("utf-8", "replace")
        except OSError as failure:
            if isinstance(failure, FileNotFoundError) and folder.is_dir():
                return None
            raise _Unreachable(f"its folder cannot be read ({failure.strerror})") from None

    return read


def _held(cache: Cache, paths: Sequence[str], config: Mapping[str, Any]) -> set[str]:
    url = cache.url.partition("?")[0]
    if not url.startswith(("http", "file")):
        try:
            return store.valid(paths, cache.url)
        except InputError as failure:
            raise _Unreachable(without_secrets(failure.problems[0].constraint)) from None
    read = _over_http(url, config) if url.startswith("http") else _from_folder(url)
    about = read("nix-cache-info")
    # An empty folder is a cache that nothing has been copied to yet.
    if about is not None and not re.search(r"^(StoreDir|Priority): ", about, re.MULTILINE):
        raise _Unreachable("its answer is not that of a Nix cache")

    def has(path: str) -> bool:
        text = read(f"{Path(path).name.partition('-')[0]}.narinfo")
        if text is not None and f"StorePath: {path}" not in text.splitlines():
            raise _Unreachable("its answer is not that of a Nix cache")
        return text is not None

    pool = ThreadPoolExecutor(_CONNECTIONS)
    try:
        return {path for path, found in zip(paths, pool.map(has, paths), strict=True) if found}
    finally:
        pool.shutdown(cancel_futures=True)


class Holdings(NamedTuple):
    """The first cache that has each path, the caches that answered, and warnings of the rest."""

    places: Mapping[str, Cache]
    reachable: tuple[Cache, ...]
    problems: tuple[Problem, ...]


def ask_caches(
    caches: Sequence[Cache], paths: Collection[str], config: Mapping[str, Any]
) -> Holdings:
    places: dict[str, Cache] = {}
    reachable, problems = [], []
    for cache in caches:
        try:
            places |= dict.fromkeys(_held(cache, sorted({*paths} - {*places}), config), cache)
            reachable.append(cache)
        except _Unreachable as reason:
            problem = warning(
                "cache-unreachable",
                "cache",
                detected=f"what {cache.url} holds is unknown",
                constraint=str(reason),
                fix="Check the URL and the network. A login goes into Nix's `netrc-file`.",
            )
            problems.append(problem)
    return Holdings(places, tuple(reachable), tuple(problems))


def cache_to_fill(caches: Sequence[Cache]) -> Cache | None:
    """The first that is neither public nor only to be read."""
    public = load_builder_facts().public_caches
    return next((c for c in caches if c.push and urlsplit(c.push).hostname not in public), None)


def cachix_name(url: str | None) -> str | None:
    found = _CACHIX.fullmatch(url or "")
    return found[1] if found else None


class Uploader(NamedTuple):
    """Copies to one cache, and signs with the key in `key_file`. `config` is Nix's."""

    cache: Cache
    config: Mapping[str, Any]
    key_file: Path | None = None

    def has_all(self, paths: Collection[str]) -> bool:
        return len(ask_caches([self.cache], paths, self.config).places) == len(paths)

    def upload(self, paths: Collection[str]) -> str | None:
        """Why the paths could not be copied, or None."""
        url = self.cache.push or ""
        if name := cachix_name(url):
            if not shutil.which("cachix"):
                return "there is no `cachix` on PATH"
            failed = store.copy_to_cachix(paths, name)
        elif not self.key_file:
            failed = store.copy(paths, url)
        elif url.startswith("ssh"):
            # A whole store takes signatures as they come, and makes none.
            failed = store.sign(paths, self.key_file) or store.copy(paths, url)
        else:
            setting = f"secret-key={quote(str(self.key_file.resolve()))}"
            failed = store.copy(paths, f"{url}{'&' if '?' in url else '?'}{setting}")
        return without_secrets(cause(failed)) if failed else None

    def key_problems(self) -> Iterator[Problem]:
        url, public = self.cache.push or "", self.cache.public_key
        in_url = re.search(r"[?&]secret-key=([^&]*)", url)
        if file := self.key_file or (in_url and Path(unquote(in_url[1]))):
            secret = re.fullmatch(rb"([!-9;-~]+):([A-Za-z0-9+/]{86}==)", read_bytes(file).strip())
            # An Ed25519 secret key ends with its public key.
            half = secret and base64.b64encode(base64.b64decode(secret[2])[32:])
            if not (secret and half) or public not in (None, (secret[1] + b":" + half).decode()):
                yield error(
                    "cache-key-wrong",
                    "cache",
                    detected="this is another key" if secret else "this is no signing key",
                    constraint=f"Nix would refuse what it signs for {self.cache.url}",
                    fix="Give the file that `nix key generate-secret` wrote for `public_key`.",
                ).at(Location(str(file)))
        elif url.startswith(("file", "s3")) and not (
            self.config.get("secret-key-files") or "trusted=" in self.cache.url
        ):
            yield warning(
                "cache-unsigned",
                "cache",
                detected=f"nothing signs what is copied to {self.cache.url}",
                constraint="Nix fetches only what a trusted key has signed",
                fix="Give `--sign-key FILE`, and put the key's public half into `public_key`.",
            )

    def probe(self, required: bool) -> Problem | None:
        """Upload a few new bytes, since only that shows that uploads work."""
        reason = self.upload([store.add_text("forage-gen-probe", uuid.uuid4().hex)])
        return self.failure("nothing can be copied", reason, required) if reason else None

    def failure(self, what: str, reason: str, is_error: bool = True) -> Problem:
        return (error if is_error else warning)(
            "cache-unwritable",
            "cache",
            detected=f"{what} to {self.cache.url}",
            constraint=reason,
            fix="The results stay in this store, and the next `forage-gen build` copies them. "
            "Check the login. For a cache that is only read, set `push: false`.",
        )
