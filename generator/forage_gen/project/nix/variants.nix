# Evaluates rendered variants. Each item has a `file` and a `system`.
{
  items,
  nixpkgsSrc,
}:
let
  # As in the flake, the items of one run share their imports of nixpkgs.
  rendered = dirOf (dirOf (builtins.head items).file);
  shared = rendered + "/shared/instances.nix";
  instances = map (wanted: {
    inherit wanted;
    value = import (rendered + "/lib/instance.nix") nixpkgsSrc wanted;
  }) (if builtins.pathExists shared then import shared else [ ]);
  sharing = {
    inherit instances;
    source = nixpkgsSrc;
  };

  forEach =
    f:
    import ./in-turn.nix (
      { file, system }:
      let
        variant = import file;
        taken = builtins.functionArgs variant;
        # A bundle has several pins, and hands each member its own.
        given = if taken ? nixpkgsSrcs then nixpkgsSrc else sharing;
      in
      f (
        variant (
          builtins.intersectAttrs taken {
            inherit system;
            nixpkgsSrc = given;
          }
        )
      )
    ) items;

  # Only an `extend` makes a torch's version differ from nixpkgs'.
  changedVersion =
    package:
    if package ? nixpkgsVersion && package.version != package.nixpkgsVersion then package.version else null;
in
{
  drvPaths = forEach (package: {
    drvPath = builtins.unsafeDiscardStringContext package.drvPath;
    changedVersion = changedVersion package;
  });

  builds = forEach (
    package:
    let
      text = builtins.unsafeDiscardStringContext;
      check = package.tests.verify or null;
      derivations = [ package ] ++ (if check == null then [ ] else [ check ]);
    in
    {
      drv = text package.drvPath;
      out = text package.outPath;
      check_drv = if check == null then null else text check.drvPath;
      check_out = if check == null then null else text check.outPath;
      changedVersion = changedVersion package;
      features = package.requiredSystemFeatures or [ ];
      # A file that refers to the derivations, so that a root for it keeps them.
      holder = builtins.toFile "forage-gen-derivations" (
        toString (map (each: builtins.unsafeDiscardOutputDependency each.drvPath) derivations)
      );
    }
  );

  sourceChecks = forEach (
    torch:
    builtins.mapAttrs (_: check: builtins.unsafeDiscardStringContext check.drvPath) torch.forage.sourceChecks
  );

  unknownPackages = forEach (environment: {
    unknown = environment.forage.unknownPackages;
    known = builtins.attrNames environment.forage.python.pkgs;
  });
}
