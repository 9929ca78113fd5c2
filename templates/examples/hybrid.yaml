# The newest toolkit for every GPU, and an old one as well for SM89 and SM86.
# `forage-gen list` shows the builds, and `forage-gen render` writes their recipes.
version: 1

# A build takes the first pin that can make it. Only nixos-25.05 has CUDA 12.2, with torch 2.7.
nixpkgs: [nixos-25.11, nixos-25.05]

matrix:
  python: [3.11, 3.12, 3.13]
  gpu_arch: [sm120, sm90, sm89, sm86, cpu]
  cpu_isa: [avx2, avx512]
  cuda: [12.2, 12.9]

strategy: hybrid
legacy_gpus: [sm89, sm86]

# One CPU level for each GPU.
exclude:
  - {gpu_arch: [sm120, sm90, sm89], cpu_isa: avx2}
  - {gpu_arch: [sm86, cpu], cpu_isa: avx512}
