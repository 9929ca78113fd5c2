title: A kernel's sources
rules:
  source-missing: [error, "A listed file does not exist. Patterns are not expanded.", "Correct the path, which counts from the folder of build.toml, or remove it."]
  source-outside: [error, "A path or a symlink leaves the project's folder.", "Copy the files into the project, and name them relative to its folder."]
  include-missing: [warning, "An include folder does not exist.", "Correct the path, which counts from the folder of build.toml, or remove it."]
  package-missing: [error, "There is no `torch-ext/<module>/__init__.py` (`tvm-ffi-ext/` for `[tvm-ffi]`), or `pyext` leaves it out. Not checked for `[mlx-noarch]`.", 'Name the package after `general.name`, and keep `"py"` in `pyext`.']
  package-nested: [error, "The kernel's Python package holds a folder with its own name.", "Rename the inner folder."]
  python-syntax: [either, "A Python file of the package does not parse. An error if importing the package is sure to reach it.", "Correct it."]
  python-absolute-import: [either, "The package imports itself by name, which the loader changes. An error if importing the package is sure to reach it.", "Import its modules relatively."]
  data-unlisted: [either, "The Python names a file of the package whose suffix is not in `pyext`. An error if importing the package is sure to read it.", "Add the suffix to `pyext`."]
  header-unlisted: [either, "An included header is on disk, but in no `src`. An error unless it is under an `#if`, or a dependency may supply it.", "Add it to a `src`."]
