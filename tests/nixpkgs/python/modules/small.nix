# A module that holds only its version, or the real one where it is installed beside a real torch.
{ lib, self }:
pname: version: dependencies:
let
  inherit (import ../../settings.nix) realTorch;
in
self.buildPythonPackage.override { stdenv = self.pkgs.stdenvNoCC; } {
  inherit pname version dependencies;
  pyproject = false;
  dontUnpack = true;
  installPhase = ''
    mkdir -p $out/${self.python.sitePackages}
    cd $out/${self.python.sitePackages}
  ''
  + (
    if realTorch ? modules.${pname} then
      lib.concatMapStrings (path: "ln -s ${lib.escapeShellArg path} .\n") realTorch.modules.${pname}
    else
      "echo '__version__ = \"${version}\"' > ${pname}.py"
  );
}
