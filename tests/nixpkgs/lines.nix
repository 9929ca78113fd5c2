# What differs between the nixpkgs lines. A test may override any key.
let
  words = import ./words.nix;
  gfx = numbers: map (number: "gfx${number}") (words numbers);

  commonCapabilities = words ''
    3.5 3.7 5.0 5.2 5.3 6.0 6.1 6.2 7.0 7.2 7.5 8.0 8.6 8.7 8.9 9.0 9.0a 10.0 10.0a 12.0 12.0a
  '';

  may2025 = {
    torchVersion = "2.7.1";
    torchvisionVersion = "0.22.1";
    torchaudioVersion = "2.7.1";
    torchCapabilities = commonCapabilities ++ words "10.1 10.1a";
    torchAcceptsCuda13 = false;
    torchSwitchesInEnv = false;
    structuredAttrs = false;
    metadataCheck = false;
    torchFollowsFinalAttrs = false;
    torchPatchesCupti = true;
    setuptoolsBound = "";
    hasNvshmem = false;
    # A package that is not here is not in the line.
    versions = {
      bitsandbytes = "0.46.0";
      causal-conv1d = "1.5.0.post8";
      cupy = "13.3.0";
      flashinfer = "0.2.5";
      mamba-ssm = "2.2.2";
      onnxruntime = "1.22.0";
      vllm = "0.9.0.1";
      xformers = "0.0.30";
    };
    vllmIsInsecure = false;
    flashAttnIsToldArchs = false;
    onnxruntimeAssumesNccl = true;
    wheelCuda = "12.8";
    wheelChecksCuda = false;
    cudaSets = words "11.8 12.0 12.1 12.2 12.3 12.4 12.5 12.6 12.8";
    removedCudaSets = [ ];
    defaultCuda = "12.8";
    cudnnVersion = "9.8.0";
    ccclName = "cuda_cccl";
    cusparseLtName = "cusparselt";
    pythons = words "3.11 3.12 3.13 3.14";
    defaultPython = "3.12";
    rocmVersion = "6.3.3";
    rocmTargets = gfx "900 906 908 90a 942 1010 1012 1030 1100 1101 1102";
  };

  november2025 = may2025 // {
    torchVersion = "2.9.1";
    torchvisionVersion = "0.24.1";
    torchaudioVersion = "2.9.1";
    torchCapabilities = may2025.torchCapabilities ++ words "10.3 10.3a 12.1 12.1a";
    setuptoolsBound = ">=70.1.0,<80.0";
    # Assumed, as are the next line's: the files that were read lie before and after them.
    versions = may2025.versions // {
      flash-attn = "2.8.2";
      onnxruntime = "1.22.2";
      torchao = "0.14.1";
      torchcodec = "0.9.0";
      vllm = "0.11.2";
    };
    cudaSets = words "12.6 12.8 12.9 13.0";
    removedCudaSets = words "11 11.8 12.0 12.1 12.2 12.3 12.4 12.5";
    cudnnVersion = "9.13.0";
    cusparseLtName = "libcusparse_lt";
    defaultPython = "3.13";
    rocmVersion = "6.4.3";
    rocmTargets = gfx "900 906 908 90a 942 1010 1030 1100 1101 1102 1151 1200 1201";
  };

  may2026 = november2025 // {
    torchVersion = "2.11.0";
    torchvisionVersion = "0.26.0";
    torchaudioVersion = "2.11.0";
    # Assumed: this line's torch lies between one that refuses CUDA 13 and one that accepts it.
    torchAcceptsCuda13 = true;
    torchSwitchesInEnv = true;
    torchFollowsFinalAttrs = true;
    torchPatchesCupti = false;
    setuptoolsBound = ">=70.1.0,<82";
    versions = november2025.versions // {
      bitsandbytes = "0.49.2";
      causal-conv1d = "1.6.0";
      flash-attn = "2.8.3";
      flashinfer = "0.6.4";
      onnxruntime = "1.24.4";
      torchao = "0.17.0";
      torchcodec = "0.11.1";
      vllm = "0.16.0";
      xformers = "0.0.35";
    };
    vllmIsInsecure = true;
    flashAttnIsToldArchs = true;
    onnxruntimeAssumesNccl = false;
    cudaSets = november2025.cudaSets ++ words "13.1 13.2";
    defaultCuda = "12.9";
    rocmVersion = "7.2.3";
    rocmTargets = gfx "900 906 908 90a 942 950 1010 1030 1100 1101 1102 1103 1150 1151 1200 1201";
  };

  august2026 = may2026 // {
    torchVersion = "2.12.0";
    torchvisionVersion = "0.27.0";
    torchCapabilities = commonCapabilities ++ words "10.3 10.3a 11.0 11.0a 12.1 12.1a";
    structuredAttrs = true;
    hasNvshmem = true;
    versions = may2026.versions // {
      cupy = "14.0.1";
      flash-attn = "2.8.3.post1";
      onnxruntime = "1.26.0";
      torchcodec = "0.14.0";
    };
    wheelCuda = "13.0";
    wheelChecksCuda = true;
    metadataCheck = true;
    cudaSets = may2026.cudaSets ++ [ "13.3" ];
    cudnnVersion = "9.22.0";
    ccclName = "cccl";
    pythons = may2026.pythons ++ [ "3.15" ];
    defaultPython = "3.14";
  };
in
{
  "nixos-25.05" = may2025;
  "nixos-25.11" = november2025;
  "nixos-26.05" = may2026;
  nixos-unstable = august2026;
}
