{ pkgs }:
pkgs.linkFarm "assembled" {
  joined = pkgs.symlinkJoin {
    name = "joined";
    paths = [
      (pkgs.writeTextDir "share/a" "first")
      (pkgs.writeTextDir "share/b" "second")
    ];
  };
  chosen = pkgs.lib.fileset.toSource {
    root = ./.;
    fileset = pkgs.lib.fileset.unions [ ./extension/extension.cpp ];
  };
}
