# Builds only where a builder can run the machine's own programs.
{ bash, system }:
derivation {
  inherit system;
  name = "can-build";
  builder = bash;
  args = [
    "-c"
    ": > $out"
  ];
}
