# What torch is built on, by the name that `build.patches` takes for it.
#
#   attribute  where nixpkgs has it
#   backends   the builds that have it, if not all
#   multi_gpu  `multi_gpu: false` leaves it out
#   shared     the packages that need no torch are built on it too
#
# nixpkgs compiles each once for a pin, a system and a toolkit, and no cache of NixOS has it.
#
#   once_per     what else it is compiled again for
#   minutes      a rough guess at one build, and with `targets` at each target; not measured
#   from_torch   the first torch that has it
#   under_wheel  PyTorch's own wheel needs it too

magma:
  attribute: magma
  backends: [cuda]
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
  backends: [cuda]
  once_per: [python]
  minutes: [10, 30]
  inferred: *guessed
  source: *torch
