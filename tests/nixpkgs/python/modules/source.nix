# The source tree of torch or a companion: the probe project, told its name and version.
{ lib, runCommand }:
name: version:
let
  probe = builtins.path {
    name = "probe";
    path = ../probe;
  };
in
runCommand "${name}-source" { } ''
  cp -r --no-preserve=mode ${probe} $out
  echo ${lib.escapeShellArg (builtins.toJSON { inherit name version; })} > $out/project.json
''
