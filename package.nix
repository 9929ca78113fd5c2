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

  dependencies = with python3Packages; [
    jinja2
    pyyaml
    rich
    typer
  ];

  pythonImportsCheck = [ "forage_gen" ];

  meta = {
    inherit (project) description;
    mainProgram = "forage-gen";
  };
}
