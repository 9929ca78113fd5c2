{
  description = "forage-gen, and the PyTorch builds and kernels of its own matrix.yaml";

  # The revision of the matrix's pin.
  inputs.nixpkgs.url = "github:NixOS/nixpkgs/b77b3de8775677f84492abe84635f87b0e153f0f";

  outputs =
    { nixpkgs, ... }:
    let
      rendered = import ./nix { nixpkgsSrcs."nixos-25.11" = nixpkgs; };
    in
    rendered
    // {
      packages = builtins.mapAttrs (
        system: variants:
        variants // { forage-gen = (import nixpkgs { inherit system; }).callPackage ./package.nix { }; }
      ) rendered.packages;
    };
}
