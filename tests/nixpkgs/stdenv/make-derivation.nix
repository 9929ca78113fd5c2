{
  lib,
  config,
  stdenv,
}:
let
  words = import ../words.nix;

  checkMeta = import ./check-meta.nix {
    inherit lib config;
    platform = stdenv.hostPlatform;
  };

  instantiate =
    overrideAttrs: attrs:
    let
      name = attrs.name or "${attrs.pname}-${attrs.version}";
      structured = attrs.__structuredAttrs or false;
      env = attrs.env or { };
      passthru = attrs.passthru or { };

      dependency =
        value:
        if lib.isList value then
          map dependency value
        else if
          value == null || lib.isDerivation value || lib.isString value || lib.isPath value
        then
          lib.getDev value
        else
          throw "A dependency of ${name} is not of a valid type";
      inputs = kind: map dependency (attrs.${kind} or [ ]);
      inputsIf = switch: kind: lib.optionals (attrs.${switch} or false) (inputs kind);

      topLevel =
        removeAttrs attrs (
          words ''
            env meta passthru
            checkInputs installCheckInputs nativeCheckInputs nativeInstallCheckInputs
          ''
        )
        // {
          inherit stdenv;
          inherit (stdenv) system;
          name = lib.strings.sanitizeDerivationName name;
          builder = stdenv.shell;
          args = [
            "-e"
            ./builder.sh
          ];
          outputs = attrs.outputs or [ "out" ];
          __ignoreNulls = true;
          __structuredAttrs = structured;
          defaultNativeBuildInputs = lib.optional stdenv.hasCC stdenv.cc;
          nativeBuildInputs =
            inputs "nativeBuildInputs"
            ++ inputsIf "doCheck" "nativeCheckInputs"
            ++ inputsIf "doInstallCheck" "nativeInstallCheckInputs";
          buildInputs =
            inputs "buildInputs"
            ++ inputsIf "doCheck" "checkInputs"
            ++ inputsIf "doInstallCheck" "installCheckInputs";
          propagatedBuildInputs = inputs "propagatedBuildInputs";
          propagatedNativeBuildInputs = inputs "propagatedNativeBuildInputs";
          cmakeFlags = attrs.cmakeFlags or [ ];
          patches = attrs.patches or [ ];
        };

      clashes = lib.attrNames (lib.intersectAttrs env topLevel);
      checkedEnv =
        assert lib.assertMsg (clashes == [ ])
          "The `env` attribute set cannot contain any attributes passed to derivation: ${toString clashes}";
        lib.mapAttrs (
          key: value:
          lib.throwIfNot (
            lib.isString value || lib.isBool value || lib.isInt value || lib.isDerivation value
          ) "The `env` attribute ${key} is of type ${builtins.typeOf value}" value
        ) env;

      checked = checkMeta name attrs;
    in
    lib.extendDerivation checked.accepted (
      {
        inherit overrideAttrs passthru;
        inherit (checked) meta;
      }
      // passthru
    ) (derivation (topLevel // checkedEnv // lib.optionalAttrs structured { env = checkedEnv; }));

  fromRecipe =
    recipe:
    let
      overrideAttrs = change: fromRecipe (lib.extends (lib.toExtension change) recipe);
      attrs = recipe (attrs // { inherit finalPackage overrideAttrs; });
      finalPackage = instantiate overrideAttrs attrs;
    in
    finalPackage;
in
recipe: fromRecipe (lib.toFunction recipe)
