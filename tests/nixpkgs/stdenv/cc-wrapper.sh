# Runs $compiler with the NIX_* flags in the positions that nixpkgs' wrapper gives them.

arguments=() linkerFlags=() links= hasInput=
for argument in "$@"; do
  if [[ $argument == -m*=native && ${NIX_ENFORCE_NO_NATIVE:-} == 1 ]]; then
    echo "warning: Skipping impure flag $argument because NIX_ENFORCE_NO_NATIVE is set" >&2
    continue
  fi
  case $argument in
    -c | -E | -S | -M | -MM) links=no ;;
    -?*) ;;
    *) hasInput=1 ;;
  esac
  arguments+=("$argument")
done

if [[ -n $hasInput && $links != no ]]; then
  for flag in ${NIX_LDFLAGS:-}; do linkerFlags+=(-Xlinker "$flag"); done
  # Libraries in the store are found again at run time.
  for flag in "$@" ${NIX_LDFLAGS:-}; do
    [[ ${NIX_DONT_SET_RPATH:-} == 1 ]] && break
    case $flag in
      -L"$NIX_STORE"/*) linkerFlags+=("-Wl,-rpath,${flag#-L}") ;;
      "$NIX_STORE"/*.so) linkerFlags+=("-Wl,-rpath,${flag%/*}") ;;
    esac
  done
fi

exec "$compiler" ${NIX_CFLAGS_COMPILE_BEFORE:-} "${arguments[@]}" ${NIX_CFLAGS_COMPILE:-} "${linkerFlags[@]}"
