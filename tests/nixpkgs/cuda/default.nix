# The cudaPackages_* sets and their aliases.
lib: final: _:
let
  settings = import ../settings.nix;

  nameOf = version: "cudaPackages_${lib.replaceStrings [ "." ] [ "_" ] version}";
  byName =
    valueOf: versions:
    lib.listToAttrs (map (version: lib.nameValuePair (nameOf version) (valueOf version)) versions);

  makeSet =
    version:
    lib.makeScope final.newScope (
      import ./package-set.nix {
        inherit lib;
        pkgs = final;
        version = settings.cudaReports.${version} or version;
      }
    );

  # A major version's alias is the default set, or else that major's newest.
  aliasOf =
    major:
    let
      byPreference = settings.cudaSets ++ [ settings.defaultCuda ];
      candidates = lib.filter (lib.hasPrefix "${major}.") byPreference;
    in
    final.${nameOf (lib.last candidates)};
in
byName (version: throw "CUDA ${version} has been removed from Nixpkgs") settings.removedCudaSets
// byName makeSet settings.cudaSets
// byName aliasOf (map lib.versions.major settings.cudaSets)
// {
  cudaPackages = final.${nameOf (lib.versions.major settings.defaultCuda)};
}
