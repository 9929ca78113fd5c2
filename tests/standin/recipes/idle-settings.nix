# Each of these settings looks as if it changed the build.
{ pkgs }:
pkgs.python313Packages.torch.overrideAttrs (old: {
  USE_FBGEMM = "0";
  cmakeFlags = old.cmakeFlags ++ [ "-DUSE_XNNPACK=OFF" ];
  ninjaFlags = [ "--no-such-option" ];
  preConfigure = old.preConfigure + ''
    export MAX_JOBS=32 USE_NNPACK=0
  '';
})
