# What a torch recipe is made of. Each group holds fields of Catalog, and their source.

catalog:
  version: "2026-12-25"

# forage-gen's own choices.
defaults:
  default_pin: nixos-25.11
  default_blas: openblas
  legacy_gpus: [sm86, sm89]

cudnn:
  # The floor of cuDNN 9.11 and later.
  cudnn_min_capability: sm75
  source:
    - "NixOS/nixpkgs pkgs/development/cuda-modules/packages/cudnn.nix"
    - "https://github.com/pytorch/pytorch/issues/162574"

cuda_libraries:
  cuda_libraries: [libcublas, libcufft, libcurand, libcusolver, libcusparse]
  cudnn_library: cudnn
  source: &torch-file
    - "NixOS/nixpkgs@98dbf2793a pkgs/development/python-modules/torch/source/default.nix"

# Where a source build ends.
#
#   unlinked_targets       this many cubins and PTX targets in all have been too large to link
#   cflags_refused_on_arm  GCC for AArch64 refuses these beside -fPIC
ceilings:
  unlinked_targets: 10
  cflags_refused_on_arm: [-mcmodel=large]
  source:
    - "https://github.com/pytorch/pytorch/pull/146265 (nine SMs and PTX)"
    - "measured: aarch64-linux-gnu-gcc -fPIC -mcmodel=large"

inductor:
  inductor_min_capability: sm70
  source: ["the wheels of torch 2.0 to 2.16: torch/_inductor/scheduler.py"]

companions:
  companions: [torchaudio, torchvision]
  source: ["Swarsel/nixpkgs@4aa6836a64 pkgs/development/python-modules"]

# ROCm in nixpkgs. Its runtime is patched to load a family's first target on the other members.
# gfx1036, a desktop Ryzen's two compute units, is left out, so that no fleet builds for it.
rocm_in_nixpkgs:
  rocm_systems: [x86_64-linux]
  gfx_family: {gfx902: gfx900, gfx909: gfx900, gfx90c: gfx900, gfx1031: gfx1030, gfx1032: gfx1030,
    gfx1033: gfx1030, gfx1034: gfx1030, gfx1035: gfx1030}
  source: ["Swarsel/nixpkgs@4aa6836a64 pkgs/development/rocm-modules (default.nix, clr/default.nix)"]

# Graphics within a processor, which do not count beside a card.
integrated:
  integrated_gfx: [gfx902, gfx909, gfx90c, gfx1033, gfx1035, gfx1036, gfx1103, gfx1150, gfx1151, gfx1152, gfx1153]
  source: ["llvm/llvm-project llvm/docs/AMDGPUUsage.rst"]

mps:
  mps_system: aarch64-darwin
  source: *torch-file

# Variables that `build.env` cannot usefully set, and what to do instead.
reserved_env:
  reserved_env:
    CFLAGS: Put compiler flags in `cflags`.
    CXXFLAGS: Put compiler flags in `cflags`.
    CMAKE_C_FLAGS: It would replace the CPU level's flags. Put compiler flags in `cflags`.
    CMAKE_CXX_FLAGS: It would replace the CPU level's flags. Put compiler flags in `cflags`.
    NIX_CFLAGS_COMPILE: It holds nixpkgs' include paths. Put compiler flags in `cflags`.
    TORCH_CUDA_ARCH_LIST: Choose the GPUs with `gpu_arch` and `ptx`.
    MAX_JOBS: nixpkgs resets it before compiling. Set `memory_per_job`, or use `nix build --cores N`.
  source: *torch-file

# Another project's figures for one torch build; not measured here. It says only "multi-core".
cost:
  estimates:
    hours_cpu: [1, 2]
    hours_one_gpu: [2, 3]
    hours_several_gpus: [4, 6]
    store_gb: [1, 2]
    scratch_gb: 17
    several_gpus: 4
    cores: 16
    inferred: [several_gpus, cores]
    source: ["barstoolbluz/build-pytorch@670c310474 BUILD_MATRIX.md"]

# The memory that one compiler of torch needs, by backend. Only CUDA's figure was reported; ROCm's
# follows it, and the others are half of it.
memory:
  job_memory_gb: {cpu: 2, mps: 2, cuda: 4, rocm: 4}
  source: ["https://github.com/cms-sw/cmsdist/pull/10174"]

# Each package's name on the package index, with the extras that install CUDA's libraries. A
# library's name also takes `-cuMAJOR`. And where the vendors publish the builds that it lacks.
wheels:
  projects:
    tensorflow: [tensorflow, and-cuda]
    onnxruntime: [onnxruntime-gpu, "cuda,cudnn"]
    tensorrt: tensorrt
    cudnn: nvidia-cudnn
  torch_index: https://download.pytorch.org/whl
  rocm_wheels: https://repo.radeon.com/rocm/manylinux
  rocm_windows_wheels: https://repo.radeon.com/rocm/windows
  source:
    - "PyPI metadata for each project"
    - "astral-sh/uv crates/uv-torch/src/backend.rs"
    - "https://rocm.docs.amd.com/projects/install-on-linux/en/docs-6.2.2/install/3rd-party/tensorflow-install.html"
    - "https://rocm.docs.amd.com/projects/radeon-ryzen/en/docs-7.2.1/docs/install/installryz/windows/install-pytorch.html"

# Names in nixpkgs' Python set. Only Nix knows them all.
#
#   environment_base  what every environment has. torch warns without NumPy, yet does not bring it.
#   under_torch       what torch itself is built on, so that no entry of `packages` may change it
#   python_packages   common ones, for completion and to notice a misspelling
#   nixpkgs_names     names that people and kernels use, with nixpkgs' own
#   second_torch      attributes that are another build, with the one to use
python_set:
  environment_base: [numpy]
  under_torch: [astunparse, cffi, click, expecttest, filelock, fsspec, hypothesis, jinja2, networkx,
    numpy, packaging, pillow, protobuf, psutil, pybind11, pyyaml, requests, setuptools, six, sympy,
    tensorboard, triton, typing-extensions]
  python_packages: [accelerate, bitsandbytes, datasets, diffusers, einops, flash-attn,
    huggingface-hub, ipykernel, ipython, jupyterlab, matplotlib, numpy, opencv4, pandas, peft,
    pillow, pytest, pytorch-lightning, safetensors, scikit-learn, scipy, sentence-transformers,
    sentencepiece, tensorboard, tensorboardx, timm, tokenizers, torch, torchaudio, torchcodec,
    torchmetrics, torchvision, tqdm, transformers, triton, vllm, wandb, xformers]
  nixpkgs_names:
    cv2: opencv4
    pil: pillow
    pytorch: torch
    sklearn: scikit-learn
    tvm-ffi: apache-tvm-ffi
    yaml: pyyaml
  second_torch:
    torch-bin: torch
    torchaudio-bin: torchaudio
    torchvision-bin: torchvision
    torchwithcuda: torch
    torchwithoutcuda: torch
    torchwithoutrocm: torch
    torchwithrocm: torch
  source: ["Swarsel/nixpkgs@4aa6836a64 pkgs/development/python-modules"]
