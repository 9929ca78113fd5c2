title: Builds for AMD GPUs
rules:
  gfx-not-in-pin: [error, "The pin's torch cannot be built for that AMD target.", "Use the target or the pin that the message names."]
  rocm-unknown-in-pin: [either, "The pin does not say which ROCm or targets it has. An error unless the pin or the `rocm` axis gives the version, which the build's name needs.", "Run `forage-gen pin update`, or give the pin `rocm` and `gfx`."]
  rocm-lacks-system: [error, "An AMD GPU with an Arm CPU level.", "Pair it with an x86 `cpu_isa`."]
  rocm-library-lacks-gfx: [warning, "aotriton or hipBLASLt has no kernels for the target, so torch falls back on slower ones.", "Use a later pin if the message names one."]
  gpu-vendors-mixed: [error, "One build lists both NVIDIA's and AMD's GPUs.", "Give each vendor's GPUs a build of their own."]
  gfx-by-family: [warning, "The GPU runs code for the first target of its family, through nixpkgs' patched runtime.", "Run `forage-gen verify` on that machine."]
  package-lacks-rocm: [warning, "nixpkgs compiles that package's own GPU operators, such as torchvision's `nms`, only for CUDA.", "Do without them on the GPU, or give the package a `file` of your own."]
