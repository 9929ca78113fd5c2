"""The JSON Schema accepts what the reader accepts, and has the reader's keys."""

import json
import re

import pytest
import yaml
from jsonschema import Draft7Validator

from forage_gen import load_catalog
from forage_gen.base.yaml_reader import YamlReader
from forage_gen.matrix.reader import read_spec
from support.project import REPOSITORY, forage_gen

BASE = "matrix: {python: 3.13, gpu_arch: sm90, cpu_isa: avx2, cuda: 12.8}\n"
PIN = f"rev: {'1' * 40}, nar_hash: sha256-{'A' * 43}=, cuda: cu128, python: [3.10, py313]"


@pytest.fixture(scope="module")
def schema():
    return json.loads(forage_gen("schema").stdout)


def complaints(schema, text):
    return [error.message for error in Draft7Validator(schema).iter_errors(yaml.safe_load(text))]


def reader_problems(project, text):
    project.write("matrix.yaml", text).write("k/build.toml", "").write("a.nix", "")
    return read_spec(project / "matrix.yaml", load_catalog()).problems


def maps(schema):
    """Every closed map that the schema describes."""
    if isinstance(schema, dict) and schema.get("additionalProperties") is False:
        yield schema["properties"]
    for child in schema.values() if isinstance(schema, dict) else schema:
        if isinstance(child, (dict, list)):
            yield from maps(child)


def test_it_is_a_valid_schema_with_a_description_for_every_key(schema):
    Draft7Validator.check_schema(schema)
    assert all(key["description"].endswith(".") for keys in maps(schema) for key in keys.values())


def test_it_offers_completions(schema):
    offered = {name: entry["anyOf"][0]["enum"] for name, entry in schema["definitions"].items()}
    assert {"cpu", "sm90a", "H100", "RTX 5090"} <= set(offered["gpu_arch"])
    assert "armv8.2" in offered["cpu_isa"] and "12.8" in offered["cuda"]
    assert "hybrid" in schema["properties"]["strategy"]["anyOf"][0]["enum"]


def test_every_map_has_the_keys_that_the_reader_asks_for(schema, project, monkeypatch):
    asked, fields = set(), YamlReader.fields

    def spy(doc, node, where, keys, *more):
        asked.add(frozenset(keys))
        return fields(doc, node, where, keys, *more)

    monkeypatch.setattr(YamlReader, "fields", spy)
    everything = "include: {}\noverrides: {match: {}}\nnaming: {}\nkernels: {path: k}\n"
    everything += "environments: {e: {}}\npackages: {p: {}}\nbuild: {source: {}}\ncache: {}\n"
    reader_problems(project, BASE + everything + "pins: {p: {source: {}}}\nfleet: {m: {}}")
    assert asked == {frozenset(keys) for keys in maps(schema)}


def examples():
    yield from (path.read_text() for path in REPOSITORY.glob("templates/examples/*.yaml"))
    yield from (path.read_text() for path in REPOSITORY.glob("tests/*/stored/*/matrix.yaml"))
    yield (REPOSITORY / "matrix.yaml").read_text()
    for page in (REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))):
        yield from re.findall(r"```yaml\n(?!# (?!matrix))(.*?)```", page.read_text(), re.DOTALL)


def test_it_accepts_every_example(schema):
    texts = list(examples())
    assert len(texts) > 8
    assert [complaint for text in texts for complaint in complaints(schema, text)] == []


@pytest.mark.parametrize(
    "text",
    [
        "matrix: {python: [3.10, py313, python312, 311, 3_14], gpu_arch: CPU, cpu_isa: ARMV8_2}",
        "include: {gpu_arch: [sm_90, SM86, 89, 8.0, rtx 5090, [sm80, 90], sm80_sm90, mps]}",
        "include: [{cuda: [cu128, cuda12_9, 126, 13.0], torch: torch29, blas: MKL}]",
        "version: 1\nstrategy: Hybrid\nlegacy_gpus: 86\nnaming: SHORT\nflox: 'No'",
        "version: '1'\nstrategy: ' minimal '\nflox: off\nnixpkgs: NixOS-25.11\ndefault: 7",
        "version:\nstrategy:\nnaming:\nflox:\nbuild:\nexclude:\npins:\nkernels:\noverrides: [~]",
        "build: {ptx: yes, cflags: -O3, env: {A: 1, B: true, C: null}, companions: TorchVision}",
        "build: {ptx: , blas: , env: , extend: a.nix, system_features: [big-parallel, 64]}",
        "exclude: &a {gpu_arch: [[80, 90]]}\noverrides: {match: {<<: *a, cuda: 12.8}, build: }",
        "naming: {gpu: 'torch{torch}.{cu}+{gpu_arch}', cpu: 12}",
        "kernels: k",
        "kernels: [k, {path: k, backends: CUDA, builder: Upstream, upstream: {variants: a-1}}]",
        "pins: {mine: {" + PIN + ", torch: 2.10, last_modified: 1, overlays: a.nix}}",
    ],
)
def test_it_accepts_every_spelling(schema, project, text):
    text = text if text.startswith("matrix") else BASE + text
    assert reader_problems(project, text) == []
    assert complaints(schema, text) == []


@pytest.mark.parametrize(
    "text",
    [
        "stratgy: full",
        "strategy: fastest",
        "strategy: [full]",
        "version: 2",
        "flox: maybe",
        "exclude: [sm90]",
        "include: {python: [[3.13]]}",
        "build: {jobs: 4}",
        "build: {env: [A]}",
        "overrides: [{build: {ptx: true}}]",
        "naming: {gpu: a b}",
        "kernels: [{builder: upstream}]",
        "pins: {mine: {torch: 2.9}}",
    ],
)
def test_it_refuses_mistakes_of_shape_as_the_reader_does(schema, project, text):
    assert reader_problems(project, BASE + text)
    assert complaints(schema, BASE + text)
