"""The arguments that describe each route, beyond what FastAPI reads from its signature."""

from typing import Any, get_args

from forage_gen.base.problems import Severity, Verdict
from forage_gen.compat.question import OPTIONS
from forage_gen.compat.what_if.answer import Availability

IF_MATCH = r'^"?(\*|[0-9]{1,9})"?$'

_TEXT, _NUMBER, _BOOLEAN = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
_REPEATED = ("gpu", "gpu_arch", "package")
_FAILURES = {
    401: "The token is missing or wrong.",
    403: "The server only reads.",
    404: "There is no such table or version.",
    412: "The version of `If-Match` is not the current one.",
    413: "The body is too large.",
    422: "The request is invalid, or this release cannot read the stored overlay.",
    503: "The store cannot be reached, or is of a later release.",
}


def _list(item: object) -> dict[str, Any]:
    return {"type": "array", "items": item}


def _map(value: object) -> dict[str, Any]:
    return {"type": "object", "additionalProperties": value}


def _record(optional: dict[str, Any] | None = None, **required: object) -> dict[str, Any]:
    return {"type": "object", "properties": required | (optional or {}), "required": [*required]}


_PROBLEMS = _list(
    _record(
        {"file": _TEXT, "line": _NUMBER, "column": _NUMBER, "change": {"type": "object"}},
        severity={"enum": get_args(Severity)},
        **dict.fromkeys(
            ("rule", "component", "constraint", "detected", "suggestion", "docs_url"), _TEXT
        ),
    )
)
_ROWS = {
    "description": "Rows by key, as under the table's name in an overlay. Their fields are those "
    "of `GET /matrix/{table}`, and the rows that they name must exist.",
    **_map({"type": ["object", "null"]}),
    "type": ["object", "null"],
    "patternProperties": {r"^\.": {"description": "Ignored; it may hold YAML anchors."}},
    "examples": [{"NVIDIA Z100": {"capability": "sm90"}}],
}


def _json(description: str, schema: object) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _operation(answer: object, *failures: int, **more: object) -> dict[str, Any]:
    failure = _record(verdict={"const": "fail"}, problems=_PROBLEMS)
    responses = {status: _json(_FAILURES[status], failure) for status in (*failures, 503)}
    return {
        "response_model": None,
        "responses": {200: _json("The answer.", answer), **responses},
        "openapi_extra": more,
    }


def _option(name: str) -> dict[str, Any]:
    schema = _BOOLEAN if name == "cuda_compat" else _list(_TEXT) if name in _REPEATED else _TEXT
    meaning = f"As `forage-gen what-if --{name.replace('_', '-')}`."
    return {"name": name, "in": "query", "description": meaning, "schema": schema}


LIST_TABLES = _operation(_record(version=_NUMBER, bundled=_TEXT, tables=_list(_TEXT)))
GET_TABLE = _operation(
    _record(version=_NUMBER, rows=_map({"type": "object"}), overlaid=_map(_list(_TEXT))),
    404,
    422,
    responses={"200": {"headers": {"ETag": {"required": True, "schema": _TEXT}}}},
)
LIST_VERSIONS = _operation(
    _record(
        versions=_list(
            _record(
                version=_NUMBER,
                created={**_TEXT, "format": "date-time"},
                author=_TEXT,
                message=_TEXT,
                bundled=_TEXT,
                archived=_BOOLEAN,
            )
        )
    )
)
GET_VERSION = _operation(_record(version=_NUMBER, overlay=_TEXT), 404, 422)
JUDGE = _operation(
    _record(
        version=_NUMBER,
        verdict={"enum": get_args(Verdict)},
        availability={"enum": [*get_args(Availability), None]},
        problems=_PROBLEMS,
        change={"type": ["object", "null"]},
    ),
    404,
    422,
    parameters=[_option(name) for name in OPTIONS],
)
PUT_ROWS = _operation(
    _record(version=_NUMBER, verdict={"const": "ok"}, problems=_PROBLEMS),
    *(401, 403, 404, 412, 413, 422),
    parameters=[
        {
            "name": "If-Match",
            "in": "header",
            "description": "The version that this write must follow, as an ETag gives it.",
            "schema": {**_TEXT, "pattern": IF_MATCH},
        }
    ],
    requestBody={
        "content": {f"application/{kind}": {"schema": _ROWS} for kind in ("json", "yaml")}
    },
)
