# The shell functions that stdenv offers to phases and setup hooks.

set -o pipefail
shopt -s inherit_errexit nullglob

# Runs the function or variable of that name, then whatever setup hooks registered for it.
runHook() {
  local -n _registered="${1%Hook}Hooks"
  local _hook
  if declare -F "$1" >/dev/null; then "$1"; else eval "${!1:-}"; fi
  for _hook in "${_registered[@]}"; do eval "$_hook"; done
}

# Appends variables to an array. Without structured attributes a list is split at white space.
concatTo() {
  local -n _target=$1
  local _name _words
  for _name in "${@:2}"; do
    local -n _source=$_name
    if [[ $(declare -p "$_name" 2>/dev/null) == "declare -a"* ]]; then
      _target+=("${_source[@]}")
    else
      read -r -d '' -a _words <<<"${_source:-}" || true
      _target+=("${_words[@]}")
    fi
    unset -n _source
  done
}

appendToVar() {
  local -n _variable=$1
  if [[ -n ${__structuredAttrs:-} ]]; then _variable+=("${@:2}"); else _variable+=" ${*:2}"; fi
}

addToSearchPath() {
  if [[ -d $2 && :${!1:-}: != *:"$2":* ]]; then export "$1=${!1:+${!1}:}$2"; fi
}

addEnvHooks() { envHooks+=("${@:2}"); }

printWords() { if (($#)); then printf '%s ' "$@"; fi; }

stripHash() {
  local base=${1##*/}
  if [[ $base =~ ^[a-z0-9]{32}- ]]; then echo "${base:33}"; else echo "$base"; fi
}

substitute() {
  local from=$1 to=$2 text
  shift 2
  IFS= read -r -d '' text <"$from" || true
  while (($#)); do
    case $1 in
      --replace-fail | --replace-warn | --replace-quiet | --replace)
        if [[ $1 == --replace-fail && $text != *"$2"* ]]; then
          echo "substitute: pattern $2 doesn't match anything in $from" >&2
          return 1
        fi
        text=${text//"$2"/"$3"}
        shift 3
        ;;
      --subst-var-by) text=${text//"@$2@"/"$3"} && shift 3 ;;
      --subst-var) text=${text//"@$2@"/"${!2}"} && shift 2 ;;
      *) echo "substitute: invalid argument $1" >&2 && return 1 ;;
    esac
  done
  printf %s "$text" >"$to"
}

substituteInPlace() { substitute "$1" "$@"; }
