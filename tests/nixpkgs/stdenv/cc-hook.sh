export CC=gcc CXX=g++ AR=ar LD=ld NM=nm OBJDUMP=objdump RANLIB=ranlib READELF=readelf STRIP=strip
export NIX_ENFORCE_NO_NATIVE=${NIX_ENFORCE_NO_NATIVE-1}

addCompilerPaths() {
  if [[ -d $1/include ]]; then export NIX_CFLAGS_COMPILE+=" -isystem $1/include"; fi
  if [[ -d $1/lib ]]; then export NIX_LDFLAGS+=" -L$1/lib"; fi
}
addEnvHooks "$targetOffset" addCompilerPaths
