addCMakePaths() { addToSearchPath CMAKE_PREFIX_PATH "$1"; }
addEnvHooks "$targetOffset" addCMakePaths

cmakeConfigurePhase() {
  runHook preConfigure
  if [[ -z ${dontUseCmakeBuildDir:-} ]]; then
    mkdir -p "${cmakeBuildDir:=build}"
    cd "$cmakeBuildDir"
    : "${cmakeDir:=..}"
  fi
  local flags=(
    "-DCMAKE_BUILD_TYPE=${cmakeBuildType:-Release}"
    "-DCMAKE_INSTALL_PREFIX=$prefix"
    "-DCMAKE_INSTALL_LIBDIR=${!outputLib}/lib"
    "-DCMAKE_C_COMPILER=$CC"
    "-DCMAKE_CXX_COMPILER=$CXX"
    -DBUILD_TESTING=OFF
  )
  if [[ ${buildPhase:-} == ninjaBuildPhase ]]; then flags+=(-GNinja); fi
  # A foreign system's derivation runs on this machine with a cross compiler.
  if [[ $system != "$HOSTTYPE"-* ]]; then
    flags+=(-DCMAKE_SYSTEM_NAME=Linux "-DCMAKE_SYSTEM_PROCESSOR=${system%-*}")
  fi
  concatTo flags cmakeFlags cmakeFlagsArray
  echo "cmake flags: ${flags[*]}"
  cmake "${cmakeDir:-.}" "${flags[@]}"
  : "${enableParallelBuilding=1}"
  runHook postConfigure
}

if [[ -z ${dontUseCmakeConfigure:-}${configurePhase:-} ]]; then configurePhase=cmakeConfigurePhase; fi
