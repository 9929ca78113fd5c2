"""Writes an image to stdout, in the format of `docker save`."""

import hashlib
import io
import json
import sys
import tarfile
from pathlib import Path

settings_file, top, graph = sys.argv[1:]
settings = json.loads(Path(settings_file).read_text())


def packed(paths):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as tar:
        for path in paths:
            tar.add(path, filter=lambda entry: entry.replace(mtime=1, uid=0, gid=0, deep=False))
    return data.getvalue()


def add(archive, name, data):
    entry = tarfile.TarInfo(name)
    entry.size = len(data)
    archive.addfile(entry, io.BytesIO(data))


paths = sorted(set(Path(graph).read_text().split()) - {settings_file, top})
paths.sort(key=lambda path: -len(packed([path])))
own = settings["maxLayers"] - 2
groups = [[path] for path in paths[:own]] + [paths[own:]] * (len(paths) > own)
layers = [*map(packed, groups), Path(top).read_bytes()]
digests = [hashlib.sha256(layer).hexdigest() for layer in layers]
image = {
    "os": "linux",
    "architecture": settings["architecture"],
    "config": settings["config"],
    "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}" for digest in digests]},
}
names = [f"{digest}/layer.tar" for digest in digests]
manifest = [{"Config": "image.json", "RepoTags": [settings["reference"]], "Layers": names}]
with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as archive:
    for name, layer in zip(names, layers, strict=True):
        add(archive, name, layer)
    add(archive, "image.json", json.dumps(image).encode())
    add(archive, "manifest.json", json.dumps(manifest).encode())
