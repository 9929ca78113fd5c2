# Links every match of the patterns in $files below $roots into $out. Earlier roots win.

mkdir -p "$out/nix-support"
touch "$out/nix-support/include-in-cudatoolkit-root"
read -r -d '' -a patterns <<<"$files" || true
while IFS= read -r root; do
  [[ -n $root ]] || continue
  for pattern in "${patterns[@]}"; do
    folder=$out/${pattern%%/*}
    matches=()
    for match in "$root"/$pattern; do
      if [[ -e $match && ! -e $folder/${match##*/} ]]; then matches+=("$match"); fi
    done
    if ((${#matches[@]})); then mkdir -p "$folder" && ln -s "${matches[@]}" "$folder"; fi
  done
done <<<"$roots"

# NVIDIA's wheels leave out the unversioned names that linkers look for.
for library in "$out"/lib/*.so.*; do
  if [[ ! -e ${library%%.so.*}.so ]]; then ln -s "$library" "${library%%.so.*}.so"; fi
done
