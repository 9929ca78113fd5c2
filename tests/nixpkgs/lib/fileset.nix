# File sets made of paths and their unions.
lib:
let
  pathsOf =
    set:
    if lib.isPath set then
      lib.throwIfNot (lib.pathExists set) "lib.fileset: ${toString set} does not exist" [ set ]
    else
      set.paths or (throw "lib.fileset: a ${builtins.typeOf set} is no file set");

  contains = outer: inner: lib.hasPrefix "${toString outer}/" "${toString inner}/";
in
rec {
  unions = sets: { paths = lib.concatMap pathsOf sets; };
  union =
    a: b:
    unions [
      a
      b
    ];
  toSource =
    { root, fileset }:
    let
      paths = pathsOf fileset;
    in
    assert lib.assertMsg (lib.isPath root) "lib.fileset.toSource: `root` must be a path";
    assert lib.assertMsg (lib.all (contains root) paths) "lib.fileset: a file is outside `root`";
    {
      outPath = builtins.path {
        name = "source";
        path = root;
        filter = file: _: lib.any (path: contains path file || contains file path) paths;
      };
    };
}
