# The vocabulary of build.toml. Which keys each format has is in forage_gen/kernels/formats.
#
# Upstream revisions named in `source`:
#   kernel-builder 2ffd75b   huggingface/kernel-builder, 2025-12-10; introduced v3
#   kernel-builder c6c83df   huggingface/kernel-builder, 2026-01-08; the pinned v1 to v3 builder
#   kernels 8ac69fc          huggingface/kernels, 2026-08-20; the pinned v4 and edition 5 builder
#   kernels 0.19.3           the source distribution on PyPI

backends:
  source: kernels 0.19.3, kernels-common/src/config/v6.rs
  all: [cann, cpu, cuda, metal, neuron, rocm, tpu, xpu]
  # Only these can have [kernel.*] tables.
  compiled: [cpu, cuda, metal, rocm, xpu]
  mlx: [metal]

universal:
  source: kernel-builder 2ffd75b, build2cmake/src/config/v2.rs
  backends: [cpu, cuda, metal, rocm, xpu]

depends:
  source: kernels 0.19.3, kernels-common/src/config/deps.rs; the rename is kernels 7a7c3817
  names:
    - torch
    - torch-stable-abi-shim
    - cutlass_2_10
    - cutlass_3_5
    - cutlass_3_6
    - cutlass_3_8
    - cutlass_3_9
    - cutlass_4_0
    - cutlass_4_4
    - cutlass_4_5
    - sycl_tla
    - metal-cpp
  renamed: {cutlass_sycl: sycl_tla}

python_depends:
  source: kernels 0.19.3, kernels-common/src/python_dependencies.json
  general: [einops, helion, tvm-ffi]
  # tpu takes python-depends from edition 5 on, but has no allow-list in this release.
  backends:
    cuda: [nvidia-cutlass-dsl]
    neuron: [nki]
    xpu: [onednn]

v2_python_depends:
  source: kernel-builder 2ffd75b, build2cmake/src/config/v2.rs
  names: [einops, nvidia-cutlass-dsl]

name:
  source: kernels 0.19.3, kernels-common/src/config/name.rs
  pattern: "[a-z][-a-z0-9]*[a-z0-9]"

git_url:
  source: kernels 0.19.3, kernels-common/src/config/git_url.rs
  schemes: [https, http, git, ssh, git+ssh, git+https, git+http]

defaults:
  source: kernels 8ac69fc, nix-builder/lib/source-set.nix and kernels-data/src/config/v3.rs
  pyext: [py, pyi]
  version: 1

python_folders:
  # No source examined says where an mlx-noarch kernel keeps its Python package.
  source: kernels 8ac69fc, nix-builder/pkgs/kernel-layout-check
  frameworks: {none: torch-ext, torch: torch-ext, torch-noarch: torch-ext, tvm-ffi: tvm-ffi-ext}

compiled_suffixes:
  source: the languages of CMake, and kernels 8ac69fc, kernel-builder/src/pyproject/templates
  names: [.c, .c++, .cc, .cpp, .cu, .cxx, .hip, .metal, .mm]

headers:
  source: kernels 8ac69fc, kernel-builder/src/pyproject; torch/include of the 2.14.1 wheel
  # Every source has these include folders, and the builder writes this header.
  folders: [csrc]
  registration: torch-ext/registration.h
  # How the names of torch's headers start, and of those among them that are its stable ABI.
  torch: [ATen/, torch/]
  stable: [torch/csrc/inductor/aoti_torch/, torch/csrc/stable/, torch/headeronly/]

tests:
  source: kernels 8ac69fc, nix-builder/lib/build.nix; pytest's own files of settings
  # The folder comes first.
  files: [tests, conftest.py, pyproject.toml, pytest.ini, setup.cfg, tox.ini]
  packages: [kernels, pytest]
  hub_owner: kernels-community

# Lines that a Python before this release may wrongly take for a syntax error.
later_syntax:
  source: PEPs 695, 696, 701, 750, 758, 798 and 810
  lines:
    "3.12": '^\s*type\s+\w|\b(def|class)\s+\w+\s*\[|\b([fF][rR]?|[rR][fF])["'']'
    "3.13": '^\s*type\s+\w+\s*\[.*=.*\]|\b(def|class)\s+\w+\s*\[.*='
    "3.14": '\b([tT][rR]?|[rR][tT])["'']|^\s*except\b[^(]*,'
    "3.15": '^\s*lazy\s+(import|from)\b|[\[{(]\s*\*.*\bfor\b'

tileiras:
  source: kernels 0.19.3, kernels-common/src/config/mod.rs
  minver: "13.2"

# All that the last builder of v1 to v3 knows. Later additions to v3 are whatever is not here.
december_2025:
  source: kernel-builder c6c83df, build2cmake/src/config
  tables: [general, torch, kernel]
  general: [name, universal, cuda-minver, cuda-maxver, backends, cuda, xpu, hub, python-depends]
  backends: [cpu, cuda, metal, rocm, xpu]
  python_depends: [einops]
  depends:
    - torch
    - cutlass_2_10
    - cutlass_3_5
    - cutlass_3_6
    - cutlass_3_8
    - cutlass_3_9
    - cutlass_4_0
    - cutlass_sycl
    - metal-cpp
