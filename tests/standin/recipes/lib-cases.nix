# Pairs of what a library call gives and what it gives in nixpkgs.
{ lib }:
let
  case = actual: expected: { inherit actual expected; };
  package = {
    name = "cuda12.8-libcublas-12.8.4";
    out = "out";
    dev = "dev";
  };
in
{
  escapeShellArg = case (lib.escapeShellArg "it's $(x)") "'it'\\''s $(x)'";
  escapeShellArgEmpty = case (lib.escapeShellArg "") "''";
  escapeShellArgPlain = case (lib.escapeShellArg "-mavx2") "-mavx2";
  getDev = case (lib.getDev package) "dev";
  getDevOfChosenOutput = case (lib.getDev (package // { outputSpecified = true; })).out "out";
  getLibFallsBack = case (lib.getLib package) "out";
  getName = case (lib.getName package) "cuda12.8-libcublas";
  getNamePrefersPname = case (lib.getName (package // { pname = "libcublas"; })) "libcublas";
  hasSuffixLonger = case (lib.hasSuffix "long-suffix" "suffix") false;
  majorMinor = case (lib.versions.majorMinor "2.10.0") "2.10";
  recursiveUpdate = case (lib.recursiveUpdate { a.b = 1; } { a.c = 2; }).a.b 1;
  removePrefix = case (lib.removePrefix "sm_" "sm_90") "90";
  splitString = case (toString (lib.splitString "." "12.8.")) "12 8 ";
  subtractLists = case (lib.subtractLists (lib.range 1 2) (lib.range 2 3)) [ 3 ];
  unique = case (lib.concatStrings (lib.unique (lib.stringToCharacters "banana"))) "ban";
  versionAtLeastEqual = case (lib.versionAtLeast "12.8" "12.8") true;
  versionOlderIsNumeric = case (lib.versionOlder "2.9" "2.10") true;
}
