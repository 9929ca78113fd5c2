# What it takes to build a kernel.

systems:
  names: [aarch64-darwin, aarch64-linux, x86_64-linux]
  source: ["huggingface/kernels@8ac69fc flake.nix"]

# Further folder names for a noarch backend.
noarch_aliases:
  # kernels 0.11.7 looks for torch-npu, and 0.19.3 for torch-cann.
  names: {cann: [torch-npu]}
  source: ["kernels 0.11.7: kernels/utils.py", "kernels 0.19.3: kernels/_internals/variants.py"]

cxx_standard:
  from_torch: {"2.0": 17, "2.12": 20}
  source: ["huggingface/kernels@8ac69fc kernel-builder/src/pyproject/templates/utils.cmake"]

# The oldest standard that torch's headers compile as. Those of its stable ABI ask for less.
least_cxx_standard:
  from_torch: {"2.1": 17, "2.14": 20}
  inferred: ["2.1"]
  source: ["measured: g++ -std=c++17 on the headers of the 2.13.0 and 2.14.1 wheels"]

# Compiler flags that only one processor family takes, by how they start. The first match counts.
machine_flags:
  prefixes:
    aarch64: [-march=armv, -mcpu=, -msve, -moutline-atomics, -mno-outline-atomics,
      -mbranch-protection, -mcmodel=tiny, -mstrict-align, -mfix-cortex, -mtune=cortex,
      -mtune=neoverse]
    x86_64: [-march=, -mavx, -msse, -mssse, -mfma, -mf16c, -mamx, -mbmi, -mno-avx, -mno-sse,
      -mno-fma, -m64, -mmmx, -maes, -mvaes, -mpclmul, -mvpclmul, -mgfni, -msha, -mpopcnt, -mlzcnt,
      -mmovbe, -mxsave, -mfpmath, -masm=, -mprefer-vector-width, -mcmodel=large, -mcmodel=medium,
      -mtune=skylake, -mtune=haswell, -mtune=icelake, -mtune=sapphire, -mtune=znver, -mtune=intel]
  # GCC for AArch64 refuses these, the second only beside -fPIC. Apple's compiler may take them.
  linux_only: [-m64, -mcmodel=large]
  source:
    - "measured: each flag with x86_64-linux-gnu-g++ and aarch64-linux-gnu-g++ 12.2, beside -fPIC"
    - "https://gcc.gnu.org/onlinedocs/gcc/AArch64-Options.html"
    - "https://gcc.gnu.org/onlinedocs/gcc/x86-Options.html"

# Upstream drops these from `cuda-flags` below the toolkit that introduced them, and kernels rely on it.
late_nvcc_flags:
  first_toolkit: {-static-global-template-stub: "12.8"}
  source: ["huggingface/kernels@8ac69fc kernel-builder/src/pyproject/templates/kernel.cmake"]

# What a kernel's own flake.nix may pass to upstream's builder that decides whether it builds.
builder_arguments:
  names: [doGetKernelCheck, torchVersions]
  source: ["huggingface/kernels@8ac69fc flake.nix"]

# What compiling takes. A variant's time is that of its files spread over `cores`, and at least
# that of its longest file.
#
#   seconds           one file for one target: C++, GPU code, and GPU code that uses CUTLASS.
#                     The last is half and twice the one file that was measured.
#   upstream_targets  how many targets upstream's builder compiles a table for that lists none
cost:
  seconds: {cpp: [2, 23], gpu: [13, 71], cutlass: [112, 448]}
  noarch_minutes: [0, 1]
  upstream_targets: 10
  cores: 16
  cutlass_job_memory_gb: 6
  inferred: [noarch_minutes, cores]
  source:
    - "measured: processor time of g++ 12.2 and nvcc 13.0 at -O3 for sm80 with torch 2.13, on two
      C++ files, three CUDA files and flash-attn2's flash_fwd_hdim64_fp16_sm80.cu"
    - "huggingface/kernels@8ac69fc kernel-builder/src/pyproject/templates/torch/preamble.cmake"
    - "flash-attn's `job_memory_gb` in packages.yaml"

# Tags of NVIDIA/cutlass, by `depends` name. The hashes were not recomputed.
cutlass:
  releases:
    cutlass_2_10: {version: "2.10.0", hash: "sha256-e2SwXNNwjl/1fV64b+mOJvwGDYeO1LFcqZGbNten37U="}
    cutlass_3_5: {version: "3.5.1", hash: "sha256-sTGYN+bjtEqQ7Ootr/wvx3P9f8MCDSSj3qyCWjfdLEA="}
    cutlass_3_6: {version: "3.6.0", hash: "sha256-FbMVqR4eZyum5w4Dj5qJgBPOS66sTem/qKZjYIK/7sg="}
    cutlass_3_8: {version: "3.8.0", hash: "sha256-oIzlbKRdOh6gp6nRZ8udLSqleBFoFtgM7liCBlHZLOk="}
    cutlass_3_9: {version: "3.9.2", hash: "sha256-teziPNA9csYvhkG5t2ht8W8x5+1YGGbHm8VKx4JoxgI="}
    cutlass_4_0: {version: "4.0.0", hash: "sha256-HJY+Go1viPkSVZPEs/NyMtYJzas4mMLiIZF3kNX+WgA="}
    cutlass_4_4: {version: "4.4.2", hash: "sha256-0q9Ad0Z6E/rO2PdM4uQc8H0E0qs9uKc3reHepiHhjEc="}
    cutlass_4_5: {version: "4.5.2", hash: "sha256-5SMEfoqB2QXRfH5wBwTKKjez0x2zhR8T8EA0bqPMqwM="}
  source: ["huggingface/kernels@8ac69fc nix-builder/pkgs/cutlass/default.nix"]

# Hugging Face's builders. A row is [torch, backend, toolkit, systems, tvm-ffi version if any].
builders:
  huggingface/kernel-builder:
    rev: c6c83df374ba0f43b53883ed3a4eeb94709706ee
    nar_hash: sha256-ApVGObjNyB6lga3vkd6yCCuFekPKsTCXaDVvQ+NU07o=
    # Its Nix code needs `general.backends`, so it takes no v1 or v2 file, though its parser does.
    formats: [3]
    later_additions: false
    rows:
      - ["2.8", cpu, null, &all [aarch64-darwin, aarch64-linux, x86_64-linux]]
      - ["2.8", cuda, "12.6", &x86 [x86_64-linux]]
      - ["2.8", cuda, "12.8", *x86]
      - ["2.8", cuda, "12.9", &linux [aarch64-linux, x86_64-linux]]
      - ["2.8", metal, null, &mac [aarch64-darwin]]
      - ["2.8", rocm, "6.3", *x86]
      - ["2.8", rocm, "6.4", *x86]
      - ["2.8", xpu, "2025.1", *x86]
      - ["2.9", cpu, null, *all]
      - ["2.9", cuda, "12.6", *linux]
      - ["2.9", cuda, "12.8", *linux]
      - ["2.9", cuda, "13.0", *linux]
      - ["2.9", metal, null, *mac]
      - ["2.9", rocm, "6.3", *x86]
      - ["2.9", rocm, "6.4", *x86]
      - ["2.9", xpu, "2025.2", *x86]
      - ["2.10", cpu, null, *all]
      - ["2.10", cuda, "12.6", *linux]
      - ["2.10", cuda, "12.8", *linux]
      - ["2.10", cuda, "13.0", *linux]
      - ["2.10", metal, null, *mac]
      - ["2.10", rocm, "7.0", *x86]
      - ["2.10", rocm, "7.1", *x86]
      - ["2.10", xpu, "2025.3", *x86]
    source: ["huggingface/kernel-builder@c6c83df versions.nix, lib/build.nix"]

  huggingface/kernels:
    rev: 8ac69fc542a4306eade0759ef7c45b4f2ae57df0
    nar_hash: sha256-h7n5IcWCjzbAKh+cyvKCZYix4psCEFcAoyWyTABcexs=
    formats: [4, 5]
    later_additions: true
    rows:
      - ["2.11", cpu, null, *x86]
      - ["2.12", cpu, null, *all, "0.1"]
      - ["2.12", cuda, "12.6", *linux, "0.1"]
      - ["2.12", cuda, "13.0", *linux, "0.1"]
      - ["2.12", cuda, "13.2", *linux, "0.1"]
      - ["2.12", metal, null, *mac]
      - ["2.12", rocm, "7.1", *x86]
      - ["2.12", rocm, "7.2", *x86]
      - ["2.12", xpu, "2025.3", *x86, "0.1"]
      - ["2.13", cpu, null, *all]
      - ["2.13", cuda, "12.6", *linux]
      - ["2.13", cuda, "13.0", *linux]
      - ["2.13", cuda, "13.2", *linux, "0.1"]
      - ["2.13", metal, null, *mac]
      - ["2.13", rocm, "7.1", *x86]
      - ["2.13", rocm, "7.2", *x86]
      - ["2.13", xpu, "2026.0", *x86]
    source: ["huggingface/kernels@8ac69fc nix-builder/versions.nix, nix-builder/lib/build.nix"]
