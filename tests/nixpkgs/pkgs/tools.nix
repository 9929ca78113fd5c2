# Build tools: the machine's programs, with the setup hooks that nixpkgs gives them.
lib: final: _:
let
  inherit (import ../settings.nix) host;

  hostTool =
    program: version: setupHook:
    final.stdenvNoCC.mkDerivation {
      inherit version setupHook;
      pname = program;
      dontUnpack = true;
      installPhase =
        if host.tools ? ${program} then
          "mkdir -p $out/bin; ln -s ${lib.escapeShellArg host.tools.${program}} $out/bin/${program}"
        else
          "echo 'this machine has no ${program}' >&2; exit 1";
      meta.mainProgram = program;
    };

  coreutilsPrograms = lib.filter (program: host.tools ? ${program}) (
    import ../words.nix "cat chmod cp env ln ls mkdir mktemp mv readlink realpath rm sha256sum sort stat"
  );

  emptyHook = name: final.runCommand name { } "mkdir $out";
in
{
  bash = hostTool "bash" "5.3" null;
  bashInteractive = final.bash;
  cmake = hostTool "cmake" "4.1.2" ./hooks/cmake.sh;
  coreutils = final.runCommand "coreutils" { } ''
    mkdir -p $out/bin
    ln -s ${lib.escapeShellArgs (lib.attrVals coreutilsPrograms host.tools)} $out/bin
  '';
  jq = hostTool "jq" "1.8.1" null;
  ninja = hostTool "ninja" "1.13.1" ./hooks/ninja.sh;
  pkg-config = hostTool "pkg-config" "0.29.2" null;
  which = hostTool "which" "2.23" null;

  addDriverRunpath = emptyHook "add-driver-runpath" // {
    driverLink = "/run/opengl-driver";
  };
  autoAddDriverRunpath = emptyHook "auto-add-driver-runpath-hook";
}
