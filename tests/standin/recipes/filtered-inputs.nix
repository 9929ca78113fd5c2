{ pkgs }:
pkgs.python313Packages.torch.overrideAttrs (old: {
  buildInputs = builtins.filter (input: !pkgs.lib.hasPrefix "cuda" input.pname) old.buildInputs;
})
