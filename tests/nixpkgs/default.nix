# A small stand-in for nixpkgs that builds with the machine's own tools. See README.md.
{
  system ? builtins.currentSystem,
  config ? { },
  overlays ? [ ],
}:
let
  lib = import ./lib;

  # As in nixpkgs, a name that nothing reads is accepted in silence.
  fullConfig = {
    allowAliases = true;
    allowBroken = false;
    allowUnfree = false;
    allowUnsupportedSystem = false;
    cudaCapabilities = [ ];
    cudaForwardCompat = true;
    cudaSupport = false;
    rocmSupport = false;
  }
  // config;

  base = final: {
    inherit lib overlays;
    config = fullConfig;
    path = ./.;
    pkgs = final;
    buildPackages = final;
    newScope = extra: lib.callPackageWith (final // extra);
    callPackage = final.newScope { };
    appendOverlays =
      more:
      import ./. {
        inherit system config;
        overlays = overlays ++ more;
      };
    extend = overlay: final.appendOverlays [ overlay ];
    inherit
      (import ./stdenv {
        inherit lib system;
        config = fullConfig;
      })
      stdenv
      stdenvNoCC
      ;
  };

  layers = map (file: import file lib) [
    ./pkgs/builders.nix
    ./pkgs/docker.nix
    ./pkgs/fetchers.nix
    ./pkgs/tools.nix
    ./pkgs/math.nix
    ./cuda
    ./pkgs/rocm.nix
    ./python
    ./pkgs/onnxruntime.nix
  ];
in
lib.fix (lib.extends (lib.composeManyExtensions (layers ++ overlays)) base)
