# What the tests want to know of a torch derivation.
torch: {
  inherit (torch)
    name
    pname
    version
    system
    drvPath
    cudaSupport
    cudaCapabilities
    requiredSystemFeatures
    ;
  inherit (torch.meta) platforms outputsToInstall;
  metaIsJson = builtins.isString (builtins.toJSON torch.meta);
  python = torch.pythonModule.pythonVersion;
  cuda = if torch.cudaSupport then torch.cudaPackages.cudaMajorMinorVersion else null;
  inputs = map (input: input.pname or input.name) torch.buildInputs;
  blas = { inherit (torch.blasProvider) pname drvPath; };
}
