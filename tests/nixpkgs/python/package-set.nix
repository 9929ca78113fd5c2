{
  lib,
  pkgs,
  python,
}:
self:
let
  settings = import ../settings.nix;
  acceptOnly = import ../accept-only.nix lib;

  closedModule = name: self.callPackage (acceptOnly name (import ./modules/${name}.nix)) { };
  smallModule = import ./modules/small.nix { inherit lib self; };
in
{
  inherit python pkgs;
  inherit (python) pythonAtLeast pythonOlder;

  buildPythonPackage = self.callPackage ./build-python-package.nix { };
  hasPythonModule = package: (package.pythonModule.outPath or null) == python.outPath;
  requiredPythonModules =
    packages:
    let
      modules = lib.filter self.hasPythonModule packages;
    in
    lib.unique (
      [ python ] ++ modules ++ lib.concatLists (lib.catAttrs "requiredPythonModules" modules)
    );
  makePythonPath =
    packages: lib.makeSearchPath python.sitePackages (self.requiredPythonModules packages);
  toPythonModule =
    package:
    package.overrideAttrs (
      finalAttrs: old: {
        passthru = old.passthru or { } // {
          pythonModule = python;
          requiredPythonModules = self.requiredPythonModules (
            finalAttrs.propagatedBuildInputs or [ ]
          );
        };
      }
    );

  torch = closedModule "torch";
  torchaudio = closedModule "torchaudio";
  torchvision = closedModule "torchvision";
  pytorch = throw "'pytorch' has been renamed to/replaced by 'torch'";

  einops = smallModule "einops" "0.8.1" [ ];
  numpy = smallModule "numpy" "2.3.4" [ ];
  pybind11 = smallModule "pybind11" "3.0.1" [ ];
  setuptools = smallModule "setuptools" "80.9.0" [ ];
}
// lib.optionalAttrs settings.hasTorchcodec {
  torchcodec = self.callPackage ({ torch }: smallModule "torchcodec" "0.9.0" [ torch ]) { };
}
