# One toolkit for each of the driver branches 535, 550, 570, 575 and 580. Every CUDA 12 build runs
# on all of them; a matching toolkit matters for PTX and for the newest driver calls.
# `forage-gen list` shows the builds, and `forage-gen render` writes their recipes.
version: 1

# A build takes the first pin that can make it, so torch is 2.9 on CUDA 12.8 and 12.9, 2.7 on 12.2
# and 12.4, and 2.12 on 13.0.
nixpkgs: [nixos-25.11, nixos-25.05, nixos-unstable]

matrix:
  python: [3.13]
  gpu_arch: [sm90, sm89, sm86, cpu]
  cpu_isa: [avx2, avx512]
  cuda: [12.2, 12.4, 12.8, 12.9]

# One CPU level for each GPU.
exclude:
  - {gpu_arch: [sm90, sm89], cpu_isa: avx2}
  - {gpu_arch: [sm86, cpu], cpu_isa: avx512}

include:
  - {gpu_arch: sm120, cpu_isa: avx512, cuda: [12.9, 13.0]}
