"""A package index on loopback, whose wheels hold nothing but their metadata."""

import io
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote


class Index:
    """`serves` is how a wheel's metadata can be had: `metadata`, `ranges` or not at all."""

    def __init__(self, serves="metadata"):
        self.serves, self.links, self.files, self.logins = serves, {}, {}, []
        # The status of what it lacks, and by a path's end the statuses that it first answers with.
        self.absent, self.failures = 404, {}

    def add(self, project, version, pythons, *requires, yanked=False):
        lines = [
            f"Name: {project}",
            f"Version: {version}",
            *(f"Requires-Dist: {r}" for r in requires),
        ]
        metadata, wheel = "\n".join(["Metadata-Version: 2.1", *lines]).encode(), io.BytesIO()
        with zipfile.ZipFile(wheel, "w") as archive:
            archive.writestr(f"{project}-{version}.dist-info/METADATA", metadata)
        marks = ' data-core-metadata="true"' * (self.serves == "metadata") + " data-yanked" * yanked
        for minor in pythons:
            tags = f"cp3{minor}-cp3{minor}-manylinux_2_28_x86_64"
            name = f"{project.replace('-', '_')}-{version}-{tags}.whl"
            self.files |= {f"/{name}": wheel.getvalue(), f"/{name}.metadata": metadata}
            self.links.setdefault(project, []).append(f'<a href="/{quote(name)}"{marks}>{name}</a>')
        return self

    @contextmanager
    def running(self):
        index = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                index.logins.append(self.headers["Authorization"])
                for end, statuses in index.failures.items():
                    if self.path.endswith(end) and statuses:
                        self.send_error(statuses.pop(0))
                        return
                links = index.links.get(self.path.removeprefix("/simple/").strip("/"))
                body = (
                    "".join(links).encode() if links else index.files.get(unquote(self.path), b"")
                )
                wanted = self.headers["Range"] if index.serves == "ranges" else None
                self.send_response(206 if wanted else 200 if body else index.absent)
                if wanted:
                    first, last = map(int, wanted.removeprefix("bytes=").split("-"))
                    self.send_header("Content-Range", f"bytes {first}-{last}/{len(body)}")
                    body = body[first : last + 1]
                self.send_header("Content-Type", "text/html")
                self.send_header("Content-Length", len(body))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/simple/"
            finally:
                server.shutdown()
