# Writes down each hook as it runs.
{ pkgs, structured }:
let
  hooks = [
    "postPatch"
    "preConfigure"
    "preBuild"
    "postInstall"
    "postFixup"
    "preInstallCheck"
  ];
in
pkgs.stdenvNoCC.mkDerivation (
  pkgs.lib.genAttrs hooks (hook: "echo ${hook} >> $out")
  // {
    name = "phases";
    __structuredAttrs = structured;
    dontUnpack = true;
    doInstallCheck = true;
    postInstallCheck = "if type -P cmake ninja nvcc python; then exit 1; fi";
  }
)
