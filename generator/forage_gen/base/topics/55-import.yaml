title: Importing recipes
rules:
  import-empty: [error, "The folder holds no recipe that can be imported.", "Name the folder that holds the recipes, as in `forage-gen import .flox/pkgs`."]
  import-impossible: [warning, "A recipe names a build that cannot work, and is left out.", "Add a build that works to the matrix, as the message suggests."]
  import-inexpressible: [warning, "No entry of the matrix can yield a recipe's name, so it is left out.", "Keep that recipe as your own file, or change the matrix as the message suggests."]
  import-contradiction: [warning, "A recipe's text builds something other than its name says.", "The matrix follows the name. If the text is right, change the matrix."]
  import-not-carried: [warning, "A recipe does something that the matrix does not.", "If you still need it, add the setting that the message names."]
  import-needs-file: [warning, "The recipes build a package that they do not take from nixpkgs.", "Write a recipe for it, and name that as the package's `file`."]
  import-needs-permission: [warning, "nixpkgs lists vulnerabilities for a package, and the recipes do not permit it.", "If you accept them, set its `permit_insecure`, or import with `--permit-insecure`."]
  import-renamed: [warning, "The matrix spells a recipe's name differently.", "Remove the old file once you have rendered."]
