# Exports the environment, finds all inputs and runs their setup hooks.

if [[ ${outputs@a} == *A* ]]; then
  __structuredAttrs=1
  outputNames=("${!outputs[@]}")
  for _name in "${outputNames[@]}"; do export "$_name=${outputs[$_name]}"; done
  # Top-level attributes stay unexported shell variables.
  for _name in "${!env[@]}"; do export "$_name=${env[$_name]}"; done
else
  outputNames=($outputs)
fi
outputDev=out outputLib=out
for _name in "${outputNames[@]}"; do
  case $_name in dev) outputDev=dev ;; lib) outputLib=lib ;; esac
done
prefix=$out
export SOURCE_DATE_EPOCH=315532800
if ((${NIX_BUILD_CORES:-1} < 1)); then NIX_BUILD_CORES=$(nproc); fi

declare -A _seen=()
_nativeInputs=() _hostInputs=() envHooks=()

_findInputs() {
  local role=$1 package
  for package in "${@:2}"; do
    if [[ -n ${_seen[$role$package]:-} ]]; then continue; fi
    _seen[$role$package]=1
    if [[ ! -e $package ]]; then echo "build input $package does not exist" >&2 && exit 1; fi
    if [[ $role == native ]]; then _nativeInputs+=("$package"); else _hostInputs+=("$package"); fi
    if [[ -f $package/nix-support/propagated-build-inputs ]]; then
      _findInputs "$role" $(<"$package/nix-support/propagated-build-inputs")
    fi
    if [[ -f $package/nix-support/propagated-native-build-inputs ]]; then
      _findInputs native $(<"$package/nix-support/propagated-native-build-inputs")
    fi
  done
}
_findInputs native ${nativeBuildInputs[*]} ${propagatedNativeBuildInputs[*]} ${defaultNativeBuildInputs[*]}
_findInputs host ${buildInputs[*]} ${propagatedBuildInputs[*]}

# With strictDeps, programs come only from native inputs and libraries only from the others.
_programInputs=("${_nativeInputs[@]}") _libraryInputs=("${_hostInputs[@]}")
if [[ -z ${strictDeps:-} ]]; then
  _programInputs+=("${_hostInputs[@]}")
  _libraryInputs+=("${_nativeInputs[@]}")
fi
_inputPath=
for _package in "${_programInputs[@]}"; do addToSearchPath _inputPath "$_package/bin"; done
PATH=${_inputPath:+$_inputPath:}$PATH

hostOffset=-1 targetOffset=0
for _package in "${_nativeInputs[@]}" "${_hostInputs[@]}"; do
  if [[ -f $_package/nix-support/setup-hook && -z ${_seen[hook$_package]:-} ]]; then
    _seen[hook$_package]=1
    source "$_package/nix-support/setup-hook"
  fi
done
for _hook in "${envHooks[@]}"; do
  for _package in "${_libraryInputs[@]}"; do "$_hook" "$_package"; done
done
unset _name _hook _package _inputPath
