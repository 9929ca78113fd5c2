lib: rec {
  inherit (builtins)
    deepSeq
    isBool
    isFloat
    isInt
    isPath
    lessThan
    pathExists
    readFile
    seq
    trace
    ;

  id = value: value;
  const = value: _: value;
  flip =
    function: a: b:
    function b a;
  pipe = builtins.foldl' (value: step: step value);
  min = a: b: if b < a then b else a;
  max = a: b: if b > a then b else a;
  boolToString = value: if value then "true" else "false";
  mapNullable = function: value: if value == null then null else function value;
  importJSON = file: builtins.fromJSON (readFile file);
  importTOML = file: builtins.fromTOML (readFile file);

  warn = message: trace "evaluation warning: ${message}";
  warnIf = condition: message: if condition then warn message else id;
  warnIfNot = condition: warnIf (!condition);
  throwIf = condition: message: if condition then throw message else id;
  throwIfNot = condition: throwIf (!condition);
  assertMsg = condition: message: condition || throw message;
  assertOneOf =
    name: value: allowed:
    assertMsg (lib.elem value allowed) "${name} must be one of ${builtins.toJSON allowed}";

  isFunction = value: builtins.isFunction value || value ? __functor;
  toFunction = value: if isFunction value then value else const value;
  functionArgs =
    function:
    if function ? __functor then
      function.__functionArgs or (functionArgs (function.__functor function))
    else
      builtins.functionArgs function;
  setFunctionArgs = function: names: {
    __functor = _: function;
    __functionArgs = names;
  };
}
