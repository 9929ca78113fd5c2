lib: rec {
  inherit (builtins)
    concatStringsSep
    isString
    replaceStrings
    stringLength
    substring
    ;

  optionalString = condition: text: if condition then text else "";
  concatStrings = concatStringsSep "";
  concatMapStrings = concatMapStringsSep "";
  concatMapStringsSep =
    separator: function: items:
    concatStringsSep separator (map function items);
  concatMapAttrsStringSep =
    separator: function: attrs:
    concatStringsSep separator (lib.mapAttrsToList function attrs);
  concatLines = concatMapStrings (line: "${line}\n");
  stringToCharacters = text: lib.genList (index: substring index 1 text) (stringLength text);
  splitString =
    separator: text: lib.filter isString (builtins.split (escapeRegex separator) (toString text));

  hasPrefix = prefix: text: substring 0 (stringLength prefix) text == prefix;
  hasSuffix = suffix: text: suffix == "" || removeSuffix suffix text != text;
  hasInfix = infix: text: infix == "" || replaceStrings [ infix ] [ "" ] "${text}" != "${text}";
  removePrefix =
    prefix: text: if hasPrefix prefix text then substring (stringLength prefix) (-1) text else text;
  removeSuffix =
    suffix: text:
    let
      kept = substring 0 (lib.max 0 (stringLength text - stringLength suffix)) text;
    in
    if kept + suffix == text then kept else text;

  lowerChars = stringToCharacters "abcdefghijklmnopqrstuvwxyz";
  upperChars = stringToCharacters "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  toLower = replaceStrings upperChars lowerChars;
  toUpper = replaceStrings lowerChars upperChars;
  toInt =
    text:
    let
      value = builtins.fromJSON text;
    in
    lib.throwIfNot (lib.isInt value) "toInt: ${text} is not an integer" value;

  escape = characters: replaceStrings characters (map (character: "\\${character}") characters);
  escapeRegex = escape (stringToCharacters "\\.*+?^$|(){[");
  escapeShellArg =
    value:
    let
      text = toString value;
    in
    if builtins.match "[[:alnum:]%+,./:@_-]+" text != null then
      text
    else
      "'${replaceStrings [ "'" ] [ "'\\''" ] text}'";
  escapeShellArgs = concatMapStringsSep " " escapeShellArg;
  sanitizeDerivationName =
    name:
    concatMapStrings (part: if isString part then part else "-") (
      builtins.split "[^[:alnum:]+._?=-]+" (builtins.unsafeDiscardStringContext name)
    );

  makeSearchPath = folder: concatMapStringsSep ":" (root: "${root}/${folder}");
  makeBinPath = packages: makeSearchPath "bin" (map lib.getBin packages);
  makeLibraryPath = packages: makeSearchPath "lib" (map lib.getLib packages);

  cmakeOptionType =
    type: name: value:
    assert isString value;
    "-D${name}:${toUpper type}=${value}";
  cmakeFeature = cmakeOptionType "string";
  cmakeBool = name: value: cmakeOptionType "bool" name (if value then "TRUE" else "FALSE");

  versionOlder = version: bound: builtins.compareVersions version bound < 0;
  versionAtLeast = version: bound: !versionOlder version bound;
  getName =
    value:
    if isString value then
      (builtins.parseDrvName value).name
    else
      value.pname or (getName value.name);
  getVersion =
    value:
    if isString value then
      (builtins.parseDrvName value).version
    else
      value.version or (getVersion value.name);
}
