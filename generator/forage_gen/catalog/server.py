"""The catalog over HTTP. It needs the extra `server`."""

import hmac
import json
import re
import socket
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any

import uvicorn
from fastapi import FastAPI, Path, Query, Request, Security
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.exceptions import HTTPException

from forage_gen.base.files import decode_text
from forage_gen.base.problems import ForageError, InputError, error
from forage_gen.base.suggestions import TRUTH
from forage_gen.catalog import openapi
from forage_gen.catalog.overlay import Overlay, public_name, table_json, table_named, tables_by_name
from forage_gen.catalog.overlay_reader import open_tables, overlay_document, read_rows
from forage_gen.catalog.schema import tables
from forage_gen.catalog.store import Store
from forage_gen.compat.facts import Catalog
from forage_gen.compat.targets import COMPONENTS
from forage_gen.compat.what_if.answer import what_if
from forage_gen.version import __version__

MAX_BODY_BYTES = 256 * 1024

# Any other problem is one of the request's content.
_STATUS = {
    "table-unknown": 404,
    "store-version-unknown": 404,
    "token-wrong": 401,
    "writes-off": 403,
    "store-stale": 412,
    "body-too-large": 413,
    "store-unreachable": 503,
    "catalog-too-new": 503,
}
# The space in `2.8.0 cu128`, but not that in `2.8 2.9` or `torch 2.8`.
_BEFORE_SUFFIX = re.compile(r"(\.[0-9][\w.]{0,30}) (?![0-9]+\.[0-9])(?=[\w.]+$)")
_TableName = Annotated[str, Path(json_schema_extra={"enum": list(tables_by_name())})]
_OpenTable = Annotated[str, Path(json_schema_extra={"enum": list(open_tables())})]
_VersionQuery = Annotated[
    int | None, Query(description="By default the current one; 0 is the bundled catalog.")
]
_Message = Annotated[str, Query(description="Why, for the log.")]
_Credentials = Annotated[
    HTTPAuthorizationCredentials | None, Security(HTTPBearer(auto_error=False))
]


def _refusal(rule: str, detected: str, constraint: str, fix: str) -> InputError:
    return InputError([error(rule, "server", detected=detected, constraint=constraint, fix=fix)])


def _on_failure(request: Request, failure: Exception) -> Response:
    if isinstance(failure, ForageError):
        problems, status = failure.problems, _STATUS.get(failure.problems[0].rule, 422)
    else:
        status, reason = 422, "a version must be a whole number"
        if isinstance(failure, HTTPException):
            status, reason = failure.status_code, failure.detail.lower()
        fix = "`/openapi.json` lists the requests."
        problems = _refusal("usage", "this request", reason, fix).problems
    document = {"verdict": "fail", "problems": [problem.to_json() for problem in problems]}
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else getattr(failure, "headers", None)
    # A problem may quote half a character, which only an escape can carry.
    return Response(json.dumps(document), status, headers, "application/json")


def _authorize(given: HTTPAuthorizationCredentials | None, token: str) -> None:
    sent = given.credentials.strip().encode("latin-1") if given else b""
    if not hmac.compare_digest(sent, token.encode()):
        detected = "a wrong token" if given else "no token"
        fix = "Send `Authorization: Bearer TOKEN`."
        raise _refusal("token-wrong", detected, "a write needs the server's token", fix)


def _options(request: Request) -> dict[str, Any]:
    """The options of `what-if` in a query, where a bare `+` arrives as a space."""
    options: dict[str, Any] = {}
    for spelt, value in request.query_params.multi_items():
        name = spelt.replace("-", "_")
        if name in COMPONENTS or name == "package":
            value = _BEFORE_SUFFIX.sub(r"\1+", value)
        if name == "cuda_compat":
            options[name] = TRUTH.get(value.lower(), value)
        elif name != "version":
            options.setdefault(name, []).append(re.sub(r"(?i)(?<!\+) (?=ptx\b)", "+", value))
    return options


async def _body(request: Request) -> str:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            detected = f"a body of more than {MAX_BODY_BYTES // 1024} KiB"
            fix = "Send fewer rows at a time, or use `forage-gen catalog push`."
            raise _refusal("body-too-large", detected, "that is the limit", fix)
    return decode_text(bytes(body), "body")


def _parent(request: Request) -> int | None:
    wanted = re.fullmatch(openapi.IF_MATCH, request.headers.get("if-match", "*"))
    if not wanted:
        raise RequestValidationError([])
    return None if wanted[1] == "*" else int(wanted[1])


def make_app(base: Catalog, source: Store | Overlay, token: str | None = None) -> FastAPI:
    """Serve a store's versions, or one overlay for reading only."""
    store = source if isinstance(source, Store) else None
    # The interactive pages would load their scripts from another site.
    app = FastAPI(title="forage-gen catalog", version=__version__, docs_url=None, redoc_url=None)
    for kind in (ForageError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _on_failure)

    @lru_cache(maxsize=8)
    def decoded(number: int, text: str) -> tuple[Overlay, Catalog]:
        overlay = source.overlay(number, text) if isinstance(source, Store) else source
        return overlay, overlay.over(base)

    def stored(version: int | None) -> tuple[int, str]:
        if store is None and version:
            fix = "Start it with `--store`."
            raise _refusal("store-version-unknown", f"version {version}", "there is no store", fix)
        return store.text(version) if store else (0, "")

    @app.get("/matrix", **openapi.LIST_TABLES)
    def list_tables() -> dict[str, Any]:
        """The tables' names, and the current version."""
        names = [public_name(name) for name in tables()]
        return {"version": stored(None)[0], "bundled": base.version, "tables": names}

    @app.get("/matrix/{table}", **openapi.GET_TABLE)
    def get_table(table: _TableName, version: _VersionQuery = None) -> JSONResponse:
        """A table's rows. The ETag is the version, for `If-Match`."""
        number, text = stored(version)
        overlay, catalog = decoded(number, text)
        document = {"version": number, **table_json(catalog, overlay, table_named(table))}
        return JSONResponse(document, headers={"ETag": f'"{number}"'})

    @app.get("/versions", **openapi.LIST_VERSIONS)
    def list_versions() -> dict[str, Any]:
        """Every version, newest first."""
        return {"versions": [version._asdict() for version in (store.log() if store else ())]}

    @app.get("/versions/{version}", **openapi.GET_VERSION)
    def get_version(version: int) -> dict[str, Any]:
        """A version's overlay, as `catalog pull` writes it."""
        return {"version": version, "overlay": stored(version)[1]}

    @app.get("/what-if", **openapi.JUDGE)
    def judge(request: Request, version: _VersionQuery = None) -> dict[str, Any]:
        """Judge the combination that the query gives, by the options of `what-if`."""
        number, text = stored(version)
        catalog = decoded(number, text)[1]
        return {"version": number, **what_if(_options(request), catalog).to_json()}

    @app.put("/admin/matrix/{table}", **openapi.PUT_ROWS)
    async def put_rows(
        table: _OpenTable, request: Request, given: _Credentials, message: _Message = ""
    ) -> dict[str, Any]:
        """Add or correct rows, given as a JSON or YAML map, in a new version."""
        if not (store and token):
            fix = "Start the server with `--store`, and a token in FORAGE_CATALOG_TOKEN."
            raise _refusal("writes-off", "a write", "this server is for reading only", fix)
        _authorize(given, token)
        chosen, parent, body = table_named(table), _parent(request), await _body(request)
        doc = await run_in_threadpool(overlay_document, "body", body)
        result = await run_in_threadpool(
            store.amend,
            lambda catalog: read_rows(doc, chosen, catalog),
            parent,
            "server",
            message or f"Set rows of {public_name(chosen.name)}",
        )
        return {"version": result.version, "verdict": "ok", "problems": []}

    return app


def serve(app: FastAPI, host: str, port: int, on_listening: Callable[[str, int], None]) -> None:
    """Run until interrupted."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as failure:
        detected = f"cannot listen on {host}, port {port}"
        reason = str(getattr(failure, "strerror", failure)).partition(" (")[0]
        fix = "Choose another `--port` or `--host`."
        raise _refusal("server-address", detected, reason, fix) from None
    with listener:
        # Connections inherit it. Without it, a reply's body waits 40 ms for the head's ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        on_listening(*listener.getsockname()[:2])
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
