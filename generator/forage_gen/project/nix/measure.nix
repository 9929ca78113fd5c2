# What a pin offers. `library` is the recipes' own nixpkgs.nix, so the pin is fetched and overlaid
# just as it will be for a build.
{
  library,
  pin,
  system,
  nixpkgsSrc ? null,
  items ? [ ],
  packages ? [ ],
}:
let
  nixpkgs = arguments: import library ({ inherit pin nixpkgsSrc system; } // arguments);
  pkgs = nixpkgs { };

  # A removed attribute is still there, and throws.
  named =
    pattern:
    builtins.partition (name: (builtins.tryEval pkgs.${name}).success) (
      builtins.filter (name: builtins.match pattern name != null) (builtins.attrNames pkgs)
    );

  withToolkit =
    config: toolkit:
    nixpkgs {
      config = config // {
        allowUnfree = true;
        cudaSupport = true;
      };
      overlays = [
        (final: _: {
          cudaPackages = final.${toolkit};
          ${builtins.head (builtins.match "(.*)_[0-9]+" toolkit)} = final.${toolkit};
        })
      ];
    };
in
{
  # Whether it can be fetched, and is a nixpkgs.
  present = builtins.seq pkgs.lib true;

  survey = {
    pythons = named "python[3-9][0-9]{1,2}";
    toolkits = named "cudaPackages_[0-9]{1,2}_[0-9]{1,2}";
  };

  # The targets are those that torch's own recipe takes, which are fewer than clr's.
  rocm = import ./in-turn.nix (
    { python }:
    let
      set = nixpkgs { config.rocmSupport = true; };
      inherit (set.${python}.pkgs) torch;
      inherit (set.rocmPackages) clr;
      exported = builtins.match ".*PYTORCH_ROCM_ARCH=\"([^\"]+)\".*" (torch.preConfigure or "");
    in
    builtins.seq torch.drvPath {
      inherit (clr) version;
      gfx = if exported == null then clr.gpuTargets else set.lib.splitString ";" (builtins.head exported);
    }
  ) items;

  # Each item names a `python` attribute, and perhaps a `toolkit`. Asking for `drvPath` makes
  # nixpkgs refuse a torch that is marked broken, or whose dependencies are.
  torches = import ./in-turn.nix (
    {
      python,
      toolkit ? null,
    }:
    let
      set = if toolkit == null then pkgs else withToolkit { } toolkit;
      inherit (set.${python}.pkgs) torch;
    in
    builtins.seq torch.drvPath {
      torch = torch.version;
      cuda = if toolkit == null then null else set.cudaPackages.cudaMajorMinorVersion;
      defaultPython = set.python3.name or null == set.${python}.name;
    }
  ) items;

  # For each such item, what torch and `packages` come to. Nothing is built, so a package that
  # nixpkgs would refuse still counts.
  derivations = import ./in-turn.nix (
    {
      python,
      toolkit ? null,
    }:
    let
      config = {
        allowUnfree = true;
        allowInsecurePredicate = _: true;
      };
      set = if toolkit == null then nixpkgs { inherit config; } else withToolkit config toolkit;
    in
    map (name: (builtins.tryEval (set.${python}.pkgs.${name}.drvPath or false)).value) (
      [ "torch" ] ++ packages
    )
  ) items;
}
