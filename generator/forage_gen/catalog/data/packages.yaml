# Packages of nixpkgs' Python set that are built on torch, and torch's own repository.
# A release of nixpkgs is named by its torch here.
#
#   project     its name on the package index, if that is another
#   repository, tag, submodules  where a `version` is fetched from
#   with_torch  false if it needs no torch
#   needs       the other packages of this table that nixpkgs builds it on
#   flags       whether its own CPU code gains from the CPU level's flags
#   backends    those that it can be built for, if not all
#   bound_to_torch  it does not compile or load on another torch than its release's
#   no_wheel    the package index has only its source
#   in_nixpkgs, not_in_nixpkgs_until  its version there, and the last release without it
#   insecure_from  nixpkgs lists vulnerabilities for it, and refuses it without a permission
#   cudnn_floor_from  it takes a cuDNN that nixpkgs refuses for older GPUs
#   nixpkgs_not_on, nixpkgs_python_max  the systems and Pythons for which nixpkgs refuses it
#   rocm_from   before it, nixpkgs' recipe needs CUDA and refuses a ROCm build
#   no_rocm_code  nixpkgs' recipe compiles its GPU code for CUDA alone
#   job_memory_gb  what one of its compilers needs, by backend. Flash attention's files take 5 GB
#               and more, and vLLM took over 60 GB on 16 cores (NixOS/nixpkgs#379715). Whatever
#               holds such files has their figure, and the rest torch's.

torch:
  repository: "https://github.com/pytorch/pytorch"
  submodules: true
  source: &nixpkgs
    - "pkgs/development/python-modules of faukah/nixpkgs@3b20077cd8, pythonpoet/nixpkgs@e04ddf2ce8 and Swarsel/nixpkgs@4aa6836a64"
torchvision: {repository: "https://github.com/pytorch/vision", no_rocm_code: true, source: *nixpkgs}
torchaudio: {repository: "https://github.com/pytorch/audio", source: *nixpkgs}
vllm:
  repository: "https://github.com/vllm-project/vllm"
  needs: [torchvision, torchaudio, xformers, bitsandbytes, flashinfer]
  in_nixpkgs: {"2.7": 0.9.0.1, "2.9": 0.11.2, "2.11": 0.16.0, "2.12": 0.16.0}
  job_memory_gb: {cuda: 6, rocm: 6, cpu: 2}
  insecure_from: "2.11"
  cudnn_floor_from: "2.9"
  nixpkgs_not_on: [aarch64-darwin]
  inferred: &nearby [in_nixpkgs]
  source: *nixpkgs
flash-attn:
  repository: "https://github.com/Dao-AILab/flash-attention"
  job_memory_gb: {cuda: 6}
  submodules: true
  backends: [cuda]
  no_wheel: true
  not_in_nixpkgs_until: "2.7"
  in_nixpkgs: {"2.9": 2.8.2, "2.11": 2.8.3, "2.12": 2.8.3.post1}
  inferred: *nearby
  source: *nixpkgs
xformers:
  repository: "https://github.com/facebookresearch/xformers"
  job_memory_gb: {cuda: 6}
  no_rocm_code: true
  submodules: true
  in_nixpkgs: {"2.7": 0.0.30, "2.9": 0.0.30, "2.11": 0.0.35, "2.12": 0.0.35}
  inferred: *nearby
  source: *nixpkgs
bitsandbytes:
  repository: "https://github.com/bitsandbytes-foundation/bitsandbytes"
  tag: VERSION
  rocm_from: "2.9"
  in_nixpkgs: {"2.7": 0.46.0, "2.9": 0.46.0, "2.11": 0.49.2, "2.12": 0.49.2}
  inferred: *nearby
  source: *nixpkgs
flashinfer:
  project: flashinfer-python
  repository: "https://github.com/flashinfer-ai/flashinfer"
  job_memory_gb: {cuda: 4}
  submodules: true
  backends: [cuda]
  in_nixpkgs: {"2.7": 0.2.5, "2.9": 0.2.5, "2.11": 0.6.4, "2.12": 0.6.4}
  inferred: *nearby
  source: *nixpkgs
torchcodec:
  repository: "https://github.com/meta-pytorch/torchcodec"
  bound_to_torch: true
  not_in_nixpkgs_until: "2.7"
  in_nixpkgs: {"2.9": 0.9.0, "2.11": 0.11.1, "2.12": 0.14.0}
  inferred: *nearby
  source: *nixpkgs
torchao:
  repository: "https://github.com/pytorch/ao"
  not_in_nixpkgs_until: "2.7"
  in_nixpkgs: {"2.9": 0.14.1, "2.11": 0.17.0, "2.12": 0.17.0}
  nixpkgs_not_on: [aarch64-linux]
  nixpkgs_python_max: "3.13"
  inferred: *nearby
  source: *nixpkgs
causal-conv1d:
  repository: "https://github.com/Dao-AILab/causal-conv1d"
  job_memory_gb: {cuda: 4, rocm: 4}
  backends: [cuda, rocm]
  rocm_from: "2.11"
  no_wheel: true
  in_nixpkgs: {"2.7": 1.5.0.post8, "2.9": 1.5.0.post8, "2.11": 1.6.0, "2.12": 1.6.0}
  inferred: *nearby
  source: *nixpkgs
mamba-ssm:
  repository: "https://github.com/state-spaces/mamba"
  job_memory_gb: {cuda: 4}
  needs: [causal-conv1d]
  backends: [cuda]
  no_wheel: true
  in_nixpkgs: {"2.7": 2.2.2, "2.9": 2.2.2, "2.11": 2.2.2, "2.12": 2.2.2}
  inferred: *nearby
  source: *nixpkgs
onnxruntime:
  repository: "https://github.com/microsoft/onnxruntime"
  job_memory_gb: {cuda: 4}
  submodules: true
  with_torch: false
  flags: true
  in_nixpkgs: {"2.7": 1.22.0, "2.9": 1.22.2, "2.11": 1.24.4, "2.12": 1.26.0}
  cudnn_floor_from: "2.9"
  inferred: *nearby
  source: *nixpkgs
