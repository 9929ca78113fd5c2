# How `diagnose` reads a log.
#
#   lines  each is [literal text] or [literal text, a pattern for what follows it in the line].
#          A log is searched for the text alone, which is faster the longer that is.
#   ask    what the engine adds to the fix, from the pattern's group
#
# A cause's key is its rule, whose row has the explanation. Where two match a line, the first wins.
causes:
  out-of-memory:
    lines:
      - ["died due to signal 9"]
      - ["Killed signal terminated program"]
      - ["internal compiler error: Killed"]
      - ["unable to execute command: Killed"]
      - ["terminated with signal 9 [Killed]"]
      - ["virtual memory exhausted"]
      - [": out of memory allocating"]
      - ["failed due to signal 9"]
      - [" with exit code 137"]
    ask: job_memory
    source: ["https://github.com/NixOS/nixpkgs/pull/419179", "https://github.com/cms-sw/cmsdist/pull/10174"]
  disk-full:
    lines: [["No space left on device"], ["Disk quota exceeded"]]
    ask: scratch
    source: ["https://github.com/torch/torch7/issues/1032", "https://github.com/pytorch/pytorch/issues/2046"]
  library-too-large:
    lines: [["relocation truncated to fit: R_"]]
    source: ["https://github.com/pytorch/pytorch/issues/39968", "https://github.com/NixOS/nixpkgs/issues/220357"]
  sm121-read-as-fermi:
    lines: [["Unsupported gpu architecture 'compute_", "20'"]]
    source: ["https://github.com/pytorch/pytorch/pull/173754"]
  arch-not-in-toolkit:
    lines:
      - ["Unsupported gpu architecture 'compute_", "([0-9]+[af]?)'"]
      - ["Unsupported gpu architecture 'sm_", "([0-9]+[af]?)'"]
      - ["forage-gen: this nvcc cannot compile for sm_", "([0-9]+[af]?);"]
    ask: toolkits
    source: ["nvcc 12.6 and 13.0", "templates/lib/backends/cuda.nix"]
  arch-unknown-to-torch:
    lines: [["Unknown CUDA arch (", '([^)\n]*)\)']]
    ask: torches
    source: ["torch 2.13 torch/utils/cpp_extension.py"]
  gcc-too-new-for-nvcc:
    lines: [["unsupported GNU version! gcc versions later than ", "([0-9]+)"]]
    ask: newer_gcc
    source: ["https://github.com/pytorch/pytorch/issues/136556"]
  gcc-refused-by-torch:
    lines: [["is greater than the maximum required version by CUDA"]]
    source: ["https://github.com/qwopqwop200/GPTQ-for-LLaMa/issues/33"]
  glibc-too-new:
    lines: [["exception specification is incompatible with that of previous function \"", '(?:cospi|sinpi|rsqrt)']]
    source: ["https://github.com/NixOS/nixpkgs/pull/483507", "https://github.com/spack/spack-packages/pull/4911"]
  torch-too-old-for-cuda13:
    lines: [["CUFFT_INCOMPLETE_PARAMETER_LIST", ".{1,3} was not declared"]]
    source: ["torch 2.8.0 headers with cuFFT 12.0", "https://github.com/JeffreyXiang/CuMesh/pull/12"]
  magma-too-old-for-cuda13:
    lines: [[" has no member named ", ".{1,3}clockRate"]]
    source: ["https://github.com/NixOS/nixpkgs/pull/487064"]
  nccl-without-half:
    lines: [["reduce_copy__types.h(", '[0-9]+\): error: no operator']]
    source: ["https://github.com/NixOS/nixpkgs/issues/549002"]
  nvtx-missing:
    lines: [["Failed to find nvToolsExt"]]
    source: ["https://github.com/vllm-project/vllm/issues/23062"]
  fbgemm-werror:
    lines: [[" may be used uninitialized [-Werror=maybe-uninitialized]"]]
    source: ["https://github.com/pytorch/pytorch/issues/150846"]
  gcc-sve-crash:
    lines: [["internal compiler error: in extract_insn"]]
    source: ["https://github.com/pytorch/pytorch/pull/157867"]
  large-model-on-arm:
    lines: [["sorry, unimplemented: code model ", ".{1,3}large"]]
    source: ["huggingface/kernels-community@fc154657ae"]
  needs-a-target:
    lines: [["not supported on .target 'sm_", "([0-9]+[af]?)'"]]
    ask: specific_target
    source: ["https://github.com/ggml-org/llama.cpp/issues/18363", "https://github.com/NVIDIA/cutlass/issues/3174"]
  extension-toolkit-mismatch:
    lines: [["mismatches the version that was used to compile"]]
    source: ["https://github.com/Dao-AILab/flash-attention/issues/1759"]
  nixpkgs-refuses-capability:
    lines: [["Requested CUDA capabilities which are too ", '(?:new|old)[^\[\n]*\[ ?"([0-9.]+[af]?)"']]
    ask: nixpkgs_toolkits
    source: ["Swarsel/nixpkgs@4aa6836a64 pkgs/development/cuda-modules/backendStdenv/default.nix"]
  builder-cpu-too-low:
    lines: [["forage-gen: this builder's CPU cannot run "]]
    source: ["templates/lib/torch-script.nix"]
  verify-failed:
    lines: [["fail  ", '(?<![^\s>]fail  )[a-z][^\n]{0,999} \(expected ']]
    source: ["templates/lib/verify.py"]
  download-hash-wrong:
    lines: [["hash mismatch in fixed-output derivation"], ["hash mismatch in file downloaded"]]
    source: &nix ["NixOS/nix 2.8.0 and 2.36.0, src/libstore/build"]
  cache-not-trusted:
    lines: [["not signed by any of the keys in 'trusted-public-keys'"]]
    source: *nix
  nvrtc-too-old:
    lines: [["invalid value for --gpu-architecture"]]
    source: ["NVRTC 12.8.93"]
  triton-ptxas-too-old:
    lines: [[": Value 'sm_", "([0-9]+[af]?)' is not defined for option 'gpu-name'"]]
    ask: toolkits
    source: ["https://github.com/triton-lang/triton/issues/8539"]
  extension-abi:
    lines: [["undefined symbol: _ZN", "K?(?:3c10|2at|5torch|6caffe2)"]]
    source: ["https://github.com/Dao-AILab/flash-attention/issues/1644"]
  torchaudio-toolkit:
    lines: [["Detected that PyTorch and ", '\w+ were compiled with different CUDA']]
    source: ["https://github.com/NixOS/nixpkgs/pull/558343"]
  rocblas-lacks-gfx:
    lines: [["rocBLAS error: Cannot read ", '[^\n]{0,999}GPU arch ?: (gfx[0-9a-f]+)']]
    ask: rocms
    source: ["https://github.com/ROCm/legacy-rocm-build/issues/4625"]
  hip-no-code:
    lines: [["HIP error: invalid device function"]]
    source: ["https://github.com/pytorch/pytorch/issues/147626"]
  cuda-no-code:
    lines: [["no kernel image is available for execution"]]
    source: ["cudaErrorNoKernelImageForDevice in CUDA's runtime"]
  illegal-instruction:
    lines: [["Illegal instruction"]]
    source: ["SIGILL, as glibc names it"]
  driver-library-not-found:
    lines: [["Found no NVIDIA driver on your system"]]
    source: ["https://github.com/nixified-ai/flake/issues/102"]

# A tool's report that something before it failed.
failed:
  lines:
    - ["FAILED: ", '(?<![\w-]FAILED: )']
    - ["ninja: build stopped: "]
    - [": *** [", '[^\n]{0,999}Error [0-9]+$']
    - ["Configuring incomplete, errors occurred"]
    - ["error: builder for '"]
    - ["error: Cannot build '"]
    - ["error: subprocess-exited-with-error"]
    - ["Failed building wheel for "]
    - ["ERROR: Build failed"]
    - ["Process completed with exit code ", "[1-9]"]
  source: &tools ["The output of Ninja, Make, CMake, Nix, pip and GitHub Actions"]

# The errors that a build printed before such a line did it no harm.
succeeded:
  lines:
    - ["Running phase: ", "(?:install|fixup)Phase"]
    - ["post-installation fixup"]
    - ["-- Build files have been written to"]
    - ["Successfully built "]
    - ["Successfully installed "]
  source: *tools

# An error of any kind. The patterns also look behind the text.
errors:
  lines:
    - ["rror:", '(?:(?<![\w/.=-].....:)(?<=[eE]rror:)|(?<=\wError:))(?!:)']
    - ["rror   :", '(?<=\berror   :)']
    - ["ERROR:", '(?<![\w-]ERROR:)(?!:| pip.s dependency resolver)']
    - ["Exception: "]
    - ["CMake Error"]
    - ["fatal   : "]
    - ["undefined reference to "]
    - ["error while loading shared libraries"]
    - ["Segmentation fault"]
  source: *tools
