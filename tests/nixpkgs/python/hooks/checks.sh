pythonCatchConflictsPhase() {
  local folder record repeated
  repeated=$(
    for folder in "$out/@sitePackages@" ${PYTHONPATH//:/ }; do
      for record in "$folder"/*.dist-info; do
        record=${record##*/}
        echo "${record%%-*}"
      done
    done | sort | uniq -d
  )
  if [[ -n $repeated ]]; then
    echo "Found duplicated packages in closure: $repeated" >&2
    exit 1
  fi
}

pythonImportsCheckPhase() {
  local module
  for module in ${pythonImportsCheck[*]}; do
    (cd "$out" && PYTHONPATH=$out/@sitePackages@:$PYTHONPATH python -c "import $module")
  done
}

if [[ -z ${dontUsePythonCatchConflicts:-} ]]; then appendToVar preDistPhases pythonCatchConflictsPhase; fi
if [[ -z ${dontUsePythonImportsCheck:-} ]]; then appendToVar preDistPhases pythonImportsCheckPhase; fi
