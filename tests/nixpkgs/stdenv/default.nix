# stdenv and stdenvNoCC, bootstrapped from the machine's shell, utilities and compilers.
{
  lib,
  system,
  config,
}:
let
  inherit (import ../settings.nix) host;
  words = import ../words.nix;

  platform = {
    inherit system;
    isLinux = lib.hasSuffix "-linux" system;
    isDarwin = lib.hasSuffix "-darwin" system;
    isx86_64 = lib.hasPrefix "x86_64-" system;
    isx86 = platform.isx86_64;
    isAarch64 = lib.hasPrefix "aarch64-" system;
    parsed.cpu.name = lib.head (lib.splitString "-" system);
    extensions.sharedLibrary = if platform.isDarwin then ".dylib" else ".so";
  };

  linkInto =
    programs:
    lib.concatLines (
      lib.mapAttrsToList (name: path: "ln -s ${lib.escapeShellArg path} $out/bin/${name}") programs
    );

  bootstrap =
    name: script:
    derivation {
      inherit name system;
      inherit (host) fingerprint;
      builder = host.tools.bash;
      PATH = dirOf (host.tools.mkdir or host.tools.bash);
      args = [
        "-ec"
        # Without the `exit`, bash would become the last program. That may close its output before
        # it ends, upon which Nix kills it.
        "mkdir -p $out/bin\n${script}\nexit 0"
      ];
    };

  # Only what nixpkgs' stdenv has. CMake, Ninja, nvcc and Python must be asked for.
  utilities = bootstrap "stdenv-utilities" (
    linkInto (removeAttrs host.tools (words "cmake git hipcc jq ninja nvcc pkg-config which"))
  );

  compiler = host.compilers.${system} or null;
  wrap = name: program: ''
    printf '#!%s\ncompiler=%q\nsource %s\n' ${host.tools.bash} ${lib.escapeShellArg program} \
      ${./cc-wrapper.sh} > $out/bin/${name}
    chmod +x $out/bin/${name}
  '';
  cc =
    bootstrap "gcc-wrapper" (
      if compiler == null then
        "echo 'this machine has no compiler for ${system}' >&2; exit 1"
      else
        linkInto compiler.binutils
        + wrap "cc" compiler.cc
        + wrap "gcc" compiler.cc
        + wrap "c++" compiler.cxx
        + wrap "g++" compiler.cxx
        + "mkdir $out/nix-support; cp ${./cc-hook.sh} $out/nix-support/setup-hook"
    )
    // {
      isGNU = platform.isLinux;
      isClang = platform.isDarwin;
      targetPrefix = "";
      version = "14.3.0";
      cc = bootstrap "gcc" "" // {
        lib = bootstrap "gcc-lib" "";
      };
    };

  setup = bootstrap "stdenv" ''
    echo 'export PATH=${utilities}/bin SHELL=${utilities}/bin/bash' > $out/setup
    cat ${./helpers.sh} ${./phases.sh} ${./inputs.sh} >> $out/setup
  '';

  makeStdenv =
    cc:
    lib.fix (
      stdenv:
      setup
      // {
        inherit cc system;
        inherit (platform)
          isAarch64
          isDarwin
          isLinux
          isx86_64
          ;
        hasCC = cc != null;
        buildPlatform = platform;
        hostPlatform = platform;
        targetPlatform = platform;
        shell = host.tools.bash;
        mkDerivation = import ./make-derivation.nix { inherit lib config stdenv; };
      }
    );
in
{
  stdenv = makeStdenv cc;
  stdenvNoCC = makeStdenv null;
}
