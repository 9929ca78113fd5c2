# Reads its backend from `config`. Its SMs are written in its setup.py.
{
  lib,
  buildPythonPackage,
  config,
  cudaPackages,
  rocmPackages,
  torch,
  cudaSupport ? config.cudaSupport,
  rocmGpuTargets ? rocmPackages.clr.localGpuTargets or rocmPackages.clr.gpuTargets,
  rocmSupport ? config.rocmSupport,
}:
import ./plain.nix buildPythonPackage "causal-conv1d" {
  buildInputs = lib.optionals cudaSupport [
    cudaPackages.cuda_cudart
    cudaPackages.cuda_nvcc
  ];
  build-system = [ torch ];
  dependencies = [ torch ];
  env = lib.optionalAttrs rocmSupport { HIP_ARCHITECTURES = lib.concatStringsSep "," rocmGpuTargets; };

  meta.broken =
    if lib.versionOlder (import ../../settings.nix).versions.causal-conv1d "1.6" then
      !cudaSupport
    else
      cudaSupport == rocmSupport;
}
