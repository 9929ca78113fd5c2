{
  lib,
  stdenv,
  config,
  buildPythonPackage,
  python,
  runCommand,
  autoAddDriverRunpath,
  blas,
  cmake,
  ninja,
  pybind11,
  cudaPackages,
  magma,
  magma-cuda-static,
  magma-hip,
  rocmPackages,
  symlinkJoin,
  triton,
  triton-cuda,
  cudaSupport ? config.cudaSupport,
  rocmSupport ? config.rocmSupport,
  gpuTargets ? [ ],
  effectiveMagma ?
    if cudaSupport then
      magma-cuda-static
    else if rocmSupport then
      magma-hip
    else
      magma,
  mklDnnSupport ? !(stdenv.hostPlatform.isDarwin && stdenv.hostPlatform.isAarch64),
  useSystemNccl ? cudaSupport && cudaPackages.nccl.meta.available || rocmSupport,
  withNvshmem ? cudaSupport && (cudaPackages.libnvshmem.meta.available or false),
  tritonSupport ? !stdenv.hostPlatform.isDarwin,
  _tritonEffective ? if cudaSupport then triton-cuda else triton,
  ...
}:
let
  settings = import ../../settings.nix;
  words = import ../../words.nix;
  inherit (settings) realTorch;

  version = settings.torchVersion;
  site = "$out/${python.sitePackages}";
  bit = condition: if condition then "1" else "0";

  requested = cudaPackages.flags.cudaCapabilities;
  capabilities = lib.intersectLists requested settings.torchCapabilities;
  archList =
    if gpuTargets != [ ] then
      gpuTargets
    else if rocmSupport && !cudaSupport then
      lib.subtractLists (words "gfx1010 gfx1012") (
        rocmPackages.clr.localGpuTargets or rocmPackages.clr.gpuTargets
      )
    else
      lib.throwIf (
        capabilities == [ ]
      ) "No supported GPU targets specified among ${toString requested}" capabilities;

  rocmtoolkit_joined = symlinkJoin {
    name = "rocm-merged";
    paths = lib.attrVals (words "aotriton clr hipblaslt miopen rccl rocblas") rocmPackages;
  };

  usesCudnn = cudaSupport && cudaPackages ? cudnn;
  cudaLibraries = lib.subtractLists settings.omitTorchInputs (
    words ''
      ${settings.ccclName} cuda_cudart cuda_cupti cuda_nvcc cuda_nvml_dev cuda_nvrtc cuda_nvtx
      cuda_profiler_api libcublas libcufft libcufile libcurand libcusolver libcusparse
      ${settings.cusparseLtName}
    ''
    ++ lib.optional usesCudnn "cudnn"
    ++ lib.optional useSystemNccl "nccl"
    ++ lib.optional withNvshmem "libnvshmem"
  );

  brokenConditions = lib.filterAttrs (_: lib.id) {
    "CUDA together with ROCm" = cudaSupport && rocmSupport;
    "CUDA off Linux" = cudaSupport && !stdenv.hostPlatform.isLinux;
    "Unsupported CUDA version" =
      cudaSupport && cudaPackages.cudaAtLeast "13.0" && !settings.torchAcceptsCuda13;
    "Magma has another CUDA version" =
      cudaSupport
      && effectiveMagma.cudaPackages.cudaMajorMinorVersion != cudaPackages.cudaMajorMinorVersion;
  };

  switchesFor = builtVersion: {
    BUILD_TEST = "0";
    CMAKE_GENERATOR = "Ninja";
    PYTORCH_BUILD_VERSION = builtVersion;
    USE_DISTRIBUTED = "1";
    USE_MKLDNN = bit mklDnnSupport;
    USE_MKLDNN_CBLAS = bit mklDnnSupport;
    USE_MPS = bit stdenv.hostPlatform.isDarwin;
    USE_NCCL = bit useSystemNccl;
    USE_NNPACK = 1;
    USE_SYSTEM_NCCL = bit useSystemNccl;
  };

  build = buildPythonPackage.override {
    stdenv = if cudaSupport then cudaPackages.backendStdenv else stdenv;
  };
in
build (
  finalAttrs:
  let
    # Where the recipe is a `rec` set, an overridden version reaches nothing.
    builtVersion = if settings.torchFollowsFinalAttrs then finalAttrs.version else version;
    switches =
      switchesFor builtVersion
      // lib.optionalAttrs settings.hasNvshmem { USE_NVSHMEM = bit withNvshmem; };
  in
  lib.optionalAttrs (!settings.torchSwitchesInEnv) switches
  // {
    inherit version;
    pname = "torch";
    pyproject = true;
    __structuredAttrs = settings.structuredAttrs;
    outputs = words "out dev lib cxxdev";
    cudaPropagateToOutput = "cxxdev";

    src =
      assert lib.assertMsg (builtVersion == version) "This source is torch ${version}";
      import ./source.nix { inherit lib runCommand; } {
        inherit version;
        name = "torch";
      };
    patches = [
      ./torch-compiler.patch
    ]
    ++ lib.optional (settings.torchPatchesCupti && stdenv.hostPlatform.isLinux) ./torch-cupti.patch;
    postPatch =
      lib.optionalString (settings.setuptoolsBound != "") ''
        substituteInPlace pyproject.toml --replace-fail "setuptools${settings.setuptoolsBound}" setuptools
      ''
      + lib.optionalString (realTorch != null) ''
        echo ${lib.escapeShellArg (builtins.toJSON realTorch.modules.torch.paths)} > installed.json
      '';

    nativeBuildInputs = [
      cmake
      ninja
    ]
    ++ lib.optionals cudaSupport [
      autoAddDriverRunpath
      cudaPackages.cuda_nvcc
    ]
    ++ lib.optional rocmSupport rocmtoolkit_joined;
    buildInputs = [
      blas
      blas.provider
    ]
    ++ lib.optionals cudaSupport (lib.attrVals cudaLibraries cudaPackages ++ [ effectiveMagma ])
    ++ lib.optional rocmSupport effectiveMagma;
    dependencies = [
      pybind11
    ]
    ++ lib.attrVals (realTorch.modules.torch.needs or [ "typing-extensions" ]) python.pkgs
    ++ lib.optional (tritonSupport && realTorch == null) _tritonEffective;

    env = lib.optionalAttrs settings.torchSwitchesInEnv switches // {
      NIX_CFLAGS_COMPILE = "-Wno-error";
    };

    preConfigure =
      lib.optionalString cudaSupport ''
        export TORCH_CUDA_ARCH_LIST="${lib.concatStringsSep ";" archList}"
        export CUPTI_LIBRARY_DIR=${lib.getLib cudaPackages.cuda_cupti}/lib
      ''
      + lib.optionalString usesCudnn ''
        export CUDNN_LIB_DIR=${lib.getLib cudaPackages.cudnn}/lib
      ''
      + lib.optionalString rocmSupport ''
        export ROCM_PATH=${rocmtoolkit_joined}
        export PYTORCH_ROCM_ARCH="${lib.concatStringsSep ";" archList}"
        export CMAKE_CXX_FLAGS="-I${rocmtoolkit_joined}/include"
      '';

    # PyTorch starts CMake itself, so these flags never reach it.
    dontUseCmakeConfigure = true;
    cmakeFlags = [ (lib.cmakeFeature "CUDAToolkit_VERSION" cudaPackages.cudaMajorMinorVersion) ];

    preBuild = ''
      export MAX_JOBS=$NIX_BUILD_CORES
    '';

    postInstall = ''
      mkdir $dev $lib $cxxdev
      cp -a ${site}/torch/include $dev/include
      mv ${site}/torch/share $dev/share
      mv ${site}/torch/lib $lib/lib
      ln -s $lib/lib ${site}/torch/lib
    ''
    + lib.optionalString rocmSupport ''
      substituteInPlace $dev/share/ATenConfig.cmake \
        --replace-fail "/build/${finalAttrs.src.name}/torch/include" "$dev/include"
    ''
    + lib.optionalString (realTorch != null) "source ${./relocate-cmake.sh}\n";

    doCheck = false;
    pythonImportsCheck = lib.optional (realTorch == null) "torch";
    requiredSystemFeatures = [ "big-parallel" ];

    passthru = {
      inherit
        brokenConditions
        cudaPackages
        cudaSupport
        rocmPackages
        rocmSupport
        ;
      blasProvider = blas.provider;
      cudaCapabilities = lib.optionals cudaSupport capabilities;
    };

    meta = {
      description = "A stand-in for PyTorch";
      homepage = "https://pytorch.org/";
      license = lib.licenses.bsd3;
      platforms =
        lib.platforms.linux ++ lib.optionals (!cudaSupport && !rocmSupport) lib.platforms.darwin;
      broken = brokenConditions != { };
    };
  }
)
