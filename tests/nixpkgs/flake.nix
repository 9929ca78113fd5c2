{
  description = "A small stand-in for nixpkgs";

  outputs =
    { self }:
    {
      lib = import ./lib;
      legacyPackages = self.lib.genAttrs self.lib.systems.flakeExposed (
        system: import ./. { inherit system; }
      );
    };
}
