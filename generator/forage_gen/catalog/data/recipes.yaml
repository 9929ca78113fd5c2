# What a torch recipe is made of.

version: "2026-12-25"

# forage-gen's own choices.
defaults:
  pin: nixos-25.11
  blas: openblas
  legacy_gpus: [sm86, sm89]

cudnn:
  # The floor of cuDNN 9.11 and later.
  min_capability: sm75
  source:
    - "NixOS/nixpkgs pkgs/development/cuda-modules/packages/cudnn.nix"
    - "https://github.com/pytorch/pytorch/issues/162574"

cuda_libraries:
  attributes: [libcublas, libcufft, libcurand, libcusolver, libcusparse]
  cudnn: cudnn
  source: &torch-file
    - "NixOS/nixpkgs@98dbf2793a pkgs/development/python-modules/torch/source/default.nix"

# `system` is the only one that a provider exists for.
blas:
  openblas:
    source: &openblas
      - "Swarsel/nixpkgs@4aa6836a64 pkgs/development/libraries/science/math/openblas/default.nix"
  openblas-avx512:
    system: x86_64-linux
    source: *openblas
  mkl:
    system: x86_64-linux
    source: ["Swarsel/nixpkgs@4aa6836a64 pkgs/by-name/mk/mkl/package.nix"]

companions:
  names: [torchaudio, torchvision]
  source: ["Swarsel/nixpkgs@4aa6836a64 pkgs/development/python-modules"]

mps:
  system: aarch64-darwin
  source: *torch-file

# Variables that `build.env` cannot usefully set, and what to do instead.
reserved_env:
  names:
    CFLAGS: Put compiler flags in `cflags`.
    CXXFLAGS: Put compiler flags in `cflags`.
    CMAKE_C_FLAGS: It would replace the CPU level's flags. Put compiler flags in `cflags`.
    CMAKE_CXX_FLAGS: It would replace the CPU level's flags. Put compiler flags in `cflags`.
    NIX_CFLAGS_COMPILE: It holds nixpkgs' include paths. Put compiler flags in `cflags`.
    TORCH_CUDA_ARCH_LIST: Choose the GPUs with `gpu_arch` and `ptx`.
    MAX_JOBS: nixpkgs resets it before compiling. Use `nix build --cores N`.
  source: *torch-file

# Another project's figures for one torch build on a multi-core machine; not measured here.
estimates:
  hours:
    cpu: [1, 2]
    one_gpu: [2, 3]
    several_gpus: [4, 6]
  store_gb: [1, 2]
  scratch_gb: 17
  source: ["barstoolbluz/build-pytorch@670c310474 BUILD_MATRIX.md"]
