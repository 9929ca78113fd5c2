lib: rec {
  inherit (builtins)
    attrNames
    attrValues
    catAttrs
    getAttr
    hasAttr
    intersectAttrs
    isAttrs
    listToAttrs
    mapAttrs
    removeAttrs
    zipAttrsWith
    ;

  nameValuePair = name: value: { inherit name value; };
  optionalAttrs = condition: attrs: if condition then attrs else { };
  genAttrs = names: valueOf: listToAttrs (map (name: nameValuePair name (valueOf name)) names);
  getAttrs = names: attrs: genAttrs names (name: attrs.${name});
  attrVals = names: attrs: map (name: attrs.${name}) names;
  mapAttrsToList = function: attrs: attrValues (mapAttrs function attrs);
  mapAttrs' = function: attrs: listToAttrs (mapAttrsToList function attrs);
  attrsToList = mapAttrsToList nameValuePair;
  mergeAttrsList = lib.foldl' (all: attrs: all // attrs) { };
  concatMapAttrs = function: attrs: mergeAttrsList (mapAttrsToList function attrs);
  filterAttrs =
    keep: attrs: getAttrs (lib.filter (name: keep name attrs.${name}) (attrNames attrs)) attrs;
  attrByPath =
    path: fallback: attrs:
    if path == [ ] then
      attrs
    else if attrs ? ${lib.head path} then
      attrByPath (lib.tail path) fallback attrs.${lib.head path}
    else
      fallback;
  recursiveUpdate =
    old: new:
    old
    // mapAttrs (
      name: value:
      if isAttrs value && isAttrs (old.${name} or null) then
        recursiveUpdate old.${name} value
      else
        value
    ) new;
  recurseIntoAttrs = attrs: attrs // { recurseForDerivations = true; };

  isDerivation = value: (value.type or null) == "derivation";
  getFirstOutput =
    outputs: package:
    if package.outputSpecified or false then
      package
    else
      lib.foldr (output: fallback: package.${output} or fallback) package outputs;
  getOutput =
    output:
    getFirstOutput [
      output
      "out"
    ];
  getBin = getOutput "bin";
  getDev = getOutput "dev";
  getLib = getOutput "lib";
  getInclude = getFirstOutput [
    "include"
    "dev"
    "out"
  ];
}
