{ lib, python3Packages }:
let
  inherit (lib.importTOML ./pyproject.toml) project;
  versionFile = builtins.readFile ./generator/forage_gen/version.py;
in
python3Packages.buildPythonApplication {
  pname = project.name;
  version = builtins.head (builtins.match ''.*__version__ = "([^"]+)".*'' versionFile);
  pyproject = true;

  src = lib.fileset.toSource {
    root = ./.;
    fileset = lib.fileset.unions [
      ./README.md
      ./generator
      ./pyproject.toml
      ./templates
    ];
  };

  build-system = [ python3Packages.hatchling ];

  dependencies =
    with python3Packages;
    [
      cattrs
      jinja2
      packaging
      pyyaml
      requests
      rich
      typer
      urllib3
    ]
    # Only `catalog update` needs it, and not every nixpkgs has it.
    ++ lib.optional (python3Packages ? pypi-simple) python3Packages.pypi-simple;

  pythonRemoveDeps = [ "pypi-simple" ];
  # The upper bound is there for speed alone.
  pythonRelaxDeps = [ "typer" ];

  pythonImportsCheck = [ "forage_gen.api" ];

  meta = {
    inherit (project) description;
    mainProgram = "forage-gen";
  };
}
