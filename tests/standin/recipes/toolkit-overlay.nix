{
  name,
  without ? [ ],
}:
final: _: { cudaPackages = removeAttrs final.${name} without; }
