{
  inputs.nixpkgs.url = "github:NixOS/nixpkgs/0123456789abcdef0123456789abcdef01234567";

  outputs =
    { self, nixpkgs }:
    {
      packages = builtins.mapAttrs (_: pkgs: {
        greeting = pkgs.writeText "greeting" "hello";
      }) nixpkgs.legacyPackages;
      devShells = builtins.mapAttrs (_: pkgs: {
        default = pkgs.mkShellNoCC {
          packages = [ (pkgs.python313.withPackages (p: [ p.einops ])) ];
        };
      }) nixpkgs.legacyPackages;
    };
}
