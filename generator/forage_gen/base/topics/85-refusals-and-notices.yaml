title: Migrating a build.toml
rules:
  migrate-license: [error, "The target needs a licence, and neither the file nor `--license` gives one.", "Pass `--license` with an SPDX identifier."]
  migrate-name: [error, "The target refuses the name, and another would need another Python package.", "Rename the kernel and its Python package, then migrate again."]
  migrate-version: [error, 'A version such as `"12.8.1"` has no exact `X.Y` form.', 'Write it as `"X.Y"` if that is close enough, then migrate again.']
  migrate-no-file: [error, "A folder holds no build.toml.", "Name a build.toml, or a folder that holds kernels."]
  migrate-write: [error, "The file cannot be replaced, or changed in the meantime.", "Make its folder writable and try again, or see the change with `--diff`."]
  migrate-unfaithful: [error, "The result would not keep the file's meaning and comments, so it was not written.", "This is a bug in forage-gen. Please report it, with the file."]
  migrate-universal: [warning, "`universal = true` became five backends.", "Narrow `general.backends` to those that the kernel supports."]
  migrate-python-depends: [warning, "A Python dependency moved to its backend.", "Check that the kernel imports it only on that backend."]
  migrate-unused-key: [warning, "A key that v1 ignored, such as `rocm-archs` on a CUDA kernel, was dropped.", "If it was meant to apply, add a kernel table for that backend."]
  migrate-default: [warning, "`version` was set to 1.", "Change it if the kernel is published under another version."]
  migrate-renamed: [warning, "The name's underscores became dashes.", "Keep the Python package's name, and check `general.hub.repo-id`."]
  migrate-license-kept: [warning, "The file's licence differs from `--license`, and stays.", "Edit the file to change its licence."]
