_ninja() {
  local flags=("-j$NIX_BUILD_CORES")
  concatTo flags ninjaFlags ninjaFlagsArray
  ninja "${flags[@]}" "$@"
}

ninjaBuildPhase() {
  runHook preBuild
  _ninja
  runHook postBuild
}

ninjaInstallPhase() {
  runHook preInstall
  _ninja ${installTargets[*]:-install}
  runHook postInstall
}

if [[ -z ${dontUseNinjaBuild:-}${buildPhase:-} ]]; then buildPhase=ninjaBuildPhase; fi
if [[ -z ${dontUseNinjaInstall:-}${installPhase:-} ]]; then installPhase=ninjaInstallPhase; fi
