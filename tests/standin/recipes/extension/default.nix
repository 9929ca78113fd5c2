# A library linked against torch through CMake's and Ninja's setup hooks.
{ pkgs }:
pkgs.stdenv.mkDerivation {
  name = "extension";
  src = ./.;
  strictDeps = true;
  nativeBuildInputs = [
    pkgs.cmake
    pkgs.ninja
    pkgs.python313
  ];
  buildInputs = [
    (pkgs.python313Packages.torch.override { mklDnnSupport = false; })
  ];
  cmakeFlags = [ (pkgs.lib.cmakeFeature "ANSWER" "42") ];
}
