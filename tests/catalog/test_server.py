"""The catalog over HTTP."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import jsonschema
import pytest
from fastapi.testclient import TestClient

from forage_gen import load_catalog
from forage_gen.catalog.server import MAX_BODY_BYTES, make_app
from forage_gen.catalog.store import Store
from forage_gen.compat.question import OPTIONS

TOKEN = {"Authorization": "Bearer right"}
ROW = {"14.2": {"targets": ["sm90"], "min_driver": "700.10", "native_driver": "710.20"}}


def check_against(document, reply):
    """Fail unless the OpenAPI document has this status of the route, and describes the body."""
    for path, methods in document["paths"].items():
        operation = methods.get(reply.request.method.lower())
        if operation and re.fullmatch(re.sub("{.*}", "[^/]+", path), reply.request.url.path):
            described = operation["responses"][str(reply.status_code)]
            schema = described["content"][reply.headers["Content-Type"]]["schema"]
            body = json.loads(reply.read())
            jsonschema.validate(body, schema)
            assert body.keys() == schema["properties"].keys()
            assert all(name in reply.headers for name in described.get("headers", ()))


def client_of(url, token="right"):
    store = Store(url, load_catalog())
    store.create()
    client = TestClient(make_app(store.base, store, token))
    document = client.get("/openapi.json").json()
    client.event_hooks = {"response": [lambda reply: check_against(document, reply)]}
    return client


@pytest.fixture
def small(tmp_path):
    """A client for what does not depend on the database."""
    return client_of(str(tmp_path / "store.db"))


@pytest.fixture
def client(store_url):
    return client_of(store_url)


def versions(client):
    return [entry["version"] for entry in client.get("/versions").json()["versions"]]


def test_a_write_makes_a_version_that_what_if_uses(client):
    question = "/what-if?cuda=14.2&gpu-arch=9.0+PTX&gpu=H100&driver=710.20&cuda_compat=false"
    assert client.get(question).json()["availability"] == "unknown"
    assert client.put("/admin/matrix/cuda", json=ROW, headers=TOKEN).json()["version"] == 1
    assert client.get(question).json()["verdict"] == "ok"
    assert client.get(f"{question}&version=0").json()["verdict"] == "warn"
    table = client.get("/matrix/cuda").json()
    assert (table["rows"]["14.2"]["min_driver"], list(table["overlaid"])) == ("700.10", ["14.2"])
    assert "14.2" not in client.get("/matrix/cuda?version=0").json()["rows"]
    assert "700.10" in client.get("/versions/1").json()["overlay"]
    assert "cuda" in client.get("/matrix").json()["tables"]


@pytest.mark.parametrize(
    ("request_parts", "status"),
    [
        ({"json": ROW}, 401),
        ({"json": ROW, "headers": {"Authorization": "Bearer wrong"}}, 401),
        ({"json": ROW, "headers": {"Authorization": "Bearer"}}, 401),
        ({"json": ROW, "headers": {"Authorization": "Basic right"}}, 401),
        ({"json": ROW, "headers": TOKEN | {"If-Match": '"3"'}}, 412),
        ({"content": b" " * (MAX_BODY_BYTES + 1), "headers": TOKEN}, 413),
        ({"json": {"14.2": {"targets": ["sm150"]}}, "headers": TOKEN}, 422),
        ({"json": ROW, "headers": TOKEN | {"If-Match": "latest"}}, 422),
        ({"content": rb'{"\ud83d\ude00": {}}', "headers": TOKEN}, 422),
        ({"content": rb'{"14.2": {"source": "\ud83d"}}', "headers": TOKEN}, 422),
        ({"content": b"{", "headers": TOKEN}, 422),
        ({"content": b"\xff\xfa", "headers": TOKEN}, 422),
    ],
)
def test_a_refused_write_changes_nothing(client, request_parts, status):
    reply = client.put("/admin/matrix/cuda", **request_parts)
    assert (reply.status_code, reply.json()["verdict"]) == (status, "fail")
    assert versions(client) == []


def test_writes_are_off_without_a_token(store_url):
    client = client_of(store_url, token="")
    reply = client.put("/admin/matrix/cuda", json=ROW, headers={"Authorization": "Bearer"})
    assert (reply.status_code, versions(client)) == (403, [])


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/matrix/cdua", 404),
        ("/versions/9", 404),
        ("/versions/x", 422),
        ("/what-if?cuda=twelve", 422),
        ("/what-if?cdua=12.8", 422),
        ("/what-if?torch=2.8+2.9", 422),
        ("/what-if?version=9", 404),
        ("/matrix/cuda?version=x", 422),
        ("/nothing", 404),
    ],
)
def test_a_bad_read_gets_a_problem(small, path, status):
    reply = small.get(path)
    assert reply.status_code == status
    assert reply.json()["problems"][0]["suggestion"]


def test_a_store_that_is_gone(small, tmp_path):
    (tmp_path / "store.db").unlink()
    for path in ("/matrix", "/matrix/cuda", "/versions", "/versions/1", "/what-if?cuda=12.8"):
        assert small.get(path).status_code == 503


def test_a_wrong_method_is_told_the_right_one(small):
    reply = small.post("/admin/matrix/cuda")
    assert (reply.status_code, reply.headers["Allow"]) == (405, "PUT")


def test_an_escaped_emoji_is_one_character(client):
    body = json.dumps({"Z1": {"capability": "sm90", "source": "tried \N{ROCKET}"}})
    assert body.isascii()
    client.put("/admin/matrix/gpus", content=body, headers=TOKEN)
    assert client.get("/matrix/gpus").json()["rows"]["Z1"]["source"] == ["tried \N{ROCKET}"]


@pytest.mark.parametrize(
    ("query", "verdict"),
    [
        ("torch=2.8.0+cu128&gpu=B200", "ok"),
        ("torch=2.8.0+cu126&gpu=B200", "fail"),
        ("torch=2.8.0+rocm6.4&gpu=MI300X", "ok"),
        ("torch=2.9.1&package=vllm==0.16.0+cu128", "ok"),
        ("cuda=12.8&gpu_arch=8.0+PTX,9.0+PTX", "ok"),
    ],
)
def test_a_bare_plus_in_a_version_is_a_plus(small, query, verdict):
    answer = small.get(f"/what-if?{query}").json()
    assert answer == small.get(f"/what-if?{query.replace('+', '%2B')}").json()
    assert answer["verdict"] == verdict


def test_a_plus_between_words_is_a_space(small):
    assert small.get("/what-if?torch=torch+2.8&gpu=RTX+4090").json()["verdict"] == "ok"


def test_the_document_has_the_parameters_the_body_and_the_token(small):
    document = small.get("/openapi.json").json()
    asked = document["paths"]["/what-if"]["get"]["parameters"]
    assert {parameter["name"] for parameter in asked} == {"version", *OPTIONS}
    put = document["paths"]["/admin/matrix/{table}"]["put"]
    parameters = {parameter["name"]: parameter["schema"] for parameter in put["parameters"]}
    assert parameters.keys() == {"table", "message", "If-Match"}
    for table in small.get("/matrix").json()["tables"]:
        written = small.put(f"/admin/matrix/{table}", json={}, headers=TOKEN)
        assert written.is_success == (table in parameters["table"]["enum"]) == (table != "blas")
    ((scheme,),) = put["security"]
    assert document["components"]["securitySchemes"][scheme] == {"type": "http", "scheme": "bearer"}
    schema = put["requestBody"]["content"]["application/json"]["schema"]
    (example,) = schema["examples"]
    jsonschema.validate(example, schema)
    assert small.put("/admin/matrix/gpus", json=example, headers=TOKEN).json()["version"] == 1


@contextmanager
def served(project):
    project.write("token", "right\n")
    command = [sys.executable, "-m", "forage_gen", "catalog", "serve", "--port", "0"]
    with subprocess.Popen([*command, "--token-file", "token"], stderr=subprocess.PIPE) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline().decode())[0]
            with httpx.Client(base_url=address, headers=TOKEN, timeout=60, trust_env=False) as web:
                yield web
        finally:
            server.terminate()


@pytest.mark.slow
def test_the_command_serves_twenty_writers_on_loopback(project, store_url):
    with served(project) as web:
        rows = [{f"Z{number}": {"capability": "sm90"}} for number in range(20)]
        with ThreadPoolExecutor(20) as pool:
            list(pool.map(lambda row: web.put("/admin/matrix/gpus", json=row), rows))
        assert versions(web) == list(range(20, 0, -1))
        assert len(web.get("/matrix/gpus").json()["overlaid"]) == 20


@pytest.mark.slow
def test_a_kept_alive_request_does_not_wait_for_a_delayed_ack(project, monkeypatch):
    monkeypatch.delenv("FORAGE_CATALOG_STORE", raising=False)
    with served(project) as web:
        seconds = [web.get("/matrix").elapsed.total_seconds() for _ in range(60)]
    # The delay is 40 ms. A busy machine slows some requests, and a new connection has no delay.
    assert sorted(seconds)[15] < 0.03
