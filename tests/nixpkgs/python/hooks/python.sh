export PYTHONNOUSERSITE=1 PYTHONDONTWRITEBYTECODE=1
for _package in "${_nativeInputs[@]}" "${_hostInputs[@]}"; do
  addToSearchPath PYTHONPATH "$_package/@sitePackages@"
done
