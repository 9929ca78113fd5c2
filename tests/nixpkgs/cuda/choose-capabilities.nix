# The capabilities that a toolkit builds for: those in `config`, validated, or else its defaults.
{
  lib,
  config,
  system,
  version,
}:
let
  table = import ./capabilities.nix;
  known = lib.sort lib.versionOlder (lib.attrNames table);

  isTooNew = capability: lib.versionOlder version table.${capability}.first;
  isPast = bound: capability: lib.versionOlder (table.${capability}.${bound} or version) version;
  isJetson = capability: table.${capability}.jetson or false;
  isDefault =
    capability:
    builtins.match "[0-9.]+" capability != null
    && !lib.any (excludes: excludes capability) [
      isTooNew
      (isPast "last")
      (isPast "lastAsDefault")
      isJetson
    ];

  capabilities =
    if config.cudaCapabilities == [ ] then lib.filter isDefault known else config.cudaCapabilities;
  recognized = lib.intersectLists known capabilities;
  jetson = lib.filter isJetson recognized;

  # These Jetsons have toolkit builds of their own, which serve no other GPU.
  firstSharedJetson = if lib.versionAtLeast version "13.2" then "8.7" else "10.1";
  tegra = lib.filter (capability: lib.versionOlder capability firstSharedJetson) jetson;

  complain = what: found: lib.optional (found != [ ]) "Requested ${what}: ${builtins.toJSON found}";
  failures =
    complain "unrecognized CUDA capabilities" (lib.subtractLists known capabilities)
    ++ complain "capabilities too old for CUDA ${version}" (lib.filter (isPast "last") recognized)
    ++ complain "capabilities too new for CUDA ${version}" (lib.filter isTooNew recognized)
    ++ complain "Jetson capabilities off aarch64-linux" (
      lib.optionals (system != "aarch64-linux") jetson
    )
    ++ complain "pre-SBSA Jetson capabilities together with others" (
      lib.optionals (tegra != capabilities) tegra
    );
in
lib.throwIf (failures != [ ]) "backendStdenv has failed assertions:\n${lib.concatLines failures}" {
  inherit capabilities jetson;
}
