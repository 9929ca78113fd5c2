# Variables of torch's build that can undo what a variant's name promises. Those that no build
# may set are under `reserved_env` in recipes.yaml.
#
#   when        on or off, as CMake reads the value; set, whatever the value; other_blas and
#               other_version, where it is not the one that the build is said to have
#   containing  the value must also hold one of these
#   backends, package  the builds that it concerns, if not every torch
#   certain     false makes it a warning

.sources:
  - &cmake ["pytorch/pytorch CMakeLists.txt", "pytorch/pytorch tools/setup_helpers/cmake.py"]
  - &cuda ["pytorch/pytorch cmake/public/cuda.cmake"]
  - &setup ["pytorch/pytorch setup.py"]
  - &nixpkgs ["NixOS/nixpkgs@98dbf2793a pkgs/development/python-modules/torch/source/default.nix"]

USE_CUDA:
  when: "off"
  backends: [cuda]
  effect: &no-cuda the build would have no CUDA
  fix: &use-cpu "Remove it. For a build without CUDA, add `cpu` to `gpu_arch`."
  source: *cmake
USE_TSAN: {when: "on", backends: [cuda], effect: *no-cuda, fix: *use-cpu, source: *cmake}
FORCE_CUDA:
  when: "off"
  backends: [cuda]
  package: torchvision
  effect: torchvision would have no CUDA
  fix: *use-cpu
  source: ["pytorch/vision setup.py"]
USE_NVRTC:
  when: "off"
  backends: [cuda]
  certain: false
  effect: ops that are compiled at run time, such as `torch.prod`, may fail on the GPU
  source: *cmake
USE_MPS: {when: "off", backends: [mps], effect: "the build could not use Apple's GPU", source: *cmake}
USE_ROCM: &other-gpu
  when: "on"
  backends: [cpu, cuda, mps]
  certain: false
  effect: &no-libraries the build is given no libraries for those GPUs, so it fails or does without
  fix: &use-gpus Remove it. `gpu_arch` chooses the GPUs.
  source: *cmake
USE_XPU: {when: "on", certain: false, effect: *no-libraries, fix: *use-gpus, source: *cmake}

CMAKE_CUDA_ARCHITECTURES: &sms
  backends: [cuda]
  certain: false
  effect: torch ignores it, and compiles for the SMs of the name
  fix: &use-gpu-arch Remove it. `gpu_arch` and `ptx` choose the SMs.
  source: *cuda
CUDAARCHS: *sms
TORCH_NVCC_FLAGS: &nvcc-flags
  containing: [-gencode, -arch, --generate-code, --gpu-architecture]
  backends: [cuda]
  certain: false
  effect: the build would have other SMs than its name says
  fix: *use-gpu-arch
  source: *cuda
NVCC_APPEND_FLAGS: *nvcc-flags
NVCC_PREPEND_FLAGS: *nvcc-flags
CUDAFLAGS: *nvcc-flags
CMAKE_CUDA_FLAGS: *nvcc-flags

CUDA_HOME: &toolkit
  backends: [cuda]
  certain: false
  effect: it points the build away from the toolkit that its name says
  fix: Remove it. `cuda` chooses the toolkit, and nixpkgs tells the build where it is.
  source: *cmake
CUDA_PATH: *toolkit
CUDA_BIN_PATH: *toolkit
CUDAToolkit_ROOT: *toolkit
CUDA_TOOLKIT_ROOT_DIR: *toolkit
CUDACXX: *toolkit
CMAKE_CUDA_COMPILER: *toolkit
CUDA_NVCC_EXECUTABLE: *toolkit

USE_NATIVE_ARCH:
  when: "on"
  effect: the build would be for the builder's own CPU, and not for the level of its name
  fix: Remove it. `cpu_isa` chooses the level.
  source: *cmake
CMAKE_C_FLAGS_RELEASE: &level
  containing: [-march=, -mcpu=, -mavx, -mamx, -mno-avx, -mno-fma]
  certain: false
  effect: the build would have another CPU level than its name says
  fix: Remove that flag. `cpu_isa` chooses the level.
  source: *cmake
CMAKE_CXX_FLAGS_RELEASE: *level
CPPFLAGS: *level
CC: *level
CXX: *level
NIX_CFLAGS_COMPILE_BEFORE: *level

BLAS:
  when: other_blas
  effect: torch would look for another BLAS than its name says
  fix: Remove it. `blas` chooses the library.
  source: *cmake

PYTORCH_BUILD_VERSION:
  when: other_version
  effect: torch would claim a version that it is not
  fix: Remove it. The source decides the version.
  source: *nixpkgs

BUILD_PYTHON: {when: "off", effect: &no-python the build would be no torch that Python can import, source: *setup}
BUILD_LIBTORCH_WHL: &libtorch {when: "on", effect: *no-python, source: *setup}
BUILD_PYTHON_ONLY: *libtorch

DEBUG: &debug
  when: "on"
  certain: false
  effect: &not-release nixpkgs edits a file that only a release build has, and so would fail after compiling
  source: *nixpkgs
REL_WITH_DEB_INFO: *debug
CMAKE_BUILD_TYPE:
  containing: [Debug, RelWithDebInfo, MinSizeRel]
  certain: false
  effect: *not-release
  source: *nixpkgs
PYTORCH_ROCM_ARCH:
  backends: [rocm]
  effect: the recipe replaces it with the targets in the build's name
  fix: "Choose the GPUs with `gpu_arch`."
  source: *nixpkgs
