"""Small kernel projects whose sources only have to exist."""

import tomllib
from textwrap import dedent

TORCH = '[torch]\nsrc = ["torch-ext/binding.cpp"]\n'
V4 = 'version = 2\nlicense = "MIT"\n'


def table(name, backend, more="", depends='"torch"'):
    return (
        f'[kernel.{name}]\nbackend = "{backend}"\nsrc = ["{name}.cpp"]\n'
        f"depends = [{depends}]\n{more}\n"
    )


def kernel(project, backends, text="", name="demo", folder=None):
    """Write a project. `text` continues the [general] table."""
    folder = folder or name
    listed = f"backends = {backends.split()}\n" if backends else ""
    text = f'[general]\nname = "{name}"\n{listed}{dedent(text)}'
    project.write(f"{folder}/build.toml", text)
    document = tomllib.loads(text)
    python = "tvm-ffi-ext" if "tvm-ffi" in document else "torch-ext"
    project.write(f"{folder}/{python}/{name.replace('-', '_')}/__init__.py", "")
    for owner in (document.get("torch", {}), *document.get("kernel", {}).values()):
        for path in owner.get("src", ()):
            project.write(f"{folder}/{path}", "")
    return project


def planned(project):
    """The kernel variants, by folder name."""
    return {v["variant"]: v for v in project.variants().values() if v["kind"] == "kernel"}


def left_out(project):
    skipped = (item for item in project.listing()["skipped"] if item["kind"] == "kernel")
    return {item["variant"] or item["backend"]: item["problems"][0]["rule"] for item in skipped}
