# torchaudio on a custom torch, given to the whole package set or to torchaudio alone.
{ pkgs }:
let
  customise = torch: torch.overrideAttrs { name = "custom-torch"; };
  extended = pkgs.extend (
    _: prev: {
      pythonPackagesExtensions = prev.pythonPackagesExtensions ++ [
        (_: old: { torch = customise old.torch; })
      ];
    }
  );
  stock = pkgs.python313Packages;
in
{
  wholeSet = extended.python313Packages.torchaudio;
  oneArgument = stock.torchaudio.override { torch = customise stock.torch; };
}
