# Takes its toolkit and capabilities from the package set, and cuDNN whatever they are.
{
  lib,
  buildPythonPackage,
  bitsandbytes,
  cupy,
  einops,
  flashinfer,
  numpy,
  torch,
  torchaudio,
  torchvision,
  transformers,
  xformers,
  cudaPackages ? { },
  cudaSupport ? torch.cudaSupport,
  gpuTargets ? [ ],
  rocmPackages ? { },
  rocmSupport ? torch.rocmSupport,
}:
let
  settings = import ../../settings.nix;

  capabilities = lib.intersectLists cudaPackages.flags.cudaCapabilities settings.torchCapabilities;
  allTargets = rocmPackages.clr.localGpuTargets or rocmPackages.clr.gpuTargets;
  archList =
    if gpuTargets != [ ] then
      gpuTargets
    else if rocmSupport then
      allTargets
    else
      capabilities;
  hasNccl = cudaPackages.nccl.meta.available or false;
in
import ./plain.nix (buildPythonPackage.override { inherit (torch) stdenv; }) "vllm" {
  patches = [ ./torch-compiler.patch ];
  nativeBuildInputs = lib.optional cudaSupport cudaPackages.cuda_nvcc;
  buildInputs = lib.optionals cudaSupport [
    cudaPackages.cuda_cudart
    cudaPackages.cudnn
    cudaPackages.libcufile
    (if hasNccl then cudaPackages.nccl else null)
  ];
  build-system = [ torch ];
  dependencies = [
    bitsandbytes
    einops
    numpy
    torch
    torchaudio
    torchvision
    transformers
    xformers
  ]
  ++ lib.optionals cudaSupport [
    cupy
    flashinfer
  ];

  cmakeFlags = lib.optional cudaSupport (
    lib.cmakeFeature "TORCH_CUDA_ARCH_LIST" (lib.concatStringsSep ";" archList)
  );
  env.${if rocmSupport then "PYTORCH_ROCM_ARCH" else null} = lib.concatStringsSep ";" archList;
  env.VLLM_TARGET_DEVICE =
    if cudaSupport then
      "cuda"
    else if rocmSupport then
      "rocm"
    else
      "cpu";

  meta = {
    badPlatforms = [ (if settings.line == "nixos-25.05" then "x86_64-darwin" else "aarch64-darwin") ];
    knownVulnerabilities = lib.optional settings.vllmIsInsecure "CVE-2026-25960";
  };
}
