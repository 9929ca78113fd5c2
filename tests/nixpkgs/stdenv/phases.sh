# The standard phases and their order.

unpackPhase() {
  runHook preUnpack
  if [[ -z ${src:-} ]]; then echo 'variable $src or $srcs should point to the source' >&2 && exit 1; fi
  if [[ -d $src ]]; then cp -r "$src" "$(stripHash "$src")"; else tar -xf "$src"; fi
  local folders=(*/)
  : "${sourceRoot:=${folders[0]%/}}"
  chmod -R u+w "$sourceRoot"
  runHook postUnpack
}

patchPhase() {
  runHook prePatch
  local files=() file
  concatTo files patches
  for file in "${files[@]}"; do
    echo "applying patch $file"
    patch ${patchFlags[*]:--p1} <"$file"
  done
  runHook postPatch
}

configurePhase() {
  runHook preConfigure
  if [[ -x configure ]]; then ./configure --prefix="$prefix" ${configureFlags[*]}; fi
  runHook postConfigure
}

_make() { make ${enableParallelBuilding:+-j$NIX_BUILD_CORES} ${makeFlags[*]} "$@"; }

buildPhase() {
  runHook preBuild
  if [[ -f Makefile ]]; then _make; fi
  runHook postBuild
}

checkPhase() {
  runHook preCheck
  if [[ -f Makefile ]]; then _make "${checkTarget:-check}"; fi
  runHook postCheck
}

installPhase() {
  runHook preInstall
  if [[ -f Makefile ]]; then mkdir -p "$prefix" && _make install; fi
  runHook postInstall
}

_writeSupportFile() {
  if (($# > 1)); then
    mkdir -p "${!outputDev}/nix-support"
    printWords "${@:2}" >>"${!outputDev}/nix-support/$1"
  fi
}

fixupPhase() {
  runHook preFixup
  local ownOutputs=()
  if [[ $outputDev != out ]]; then ownOutputs=("$out" "${!outputLib}"); fi
  _writeSupportFile propagated-build-inputs ${propagatedBuildInputs[*]} "${ownOutputs[@]}"
  _writeSupportFile propagated-native-build-inputs ${propagatedNativeBuildInputs[*]}
  if [[ -n ${setupHook:-} ]]; then install -D "$setupHook" "${!outputDev}/nix-support/setup-hook"; fi
  runHook postFixup
}

installCheckPhase() {
  runHook preInstallCheck
  runHook postInstallCheck
}

_isSkipped() {
  case $1 in
    unpackPhase) [[ -n ${dontUnpack:-} ]] ;;
    patchPhase) [[ -n ${dontPatch:-} ]] ;;
    configurePhase) [[ -n ${dontConfigure:-} ]] ;;
    buildPhase) [[ -n ${dontBuild:-} ]] ;;
    checkPhase) [[ -z ${doCheck:-} ]] ;;
    installPhase) [[ -n ${dontInstall:-} ]] ;;
    fixupPhase) [[ -n ${dontFixup:-} ]] ;;
    installCheckPhase) [[ -z ${doInstallCheck:-} ]] ;;
    *) false ;;
  esac
}

runPhase() {
  local curPhase=$1
  if _isSkipped "$curPhase"; then return; fi
  echo "Running phase: $curPhase"
  eval "${!curPhase:-$curPhase}"
  if [[ $curPhase == unpackPhase ]]; then cd "${sourceRoot:-.}"; fi
}

genericBuild() {
  if [[ -f ${buildCommandPath:-} ]]; then source "$buildCommandPath"; return; fi
  if [[ -n ${buildCommand:-} ]]; then eval "$buildCommand"; return; fi
  local _order="${prePhases[*]} unpackPhase patchPhase ${preConfigurePhases[*]} configurePhase
    ${preBuildPhases[*]} buildPhase checkPhase ${preInstallPhases[*]} installPhase
    ${preFixupPhases[*]} fixupPhase installCheckPhase ${preDistPhases[*]} ${postPhases[*]}"
  local _phase
  for _phase in ${phases[*]:-$_order}; do runPhase "$_phase"; done
}
