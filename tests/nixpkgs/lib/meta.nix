lib: rec {
  getExe' = package: program: "${lib.getBin package}/bin/${program}";
  getExe =
    package:
    getExe' package (
      package.meta.mainProgram
        or (lib.warn "getExe: ${package.name} has no meta.mainProgram" (lib.getName package))
    );
  availableOn =
    platform: package:
    lib.elem platform.system (package.meta.platforms or [ platform.system ])
    && !lib.elem platform.system (package.meta.badPlatforms or [ ]);
}
