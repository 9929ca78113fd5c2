# After the whole build, looks the installed distribution up by pname and version.

pythonMetadataCheckPhase() {
  if [[ ! -d $out/@sitePackages@/${pname//-/_}-$version.dist-info ]]; then
    echo "No package metadata was found for $pname $version" >&2
    exit 1
  fi
}

if [[ -z ${dontCheckPythonMetadata:-} ]]; then appendToVar preDistPhases pythonMetadataCheckPhase; fi
