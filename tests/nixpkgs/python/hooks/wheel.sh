# Builds and installs a project. Its "wheel" is the folder that setup.py leaves in dist/.

pypaBuildPhase() {
  runHook preBuild
  python setup.py
  runHook postBuild
}

pypaInstallPhase() {
  runHook preInstall
  mkdir -p "$out/@sitePackages@" "$dist"
  cp -a dist/. "$out/@sitePackages@"
  runHook postInstall
}

: "${buildPhase:=pypaBuildPhase}" "${installPhase:=pypaInstallPhase}"
