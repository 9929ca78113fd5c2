{ pkgs }:
pkgs.python313Packages.torch.overrideAttrs (old: {
  buildInputs = old.buildInputs ++ [ pkgs.openblas ];
})
