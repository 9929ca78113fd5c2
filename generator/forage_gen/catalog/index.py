"""A Python package index: how pip reaches it, and what it says about Linux releases."""

import configparser
import io
import os
import re
import sysconfig
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import pypi_simple
import requests
from packaging.metadata import parse_email
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version
from pypi_simple import DistributionPackage
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth
from urllib3 import Retry

from forage_gen.base.files import MIB, read_text
from forage_gen.base.problems import InputError, Location, error
from forage_gen.base.versions import Minor

_TIMEOUT_SECONDS = (10, 60)
_MAX_BYTES = 32 * MIB
# It waits 0, 1 and 2 seconds. A Retry-After could ask for hours.
_RETRY = Retry(
    status=3,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=0.5,
    respect_retry_after_header=False,
    raise_on_status=False,
    connect=0,
    read=False,
    other=0,
)
_PIP_SETTINGS = ("index-url", "cert", "client-cert", "proxy")
_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "platform_machine": "x86_64"}


class IndexRelease(NamedTuple):
    """A release. `pythons` is empty where its wheels are not tied to versions of CPython.

    `suffixes` are what follows a `+` in its wheels' versions, and hold "" if one has none.
    """

    version: Version
    pythons: tuple[Minor, ...]
    wheel: DistributionPackage
    published: datetime | None
    suffixes: frozenset[str]


class _IndexWheel(NamedTuple):
    file: DistributionPackage
    pythons: set[Minor | None]
    suffix: str


class _NoRanges(Exception):
    """The index would send the whole wheel, which may be a gigabyte."""


class _RemoteFile(io.RawIOBase):
    """A file that is read by HTTP ranges, so that zipfile can take one member from a wheel."""

    def __init__(self, session: requests.Session, url: str) -> None:
        self._session, self._url, self._position = session, url, 0
        self._size = self._range(0, 0)[1]

    def _range(self, first: int, last: int) -> tuple[bytes, int]:
        headers = {"Range": f"bytes={first}-{last}", "Accept-Encoding": "identity"}
        get = self._session.get
        with get(self._url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as reply:
            size = reply.headers.get("Content-Range", "").rpartition("/")[2]
            if reply.status_code >= 500:
                reply.raise_for_status()
            if reply.status_code != 206 or not size.isdigit() or last - first > _MAX_BYTES:
                raise _NoRanges
            return reply.content, int(size)

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def read(self, size: int = -1) -> bytes:
        end = self._size if size < 0 else min(self._size, self._position + size)
        data = self._range(self._position, end - 1)[0] if end > self._position else b""
        self._position += len(data)
        return data


def _refuse_oversized(reply: requests.Response, stream: bool = False, **_: object) -> None:
    if not stream and int(reply.headers.get("Content-Length", 0)) > _MAX_BYTES:
        raise OverflowError


def _reason(failure: Exception) -> str:
    """Why a request failed. A library's own words may quote the URL and its password."""
    if isinstance(failure, requests.HTTPError) and failure.response is not None:
        return f"it answers with HTTP status {failure.response.status_code}"
    reasons: dict[type[Exception], str] = {
        requests.Timeout: "it does not answer in time",
        requests.exceptions.SSLError: "no trusted TLS connection can be made",
        requests.exceptions.ProxyError: "the proxy cannot be reached",
        requests.ConnectionError: "no connection can be made",
        requests.exceptions.InvalidURL: "its URL cannot be parsed",
        requests.RequestException: "its answer is broken",
        OSError: "pip's certificate file cannot be read",
        OverflowError: f"its answer is larger than {_MAX_BYTES // MIB} MiB",
    }
    found = (reason for kind, reason in reasons.items() if isinstance(failure, kind))
    return next(found, "its answer is not that of a package index")


class Index:
    """A client of the index that pip's `settings` name, which by default is PyPI."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        url = settings.get("index-url", pypi_simple.PYPI_SIMPLE_ENDPOINT)
        parts = re.fullmatch(r"(https?://)(?:(.*)@)?([^/?#]+)(.*)", url, re.IGNORECASE)
        self.host = parts[3] if parts else "that is configured"
        if not parts:
            raise self.unreachable("its URL must start with http:// or https://")
        scheme, login, host, path = parts.groups()
        self._client = pypi_simple.PyPISimple(scheme + host + path)
        self._requirements: dict[str, list[Requirement] | None] = {}
        # What it answered with 403, as an index on S3 does for all that it lacks.
        self.forbidden: set[str] = set()
        session = self._client.s
        for prefix in ("http://", "https://"):
            session.mount(prefix, HTTPAdapter(max_retries=_RETRY))
        session.hooks["response"].append(_refuse_oversized)
        session.verify = settings.get("cert", True)
        session.cert = settings.get("client-cert")
        if proxy := settings.get("proxy"):
            session.proxies = {"http": proxy, "https": proxy}
        if login:
            user, _, password = (unquote(part).encode() for part in login.partition(":"))
            basic, origin = HTTPBasicAuth(user, password), (scheme[:-3].lower(), host.lower())

            def only_for_the_index(request: Any) -> Any:
                return basic(request) if urlsplit(request.url)[:2] == origin else request

            session.auth = only_for_the_index

    def unreachable(self, reason: str) -> InputError:
        problem = error(
            "index-unreachable",
            "index",
            detected=f"cannot read the package index {self.host}",
            constraint=reason,
            fix="Check the network, `--index-url` and pip's configuration.",
        )
        return InputError([problem])

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (
            OSError,
            ValueError,
            OverflowError,
            pypi_simple.UnsupportedRepoVersionError,
            pypi_simple.DigestMismatchError,
        ) as failure:
            raise self.unreachable(_reason(failure)) from None

    @contextmanager
    def _if_present(self, name: str) -> Iterator[None]:
        try:
            yield
        except (pypi_simple.NoSuchProjectError, pypi_simple.NoMetadataError):
            pass
        except requests.HTTPError as failure:
            if failure.response is None or failure.response.status_code != 403:
                raise
            self.forbidden.add(name)

    def releases(self, project: str) -> list[IndexRelease]:
        """The final releases with a Linux wheel that is not yanked, oldest first."""
        files = []
        with self._reading(), self._if_present(project):
            files = self._client.get_project_page(project, timeout=_TIMEOUT_SECONDS).packages
        wheels: dict[Version, list[_IndexWheel]] = {}
        for file in files:
            with suppress(InvalidWheelFilename, InvalidVersion):
                _, version, _, tags = parse_wheel_filename(unquote(file.filename))
                is_final = re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,6}){1,3}", version.public)
                pythons = {_python(t.abi) for t in tags if "linux" in t.platform}
                if pythons and is_final and not file.is_yanked:
                    wheel = _IndexWheel(file, pythons, version.local or "")
                    wheels.setdefault(Version(version.public), []).append(wheel)
        return [_release(version, found) for version, found in sorted(wheels.items())]

    def _metadata(self, wheel: DistributionPackage) -> bytes | None:
        if wheel.has_metadata:
            with self._if_present(wheel.filename):
                verify = bool(wheel.metadata_digests)
                return self._client.get_package_metadata_bytes(wheel, verify, _TIMEOUT_SECONDS)
        with (
            suppress(_NoRanges, zipfile.BadZipFile, zlib.error),
            zipfile.ZipFile(_RemoteFile(self._client.s, wheel.url)) as archive,
        ):
            for member in archive.infolist():
                if re.fullmatch(r"[^/]+\.dist-info/METADATA", member.filename):
                    return archive.read(member) if member.file_size <= _MAX_BYTES else None
        return None

    def requirements(self, release: IndexRelease) -> list[Requirement] | None:
        """What it needs on x86-64 Linux, extras included. None if the index does not tell."""
        name = release.wheel.filename
        if name not in self._requirements:
            with self._reading():
                metadata = self._metadata(release.wheel)
            self._requirements[name] = None if metadata is None else list(_on_linux(metadata))
        return self._requirements[name]


def _release(version: Version, wheels: list[_IndexWheel]) -> IndexRelease:
    """A wheel without a suffix is the default build, and speaks for its release."""
    chosen = [wheel for wheel in wheels if not wheel.suffix] or wheels
    every = set().union(*(wheel.pythons for wheel in chosen))
    files = [wheel.file for wheel in chosen]
    return IndexRelease(
        version,
        () if None in every else tuple(sorted(filter(None, every))),
        max(files, key=lambda file: ("x86_64" in file.filename, file.filename)),
        min((file.upload_time for file in files if file.upload_time), default=None),
        frozenset(wheel.suffix for wheel in wheels),
    )


def _python(abi: str) -> Minor | None:
    match = re.fullmatch(r"cp([0-9])([0-9]{1,2})[a-z]*", abi)
    return Minor(int(match[1]), int(match[2])) if match else None


def _on_linux(metadata: bytes) -> Iterator[Requirement]:
    fields, _ = parse_email(metadata)
    for line in fields.get("requires_dist", ()):
        with suppress(InvalidRequirement, ValueError):
            requirement = Requirement(line)
            extras = ("", *re.findall(r"""extra *== *['"]([^'"]*)""", line))
            marker = requirement.marker
            if not marker or any(marker.evaluate({**_LINUX, "extra": e}) for e in extras):
                yield requirement


def _pip_files() -> Iterator[Path]:
    """pip's configuration files on Linux and macOS, weakest first."""
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    if chosen == os.devnull:
        return
    shared = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)
    yield from (Path(f, "pip/pip.conf") for f in (*shared, "/Library/Application Support"))
    yield Path("/etc/pip.conf")
    if not os.path.isfile(chosen):
        home = Path.home()
        own = os.environ.get("XDG_CONFIG_HOME") or home / ".config"
        yield home / ".pip/pip.conf"
        yield from (Path(f, "pip/pip.conf") for f in (own, home / "Library/Application Support"))
    yield Path(os.environ.get("VIRTUAL_ENV") or sysconfig.get_path("data"), "pip.conf")
    yield Path(chosen)


def pip_settings() -> dict[str, str]:
    """The settings by which pip reaches its index. pip itself need not be installed."""
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for file in filter(os.path.isfile, _pip_files()):
        parser = configparser.RawConfigParser(strict=False)
        try:
            parser.read_string(read_text(file))
        except configparser.Error:
            # Its message quotes the line, which may hold a password.
            problem = error(
                "file-unreadable",
                "index",
                detected="pip's configuration",
                constraint="it must be an INI file",
                fix="`pip config debug` shows the fault.",
            )
            raise InputError([problem.at(Location(str(file)))]) from None
        for name in filter(parser.has_section, sections):
            sections[name] |= {key.replace("_", "-"): value for key, value in parser.items(name)}
    written = sections["global"] | sections["install"]
    found = {
        n: os.environ.get("PIP_" + n.upper().replace("-", "_")) or written.get(n)
        for n in _PIP_SETTINGS
    }
    return {name: value.strip() for name, value in found.items() if value}
