lib: rec {
  inherit (builtins) splitVersion;

  major = version: lib.elemAt (splitVersion version) 0;
  minor = version: lib.elemAt (splitVersion version) 1;
  patch = version: lib.elemAt (splitVersion version) 2;
  majorMinor = version: lib.concatStringsSep "." (lib.take 2 (splitVersion version));
}
