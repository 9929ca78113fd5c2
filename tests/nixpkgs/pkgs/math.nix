# BLAS, LAPACK and MAGMA. They hold no code, but their options change the derivation.
lib: final: _:
let
  acceptOnly = import ../accept-only.nix lib;

  empty = attrs: final.stdenvNoCC.mkDerivation (attrs // { buildCommand = "mkdir $out"; });

  openblas =
    {
      stdenv,
      blas64 ? null,
      dynamicArch ? null,
      enableAVX512 ? false,
      singleThreaded ? false,
      target ? null,
      ...
    }:
    empty {
      inherit enableAVX512 singleThreaded target;
      pname = "openblas";
      version = "0.3.30";
      blas64 = if blas64 == null then stdenv.hostPlatform.isx86_64 else blas64;
      dynamicArch = dynamicArch != false;
      meta.license = lib.licenses.bsd3;
    };

  # The wrapper rebuilds its provider for the integer width that it promises.
  wrapper =
    pname: given: isILP64:
    let
      implementation = lib.getName given;
      provider = if implementation == "mkl" then given else given.override { blas64 = isILP64; };
    in
    empty {
      inherit pname provider;
      version = "3";
      passthru = { inherit implementation isILP64 provider; };
      inherit (provider) meta;
    };

  blas =
    {
      lib,
      stdenv,
      openblas,
      lapack-reference ? null,
      openmpCheckPhaseHook ? null,
      blasProvider ? openblas,
      isILP64 ? false,
    }:
    wrapper "blas" blasProvider isILP64;

  lapack =
    {
      openblas,
      lapackProvider ? openblas,
      isILP64 ? false,
    }:
    wrapper "lapack" lapackProvider isILP64;

  magma =
    {
      config,
      blas,
      cudaPackages,
      rocmPackages,
      cudaSupport ? config.cudaSupport,
      rocmSupport ? !cudaSupport,
      static ? false,
    }:
    final.stdenvNoCC.mkDerivation {
      inherit static;
      pname = "magma";
      version = "2.9.0";
      src = final.writeTextDir "NOTES" "magma\n";
      installPhase = "install -D NOTES $out/NOTES";
      buildInputs = [ blas ] ++ lib.optional cudaSupport cudaPackages.cuda_cudart;
      ${if rocmSupport then "rocblas" else null} = rocmPackages.rocblas;
      cudaCapabilities = lib.optionals cudaSupport cudaPackages.flags.cudaCapabilities;
      passthru = { inherit cudaPackages cudaSupport; };
      meta.broken = cudaSupport && !static || cudaSupport == rocmSupport;
    };
in
{
  blas = final.callPackage blas { };
  lapack = final.callPackage lapack { };
  openblas = final.callPackage (acceptOnly "openblas" openblas) { };
  openblasCompat = final.openblas.override { blas64 = false; };
  mkl = empty {
    pname = "mkl";
    version = "2023.1.0";
    meta = {
      license = lib.licenses.issl;
      platforms = [
        "x86_64-linux"
        "x86_64-darwin"
      ];
    };
  };

  magma = final.callPackage magma { };
  magma-cuda = final.magma.override {
    cudaSupport = true;
    rocmSupport = false;
  };
  magma-hip = final.magma.override {
    cudaSupport = false;
    rocmSupport = true;
  };
  magma-cuda-static = final.magma-cuda.override { static = true; };
}
