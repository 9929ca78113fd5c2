# The PyTorch builds that you want. `forage-gen list` shows them, `forage-gen render` writes their
# recipes, and `nix build .#NAME` or `flox build NAME` builds one.
version: 1
nixpkgs: nixos-25.11

# Every combination of these is a build, unless it is excluded or impossible.
matrix:
  python: [3.13]
  gpu_arch: [sm120, sm90, sm89, sm86, cpu] # names work too: RTX 5090, H100, L40S
  cpu_isa: [avx2, avx512]
  cuda: [12.8]

# One CPU level for each GPU.
exclude:
  - {gpu_arch: [sm120, sm90, sm89], cpu_isa: avx2}
  - {gpu_arch: [sm86, cpu], cpu_isa: avx512}

# build:
#   companions: [torchvision, torchaudio]
#
# overrides:
#   - match: {gpu_arch: cpu}
#     build: {blas: mkl}
