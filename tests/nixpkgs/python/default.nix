# The pythonXY interpreters and their package sets.
lib: final: _:
let
  settings = import ../settings.nix;

  nameOf = version: "python${lib.replaceStrings [ "." ] [ "" ] version}";

  attributesOf = version: {
    ${nameOf version} = final.callPackage ./interpreter.nix { pythonVersion = version; };
    "${nameOf version}Packages" = final.${nameOf version}.pkgs;
  };
in
lib.mergeAttrsList (map attributesOf settings.pythons)
// {
  python3 = final.${nameOf settings.defaultPython};
  python3Packages = final.python3.pkgs;
  pythonPackagesExtensions = [ ];
}
