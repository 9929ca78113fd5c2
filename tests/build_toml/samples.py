"""Small files of each format, and ways to run them."""

import tomllib

from kernels._rust import Build as UpstreamBuild

from forage_gen.kernels import Format, plan_migration

KERNEL = 'depends = ["torch"]\nsrc = ["scale.cu"]\n'
V1 = f'[general]\nname = "scale"\n\n[torch]\nsrc = ["bind.cpp"]\n\n[kernel.scale]\n{KERNEL}'
V2 = V1 + 'backend = "cuda"\n'
V3 = V2.replace('"scale"\n', '"scale"\nbackends = ["cuda"]\n')
V4 = V3.replace('"scale"\n', '"scale"\nversion = 2\nlicense = "MIT"\n')
V5 = V4.replace("version = 2\n", "version = 2\nedition = 5\n")
V6 = V5.replace("edition = 5", "edition = 6").replace('backend = "cuda"', 'language = "cpp-cuda"')
BY_FORMAT = dict(zip(Format, (V1, V2, V3, V4, V5, V6), strict=True))
TARGETS = [format for format in Format if format.number >= 3]


def general(text, *lines):
    """`text` with more lines in [general], from line 2 on."""
    return text.replace("[general]\n", "".join(f"{line}\n" for line in ("[general]", *lines)), 1)


def write(folder, content):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "build.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def migrated(folder, text, to=Format.V3):
    return plan_migration(write(folder, text), to, "MIT").after.decode()


def parsed(data):
    return tomllib.loads(data.decode("utf-8-sig"))


def upstream_backends(folder, content):
    """The backends that the `kernels` package reads. Raises ValueError if it refuses the file."""
    write(folder, content)
    return [str(backend) for backend in UpstreamBuild.open(folder).general.backends]
