# Stands in for Hugging Face's builder: its interface, and a package that records what it was given.
{
  outputs = _: {
    lib.genFlakeOutputs =
      {
        path,
        self,
        doGetKernelCheck ? true,
      }:
      assert builtins.isPath path;
      {
        packages.x86_64-linux.redistributable."torch29-cxx11-xpu20252-x86_64-linux" = derivation {
          name = "from-upstream";
          system = "x86_64-linux";
          builder = "/bin/sh";
          args = [
            "-c"
            ''echo "$shortRev" > "$out"''
          ];
          inherit (self) shortRev;
          inherit doGetKernelCheck;
        };
      };
  };
}
