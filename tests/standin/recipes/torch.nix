# torch with other arguments, other attributes, and a script appended to preConfigure.
{
  pkgs,
  arguments ? { },
  attrs ? { },
  script ? "",
}:
(pkgs.python313Packages.torch.override arguments).overrideAttrs (
  old: { preConfigure = old.preConfigure + script; } // attrs
)
