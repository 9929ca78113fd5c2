"""Damaged input for each reader. test_fuzz.py runs a seeded sample.

For a longer run that follows coverage, install atheris and give a target and libFuzzer's options:

    python tests/robustness/fuzz.py matrix -max_total_time=120

A finding is saved as crash-HASH in the working directory. Pass that file to run it again.
"""

import io
import re
import shutil
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from random import Random

TESTS = Path(__file__).resolve().parents[1]
PROJECT = TESTS / "released/project"

# The file in a copy of PROJECT, the commands that read it, and patterns under tests/ for its seeds.
TARGETS = {
    "matrix": (
        "matrix.yaml",
        ["render --check --upgrade-recipe"],
        ["released/project/matrix.yaml", "robustness/seeds/matrix*", "../templates/examples/*"],
    ),
    "kernel": ("compiled/build.toml", ["render --check"], ["released/project/c*/build.toml"]),
    "migrate": (
        "compiled/build.toml",
        ["check compiled", "migrate compiled --diff --to 6 --license MIT"],
        ["released/project/*/build.toml", "robustness/seeds/*.toml"],
    ),
    "lock": ("forage.lock", ["render --check"], ["released/project/forage.lock"]),
    "overlay": (
        "catalog.yaml",
        ["what-if --catalog catalog.yaml --torch 2.12 --cuda 14.2 --gpu H100 --driver 535"],
        ["catalog/invented.yaml"],
    ),
    "profile": ("lab.yaml", ["resolve --profile lab.yaml"], ["robustness/seeds/profile.yaml"]),
    "host": (
        "host.txt",
        ["detect --from host.txt", "select --from host.txt", "what-if --from host.txt"],
        ["released/host.txt", "robustness/seeds/host*.txt"],
    ),
    "inventory": ("nodes.txt", ["detect --from nodes.txt"], ["robustness/seeds/nodes-*"]),
}
ODD = [
    *(b"", b"0", b"-1", b"1e999", b"99999999999999999999", b"9" * 5000, b"1.2.3", b"0.0", b"nan"),
    *(b"null", b"true", b"[]", b"{}", b"[[]]", b"[{}]", b'""', b"[null]", b'{"a": 1}', b"[1, 1]"),
    *(b"&a ", b"*a", b"<<", b"!!binary ", b"!x ", b"? ", b"|", b"- ", b"#", b"'", b'"', b"="),
    *(rb'"\u0000"', rb'"\ud800"', rb'"\n"', b"\0", b"\xff", b"\t", b"\r", b"${x}", b"{0}", b"%s"),
    *(b".", b"..", b"/", b"a" * 300, *(c.encode() for c in "\xa0\xb2\xdf\u0130\u0663\u2028\ufeff")),
]
WORD = re.compile(rb'"[^"\n]*"|\[[^][]*\]|\{[^{}]*\}|[\w.+-]+')


@cache
def seeds(target):
    found = [path.read_bytes() for glob in TARGETS[target][2] for path in sorted(TESTS.glob(glob))]
    assert found
    return found


def mutate(data, target, random):
    """Change a word, a number, a list or a line."""
    other = random.choice(seeds(target))
    words = list(re.finditer(random.choice([WORD, rb"[\w.+-]+", rb"\d+"]), data))
    if words and random.random() < 0.75:
        word = random.choice(words)
        new = random.choice(random.choice([ODD, WORD.findall(other), re.findall(rb"\w+", other)]))
        return data[: word.start()] + new + data[word.end() :]
    lines = data.splitlines(keepends=True)
    at = random.randrange(len(lines) + 1)
    lines[at : at + random.randrange(2)] = random.sample(
        other.splitlines(True), random.randrange(2)
    )
    return b"".join(lines)


def runner(target, folder):
    """A function that gives the worst exit status for some input, and raises on a bug."""
    import typer

    from forage_gen.cli.app import app

    file, lines, _ = TARGETS[target]
    shutil.copytree(PROJECT, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("nix"))
    commands = typer.main.get_command(app).commands
    calls = [(commands[name], arguments) for name, *arguments in map(str.split, lines)]

    def status(call, arguments):
        try:
            return call.main(list(arguments), standalone_mode=False) or 0
        except typer.BadParameter as usage:
            return usage.exit_code

    def run(data):
        (folder / file).write_bytes(data)
        output = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
        with chdir(folder), redirect_stdout(output), redirect_stderr(output):
            statuses = [status(*call) for call in calls]
        assert max(statuses) <= 2
        assert not re.search(rb"\[(unexpected|migrate-unfaithful)\]", output.buffer.getvalue())
        return max(statuses)

    return run


def main():
    import atheris

    def mutator(data, size, seed):
        random = Random(seed)
        if random.random() < 0.2:
            return atheris.Mutate(data, size)
        return mutate(data, target, random)[:size]

    _, target, *options = sys.argv
    with tempfile.TemporaryDirectory() as project, tempfile.TemporaryDirectory() as corpus:
        with atheris.instrument_imports(include=["forage_gen"]):
            run = runner(target, Path(project))
            for index, seed in enumerate(seeds(target)):
                run(seed)
                Path(corpus, str(index)).write_bytes(seed)
        inputs = [corpus] if all(option.startswith("-") for option in options) else []
        arguments = [sys.argv[0], "-timeout=20", "-max_len=32768", *options, *inputs]
        atheris.Setup(arguments, lambda data: run(data) and None, custom_mutator=mutator)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
