# Every version runs the machine's one interpreter, under that version's names.
{
  lib,
  pkgs,
  stdenvNoCC,
  pythonPackagesExtensions,
  pythonVersion,
  packageOverrides ? _: _: { },
  # Accepted as in nixpkgs; the package set always belongs to the overridden interpreter.
  self ? null,
}:
let
  host = (import ../settings.nix).host.python;

  libPrefix = "python${pythonVersion}";
  sitePackages = "lib/${libPrefix}/site-packages";

  packages = lib.makeScope pkgs.newScope (
    lib.extends (lib.composeManyExtensions (pythonPackagesExtensions ++ [ packageOverrides ])) (
      import ./package-set.nix { inherit lib pkgs python; }
    )
  );

  python = stdenvNoCC.mkDerivation {
    pname = "python3";
    version = "${pythonVersion}.0";
    dontUnpack = true;
    installPhase = ''
      mkdir -p $out/{bin,include,nix-support,${sitePackages}}
      for program in python python3 ${libPrefix}; do
        ln -s ${lib.escapeShellArg host.executable} $out/bin/$program
      done
      ln -s ${lib.escapeShellArg host.include} $out/include/${libPrefix}
      substitute ${./hooks/python.sh} $out/nix-support/setup-hook \
        --subst-var-by sitePackages ${sitePackages}
    '';
    passthru = {
      inherit libPrefix pythonVersion sitePackages;
      executable = libPrefix;
      interpreter = "${python}/bin/${libPrefix}";
      pkgs = packages;
      pythonAtLeast = lib.versionAtLeast pythonVersion;
      pythonOlder = lib.versionOlder pythonVersion;
      pythonOnBuildForHost = python;
      withPackages =
        choose:
        import ./environment.nix {
          inherit lib python;
          inherit (pkgs) runCommand;
          modules = packages.requiredPythonModules (choose packages);
        };
    };
    meta = {
      mainProgram = libPrefix;
      platforms = lib.platforms.unix;
    };
  };
in
python
