"""A project whose builds a test can hold up or break from outside, and a cache on loopback.

Its torch is the stand-in's probe, with the stub that answers verify.py. Builds are not sandboxed,
so they read the test's switches and write to its journal, while their derivations stay the same.
"""

import base64
import json
import platform
import shlex
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from support import nix
from support.project import REPOSITORY, forage_gen, matrix, pin_of

PYTHON = ".".join(platform.python_version_tuple()[:2])
AVX2, BASELINE = (f"pytorch-python{PYTHON.replace('.', '')}-cpu-{n}" for n in ("avx2", "baseline"))
KILLED = "g++: fatal error: Killed signal terminated program cc1plus"


class Workshop:
    def __init__(self, project, switches):
        if nix.HOST_SYSTEM != "x86_64-linux":
            pytest.skip("the variants are for x86_64-linux")
        nix.require_build()
        self.project, self.switches = project, switches
        switches.mkdir()
        recipe = Path(__file__).with_name("switched.nix").read_text()
        project.write("switched.nix", recipe.replace("@switches@", str(switches)))
        project.write("stub.py", (REPOSITORY / "tests/verification/stub_torch.py").read_text())

    def describe(self, levels=("avx2", "baseline"), build=(), **keys):
        self.project.describe(
            matrix=matrix(PYTHON, "cpu", list(levels), None),
            build={"extend": "switched.nix", **dict(build)},
            **pin_of(nix.stand_in(), python=[PYTHON]),
            **keys,
        ).render()
        return self

    def switch(self, kind, name, text=""):
        """`fail` prints the text and stops, `wait` holds it up, and `wrong` spoils its result."""
        (file := self.switches / f"{kind}-{name}").write_text(text + "\n")
        return file

    @property
    def started(self):
        """The builds that have begun, in order."""
        journal = self.switches / "journal"
        return journal.read_text().split() if journal.exists() else []

    def run(self, *arguments, status=0):
        return json.loads(forage_gen(shlex.join([*arguments, "--json"]), status).stdout)


def states(found):
    return {package["name"]: package["state"] for package in found["packages"]}


def rules(found):
    return [problem["rule"] for problem in found["problems"]]


def key_pair(folder, name="test-1"):
    """The secret key's file, and the public key."""
    secret, public = folder / f"{name}.secret", folder / f"{name}.public"
    command = ["nix-store", "--generate-binary-cache-key", name, secret, public]
    subprocess.run(command, check=True, env=nix.environment())
    return secret, public.read_text().strip()


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        server, file = self.server, self.server.folder / self.path.lstrip("/")
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        login = server.login and "Basic " + base64.b64encode(server.login.encode()).decode()
        server.requests.append((self.command, self.path))
        if login and self.headers.get("Authorization") != login:
            status, body = 401, b""
        elif forced := server.forced(self.command, self.path):
            status, body = forced
        elif self.command == "PUT":
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(sent)
            status, body = 200, b""
        else:
            status, body = (200, file.read_bytes()) if file.is_file() else (404, b"")
        self.send_response(status)
        self.send_header("WWW-Authenticate", 'Basic realm="cache"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body if self.command != "HEAD" else b"")

    do_GET = do_HEAD = do_PUT = answer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, store="/nix/store"):
    """A cache. Set its `login`, or `forced`, which may give a request's status and body."""
    folder.mkdir()
    (folder / "nix-cache-info").write_text(f"StoreDir: {store}\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder, server.requests, server.login = folder, [], None
        server.forced = lambda method, path: None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def on_loopback(monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")


def configure(monkeypatch, **options):
    monkeypatch.setenv("NIX_CONFIG", nix.environment(**options)["NIX_CONFIG"])
