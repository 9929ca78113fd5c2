{ pkgs }:
pkgs.python313Packages.torch.overrideAttrs (old: {
  passthru = old.passthru // {
    blasProvider = "openblas";
  };
})
