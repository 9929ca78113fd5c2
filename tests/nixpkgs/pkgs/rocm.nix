# ROCm: a scope whose libraries follow clr's targets. Only hipcc is real, and is the machine's.
lib: final: _:
let
  settings = import ../settings.nix;
  inherit (settings) host;

  clr =
    {
      localGpuTargets ? null,
    }:
    final.stdenvNoCC.mkDerivation {
      pname = "clr";
      version = settings.rocmVersion;
      dontUnpack = true;
      installPhase =
        if host.tools ? hipcc then
          ''
            mkdir -p $out/bin
            printf '#!%s\nunset ROCM_PATH\nHIP_PLATFORM=amd PATH=$PATH:%q exec %q "$@"\n' "$SHELL" \
              ${lib.escapeShellArgs [ (dirOf host.tools.hipcc) host.tools.hipcc ]} > $out/bin/hipcc
            chmod +x $out/bin/hipcc
          ''
        else
          "echo 'this machine has no hipcc' >&2; exit 1";
      passthru = {
        gpuTargets = settings.rocmTargets;
      }
      // lib.optionalAttrs (localGpuTargets != null) { inherit localGpuTargets; };
      meta.platforms = lib.platforms.linux;
    };

  library =
    pname:
    {
      clr,
      gpuTargets ? clr.localGpuTargets or clr.gpuTargets,
    }:
    final.stdenvNoCC.mkDerivation {
      inherit pname gpuTargets;
      inherit (clr) version;
      src = final.writeTextDir "NOTES" "${pname}\n";
      installPhase = "install -D NOTES $out/share/${pname}/NOTES";
    };

  outer = lib.makeScope final.newScope (
    self:
    {
      clr = self.callPackage clr { };
    }
    // lib.genAttrs (import ../words.nix "aotriton hipblaslt miopen rccl rocblas") (
      name: self.callPackage (library name) { }
    )
  );

  scopeFor =
    target:
    outer.overrideScope (_: prev: { clr = prev.clr.override { localGpuTargets = [ target ]; }; });
in
{
  rocmPackages = outer // lib.genAttrs outer.clr.gpuTargets scopeFor;
}
