# What torch is built on, by the name that `build.patches` takes for it.
#
#   attribute  where nixpkgs has it
#   backends   the builds that have it, if not all
#   multi_gpu  `multi_gpu: false` leaves it out
#   shared     the packages that need no torch are built on it too
#
# nixpkgs compiles each once for a pin, a system and a toolkit.
#
#   cached_for   the backends for which NixOS's cache has it, unless it is patched or specialised
#   once_per     what else it is compiled again for
#   minutes      a rough guess at one build, and with `targets` at each target; not measured
#   from_torch   the first torch that has it
#   under_wheel  PyTorch's own wheel needs it too
#   gfx, provides  from each ROCm on, the targets that it has kernels for, and what others lack

magma:
  attribute: magma
  backends: [cuda, rocm]
  cached_for: [rocm]
  once_per: [targets]
  minutes: [20, 40]
  inferred: &guessed [minutes]
  source: &torch ["Swarsel/nixpkgs@4aa6836a64 pkgs/development/python-modules/torch/source/default.nix"]
nccl:
  attribute: cudaPackages.nccl
  backends: [cuda]
  multi_gpu: true
  shared: true
  under_wheel: true
  once_per: [targets, ptx]
  minutes: [5, 10]
  inferred: *guessed
  source: *torch
# With UCC and Open MPI, which it is built on.
nvshmem:
  attribute: cudaPackages.libnvshmem
  backends: [cuda]
  multi_gpu: true
  from_torch: "2.12"
  under_wheel: true
  once_per: [targets, ptx]
  minutes: [20, 40]
  inferred: *guessed
  source: *torch
triton:
  attribute: pythonPackages.triton
  backends: [cuda, rocm]
  cached_for: [rocm]
  once_per: [python]
  minutes: [10, 30]
  inferred: *guessed
  source: *torch

rocblas:
  attribute: rocmPackages.rocblas
  backends: [rocm]
  cached_for: [rocm]
  once_per: [targets]
  minutes: [30, 120]
  inferred: *guessed
  source: *torch
hipblaslt:
  attribute: rocmPackages.hipblaslt
  backends: [rocm]
  cached_for: [rocm]
  once_per: [targets]
  minutes: [60, 120]
  provides: fast and FP8 matrix products
  gfx:
    "6.3": [gfx90a, gfx942]
    "6.4": [gfx908, gfx90a, gfx942, gfx950, gfx1100, gfx1101, gfx1151, gfx1200, gfx1201]
    "7.2": [gfx908, gfx90a, gfx942, gfx950, gfx1100, gfx1101, gfx1150, gfx1151, gfx1200, gfx1201]
  inferred: *guessed
  source:
    - "pkgs/development/rocm-modules of faukah/nixpkgs@3b20077cd8, LunNova/nixpkgs@2fc741b33a and Swarsel/nixpkgs@4aa6836a64"
    - "https://github.com/ROCm/composable_kernel/issues/3362 (an hour for one target)"
# With 6.3 nixpkgs built it without any kernels. The file for 6.4 was not found, and counts as 7.2's.
aotriton:
  attribute: rocmPackages.aotriton
  backends: [rocm]
  cached_for: [rocm]
  once_per: [targets]
  minutes: [60, 180]
  provides: flash and memory-efficient attention
  gfx:
    "6.3": []
    "6.4": [gfx90a, gfx942, gfx950, gfx1100, gfx1150, gfx1151, gfx1200, gfx1201]
  inferred: [minutes, gfx]
  source: ["pkgs/development/rocm-modules of faukah/nixpkgs@3b20077cd8 and Swarsel/nixpkgs@4aa6836a64"]
# With Composable Kernel, which it is built on.
miopen:
  attribute: rocmPackages.miopen
  backends: [rocm]
  cached_for: [rocm]
  once_per: [targets]
  minutes: [120, 360]
  inferred: *guessed
  source: *torch
