# This repository's own builds. nix/ and .flox/ are rendered from this file.
version: 1
nixpkgs: nixos-25.11

matrix:
  python: [3.11, 3.12, 3.13]
  gpu_arch: [sm75, sm80, sm86, sm89, sm90, sm100, sm120, cpu]
  cpu_isa: [avx2, avx512]
  cuda: [12.8]

# One CPU level for each GPU.
exclude:
  - {gpu_arch: [sm80, sm89, sm90, sm100, sm120], cpu_isa: avx2}
  - {gpu_arch: [sm75, sm86, cpu], cpu_isa: avx512}

# More levels, for the newest Python.
include:
  - python: 3.13
    gpu_arch: sm120
    cpu_isa: [avx2, avx512, avx512vnni, avx512bf16, armv8.2, armv9]
  - {python: 3.13, gpu_arch: cpu, cpu_isa: [avx512, armv8.2, armv9]}

kernels:
  - examples/clamp
  - examples/swish
