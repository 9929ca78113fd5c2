# The common part of nixpkgs' library, under the same names.
let
  flattened = {
    attrsets = import ./attrsets.nix lib;
    customisation = import ./customisation.nix lib;
    fixedPoints = import ./fixed-points.nix lib;
    lists = import ./lists.nix lib;
    meta = import ./meta.nix lib;
    strings = import ./strings.nix lib;
    trivial = import ./trivial.nix lib;
  };

  namespaces = flattened // {
    fileset = import ./fileset.nix lib;
    licenses = import ./licenses.nix;
    platforms = rec {
      linux = [
        "aarch64-linux"
        "x86_64-linux"
      ];
      darwin = [
        "aarch64-darwin"
        "x86_64-darwin"
      ];
      unix = linux ++ darwin;
      all = unix;
    };
    systems.flakeExposed = lib.platforms.all;
    versions = import ./versions.nix lib;
  };

  lib = builtins.foldl' (all: part: all // part) namespaces (builtins.attrValues flattened);
in
lib
